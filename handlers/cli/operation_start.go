package cli

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"drover/models"
	"drover/models/spec"
	"drover/services/operations"
)

func newRunOperationCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "run [NODE...] -- COMMAND...", Short: "Run a command on some nodes, as root, at most once on each",
		Long: "One word after -- is a script for /bin/sh. Several are a program and its arguments, each of which arrives as it is.",
		Example: "  drover operation run --filter tag:web --wait -- 'df -h / | tail -1'\n" +
			"  drover operation run web-1 web-2 --file fix.sh --all-at-once",
	}
	file := cmd.Flags().StringP("file", "f", "", "run the script in `FILE`, or in standard input for -")
	return startOperationCommand(cmd, spec.CommandOperation, spec.PermitAuthor, "how long the command may run", func(in *spec.FleetOperation) error {
		var words []string
		if dash := cmd.ArgsLenAtDash(); dash >= 0 {
			in.Targets.Nodes, words = in.Targets.Nodes[:dash], in.Targets.Nodes[dash:]
		}
		switch {
		case (*file == "") == (len(words) == 0):
			return errors.New("give the command either after -- or with --file")
		case *file != "":
			name, text, err := readFile(cmd, *file)
			if err == nil {
				// JSON would replace bytes that are not UTF-8, and root would run the result.
				text, err = spec.Text(name, text)
			}
			in.Command = string(text)
			return err
		case len(words) > 1:
			for i, word := range words {
				if word == "" || strings.ContainsFunc(word, special) {
					words[i] = spec.ShellQuote(word)
				}
			}
		}
		in.Command = strings.Join(words, " ")
		return nil
	})
}

// special reports whether a shell might take a character for more than itself.
func special(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./:,+@%=", r)
}

func newRebootOperationCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "reboot [NODE...]", Short: "Reboot some nodes, a batch at a time",
		Long:    "A node passes once it is back with a new boot id and passes a fresh check. Its cluster's recovery is held meanwhile.",
		Example: "  drover operation reboot --filter facts.reboot_required:true --batch 2 --wait",
	}
	return startOperationCommand(cmd, spec.RebootOperation, spec.PermitOperate, "how long a node has to come back and pass its check", func(*spec.FleetOperation) error { return nil })
}

func newUpgradeOperationCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "upgrade [NODE...]", Short: "Upgrade some nodes' agents, a batch at a time",
		Long: "A node goes back to its old binary by itself if the new one crashes, hangs or does not connect. --binary needs the author permission.",
		Example: "  drover operation upgrade --all --wait\n" +
			"  drover image add drover-arm64 ./drover --kind agent\n  drover operation upgrade --filter facts.arch:arm64 --binary drover-arm64",
	}
	binary := cmd.Flags().String("binary", "", "an `image` of the kind agent (default: the server's own binary)")
	sum := cmd.Flags().String("sha256", "", "refuse unless the binary has this `checksum`")
	return startOperationCommand(cmd, spec.UpgradeOperation, spec.PermitOperate, "how long the new binary has to connect", func(in *spec.FleetOperation) error {
		in.Binary, in.SHA256 = *binary, *sum
		return nil
	})
}

// paceFlags are the keys of the rollout block, by their flags.
var paceFlags = []struct{ flag, key, help string }{
	{"canary", "canary", "the `number` or percentage that go first (default 1)"},
	{"batch", "batch", "the `number` or percentage in each later batch (default 25%)"},
	{"max-failures", "max_failures", "the `number` or percentage that may fail without a halt (default 0)"},
	{"pause", "pause", "the `duration` for which each must stay well (default 5s, or none for a command)"},
	{"by", "by", "a `fact`, or the start of a tag, with one value of which nodes go at a time"},
}

