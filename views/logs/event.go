// Package logs draws the log viewer, and the lines of timelines and of output.
package logs

import (
	"strconv"
	"strings"

	"drover/models"
	ui "drover/views/components"
)

func look(e models.Event) ui.Look {
	switch e.Level {
	case models.Error:
		return ui.Look{Tone: ui.Bad, Icon: "circle-x", Word: "Error"}
	case models.Warning:
		return ui.Look{Tone: ui.Warn, Icon: "triangle-alert", Word: "Warning"}
	}
	for _, k := range kinds {
		if k.noun == noun(e) {
			return ui.Look{Tone: ui.Idle, Icon: k.icon, Word: "Info"}
		}
	}
	return ui.Look{Tone: ui.Idle, Icon: "info", Word: "Info"}
}

// kinds lists the nouns that events are about. Those with a path have pages under it.
var kinds = []struct{ noun, label, icon, path string }{
	{"node", "Nodes", "server", ""},
	{"cluster", "Clusters", "boxes", "/clusters/"},
	// The subject of an action's lines is its cluster, if it has one.
	{"action", "Actions", "history", "/clusters/"},
	{"operation", "Operations", "play", "/operations/"},
	{"profile", "Profiles", "box", "/profiles/"},
	{"connection", "Connections", "plug", ""},
	{"machine", "Machines", "cpu", ""},
	{"install", "Installs", "hard-drive", ""},
	{"image", "Images", "disc-3", "/images/"},
	{"tag", "Tag rules", "tag", "/tags/"},
	{"model", "Models", "workflow", "/models/"},
	{"policy", "Policies", "list-ordered", "/policies/"},
	{"active_model", "Active models", "activity", "/active-models/"},
	{"report", "Reports", "clipboard-check", "/reports/"},
	{"template", "Templates", "file-code", "/templates/"},
	{"configuration", "Configurations", "sliders-horizontal", "/configurations/"},
	{"rollout", "Roll-outs", "sliders-horizontal", "/configurations/"},
	{"run", "Runs and checks", "play", "/runs/"},
	{"secret", "Secrets", "lock", "/secrets/"},
	{"supervisor", "Supervisors", "server-cog", "/supervisors/"},
	{"plugin", "Plugins", "puzzle", "/plugins/"},
	{"token", "Tokens", "key-round", ""},
	{"user", "Users", "user", ""},
	{"role", "Roles", "user-check", ""},
	{"session", "Sign-ins", "user", ""},
	{"drover", "Freezes and backups", "snowflake", ""},
	{"domain", "Domains", "settings", ""},
}

func kindOptions() []ui.Option {
	var options []ui.Option
	for _, k := range kinds {
		options = append(options, ui.Option{Value: k.noun, Label: k.label})
	}
	return options
}

var levelOptions = []ui.Option{
	{Value: "warning,error", Label: "Warnings and errors"},
	{Value: "error", Label: "Errors"},
	{Value: "info", Label: "Info"},
}

func noun(e models.Event) string {
	noun, _, _ := strings.Cut(e.Kind, ".")
	return noun
}

// subjectNoun names what an event is about.
func subjectNoun(e models.Event) string {
	if noun(e) == "install" {
		return "machine"
	}
	return noun(e)
}

// subjectURL is the page of what an event is about, if there is one.
func subjectURL(e models.Event) string {
	if subjectNoun(e) == "machine" && e.NodeID != nil && e.Kind != "machine.undeclared" {
		// The node of a conflict may be no machine.
		if e.Kind == "machine.conflict" {
			return "/machines"
		}
		return ui.MachineURL(*e.NodeID)
	}
	for _, k := range kinds {
		if k.noun == noun(e) && k.path != "" && e.SubjectID != nil && !strings.HasSuffix(e.Kind, ".deleted") && e.Kind != "supervisor.deregistered" {
			return k.path + e.SubjectID.String()
		}
	}
	return ""
}

func lineID(e models.Event) string { return "event-" + strconv.FormatInt(e.ID, 10) }
