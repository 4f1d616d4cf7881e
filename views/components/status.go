package components

import (
	"cmp"
	"strconv"
	"strings"

	"drover/models"
	"drover/models/protocol"
)

// Tone is the colour of a state. Its value is a class in the stylesheet.
type Tone string

// The tones.
const (
	Good Tone = "good"
	Warn Tone = "warn"
	Bad  Tone = "bad"
	Note Tone = "note"
	Idle Tone = "idle"
)

// Look is how a state is shown: by colour, shape and word together.
type Look struct {
	Tone Tone
	Icon string
	Word string
}

// Statuses lists the compliance statuses in the order that bars and legends use.
var Statuses = []protocol.Status{protocol.Compliant, protocol.NotCompliant, protocol.Failed, protocol.Unknown}

// Compliance returns the look of a compliance status.
func Compliance(status protocol.Status) Look {
	switch status {
	case protocol.Compliant:
		return Look{Good, "circle-check", "Compliant"}
	case protocol.NotCompliant:
		return Look{Warn, "triangle-alert", "Not compliant"}
	case protocol.Failed:
		return Look{Bad, "circle-x", "Failed"}
	default:
		return Look{Idle, "circle-dashed", "Unknown"}
	}
}

// Outcome returns the look of what a run did about a resource.
func Outcome(result protocol.Result) Look {
	switch result {
	case protocol.ResultUnchanged:
		return Look{Good, "circle-check", "Unchanged"}
	case protocol.ResultRepaired:
		return Look{Note, "wrench", "Changed"}
	case protocol.ResultDrifted:
		return Look{Warn, "triangle-alert", "Drifted"}
	case protocol.ResultFailed:
		return Look{Bad, "circle-x", "Failed"}
	default:
		return Look{Idle, "circle-minus", "Skipped"}
	}
}

// Having returns how many of a tally have a status.
func Having(t models.Tally, status protocol.Status) int {
	switch status {
	case protocol.Compliant:
		return t.Compliant
	case protocol.NotCompliant:
		return t.NotCompliant
	case protocol.Failed:
		return t.Failed
	default:
		return t.Unknown
	}
}

// InWords lists the counts of a tally that are not zero.
func InWords(t models.Tally) string {
	var parts []string
	for _, status := range Statuses {
		if Having(t, status) > 0 {
			parts = append(parts, counted(t, status).Word)
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "no nodes")
}

// counted is a status's look with its count in the word.
func counted(t models.Tally, status protocol.Status) Look {
	look := Compliance(status)
	look.Word = Number(Having(t, status)) + " " + strings.ToLower(look.Word)
	return look
}

// Segment is one status's stretch of a bar, in percent of the whole.
type Segment struct {
	Tone          Tone
	Start, Length float64
}

// leastShare keeps one failure among thousands of nodes wide enough to see.
const leastShare = 0.02

// Segments divides a bar among the statuses.
func Segments(t models.Tally) []Segment {
	var segments []Segment
	var sum float64
	for _, status := range Statuses {
		if Having(t, status) > 0 {
			share := max(float64(Having(t, status))/float64(t.Total()), leastShare)
			segments = append(segments, Segment{Compliance(status).Tone, sum, share})
			sum += share
		}
	}
	for i := range segments {
		segments[i].Start *= 100 / sum
		segments[i].Length *= 100 / sum
	}
	return segments
}

// Percent writes a length for an SVG attribute.
func Percent(p float64) string { return strconv.FormatFloat(p, 'f', 2, 64) + "%" }

// ComplianceOptions returns the statuses as choices for a filter.
func ComplianceOptions() []Option {
	var options []Option
	for _, status := range Statuses {
		options = append(options, Option{Value: string(status), Label: Compliance(status).Word})
	}
	return options
}
