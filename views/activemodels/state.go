// Package activemodels draws active models, their steps and their logs.
package activemodels

import (
	"fmt"
	"time"

	"drover/models"
	ui "drover/views/components"
)

var states = []models.ModelState{models.ModelRunning, models.ModelWaiting, models.ModelFailed, models.ModelComplete}

// Look returns how a state is shown.
func Look(state models.ModelState) ui.Look {
	switch state {
	case models.ModelRunning:
		return ui.Look{Tone: ui.Note, Icon: "circle-play", Word: "Running"}
	case models.ModelWaiting:
		return ui.Look{Tone: ui.Warn, Icon: "circle-pause", Word: "Waiting"}
	case models.ModelFailed:
		return ui.Look{Tone: ui.Bad, Icon: "circle-x", Word: "Failed"}
	case models.ModelComplete:
		return ui.Look{Tone: ui.Good, Icon: "circle-check", Word: "Complete"}
	default:
		return ui.Look{Tone: ui.Idle, Icon: "circle-dashed", Word: "Unbound"}
	}
}

func stateOptions() []ui.Option {
	var options []ui.Option
	for _, state := range states {
		options = append(options, ui.Option{Value: string(state), Label: Look(state).Word})
	}
	return options
}

// stepState is how one step stands, counted from 1. One that is yet to come is ModelUnbound.
func stepState(a models.ActiveModel, number int) models.ModelState {
	switch {
	case number < a.StepNumber:
		return models.ModelComplete
	case number == a.StepNumber:
		return a.State
	default:
		return models.ModelUnbound
	}
}

// mark is something that has changed since a node was bound, and that leaves it bound.
type mark struct{ label, meaning string }

func marks(a models.ActiveModel) (all []mark) {
	if !a.Fits {
		all = append(all, mark{"no longer fits", "The node no longer has the tags that its policy asks for."})
	}
	if a.ModelChanged {
		all = append(all, mark{"model changed", "A node that bound now would get other steps."})
	}
	if a.PolicyDeleted {
		all = append(all, mark{"policy deleted", "Its policy has been deleted."})
	}
	return all
}

// passing returns the line that ended a step well and the time since the step first began, if the log has both.
func passing(log []models.Transition, number int) (end models.Transition, took string, ok bool) {
	var start *models.Transition
	for i, t := range log {
		switch {
		case t.StepNumber != number:
		case t.Action == models.ActStart && start == nil:
			start = &log[i]
		case (t.Action == models.ActSucceed || t.Action == models.ActApprove) && start != nil:
			return t, elapsed(t.SinceFirstMS - start.SinceFirstMS), true
		}
	}
	return end, "", false
}

// elapsed writes milliseconds no more exactly than a person needs.
func elapsed(ms int64) string {
	switch d := time.Duration(ms) * time.Millisecond; {
	case d < time.Second:
		return fmt.Sprintf("%dms", ms)
	case d < time.Minute:
		return d.Round(100 * time.Millisecond).String()
	default:
		return d.Round(time.Second).String()
	}
}
