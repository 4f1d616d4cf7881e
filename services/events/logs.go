package events

import (
	"github.com/google/uuid"
	"gorm.io/gorm"

	"drover/models"
	"drover/services/database"
	"drover/services/query"
)

// Log is something that a Reader can read.
type Log struct {
	// Rows names its lines. They have the columns of a models.LogLine, time, id and part at least, and the xid that wrote them.
	Rows   func(*gorm.DB) *gorm.DB
	Schema query.Schema
	// Topic is hinted at when it has new lines. It is the timeline's unless set.
	Topic database.Topic
}

// Timeline is the log of a domain's events.
func Timeline(actor models.Actor) Log {
	return Log{Schema: Schema, Rows: func(db *gorm.DB) *gorm.DB {
		return query.InDomain(db, "(SELECT *, 0 AS part FROM events) AS events", actor)
	}}
}

var outputSchema = query.Schema{Fields: query.LogFields([]string{"message"}, []string{"node_name", "origin"}, []string{"node_name", "origin"})}

// Output is the log of what programs printed, a line at a time, in the events of a kind that meet a condition.
func Output(actor models.Actor, kind, condition string, args ...any) Log {
	return Log{Schema: outputSchema, Rows: func(db *gorm.DB) *gorm.DB {
		return query.InDomain(db, "output_lines", actor).Where("kind = ?", kind).Where(condition, args...)
	}}
}

// InstallOutput is the log of what a machine printed while it was installed.
func InstallOutput(actor models.Actor, nodeID uuid.UUID) Log {
	return Output(actor, models.InstallOutputEvent, "node_id = ?", nodeID)
}
