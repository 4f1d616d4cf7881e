package overview

import (
	"strings"
	"time"

	"drover/models"
	"drover/models/spec"
	ui "drover/views/components"
)

// History is how far back the chart can look.
const History = 24 * time.Hour

const chartColumns = 60

// spans are the widths that the chart takes, so that a young fleet still fills it.
var spans = []time.Duration{10 * time.Minute, 20 * time.Minute, 30 * time.Minute, time.Hour, 2 * time.Hour, 4 * time.Hour, 8 * time.Hour, 12 * time.Hour, History}

type chart struct {
	label string
	// columns each hold the worst moment of their stretch of time.
	columns []models.Sample
	// peak is the most nodes in any column.
	peak int
}

// newChart spreads samples, oldest first, over even columns that end at now.
func newChart(samples []models.Sample, now time.Time) chart {
	span := spans[0]
	for _, wider := range spans[1:] {
		if len(samples) > 0 && now.Sub(samples[0].Time) > span {
			span = wider
		}
	}
	step := span / chartColumns
	c := chart{label: "Last " + strings.TrimPrefix(spec.Duration(span).String(), "1 ")}
	var current models.Tally
	for start := now.Truncate(step).Add(step - span); len(c.columns) < chartColumns; start = start.Add(step) {
		for len(samples) > 0 && !samples[0].Time.After(start) {
			current, samples = samples[0].Tally, samples[1:]
		}
		worst := current
		for len(samples) > 0 && samples[0].Time.Before(start.Add(step)) {
			current, samples = samples[0].Tally, samples[1:]
			if wrong(current) >= wrong(worst) {
				worst = current
			}
		}
		c.columns = append(c.columns, models.Sample{Time: start, Tally: worst})
		c.peak = max(c.peak, worst.Total())
	}
	return c
}

func wrong(t models.Tally) int { return t.Failed + t.NotCompliant }

// segments stacks a column from the bottom, with Start measured from the top.
func (c chart) segments(column models.Sample) []ui.Segment {
	segments := ui.Segments(column.Tally)
	for i, s := range segments {
		scale := float64(column.Total()) / float64(c.peak)
		segments[i].Start, segments[i].Length = 100-(s.Start+s.Length)*scale, s.Length*scale
	}
	return segments
}

// summary is the chart in words.
func (c chart) summary() string {
	var worst models.Tally
	for _, column := range c.columns {
		if wrong(column.Tally) >= wrong(worst) {
			worst = column.Tally
		}
	}
	if wrong(worst) == 0 {
		return "No node was out of compliance in this time."
	}
	return "At worst: " + ui.InWords(worst) + "."
}
