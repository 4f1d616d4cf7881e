package cli

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"drover/models/spec"
	"drover/services/agent"
	"drover/services/agent/supervisor"
)

// supervisorFlag is a setting that is one word.
type supervisorFlag struct {
	name  string
	value *string
	usage string
}

func supervisorFlags(cfg *agent.Config) []supervisorFlag {
	s := &cfg.Supervision
	return []supervisorFlag{
		{"supervisor", (*string)(&cfg.Supervisor), "offer to run plugins with this `runtime`: process, docker or kubernetes; none stops offering"},
		{"supervisor-host", &s.Host, "the `host` in plugins' endpoints (default: the address by which the agent reaches the server)"},
		{"supervisor-ports", &s.Ports, "the `range` of ports for plugins, as in 50060-50090 (default: any free port)"},
		{"supervisor-user", &s.User, "run plugins' processes as this `user` (default: nobody if the agent is root)"},
		{"supervisor-engine", &s.Engine, "the container engine's `address` (default: DOCKER_HOST, else Docker's or podman's socket)"},
		{"supervisor-network", &s.Network, "the `network` of plugins' containers: bridge or host (default: bridge)"},
		{"supervisor-kubeconfig", &s.Kubeconfig, "the kubeconfig `file` of the cluster that runs plugins (default: the credentials of the agent's pod)"},
		{"supervisor-namespace", &s.Namespace, "the Kubernetes `namespace` for plugins (default: that of the kubeconfig's context, or of the agent's pod)"},
		{"supervisor-service-account", &s.ServiceAccount, "run plugins' pods as this service `account`, with its token (default: no token)"},
		{"supervisor-pull-secret", &s.PullSecret, "the Kubernetes `secret` with which plugins' images are pulled"},
	}
}

func declareSupervisor(cmd *cobra.Command, cfg *agent.Config) {
	for _, flag := range supervisorFlags(cfg) {
		cmd.Flags().StringVar(flag.value, flag.name, "", flag.usage)
	}
	cmd.Flags().Func("supervisor-label", "a `KEY=VALUE` by which plugins are placed on this supervisor; may be repeated", func(text string) error {
		if cfg.Supervision.Labels == nil {
			cfg.Supervision.Labels = spec.Labels{}
		}
		maps.Copy(cfg.Supervision.Labels, spec.ParseLabels([]string{text}))
		return nil
	})
}

// supervisorArgs returns the flags that give a service the supervisor of cfg.
func supervisorArgs(cfg agent.Config) (args []string) {
	// A service does not have this shell's environment.
	if runtime, _ := supervisor.ParseRuntime(string(cfg.Supervisor)); runtime == spec.RunDocker && cfg.Supervision.Engine == "" {
		cfg.Supervision.Engine = os.Getenv("DOCKER_HOST")
	}
	// Nor does it have this shell's folder.
	if whole, err := (supervisor.Settings{}).With(cfg.Supervision); err == nil && whole.Kubeconfig != "" {
		cfg.Supervision.Kubeconfig = whole.Kubeconfig
	}
	for _, flag := range supervisorFlags(&cfg) {
		if *flag.value != "" {
			args = append(args, "--"+flag.name+"="+*flag.value)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(cfg.Supervision.Labels)) {
		args = append(args, "--supervisor-label="+key+"="+cfg.Supervision.Labels[key])
	}
	return args
}

func localSupervisorRows(s *supervisor.Status) [][]string {
	if s == nil {
		return nil
	}
	state := string(s.Runtime)
	switch {
	case s.Fault != "":
		state = strings.TrimPrefix(state+", at fault: "+s.Fault, ", ")
	case s.Frozen:
		state += ", starting and removing nothing"
	}
	return [][]string{{"Supervisor:", state}}
}

func drawLocalPlugins(out *screen, s agent.Status) {
	if s.Supervisor == nil || len(s.Supervisor.Instances) == 0 {
		return
	}
	rows := [][]string{{"PLUGIN", "VERSION", "STATE", "READY", "RESTARTS", "ENDPOINTS", "REASON"}}
	if !s.Running {
		rows[0][2] = "LAST STATE"
	}
	for _, i := range s.Supervisor.Instances {
		rows = append(rows, []string{i.Plugin, i.Version, string(i.State), fmt.Sprintf("%d/%d", i.Ready, i.Copies), strconv.Itoa(i.Restarts), strings.Join(i.Endpoints, " "), i.Reason})
	}
	out.line("")
	out.grid(rows...)
}
