package nodes

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/events"
	"drover/services/jobs"
	"drover/services/query"
)

// PauseSchema says how pauses are filtered and sorted.
var PauseSchema = query.Schema{
	Fields: []query.Field{
		query.Search("node_name", "path", "reason", "author"),
		query.Ref("node", "node_id", "node_name"),
		query.Sorted("created_at", "created_at", "timestamptz"),
		query.Sorted("ends_at", "ends_at", "timestamptz"),
	},
	Sort:   []query.Order{{Field: "ends_at"}},
	Unique: []query.Key{{SQL: "node_id", Type: "uuid"}, {SQL: "id", Type: "uuid"}},
}

func pausesInForce(db *gorm.DB, domainID uuid.UUID) *gorm.DB {
	return db.Table("(?) AS pauses", db.Raw(`
		SELECT p.*, n.name AS node_name FROM pauses p JOIN nodes n ON n.id = p.node_id WHERE p.domain_id = ? AND NOT over AND ends_at > now()`, domainID))
}

func pausesOf(db *gorm.DB, domainID, nodeID uuid.UUID) ([]models.Pause, error) {
	found := []models.Pause{}
	err := pausesInForce(db, domainID).Where("node_id = ?", nodeID).Order("created_at, id").Scan(&found).Error
	return found, err
}

// Pauses returns a page of the pauses in force.
func (s *Service) Pauses(ctx context.Context, actor models.Actor, list query.List) (models.Page[models.Pause], error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return models.Page[models.Pause]{}, err
	}
	list, err := ResolveFilter(s.db.Read(ctx), actor, list)
	if err != nil {
		return models.Page[models.Pause]{}, err
	}
	return query.Run[models.Pause](pausesInForce(s.db.Read(ctx), actor.DomainID), PauseSchema, list)
}

// editPauses calls edit with a node locked, and with its pauses in force.
func editPauses[T any](ctx context.Context, s *Service, actor models.Actor, ref string, edit func(*database.Tx, models.NodeRef, []models.Pause) (T, error)) (none T, _ error) {
	if err := actor.Need(spec.PermitOperate); err != nil {
		return none, err
	}
	return database.Try(ctx, s.db, false, func(tx *database.Tx) (T, error) {
		node, err := lockOne(tx, actor, ref)
		if err != nil {
			return none, err
		}
		current, err := pausesOf(tx.DB, actor.DomainID, node.ID)
		if err != nil {
			return none, err
		}
		return edit(tx, models.NodeRef{ID: node.ID, Name: node.Name}, current)
	})
}

// Pause keeps a node from changing a path, or anything, for a time. It replaces any pause of the same path.
func (s *Service) Pause(ctx context.Context, actor models.Actor, ref string, in spec.Pause) (models.Pause, error) {
	return editPauses(ctx, s, actor, ref, func(tx *database.Tx, node models.NodeRef, current []models.Pause) (made models.Pause, err error) {
		if err := in.Clean(); err != nil {
			return made, err
		}
		replaced := slices.DeleteFunc(slices.Clone(current), func(p models.Pause) bool { return p.Path != in.Path })
		if len(current)-len(replaced) >= spec.MaxPauses {
			return made, spec.Invalid("path", "a node has at most %d pauses: pause a folder instead", spec.MaxPauses)
		}
		made, err = beginPause(tx, actor, node, protocol.Pause{ID: uuid.New(), Path: in.Path, Reason: in.Reason, By: actor.Name, LeftMS: time.Duration(*in.For).Milliseconds()})
		if err != nil {
			return made, err
		}
		return made, endPauses(tx, actor, replaced, actor.Name)
	})
}

// Resume ends a node's pause of a path or, without one, all its pauses, wherever they were made. It returns them.
func (s *Service) Resume(ctx context.Context, actor models.Actor, ref, path string) ([]models.Pause, error) {
	return editPauses(ctx, s, actor, ref, func(tx *database.Tx, _ models.NodeRef, current []models.Pause) ([]models.Pause, error) {
		// "/" is the pause of the whole node alone.
		all := strings.TrimSpace(path) == ""
		path, err := spec.CleanPausePath(path)
		if err != nil {
			return nil, spec.Invalid("path", "%s", err)
		}
		var others []string
		chosen := []models.Pause{}
		for _, p := range current {
			if all || p.Path == path {
				chosen = append(chosen, p)
			} else {
				others = append(others, p.Path)
			}
		}
		if len(chosen) == 0 && len(others) > 0 {
			return nil, spec.NotPaused(spec.PauseScope(path), others)
		}
		return chosen, endPauses(tx, actor, chosen, actor.Name)
	})
}

