package states

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"drover/models"
	"drover/models/protocol"
	"drover/services/events"
)

// Limits on the text of a report, in bytes.
const (
	maxResourceName = 4 << 10
	maxMessage      = 8 << 10
	maxSummary      = 500
)

var results = []protocol.Result{protocol.ResultUnchanged, protocol.ResultRepaired, protocol.ResultDrifted, protocol.ResultFailed, protocol.ResultSkipped}

// cleanReport makes whatever an agent sent storable. Refusing it instead would
// block the agent's queue for ever, so a word that is not known counts as failure.
func cleanReport(r *protocol.Report) {
	if !slices.Contains([]protocol.Status{protocol.Compliant, protocol.NotCompliant}, r.Status) {
		r.Status = protocol.Failed
	}
	if r.Mode != protocol.Monitor {
		r.Mode = protocol.Apply
	}
	r.Held = protocol.Held(models.Text(string(r.Held), maxSummary))
	cleanFlags(r)
	r.Revision = min(max(r.Revision, 0), math.MaxInt32)
	r.Message = models.Text(r.Message, maxMessage)
	if r.Resources == nil {
		r.Resources = []protocol.ResourceResult{}
	}
	for i := range r.Resources {
		resource := &r.Resources[i]
		if !slices.Contains(results, resource.Result) {
			resource.Result = protocol.ResultFailed
		}
		resource.Name = models.Text(resource.Name, maxResourceName)
		resource.Message = models.Text(resource.Message, maxMessage)
		resource.Output = models.Text(resource.Output, protocol.MaxOutput)
		resource.Diff = models.Text(resource.Diff, protocol.MaxDiff)
	}
}

// summary is what a report comes to.
type summary struct {
	message  string
	repaired bool
	// drift says that what it changed had drifted, and was not being applied for the first time.
	drift bool
	// outcome is alike for two runs that leave the node in the same state.
	outcome string
}

// summarise sums up a run. If the node had applied the revision before, what it changes now had drifted.
func summarise(r protocol.Report, appliedBefore bool) summary {
	named := map[protocol.Result][]string{}
	sum := sha256.New()
	_, _ = fmt.Fprintln(sum, r.Revision, r.Serial, r.Status, protocol.Steady(r.Message))
	var failure string
	for _, resource := range r.Resources {
		switch resource.Result {
		case protocol.ResultFailed:
			failure = cmp.Or(failure, resource.Name+": "+resource.Message)
			fallthrough
		case protocol.ResultDrifted:
			_, _ = fmt.Fprintf(sum, "%q %q %q\n", resource.Name, protocol.Steady(resource.Message), resource.Diff)
			fallthrough
		case protocol.ResultRepaired:
			named[resource.Result] = append(named[resource.Result], resource.Name)
		}
	}
	s := summary{repaired: len(named[protocol.ResultRepaired]) > 0, outcome: fmt.Sprintf("%x", sum.Sum(nil)[:12])}
	switch {
	case r.Status == protocol.Failed:
		s.message = cmp.Or(r.Message, failure, "failed")
	case r.Status == protocol.NotCompliant:
		s.message = "drift in " + some(named[protocol.ResultDrifted])
		if r.Held == protocol.HeldByPause {
			s.message += ", during a pause"
		}
		if s.repaired {
			s.message += "; changed " + some(named[protocol.ResultRepaired])
		}
	case s.repaired && appliedBefore:
		s.message, s.drift = "repaired drift in "+some(named[protocol.ResultRepaired]), true
	case s.repaired:
		s.message = "changed " + some(named[protocol.ResultRepaired])
	default:
		s.message = "nothing to change"
	}
	s.message = models.Text(s.message, maxSummary)
	return s
}

// some names the first few.
func some(names []string) string {
	const few = 3
	if len(names) <= few {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:few-1], ", "), len(names)-few+1)
}

// event is the report's line on the timeline. One that waited in the agent's queue says for how long.
func (s summary) event(configuration string, r protocol.Report, delay time.Duration) models.Event {
	event := models.Event{Kind: "report.compliant", Message: configuration + ": " + s.message}
	switch {
	case r.Status == protocol.Failed:
		event.Kind, event.Level, event.Message = "report.failed", models.Error, configuration+" failed: "+s.message
	case r.Status == protocol.NotCompliant:
		event.Kind, event.Level = "report.drifted", models.Warning
	case s.drift:
		event.Kind = "report.repaired"
	case s.repaired:
		event.Kind = "report.applied"
	}
	if delay >= time.Minute {
		event.Message += fmt.Sprintf(" (reported %s later)", strings.TrimSuffix(delay.Round(time.Minute).String(), "0s"))
	}
	var diff strings.Builder
	differing := slices.DeleteFunc(slices.Clone(r.Resources), func(resource protocol.ResourceResult) bool { return resource.Diff == "" })
	for _, resource := range differing {
		if diff.Len() > events.MaxDiff {
			break
		}
		// A change of mode or owner does not name its file.
		if len(differing) > 1 {
			diff.WriteString("diff " + resource.Name + "\n")
		}
		diff.WriteString(strings.TrimSuffix(resource.Diff, "\n") + "\n")
	}
	event.Diff = diff.String()
	return event
}
