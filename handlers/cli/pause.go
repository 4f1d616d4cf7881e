package cli

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/user"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"drover/handlers/api"
	"drover/models"
	"drover/models/spec"
	"drover/services/agent"
	"drover/services/nodes"
)

const (
	pauseHelp = "The path, with all that is under it, or without one the whole node, is still checked and reported, but not changed.\n" +
		"The pause ends by itself, and repair follows at once. Pausing a path again replaces its pause."
	resumeHelp = "Without a path it ends every pause of the node, wherever it was made. Repair follows at once."
)

var pauseTable = table[models.Pause]{"NODE,PAUSED,UNTIL,BY,MADE ON,DELIVERED,REASON", func(p models.Pause) []string {
	return []string{p.NodeName, spec.PauseScope(p.Path), clock(p.EndsAt), p.Author, string(p.Origin), yesNo(p.Delivered), p.Reason}
}}

var localPauseTable = table[agent.PauseStatus]{"PAUSED,UNTIL,BY,REASON", func(p agent.PauseStatus) []string {
	return []string{spec.PauseScope(p.Path), clock(p.EndsAt), p.Author, p.Reason}
}}

// declarePause returns what reads the flags into a pause of the path, if any, that args hold.
func declarePause(cmd *cobra.Command) func(args []string) (spec.Pause, error) {
	length := cmd.Flags().String("for", spec.Duration(spec.DefaultPause).String(), "how `long` it lasts, up to "+spec.Duration(spec.MaxPause).String())
	reason := cmd.Flags().String("reason", "", "`text` that tells others why")
	return func(args []string) (spec.Pause, error) {
		d, err := spec.ParseDuration(*length)
		if err != nil {
			return spec.Pause{}, fmt.Errorf("--for: %w", err)
		}
		return spec.Pause{Path: optional(args), For: new(spec.Duration(d)), Reason: *reason}, nil
	}
}

func optional(args []string) string {
	if len(args) == 0 {
		return ""
	}
	return args[0]
}

func drawPaused(out *screen, path string, until time.Time) {
	out.line("Paused %s until %s.", spec.PauseScope(path), clock(until))
}

func drawResumed[T any](out *screen, ended []T, path func(T) string) {
	for _, p := range ended {
		out.line("Resumed %s.", spec.PauseScope(path(p)))
	}
	if len(ended) == 0 {
		out.line("Nothing was paused.")
	}
}

func newNodePauseCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "pause NODE [PATH]", Short: "Keep a node from changing a path, or anything, for a time", Args: arguments(1, 2),
		Long:    pauseHelp + "\nA node that is offline gets it when it returns.",
		Example: "  drover node pause web-1 /etc/nginx --for 2h --reason 'chasing the 502s'",
	}
	read := declarePause(cmd)
	return clientCommand(cmd, spec.PermitOperate, func(s *session, args []string) error {
		in, err := read(args[1:])
		if err != nil {
			return err
		}
		made, err := fetch[models.Pause](s.client, withJSON(http.MethodPost, nodeNoun.path(args[0])+"/pauses", in))
		if err != nil {
			return err
		}
		if node, err := fetch[models.Node](s.client, get(nodeNoun.path(made.value.NodeID.String()))); err == nil && !node.value.Online {
			defer s.note("%s is offline, and goes on as before until it returns.", node.value.Name)
		}
		return s.print(made, func(out *screen) { drawPaused(out, made.value.Path, made.value.EndsAt) })
	})
}

func newNodeResumeCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "resume NODE [PATH]", Short: "End a node's pauses", Long: resumeHelp, Args: arguments(1, 2)}
	return clientCommand(cmd, spec.PermitOperate, func(s *session, args []string) error {
		return present(s, request{method: http.MethodDelete, path: nodeNoun.path(args[0]) + "/pauses", query: url.Values{"path": args[1:]}},
			func(out *screen, r api.Resumed) {
				drawResumed(out, r.Ended, func(p models.Pause) string { return p.Path })
			})
	})
}

func newNodePausesCommand() *cobra.Command {
	return listCommand(&cobra.Command{Use: "pauses", Short: "List the pauses in force"}, spec.PermitRead, nodes.PauseSchema, pauseTable,
		func([]string) string { return "/pauses" })
}

// deskCommand makes cmd one that edits the pauses of the agent on this machine.
func deskCommand(cmd *cobra.Command, run func(desk agent.Desk, args []string, output format) error) *cobra.Command {
	var data string
	var output format
	cmd.Args = arguments(0, 1)
	cmd.Long += "\nIt needs no server, works while the agent is stopped, and outlasts a reboot."
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		dir, err := agentData(data)
		if err != nil {
			return err
		}
		desk, err := agent.OpenDesk(dir, operator())
		if err != nil {
			return err
		}
		return run(desk, args, output)
	}
	declareAgentData(cmd, &data)
	output.declare(cmd)
	return cmd
}

// operator names the person at the keyboard.
func operator() string {
	name := "user " + strconv.Itoa(os.Getuid())
	if u, err := user.Current(); err == nil {
		name = u.Username
	}
	return cmp.Or(os.Getenv("SUDO_USER"), name)
}

func newAgentPauseCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "pause [PATH]", Short: "Keep the agent from changing a path, or anything, for a time", Long: pauseHelp,
		Example: "  sudo drover agent pause /etc/nginx --for 2h --reason 'chasing the 502s'",
	}
	read := declarePause(cmd)
	return deskCommand(cmd, func(desk agent.Desk, args []string, output format) error {
		in, err := read(args)
		if err != nil {
			return err
		}
		made, err := desk.Pause(in)
		if err != nil {
			return err
		}
		if _, err := interruptible(cmd.Context(), func() (struct{}, error) {
			return struct{}{}, desk.AwaitRun(func() { cmd.PrintErrln("Waiting for the step that the agent is in the middle of.") })
		}); err != nil {
			return fmt.Errorf("the pause is stored, but the agent may still be finishing a change: %w", err)
		}
		if !desk.Claimed(made.Path) {
			defer cmd.PrintErrln(inert("No configuration is known to change " + made.Path + " at present. Check the spelling."))
		}
		return output.print(cmd.OutOrStdout(), made, func(out *screen) { drawPaused(out, made.Path, made.EndsAt) })
	})
}

func newAgentResumeCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "resume [PATH]", Short: "End the agent's pauses", Long: resumeHelp}
	return deskCommand(cmd, func(desk agent.Desk, args []string, output format) error {
		ended, err := desk.Resume(optional(args))
		if err != nil {
			return err
		}
		return output.print(cmd.OutOrStdout(), ended, func(out *screen) { drawResumed(out, ended, func(p agent.PauseStatus) string { return p.Path }) })
	})
}
