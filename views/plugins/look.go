// Package plugins draws plugins, their instances and their output.
package plugins

import (
	"cmp"
	"slices"

	"drover/models"
	"drover/models/spec"
	ui "drover/views/components"
)

func look(p models.Plugin) ui.Look {
	switch {
	case p.Upgrade == models.RolloutHalted:
		return ui.Look{Tone: ui.Bad, Icon: "circle-pause", Word: "Upgrade halted"}
	case p.Failing > 0:
		return ui.Look{Tone: ui.Bad, Icon: "circle-x", Word: "Failing"}
	case p.Unplaced != "":
		return ui.Look{Tone: ui.Warn, Icon: "triangle-alert", Word: "Unplaced"}
	case p.Upgrade == models.RolloutRunning:
		return ui.Look{Tone: ui.Note, Icon: "loader-circle", Word: "Upgrading"}
	case p.Wanted == 0 && replicas(p) == 0:
		return ui.Look{Tone: ui.Idle, Icon: "circle-dashed", Word: "Idle"}
	case p.Ready < max(p.Wanted, 1):
		return ui.Look{Tone: ui.Note, Icon: "loader-circle", Word: "Starting"}
	}
	return ui.Look{Tone: ui.Good, Icon: "circle-check", Word: "Running"}
}

// trouble says why a plugin needs a person, if it does.
func trouble(p models.Plugin) string {
	switch {
	case p.Upgrade == models.RolloutHalted:
		return p.Halted
	case p.Failing > 0:
		return ui.Number(p.Failing) + " of " + ui.Count(p.Instances, "instance") + " in error."
	}
	return ui.Sentence(p.Unplaced)
}

func instanceLook(state spec.InstanceState) ui.Look {
	switch state {
	case spec.InstanceActive:
		return ui.Look{Tone: ui.Good, Icon: "circle-check", Word: "Active"}
	case spec.InstanceError:
		return ui.Look{Tone: ui.Bad, Icon: "circle-x", Word: "Error"}
	case spec.InstanceReprovisioning:
		return ui.Look{Tone: ui.Note, Icon: "loader-circle", Word: "Re-provisioning"}
	}
	return ui.Look{Tone: ui.Note, Icon: "loader-circle", Word: "Provisioning"}
}

// roles explains each role but the usual one.
var roles = map[models.InstanceRole]ui.Option{
	models.Trial:     {Label: "on trial", Hint: "It replaces an older instance once it has stayed healthy."},
	models.Requested: {Label: "requested", Hint: "A caller has asked for this version by name."},
	models.Retired:   {Label: "retired", Hint: "It stays until what replaces it is healthy, or its supervisor is enabled."},
}

func replicas(p models.Plugin) int { return *cmp.Or(p.Spec.Replicas, new(1)) }

// chosen is the version that the plugin is to run.
func chosen(p models.Plugin) string { return cmp.Or(p.Spec.Version, p.Spec.Versions[0].Version) }

func serving(p models.Plugin) string { return cmp.Or(p.Serving, chosen(p)) }

func listed(p models.Plugin, version string) int {
	return slices.IndexFunc(p.Spec.Versions, func(v spec.PluginVersion) bool { return v.Version == version })
}

// settings are those of the chosen version, with every default.
func settings(p models.Plugin) spec.PluginSettings {
	return p.Spec.Versions[listed(p, chosen(p))].Over(p.Spec.PluginSettings)
}

// upgraded counts the copies that have the chosen version for good.
func upgraded(p models.Plugin, instances []models.Instance) (copies int) {
	for _, i := range instances {
		if i.Role == models.Standing && i.Version == chosen(p) {
			copies += i.Copies
		}
	}
	return copies
}