// startOperationCommand adds what all kinds share. Complete gets the operation with the arguments as its nodes.
func startOperationCommand(cmd *cobra.Command, kind spec.OperationKind, needs spec.Permission, timeout string, complete func(*spec.FleetOperation) error) *cobra.Command {
	in, flags := spec.FleetOperation{Kind: kind}, cmd.Flags()
	cmd.Args, cmd.Long = cobra.ArbitraryArgs, cmd.Long+"\nIt shows the batches and asks first.\nWith --wait: "+operationStatus
	flags.StringVar(&in.Targets.Filter, "filter", "", "the nodes that match a `filter`, such as 'tag:web facts.cpus>8'")
	flags.BoolVar(&in.Targets.All, "all", false, "all nodes")
	flags.TextVar(&in.Timeout, "timeout", operations.DefaultTimeout(kind), timeout+", as a `duration`")
	for _, f := range paceFlags {
		flags.String(f.flag, "", f.help)
	}
	flags.BoolVar(&in.Rollout.None, "all-at-once", false, "in one batch, which no failure halts")
	dryRun := flags.Bool("dry-run", false, "only show the nodes and their batches")
	yes := flags.BoolP("yes", "y", false, "do not ask")
	wait := flags.BoolP("wait", "w", false, "follow it until it ends or halts, and show its results")
	return clientCommand(cmd, needs, func(s *session, args []string) error {
		in.Targets.Nodes = args
		if err := errors.Join(complete(&in), readPace(cmd, &in.Rollout)); err != nil {
			return err
		}
		if in.Targets.Check() != nil {
			return errors.New("name some nodes, or give --filter or --all: one of the three")
		}
		if *dryRun || !*yes {
			planned, err := fetch[models.PlannedOperation](s.client, withJSON(http.MethodPost, "/operations", in).with("dry_run", "true"))
			if err != nil {
				return err
			}
			if *dryRun {
				return s.print(planned, func(out *screen) { drawPlan(out, planned.value.Plan) })
			}
			if in.Targets.Digest = planned.value.Plan.Digest; planned.value.Plan.Going() > 0 {
				if err := s.confirmOperation(planned.value); err != nil {
					return err
				}
			}
		}
		started, err := fetch[models.PlannedOperation](s.client, withJSON(http.MethodPost, "/operations", in))
		if err != nil {
			return err
		}
		for _, skipped := range started.value.Plan.Skipped {
			s.note("Skipping %s, unless this changes: %s.", someNodes(models.ReachOf(skipped.Nodes)), skipped.Reason)
		}
		if *wait {
			return s.concludeOperation(started.value.FleetOperation, operationFault)
		}
		err = s.print(started, func(out *screen) { operationTable.draw(out, []models.FleetOperation{started.value.FleetOperation}) })
		if s.format == asTable {
			s.note("`drover operation wait %s` follows it.", shortID(started.value.ID))
		}
		return err
	})
}

func readPace(cmd *cobra.Command, into *spec.Rollout) error {
	for _, f := range paceFlags {
		given := cmd.Flags().Lookup(f.flag)
		if given.Changed && into.None {
			return fmt.Errorf("--all-at-once makes no batches, so leave out --%s", f.flag)
		}
		if err := spec.DecodeForm(url.Values{f.key: {given.Value.String()}}, into); err != nil {
			return fmt.Errorf("--%s: %s", f.flag, strings.TrimPrefix(err.Error(), f.key+": "))
		}
	}
	return nil
}

func (s *session) confirmOperation(o models.PlannedOperation) error {
	var plan screen
	drawPlan(&plan, o.Plan)
	if _, err := plan.text.WriteTo(s.cmd.ErrOrStderr()); err != nil {
		return err
	}
	return s.confirm(fmt.Sprintf("%s on %s?", o.Name, models.Count(o.Plan.Going(), "node")))
}

func drawPlan(out *screen, plan models.OperationPlan) {
	names := func(nodes []models.NodeRef) string {
		all := make([]string, len(nodes))
		for i, node := range nodes {
			all[i] = node.Name
		}
		return strings.Join(all, ", ")
	}
	for i, b := range plan.Batches {
		out.line("%s: %s", b.Title(i+1), names(b.Nodes))
	}
	if plan.Later > 0 {
		out.line("Later batches: %s", models.Count(plan.Later, "node"))
	}
	for _, skipped := range plan.Skipped {
		out.line("Skipped, because %s: %s", skipped.Reason, names(skipped.Nodes))
	}
}