// beginPause stores a pause of a locked node, and has it sent.
func beginPause(tx *database.Tx, actor models.Actor, node models.NodeRef, p protocol.Pause) (made models.Pause, err error) {
	origin, where := models.FromServer, ""
	if actor.Kind == models.ActorNode {
		origin, where = models.FromNode, ", by "+p.By+" on the node"
	}
	age, left := time.Duration(p.AgeMS)*time.Millisecond, time.Duration(p.LeftMS)*time.Millisecond
	err = tx.Raw(`
		INSERT INTO pauses (node_id, id, domain_id, path, reason, author, origin, delivered, created_at, ends_at)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, now() - make_interval(secs => ?), now() + make_interval(secs => ?)) RETURNING *`,
		node.ID, p.ID, actor.DomainID, p.Path, p.Reason, p.By, origin, origin == models.FromNode, age.Seconds(), left.Seconds()).Scan(&made).Error
	if err != nil {
		return made, err
	}
	made.NodeName = node.Name
	message := fmt.Sprintf("Paused %s for %s%s", spec.PauseScope(p.Path), spec.Duration((age + left).Round(time.Second)), where)
	if age >= time.Minute {
		message += fmt.Sprintf(" (reported %s later)", spec.Duration(age.Round(time.Minute)))
	}
	if err := Notify(tx, []uuid.UUID{node.ID}); err != nil {
		return made, err
	}
	return made, events.Record(tx, models.Event{Level: models.Warning, Kind: "node.paused", Message: strings.TrimSuffix(message+": "+p.Reason, ": ")}.On(node).By(actor))
}

// endPauses ends pauses of locked nodes. liftedBy is empty for those that have run out.
func endPauses(tx *database.Tx, actor models.Actor, ending []models.Pause, liftedBy string) error {
	var ids []uuid.UUID
	var lines []models.Event
	for _, p := range ending {
		var replaced bool
		err := tx.Raw(`
			WITH ended AS (UPDATE pauses SET over = true, ends_at = LEAST(ends_at, now()) WHERE (node_id, id) = (?, ?))
			SELECT EXISTS (SELECT FROM pauses WHERE node_id = ? AND id <> ? AND path = ? AND NOT over AND ends_at > now())`,
			p.NodeID, p.ID, p.NodeID, p.ID, p.Path).Scan(&replaced).Error
		if err != nil {
			return err
		}
		message := "Resumed " + spec.PauseScope(p.Path)
		if liftedBy == "" {
			message += ", as its pause ran out"
		} else if actor.Kind == models.ActorNode {
			message += ", by " + liftedBy + " on the node"
		}
		if ids = append(ids, p.NodeID); !replaced {
			lines = append(lines, models.Event{Kind: "node.resumed", Message: message}.On(models.NodeRef{ID: p.NodeID, Name: p.NodeName}).By(actor))
		}
	}
	// A node that is online says so itself, together with the repair.
	err := tx.Exec(`
		UPDATE assignments SET held = '' WHERE held = ? AND node_id IN (SELECT id FROM node_readings WHERE id = ANY (?::uuid[]) AND NOT online AND NOT paused)`,
		protocol.HeldByPause, database.Array(ids)).Error
	if err != nil {
		return err
	}
	if err := Notify(tx, ids); err != nil {
		return err
	}
	return events.Record(tx, lines...)
}

const pauseRanOut = "NOT over AND ends_at <= now()"

// PauseWorker puts the end of each pause that runs out on the timeline.
func (s *Service) PauseWorker() jobs.Worker {
	const round = 200
	return jobs.Worker{
		Task: jobs.EndPauses, Every: jobs.SweepInterval, Due: "SELECT DISTINCT domain_id FROM pauses WHERE " + pauseRanOut,
		Run: jobs.Drain(s.db, func(tx *database.Tx, actor models.Actor) (bool, error) {
			var ids []uuid.UUID
			if err := tx.Raw("SELECT DISTINCT node_id FROM pauses WHERE domain_id = ? AND "+pauseRanOut+" LIMIT ?", actor.DomainID, round).Scan(&ids).Error; err != nil {
				return false, err
			}
			if _, err := Lock(tx, ids); err != nil {
				return false, err
			}
			var due []models.Pause
			err := tx.Raw("SELECT p.*, n.name AS node_name FROM pauses p JOIN nodes n ON n.id = p.node_id WHERE node_id = ANY (?::uuid[]) AND "+pauseRanOut, database.Array(ids)).Scan(&due).Error
			if err != nil {
				return false, err
			}
			return len(ids) == round, endPauses(tx, actor, due, "")
		}),
	}
}
