package supervisor

import (
	"path/filepath"

	"drover/models/spec"
	"drover/services/agent/supervisor/containers"
	"drover/services/agent/supervisor/copies"
	"drover/services/agent/supervisor/process"
	"drover/services/agent/supervisor/runner"
)

// runtimes opens each runtime. An error is reported as the supervisor's fault, and opening is tried again.
// A runtime that is an io.Closer is closed when the agent is done with it.
var runtimes = map[spec.Runtime]func(*Supervisor) (runner.Runtime, error){
	spec.RunProcess: openProcess,
	spec.RunDocker:  openDocker,
}

func openProcess(s *Supervisor) (runner.Runtime, error) {
	return process.Open(process.Config{
		Dir: filepath.Join(s.DataDir, folder, "process"), Stages: s.DataDir + "-plugins", User: s.Settings.User, Network: s.network(),
	})
}

func openDocker(s *Supervisor) (runner.Runtime, error) {
	return containers.Open(containers.Config{Node: s.Node, Engine: s.Settings.Engine, HostNetwork: s.Settings.Network == hostNetwork, Network: s.network()})
}

func (s *Supervisor) network() copies.Network {
	ports, _ := copies.ParsePortRange(s.Settings.Ports) // it was checked when it was given, or is empty
	return copies.Network{Host: s.Settings.Host, Local: s.localAddress, Ports: ports}
}
