package discovery

import (
	"strings"

	"drover/models/protocol"
)

// argument returns the value of one of the kernel's arguments.
func argument(cmdline, name string) (value string) {
	for _, word := range strings.Fields(cmdline) {
		if v, ok := strings.CutPrefix(word, name+"="); ok {
			value = v
		}
	}
	return value
}

func serverOf(cmdline string) string {
	return strings.TrimRight(argument(cmdline, protocol.ArgServer), "/")
}
