package senlin

import (
	"context"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"drover/models"
	"drover/services/clusters"
	"drover/services/query"
)

type event struct {
	ID           uuid.UUID         `json:"id"`
	Timestamp    *string           `json:"timestamp"`
	ObjectID     uuid.UUID         `json:"oid"`
	ObjectName   string            `json:"oname"`
	ObjectType   string            `json:"otype"`
	ClusterID    string            `json:"cluster_id"`
	Action       models.ActionKind `json:"action"`
	Status       string            `json:"status"`
	StatusReason string            `json:"status_reason"`
	Level        string            `json:"level"`
	Metadata     eventMetadata     `json:"meta_data"`
	owner
}

type eventMetadata struct {
	ActionID uuid.UUID `json:"action_id"`
}

func (c *call) event(e clusters.SenlinEvent) event {
	return event{
		ID: e.ID, Timestamp: stamp(&e.CreatedAt), ObjectID: e.TargetID, ObjectName: e.Target, ObjectType: e.TargetType, ClusterID: orBlank(e.ClusterID),
		Action: e.Kind, Status: e.Status, StatusReason: e.StatusReason, Level: e.Level, Metadata: eventMetadata{e.ActionID}, owner: c.owner(e.Actor),
	}
}

func (s *server) listEvents(c *call) (reply, error) {
	return listOf(c, "events", func(ctx context.Context, actor models.Actor, list query.List) (models.Page[clusters.SenlinEvent], error) {
		list.Filter, _ = list.Filter.Replace("level", func(level string) (string, error) { return levelWord(level), nil })
		return s.read.Events(ctx, actor, list)
	}, c.event)
}

// levelWord takes a level as Python's logging names or numbers it, since gophercloud can send only a number.
func levelWord(level string) string {
	for i, word := range clusters.SenlinLevels {
		if level == strconv.Itoa(10*(i+1)) || word == "WARN" && strings.EqualFold(level, "WARNING") {
			return word
		}
	}
	return level
}

func (s *server) showEvent(c *call) (reply, error) {
	e, err := s.read.Event(c.ctx, c.actor, c.ref)
	return found("event", c.event(e)), err
}
