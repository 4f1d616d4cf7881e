// Drover keeps machines in their declared state.
package main

import (
	"os"

	"drover/handlers/cli"
	"drover/web"
)

func main() { os.Exit(cli.Run(os.Args[1:], cli.Servers{Serve: web.Serve, Demo: web.Demo})) }
