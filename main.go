// Drover keeps machines in their declared state.
package main

import (
	"os"

	"drover/handlers/cli"
	_ "drover/handlers/cli/startup"
	"drover/services/agent/discovery"
	"drover/web"
)

func main() {
	discovery.Init()
	os.Exit(cli.Run(os.Args[1:], cli.Servers{Serve: web.Serve, Demo: web.Demo, Backup: web.Backup, Restore: web.Restore, RotateKey: web.RotateKey}))
}
