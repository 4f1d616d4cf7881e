package container

import (
	"cmp"
	"slices"
	"strings"

	"github.com/moby/moby/api/types/image"
)

// wrapper starts the entrypoint of a container with an agent. The user, "--" and the real entrypoint follow.
// Containers outlive the server that made them, so unwrap must go on knowing this form.
var wrapper = []string{agentBinary, "agent", "run-with", "--data", agentData}

// userFlag is given even when empty, so that the container's environment cannot supply it.
const userFlag = "--user="

// process is what a container runs, and as whom.
type process struct {
	entrypoint, command []string
	user                string
}

// unwrap returns the process that the settings of a container or an image are for, and whether an agent runs beside it.
func unwrap(entrypoint, command []string, user string) (p process, wrapped bool) {
	if n := len(wrapper); len(entrypoint) >= n+2 && slices.Equal(entrypoint[:n], wrapper) {
		return process{entrypoint[n+2:], command, strings.TrimPrefix(entrypoint[n], userFlag)}, true
	}
	if slices.Equal(entrypoint, noEntrypoint) {
		entrypoint = nil
	}
	return process{entrypoint, command, user}, false
}

// noEntrypoint is how the API is told not to use the image's.
var noEntrypoint = []string{""}

func (p process) wrap() process {
	return process{slices.Concat(wrapper, []string{userFlag + p.user, "--"}, p.entrypoint), p.command, "0"}
}

func processOf(from image.InspectResponse) (p process) {
	if from.Config != nil {
		p, _ = unwrap(from.Config.Entrypoint, from.Config.Cmd, from.Config.User)
	}
	return p
}

// with lays the properties over an image's process, by the engine's own rules.
func (p process) with(given properties) process {
	if len(given.Entrypoint) > 0 {
		p, _ = unwrap(given.Entrypoint, nil, p.user)
	}
	if len(given.Command) > 0 {
		p.command = given.Command
	}
	p.user = cmp.Or(given.User, p.user)
	// A whole command line in one item is a shell's, as in a Dockerfile.
	if all := slices.Concat(p.entrypoint, p.command); len(all) == 1 && strings.ContainsAny(all[0], " \t\n") {
		p.entrypoint, p.command = nil, []string{"/bin/sh", "-c", strings.ReplaceAll(all[0], "\r\n", "\n")}
	}
	return p
}
