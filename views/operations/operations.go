// Package operations draws commands, reboots and upgrades of many nodes: starting one, its progress and its results.
package operations

import (
	"github.com/google/uuid"

	"drover/models"
	"drover/models/spec"
	ui "drover/views/components"
)

// Kinds lists the kinds in the order of their buttons.
var Kinds = []spec.OperationKind{spec.CommandOperation, spec.RebootOperation, spec.UpgradeOperation}

// ResultParam narrows an operation's results to one node's.
const ResultParam = "result"

// URL is the address of an operation's page.
func URL(id uuid.UUID) string { return "/operations/" + id.String() }

// StartPath takes the form that starts an operation.
func StartPath(kind spec.OperationKind) string { return "/operations/start/" + string(kind) }

// wording is how the console speaks of a kind. Title takes the nodes.
type wording struct{ button, title, about, timeout string }

var words = map[spec.OperationKind]wording{
	spec.CommandOperation: {
		"Run", "Run a command on %s", "It runs as root, at most once on each node.", "How long the command may run.",
	},
	spec.RebootOperation: {
		"Reboot", "Reboot %s", "A node passes once it is back with a new boot id and passes a fresh check. Its cluster's recovery is held meanwhile.",
		"How long a node has to come back and pass its check.",
	},
	spec.UpgradeOperation: {
		"Upgrade", "Upgrade the agent of %s", "A node goes back to its old binary by itself if the new one crashes, hangs or does not connect. Plugins keep running.",
		"How long the new binary has to connect.",
	},
}

func look(o models.FleetOperation) ui.Look {
	switch {
	case o.State == models.OperationHalted:
		return ui.Look{Tone: ui.Bad, Icon: "circle-pause", Word: "Halted"}
	case o.State == models.OperationFailed:
		return ui.Look{Tone: ui.Bad, Icon: "circle-x", Word: "Failed"}
	case o.State == models.OperationCancelling:
		return ui.Look{Tone: ui.Warn, Icon: "loader-circle", Word: "Cancelling"}
	case o.State == models.OperationCancelled:
		return ui.Look{Tone: ui.Idle, Icon: "circle-minus", Word: "Cancelled"}
	case o.State == models.OperationRunning:
		return ui.Look{Tone: ui.Note, Icon: "loader-circle", Word: "Running"}
	case o.Skipped > 0:
		return ui.Look{Tone: ui.Warn, Icon: "triangle-alert", Word: "Complete, with skips"}
	default:
		return ui.Look{Tone: ui.Good, Icon: "circle-check", Word: "Complete"}
	}
}
