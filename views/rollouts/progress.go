// Package rollouts draws how a configuration's latest change is going out, and what a person can do about it.
package rollouts

import (
	"fmt"
	"slices"

	"drover/models"
	ui "drover/views/components"
)

const (
	// MaxCells is how many nodes get a cell each. Beyond it, each batch has one for each state.
	MaxCells = 300
	// maxNamed is how many cells have room for names.
	maxNamed = 40
	// maxBatches is how many of the latest batches get a row each. The earlier ones share one.
	maxBatches  = 10
	maxFailures = 8
)

// Progress is a configuration with its roll-out.
type Progress struct {
	models.Configuration
	// Counts are in the order of the batches.
	Counts []models.BatchCount
	// Members are the first MaxCells, the failed first.
	Members models.Page[models.RolloutNode]
}

// states are in the order in which they are shown.
var states = []models.MemberState{models.MemberFailed, models.MemberExcused, models.MemberWorking, models.MemberSucceeded, models.MemberSkipped, models.MemberPending}

// MemberLook returns how a node's state in a roll-out or an operation is shown.
func MemberLook(state models.MemberState) ui.Look {
	switch state {
	case models.MemberFailed:
		return ui.Look{Tone: ui.Bad, Icon: "circle-x", Word: "Failed"}
	case models.MemberExcused:
		return ui.Look{Tone: ui.Warn, Icon: "triangle-alert", Word: "Excused"}
	case models.MemberWorking:
		return ui.Look{Tone: ui.Note, Icon: "loader-circle", Word: "Working"}
	case models.MemberSucceeded:
		return ui.Look{Tone: ui.Good, Icon: "circle-check", Word: "Succeeded"}
	case models.MemberSkipped:
		return ui.Look{Tone: ui.Idle, Icon: "circle-minus", Word: "Skipped"}
	case models.MemberCancelled:
		return ui.Look{Tone: ui.Idle, Icon: "x", Word: "Cancelled"}
	default:
		return ui.Look{Tone: ui.Idle, Icon: "circle-dashed", Word: "Waiting"}
	}
}

// Look returns how a roll-out's state is shown.
func Look(r models.Rollout) ui.Look {
	switch {
	case r.RolledBack && r.State == models.RolloutRunning:
		return ui.Look{Tone: ui.Note, Icon: "rotate-ccw", Word: "Rolling back"}
	case r.RolledBack:
		return ui.Look{Tone: ui.Warn, Icon: "rotate-ccw", Word: "Rolled back"}
	case r.State == models.RolloutHalted:
		return ui.Look{Tone: ui.Bad, Icon: "circle-pause", Word: "Halted"}
	case r.StartAt != nil && r.State == models.RolloutRunning:
		return ui.Look{Tone: ui.Note, Icon: "circle-dashed", Word: "Scheduled"}
	case r.State == models.RolloutRunning:
		return ui.Look{Tone: ui.Note, Icon: "loader-circle", Word: "Going out"}
	default:
		return ui.Look{Tone: ui.Good, Icon: "circle-check", Word: "Complete"}
	}
}

// unfinished reports whether there is a candidate. One that went to all at once is stable even while its reports come in.
func unfinished(c models.Configuration) bool { return c.Stable != c.Revision }

func (p Progress) canRollBack() bool {
	return !p.Rollout.RolledBack && (p.Rollout.From != 0 || unfinished(p.Configuration))
}

func (p Progress) count(wanted ...models.MemberState) (n int) {
	for _, c := range p.Counts {
		if slices.Contains(wanted, c.State) {
			n += c.Nodes
		}
	}
	return n
}

func (p Progress) failures() (failed []models.RolloutNode) {
	for _, m := range p.Members.Items {
		if len(failed) < maxFailures && (m.State == models.MemberFailed || m.State == models.MemberExcused) {
			failed = append(failed, m)
		}
	}
	return failed
}

// batch is one row of cells.
type batch struct {
	id, label string
	counts    map[models.MemberState]int
	members   []models.RolloutNode
}

func (p Progress) batches() []*batch {
	var rows []*batch
	byNumber := map[int]*batch{}
	merged := max(p.Rollout.Batch-maxBatches+1, 1)
	rowOf := func(number int) int {
		if number == 0 {
			return 0
		}
		return max(number, merged)
	}
	for _, c := range p.Counts {
		number := rowOf(c.Batch)
		if byNumber[number] == nil {
			byNumber[number] = &batch{id: fmt.Sprint("batch-", number), label: p.label(number, merged), counts: map[models.MemberState]int{}}
			rows = append(rows, byNumber[number])
		}
		byNumber[number].counts[c.State] += c.Nodes
	}
	for _, m := range p.Members.Items {
		// The nodes were read a moment after the counts, and a batch may have begun in between.
		if row := byNumber[rowOf(m.Batch)]; row != nil && p.Members.Next == "" {
			row.members = append(row.members, m)
		}
	}
	return rows
}

func (p Progress) label(number, merged int) string {
	switch {
	case number == 0 && unfinished(p.Configuration):
		return "To go"
	case number == 0:
		return "In no batch"
	case number == merged && merged > 1:
		return fmt.Sprintf("Batches 1–%d", merged)
	default:
		return fmt.Sprint("Batch ", number)
	}
}

func describe(m models.RolloutNode) string {
	text := m.NodeName + ": " + MemberLook(m.State).Word
	if !m.Online {
		text += ", offline"
	}
	if m.Message != "" {
		text += ". " + ui.Sentence(m.Message)
	}
	return text
}

func nodesURL(c models.Configuration, state models.MemberState) string {
	return ui.Link(ui.ConfigurationURL(c.ID)+"/rollout", "state", string(state))
}
