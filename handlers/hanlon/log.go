package hanlon

import (
	"fmt"

	"github.com/google/uuid"

	"drover/models"
)

// LogEntry is a line of the log inside a full object.
type LogEntry struct {
	OldState  models.ModelState  `json:"old_state"`
	State     models.ModelState  `json:"state"`
	Action    models.ModelAction `json:"action"`
	Method    string             `json:"method"`
	NodeUUID  uuid.UUID          `json:"node_uuid"`
	Timestamp int64              `json:"timestamp"`
	Result    string             `json:"result"`
}

func entryOf(t models.Transition) LogEntry {
	return LogEntry{t.OldState, t.State, t.Action, t.Step, t.NodeID, t.Time.Unix(), t.Result}
}

// LogRow is a line as the logs routes give it.
type LogRow struct {
	State, Action, Result, Time, Last, Total string
	// NodeUUID is set only where logs are merged.
	NodeUUID uuid.UUID `json:",omitzero"`
}

// TimeLayout is that of a LogRow's Time.
const TimeLayout = "2006-01-02 15:04:05 MST"

// RowOf spells a line as Hanlon does. A row has no place for the step but its result.
func RowOf(t models.Transition) LogRow {
	row := LogRow{
		State: t.Move(), Action: string(t.Action), Result: t.Result, Time: t.Time.UTC().Format(TimeLayout),
		Last: span(t.SinceLastMS), Total: span(t.SinceFirstMS),
	}
	if t.Action != models.ActBind {
		row.Result = t.Step + ": " + t.Result
	}
	return row
}

// span keeps even Hanlon's odd spelling of exactly one minute, which a client may match.
func span(milliseconds int64) string {
	switch seconds := milliseconds / 1000; {
	case seconds < 60:
		return fmt.Sprintf("%d sec", seconds)
	case seconds == 60:
		return "60.0 sec"
	default:
		return fmt.Sprintf("%.1f min", float64(seconds)/60)
	}
}
