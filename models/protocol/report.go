package protocol

import (
	"regexp"
	"time"

	"github.com/google/uuid"
)

// Reports carries the oldest reports in an agent's queue, in order. The agent
// sends the next batch only after the Ack of this one.
type Reports struct {
	// SentAt is by the agent's clock. The server uses only how long before it
	// each run was, so a wrong clock does no harm.
	SentAt time.Time `json:"sent_at"`
	Items  []Report  `json:"items"`
}

// Ack says that every report up to Seq is committed.
type Ack struct {
	Seq int64 `json:"seq"`
}

// Report is the outcome of one run of one configuration.
type Report struct {
	// Seq rises from 1 within a stream. It may skip.
	Seq             int64     `json:"seq"`
	ConfigurationID uuid.UUID `json:"configuration_id"`
	Revision        int       `json:"revision"`
	// Serial repeats that of the configuration's section.
	Serial     int64     `json:"serial"`
	Time       time.Time `json:"time"`
	DurationMS int64     `json:"duration_ms"`
	Mode       RunMode   `json:"mode"`
	Status     Status    `json:"status"`
	// Held says why the run could not change all that its mode would have.
	Held Held `json:"held,omitempty"`
	// Restless names the paths that something keeps rewriting, and that the agent has backed off from.
	Restless []string `json:"restless,omitempty"`
	// Clash names the configuration that holds something which this one claims.
	Clash string `json:"clash,omitempty"`
	// NextMS is how long after Time the next scheduled run is, or 0 for never, and PeriodMS how long after that the one that follows.
	NextMS   int64 `json:"next_ms,omitempty"`
	PeriodMS int64 `json:"period_ms,omitempty"`
	// Message says why a run failed, in one line.
	Message   string           `json:"message,omitempty"`
	Resources []ResourceResult `json:"resources"`
}

// Held is why a node holds a change back.
type Held string

// The reasons.
const (
	HeldByPause  Held = "paused"
	HeldByWindow Held = "window"
)

// RunMode says whether a run was allowed to write.
type RunMode string

// The run modes.
const (
	Apply   RunMode = "Apply"
	Monitor RunMode = "Monitor"
)

// Status is the compliance of a run, of a configuration on a node, or of a node.
type Status string

// The statuses. A run is never Unknown.
const (
	Compliant    Status = "Compliant"
	NotCompliant Status = "NotCompliant"
	Failed       Status = "Failed"
	Unknown      Status = "Unknown"
)

// Result is what a run did about one resource.
type Result string

// The results.
const (
	ResultUnchanged Result = "unchanged"
	ResultRepaired  Result = "repaired"
	ResultDrifted   Result = "drifted"
	ResultFailed    Result = "failed"
	ResultSkipped   Result = "skipped"
)

// ResourceResult is one line of a report.
type ResourceResult struct {
	Name   string `json:"name"`
	Result Result `json:"result"`
	// Diff is a unified diff from what was found to what is wanted.
	Diff    string `json:"diff"`
	Message string `json:"message"`
	// Output is the end of what its programs printed.
	Output string `json:"output,omitempty"`
	// Paused says that a pause covers it, or a part of it.
	Paused bool `json:"paused,omitempty"`
}

// StatusOf sums up a run. One that repaired all its drift is Compliant.
func StatusOf(results []ResourceResult) Status {
	status := Compliant
	for _, r := range results {
		switch r.Result {
		case ResultFailed:
			return Failed
		case ResultDrifted:
			status = NotCompliant
		}
	}
	return status
}

var timeOfDay, digits = regexp.MustCompile(`\d:\d\d:\d\d`), regexp.MustCompile(`\d+`)

// Steady takes the numbers out of a message that quotes a program's log, where the
// time and process id would make the same failure news on every try.
func Steady(message string) string {
	if timeOfDay.MatchString(message) {
		return digits.ReplaceAllString(message, "")
	}
	return message
}
