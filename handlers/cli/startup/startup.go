// Package startup spares `drover state` its garbage collections. It is short-lived, and collecting
// from a small heap would be a fifth of its time.
//
// Other packages' initialisers already allocate enough to set off the first one, so main would be
// too late. This one comes before most of them only because it imports next to nothing.
package startup

import (
	"os"
	"runtime/debug"
)

func init() {
	if len(os.Args) > 1 && os.Args[1] == "state" && os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400)
	}
}
