package nodes

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
)

// State is what changes often about a node.
type State struct {
	NodeID   uuid.UUID
	DomainID uuid.UUID
	Name     string
	// Session is the number of the only session that may write.
	Session      int64
	ServerID     *uuid.UUID
	ReportStream *uuid.UUID
	ReportSeq    int64
	Overdue      bool
}

// Ref names the node.
func (s State) Ref() models.NodeRef { return models.NodeRef{ID: s.NodeID, Name: s.Name} }

// Agent returns the node's agent as an actor.
func (s State) Agent() models.Actor { return models.Agent(s.DomainID, s.NodeID, s.Name) }

// Lock locks those of the nodes that exist, and returns their states. Whoever
// writes anything about a node calls it first; the one order rules out deadlock.
func Lock(tx *database.Tx, ids []uuid.UUID) (map[uuid.UUID]*State, error) { return lock(tx, ids, "") }

// LockCalls is Lock for the calls of a batch, but waits for nobody. It returns those whose nodes are locked or gone, and puts the others off.
func LockCalls[In, Out any](tx *database.Tx, calls []*database.Call[In, Out], node func(In) uuid.UUID) (map[uuid.UUID]*State, []*database.Call[In, Out], error) {
	ids := make([]uuid.UUID, len(calls))
	for i, call := range calls {
		ids[i] = node(call.In)
	}
	states, err := lock(tx, ids, "SKIP LOCKED")
	if ids = slices.DeleteFunc(ids, func(id uuid.UUID) bool { return states[id] != nil }); err != nil || len(ids) == 0 {
		return states, calls, err
	}
	var held []uuid.UUID
	err = tx.Raw("SELECT node_id FROM node_states WHERE node_id = ANY (?::uuid[])", database.Array(ids)).Scan(&held).Error
	return states, slices.DeleteFunc(slices.Clone(calls), func(call *database.Call[In, Out]) bool {
		if slices.Contains(held, node(call.In)) {
			call.Err = database.ErrLocked
		}
		return call.Err != nil
	}), err
}

func lock(tx *database.Tx, ids []uuid.UUID, how string) (map[uuid.UUID]*State, error) {
	states := make(map[uuid.UUID]*State, len(ids))
	return states, database.Each(tx.Raw(`
		SELECT s.node_id, s.domain_id, n.name, s.session, s.server_id, s.report_stream, s.report_seq, s.overdue
		FROM node_states s JOIN nodes n ON n.id = s.node_id
		WHERE s.node_id = ANY (?::uuid[]) ORDER BY s.node_id FOR UPDATE OF s `+how, database.Array(ids)), func(scan func(...any) error) error {
		s := &State{}
		err := scan(&s.NodeID, &s.DomainID, &s.Name, &s.Session, &s.ServerID, &s.ReportStream, &s.ReportSeq, &s.Overdue)
		states[s.NodeID] = s
		return err
	})
}

// NoticeTopic wakes every server when there are new notices.
const NoticeTopic database.Topic = "notices"

// Notify has the servers that hold these nodes' sessions look at them again.
func Notify(tx *database.Tx, ids []uuid.UUID) error {
	if len(ids) == 0 {
		return nil
	}
	tx.Hint(NoticeTopic)
	return tx.Exec("INSERT INTO node_notices (node_ids) VALUES (?::uuid[])", database.Array(ids)).Error
}

// NotifyAll is Notify for every node of every domain.
func NotifyAll(tx *database.Tx) error {
	tx.Hint(NoticeTopic)
	return tx.Exec("INSERT INTO node_notices DEFAULT VALUES").Error
}

// Tidy drops notices that every live server has long since read, and pauses that no node can still hold.
func (s *Service) Tidy(ctx context.Context) error {
	return s.db.Read(ctx).Exec(`
		WITH notices AS (DELETE FROM node_notices WHERE created_at < now() - interval '1 hour')
		DELETE FROM pauses WHERE over AND ends_at < now() - make_interval(secs => ?)`, 2*spec.MaxPause.Seconds()).Error
}

// Changed follows up a change to what selects the locked nodes: their names, tags or clusters.
func (s *Service) Changed(tx *database.Tx, domainID uuid.UUID, ids []uuid.UUID) error {
	if err := s.markDue(tx, domainID, ids); err != nil {
		return err
	}
	return Notify(tx, ids)
}
