// Package supervisors draws supervisors: the queue for approval, the list, and each one's page.
package supervisors

import (
	"cmp"
	"context"

	"drover/models"
	"drover/models/spec"
	ui "drover/views/components"
)

func look(state models.SupervisorState) ui.Look {
	switch state {
	case models.SupervisorEnabled:
		return ui.Look{Tone: ui.Good, Icon: "circle-check", Word: "Enabled"}
	case models.SupervisorDisabled:
		return ui.Look{Tone: ui.Idle, Icon: "circle-minus", Word: "Disabled"}
	case models.SupervisorDisconnected:
		return ui.Look{Tone: ui.Bad, Icon: "wifi-off", Word: "Disconnected"}
	}
	return ui.Look{Tone: ui.Warn, Icon: "circle-pause", Word: "Pending"}
}

func stateOptions() (options []ui.Option) {
	for _, state := range []models.SupervisorState{models.SupervisorEnabled, models.SupervisorDisabled, models.SupervisorDisconnected} {
		options = append(options, ui.Option{Value: string(state), Label: look(state).Word})
	}
	return options
}

// RuntimeOptions are the runtimes as choices.
var RuntimeOptions = []ui.Option{
	{Value: string(spec.RunProcess), Label: "Processes"}, {Value: string(spec.RunDocker), Label: "Docker"}, {Value: string(spec.RunKubernetes), Label: "Kubernetes"},
}

// runtime is "external" for one that publishes itself.
func runtime(s models.Supervisor) string { return cmp.Or(string(s.Runtime), "external") }

// own is false for another domain's public supervisor.
func own(ctx context.Context, s models.Supervisor) bool { return s.DomainID == ui.Actor(ctx).DomainID }

func mayRun(ctx context.Context, s models.Supervisor) bool {
	return own(ctx, s) && ui.Actor(ctx).Supervises()
}
