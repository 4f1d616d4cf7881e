package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/states"
)

func newAssignmentCommand() *cobra.Command {
	n := noun{name: "assignment", plural: "assignments", reads: spec.PermitRead}
	return n.command("Show how each configuration stands on each node", listVerb(n, states.AssignmentSchema, assignmentTable))
}

func flagsOf(a models.Assignment) (flags []string) {
	if a.Overdue {
		flags = append(flags, "overdue")
	}
	if a.Held == protocol.HeldByPause {
		flags = append(flags, "paused")
	}
	if a.Clash != "" {
		flags = append(flags, "clash with "+a.Clash)
	}
	if len(a.Restless) > 0 {
		flags = append(flags, "restless: "+strings.Join(a.Restless, ", "))
	}
	return flags
}

// flagged puts flags before a message.
func flagged(message string, flags []string) string {
	if len(flags) == 0 {
		return message
	}
	return strings.TrimSpace("[" + strings.Join(flags, "; ") + "] " + message)
}

func nodeFlags(n models.Node) string {
	var flags []string
	if n.Paused {
		flags = append(flags, "paused")
	}
	if n.Overdue {
		flags = append(flags, "overdue")
	}
	if n.Restless {
		flags = append(flags, "restless")
	}
	if n.Tainted {
		flags = append(flags, "tainted")
	}
	return commas(flags)
}
