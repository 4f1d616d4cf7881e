package states

import (
	"slices"
	"strings"
	"time"

	"drover/models"
	"drover/models/protocol"
	"drover/models/schedule"
	"drover/models/spec"
	"drover/services/nodes"
)

// A check is overdue once it is late by one more period, within these bounds.
const (
	leastLateness = 30 * time.Second
	mostLateness  = time.Hour
)

func cleanFlags(r *protocol.Report) {
	r.Clash = models.Text(r.Clash, spec.MaxName)
	restless := []string{}
	for _, path := range r.Restless[:min(len(r.Restless), protocol.MaxRestless)] {
		restless = append(restless, models.Text(path, maxResourceName))
	}
	r.Restless = restless
}

// overdueAt returns when the run after one that began at some time will be well past its schedule.
func overdueAt(r protocol.Report, at time.Time) *time.Time {
	if r.NextMS <= 0 {
		return nil
	}
	length := func(ms int64, most time.Duration) time.Duration {
		return time.Duration(min(max(ms, 0), most.Milliseconds())) * time.Millisecond
	}
	// The next run reports only when it ends, and will take about as long as this one.
	lateness := max(length(r.PeriodMS, mostLateness), leastLateness) + length(r.DurationMS, mostLateness)
	return new(at.Add(length(r.NextMS, schedule.MaxRate) + lateness))
}

// flag moves the flags of an assignment, and puts each path that turns restless or calm on the timeline.
func (in *intake) flag(s *standing, node *nodes.State, c models.Configuration, report protocol.Report) {
	say := func(paths, others []string, level models.Level, kind, before, after string) {
		paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return slices.Contains(others, path) })
		if len(paths) > 0 {
			event := models.Event{Level: level, Kind: kind, Message: c.Name + ": " + before + strings.Join(paths, ", ") + after}
			in.events = append(in.events, event.On(node.Ref()).About(c.ID, c.Name).By(node.Agent()))
		}
	}
	say(report.Restless, s.Restless, models.Warning, "configuration.restless", "something keeps rewriting ", ", so the agent has backed off")
	say(s.Restless, report.Restless, models.Info, "configuration.calm", "nothing is rewriting ", " any more")
	s.Restless, s.Clash = report.Restless, report.Clash
}
