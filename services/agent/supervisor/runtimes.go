package supervisor

import (
	"context"
	"errors"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"drover/models/spec"
	"drover/services/agent/supervisor/containers"
	"drover/services/agent/supervisor/copies"
	"drover/services/agent/supervisor/kubernetes"
	"drover/services/agent/supervisor/process"
	"drover/services/agent/supervisor/runner"
)

// runtimes opens each runtime. An error is reported as the supervisor's fault, and opening is tried again.
// A runtime that is an io.Closer is closed when the agent is done with it.
var runtimes = map[spec.Runtime]func(*Supervisor) (runner.Runtime, error){
	spec.RunProcess:    openProcess,
	spec.RunDocker:     openDocker,
	spec.RunKubernetes: openKubernetes,
}

func openProcess(s *Supervisor) (runner.Runtime, error) {
	return process.Open(process.Config{
		Dir: processFolder(s.DataDir), Stages: s.DataDir + "-plugins", User: s.Settings.User, Network: s.network(),
	})
}

func processFolder(dataDir string) string { return filepath.Join(dataDir, folder, "process") }

// StopProcesses ends the plugins that a stopped agent ran as processes. Its next start brings them back.
func StopProcesses(ctx context.Context, dataDir string) error {
	runtime, err := process.Open(process.Config{Dir: processFolder(dataDir)})
	if err != nil {
		return err
	}
	ids, err := runtime.Instances(ctx)
	var all errgroup.Group
	for _, id := range ids {
		all.Go(func() error { return runtime.Remove(ctx, id) })
	}
	return errors.Join(err, all.Wait())
}

func openDocker(s *Supervisor) (runner.Runtime, error) {
	return containers.Open(containers.Config{Node: s.Node, Engine: s.Settings.Engine, HostNetwork: s.Settings.Network == hostNetwork, Network: s.network()})
}

func openKubernetes(s *Supervisor) (runner.Runtime, error) {
	return kubernetes.Open(kubernetes.Config{
		Node: s.Node, Kubeconfig: s.Settings.Kubeconfig, Namespace: s.Settings.Namespace,
		ServiceAccount: s.Settings.ServiceAccount, PullSecret: s.Settings.PullSecret, Log: s.Log,
	})
}

func (s *Supervisor) network() copies.Network {
	ports, _ := copies.ParsePortRange(s.Settings.Ports) // it was checked when it was given, or is empty
	return copies.Network{Host: s.Settings.Host, Local: s.localAddress, Ports: ports}
}
