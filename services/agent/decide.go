package agent

import (
	"drover/models/protocol"
	"drover/models/spec"
)

// decide returns how a configuration runs next, or false if it runs no more.
// applied says that an apply of this revision and serial has succeeded.
func decide(mode spec.Mode, applied, observe bool) (protocol.RunMode, bool) {
	switch {
	case !writes(mode, observe):
		return protocol.Monitor, true
	case !applied || mode == spec.ApplyAndAutoCorrect:
		return protocol.Apply, true
	case mode == spec.ApplyAndMonitor:
		return protocol.Monitor, true
	default:
		return "", false
	}
}

// writes reports whether a configuration ever changes the machine. An unknown mode does not.
func writes(mode spec.Mode, observe bool) bool {
	return !observe && (mode == spec.ApplyOnly || mode == spec.ApplyAndMonitor || mode == spec.ApplyAndAutoCorrect)
}
