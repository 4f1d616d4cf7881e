package cli

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"

	"github.com/spf13/cobra"

	"drover/handlers/problem"
	"drover/models"
	"drover/models/spec"
	"drover/services/operations"
)

var operationNoun = noun{"operation", "operations", spec.PermitRead, spec.PermitOperate}

// statusSkipped is the exit status of an operation that failed nowhere, and did not reach every node.
const statusSkipped = 2

const operationStatus = "It ends with 0 if every node succeeded, 2 if some were skipped, and 1 if one failed or the operation halted or was cancelled."

var operationTable = table[models.FleetOperation]{"ID,OPERATION,STATE,NODES,STARTED,BY,REASON", func(o models.FleetOperation) []string {
	return []string{shortID(o.ID), o.Name, string(o.State), o.Progress(), clock(o.CreatedAt), o.Author, o.Reason}
}}

var operationNodeTable = table[models.OperationNode]{"NODE,STATE,BATCH,EXIT,MESSAGE", func(n models.OperationNode) []string {
	status := ""
	if n.ExitStatus != nil {
		status = strconv.Itoa(*n.ExitStatus)
	}
	return []string{n.NodeName, string(n.State), numberOrNone(n.Batch), status, n.Message}
}}

func newOperationCommand() *cobra.Command {
	n := operationNoun
	nodes := &cobra.Command{Use: "nodes OPERATION", Short: "List an operation's nodes, failures first", Args: arguments(1, 1)}
	wait := &cobra.Command{
		Use: "wait OPERATION", Short: "Follow an operation until it ends or halts, and show its results", Args: arguments(1, 1),
		Long: operationStatus + " Interrupting it does not stop the operation.",
	}
	return n.command("Run a command, reboot or upgrade agents on many nodes, in batches",
		newRunOperationCommand(), newRebootOperationCommand(), newUpgradeOperationCommand(),
		listVerb(n, operations.Schema, operationTable),
		showVerb(n, "Show an operation and how far it has got", drawOperation),
		listCommand(nodes, n.reads, operations.NodeSchema, operationNodeTable, func(args []string) string { return n.path(args[0]) + "/nodes" }),
		newOperationResultsCommand(),
		clientCommand(wait, n.reads, func(s *session, args []string) error {
			// Unlike a poll, this does not wait out a wrong address.
			got, err := fetch[models.FleetOperation](s.client, get(n.path(args[0])))
			if err != nil {
				return err
			}
			return s.concludeOperation(got.value, operationFault)
		}),
		operationVerb("resume", "Let a halted operation go on", "The nodes that have failed are excused, and not tried again. It needs what starting it did.", operationFault),
		operationVerb("cancel", "Stop an operation", "No more nodes go, and running commands are ended. A reboot or a trial of a new agent that has begun runs its course.",
			func(models.FleetOperation) error { return nil }),
	)
}

func operationVerb(verb, short, long string, judge func(models.FleetOperation) error) *cobra.Command {
	cmd := &cobra.Command{Use: verb + " OPERATION", Short: short, Long: long, Args: arguments(1, 1)}
	wait := cmd.Flags().BoolP("wait", "w", false, "follow it until it ends or halts")
	return clientCommand(cmd, spec.PermitOperate, func(s *session, args []string) error {
		got, err := fetch[models.FleetOperation](s.client, request{method: http.MethodPost, path: operationNoun.path(args[0]) + "/" + verb})
		switch {
		case err != nil:
			return err
		case *wait:
			return s.concludeOperation(got.value, judge)
		}
		return s.print(got, func(out *screen) { drawOperation(out, got.value) })
	})
}

func drawOperation(out *screen, o models.FleetOperation) {
	rows := [][]string{
		{"ID:", o.ID.String()},
		{"Operation:", o.Name},
		{"State:", operationLine(o)},
		{"Nodes:", o.Progress()},
		{"Timeout:", o.Spec.Timeout.String()},
		{"Started:", clock(o.CreatedAt) + ", by " + o.Author},
		{"Ended:", clockOr(o.EndedAt, "not yet")},
	}
	if o.Spec.Targets.Filter != "" {
		rows = append(rows, []string{"Filter:", o.Spec.Targets.Filter})
	}
	if o.Spec.SHA256 != "" {
		rows = append(rows, []string{"SHA-256:", o.Spec.SHA256})
	}
	if out.grid(rows...); o.Spec.Command != "" {
		out.line("Command:")
		out.block("  ", o.Spec.Command)
	}
}

func operationLine(o models.FleetOperation) string {
	if o.Reason == "" {
		return string(o.State)
	}
	return string(o.State) + ": " + o.Reason
}

func newOperationResultsCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "results OPERATION", Short: "Show an operation's output so far, grouped by identical result, failures first", Args: arguments(1, 1)}
	node := cmd.Flags().String("node", "", "only the result of this `node`")
	limit := cmd.Flags().IntP("limit", "n", operations.DefaultResults, "the largest `number` of different results to show")
	return clientCommand(cmd, spec.PermitLogs, func(s *session, args []string) error {
		return present(s, get(operationNoun.path(args[0])+"/results").with("node", *node).with("limit", strconv.Itoa(*limit)), drawOperationResults)
	})
}

func drawOperationResults(out *screen, results models.OperationResults) {
	for _, r := range results.Items {
		heading := fmt.Sprintf("== %s on %s", r.State, someNodes(r.Nodes))
		if r.Message != "" {
			heading += ": " + r.Message
		}
		out.line("%s", heading)
		out.block("", r.Output)
	}
	if more := results.Total - len(results.Items); more > 0 {
		out.line("And %s; see `drover operation results`, with --limit or --node.", models.Count(more, "other result"))
	}
}

// concludeOperation tells of each step on standard error, prints the results once the operation is at rest, and returns what judge makes of it.
func (s *session) concludeOperation(o models.FleetOperation, judge func(models.FleetOperation) error) error {
	var told string
	path := operationNoun.path(o.ID.String())
	got, err := poll(s, path, func(o models.FleetOperation) bool {
		if line := operationLine(o) + " (" + o.Progress() + ")"; line != told {
			told = line
			s.note("%s: %s", shortID(o.ID), line)
		}
		return o.AtRest()
	})
	if err != nil {
		return err
	}
	// An operator who may not read logs still learns how it went.
	results, err := fetch[models.OperationResults](s.client, get(path+"/results"))
	if refusal, refused := errors.AsType[*problem.Problem](err); refused && refusal.Status == http.StatusForbidden {
		s.note("The results need the logs permission; `drover operation nodes %s` has each node's state.", shortID(o.ID))
	} else if err != nil {
		return err
	}
	err = s.print(struct {
		Operation answer[models.FleetOperation] `json:"operation"`
		Results   []models.OperationResult      `json:"results"`
	}{got, append([]models.OperationResult{}, results.value.Items...)}, func(out *screen) { drawOperationResults(out, results.value) })
	if err != nil {
		return err
	}
	return judge(got.value)
}

// operationFault says why an operation that is at rest has not succeeded on every node.
func operationFault(o models.FleetOperation) error {
	switch id := shortID(o.ID); {
	case o.State == models.OperationHalted:
		return fmt.Errorf("operation %s has halted; `drover operation resume %[1]s` goes on, and `drover operation cancel %[1]s` ends it", id)
	case o.State == models.OperationCancelled:
		return fmt.Errorf("operation %s was cancelled", id)
	case o.Failed > 0:
		return fmt.Errorf("operation %s failed on %s", id, models.Count(o.Failed, "node"))
	case o.Skipped > 0:
		return exitStatus(statusSkipped)
	}
	return nil
}
