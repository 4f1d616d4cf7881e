// Drover keeps machines in their declared state.
package main

import (
	"os"

	"drover/handlers/cli"
)

func main() { os.Exit(cli.Run(os.Args[1:])) }
