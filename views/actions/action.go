// Package actions draws long work on nodes and clusters.
package actions

import (
	"slices"
	"time"

	"drover/models"
	ui "drover/views/components"
)

var statusLooks = map[models.ActionStatus]ui.Look{
	models.ActionQueued:    {Tone: ui.Idle, Icon: "circle-dashed", Word: "Queued"},
	models.ActionReady:     {Tone: ui.Note, Icon: "circle-dashed", Word: "Ready"},
	models.ActionRunning:   {Tone: ui.Note, Icon: "loader-circle", Word: "Running"},
	models.ActionWaiting:   {Tone: ui.Note, Icon: "loader-circle", Word: "Running"},
	models.ActionSucceeded: {Tone: ui.Good, Icon: "circle-check", Word: "Succeeded"},
	models.ActionFailed:    {Tone: ui.Bad, Icon: "circle-x", Word: "Failed"},
	models.ActionCancelled: {Tone: ui.Idle, Icon: "circle-minus", Word: "Cancelled"},
}

func look(a models.Action) ui.Look {
	l := statusLooks[a.Status]
	if a.Cancelling && !a.Status.Final() {
		l.Word = "Stopping"
	}
	return l
}

// Title says what an action does, as in "Recover by reboot".
func Title(a models.Action) string {
	switch {
	case a.Inputs["operation"].Text() != "":
		return a.Kind.Title() + " by " + a.Inputs["operation"].Text()
	case a.Kind == models.NodeOperation || a.Kind == models.ClusterOperation:
		return a.Kind.Title() + " " + a.Inputs["name"].Text()
	case a.Inputs["release"].Text() == "true":
		return "Release"
	}
	return a.Kind.Title()
}

// targetURL is empty if the action has deleted its target.
func targetURL(a models.Action) string {
	switch {
	case a.Status == models.ActionSucceeded && (a.Kind == models.NodeDelete || a.Kind == models.ClusterDelete):
		return ""
	case a.Kind.OnCluster():
		return ui.ClusterURL(a.TargetID)
	}
	return ui.NodeURL(a.TargetID)
}

func took(a models.Action) string {
	if a.EndedAt == nil {
		return ""
	}
	if d := a.EndedAt.Sub(a.CreatedAt); d >= time.Second {
		return d.Round(time.Second).String()
	}
	return "<1s"
}

// pressingFirst puts what has failed before what is under way, and that before the rest.
func pressingFirst(all []models.Action) []models.Action {
	rank := func(a models.Action) int {
		return slices.Index([]bool{a.Status == models.ActionFailed, !a.Status.Final(), true}, true)
	}
	return slices.SortedStableFunc(slices.Values(all), func(a, b models.Action) int { return rank(a) - rank(b) })
}

func afterCancel(a models.Action) string {
	if a.Kind.OnCluster() {
		return "What it has done stays. Members that it has not finished making are deleted, with their machines, and those that it was changing are left in ERROR."
	}
	return "What it has done stays. If it had begun to change the machine, the node is left in ERROR."
}
