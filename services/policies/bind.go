package policies

import (
	"github.com/google/uuid"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"drover/models"
	"drover/services/database"
	"drover/services/jobs"
	"drover/services/nodes"
)

// policyDue is the condition for a policy p that has changed, or has room for a node that it turned away.
const policyDue = `(p.due_at IS NOT NULL OR p.turned_away AND (SELECT COALESCE(sum(nodes), 0) FROM model_tallies WHERE policy_id = p.id) < (p.spec->>'maximum')::int)`

// unbound returns the domain's unbound nodes that meet a condition, in the order in which
// they get scarce places: those named first, then those online, then the oldest. One whose
// machine has yet to report is left out, for its facts may give it other tags.
func unbound(db *gorm.DB, actor models.Actor, where clause.Expr, first []uuid.UUID) (found []candidate, err error) {
	err = db.Raw(`
		SELECT n.id, n.name, n.tags FROM nodes n JOIN node_states s ON s.node_id = n.id
		WHERE n.domain_id = ? AND ? AND NOT EXISTS (SELECT FROM active_models WHERE node_id = n.id) AND EXISTS (SELECT FROM node_facts WHERE node_id = n.id)
		ORDER BY n.id = ANY (?::uuid[]) DESC, s.server_id IS NULL, n.created_at, n.id`, actor.DomainID, where, database.Array(first)).Scan(&found).Error
	return found, err
}

func among(ids []uuid.UUID) clause.Expr {
	return gorm.Expr("n.id = ANY (?::uuid[])", database.Array(ids))
}

// Bind tries the table on those of the locked nodes that are unbound. It is a nodes.Follower.
func (s *Service) Bind(tx *database.Tx, actor models.Actor, ids []uuid.UUID) error {
	_, err := s.bind(tx, actor, ids, nil)
	return err
}

func (s *Service) bind(tx *database.Tx, actor models.Actor, ids, first []uuid.UUID) ([]placement, error) {
	// Places are counted only once these locks are held, so no two servers give the same one.
	locked := tx.Exec("SELECT FROM policies WHERE domain_id = ? ORDER BY id FOR NO KEY UPDATE", actor.DomainID)
	if locked.Error != nil || locked.RowsAffected == 0 {
		return nil, locked.Error
	}
	candidates, err := unbound(tx.DB, actor, among(ids), first)
	if err != nil || len(candidates) == 0 {
		return nil, err
	}
	t, err := readTable(tx.DB, actor)
	if err != nil {
		return nil, err
	}
	placed := t.place(candidates)
	type count struct {
		ID      uuid.UUID `json:"id"`
		Counter int       `json:"counter"`
		Waited  bool      `json:"waited"`
	}
	counts := make([]count, len(t))
	for i, e := range t {
		counts[i] = count{e.ID, e.Counter, e.waited}
	}
	err = tx.Exec(`
		UPDATE policies p SET counter = c.counter, turned_away = p.turned_away OR c.waited
		FROM json_to_recordset(?::json) AS c (id uuid, counter int, waited boolean)
		WHERE p.id = c.id AND (p.counter <> c.counter OR c.waited AND NOT p.turned_away)`, database.JSON(counts)).Error
	if err != nil || len(placed) == 0 {
		return nil, err
	}
	return placed, s.activate(tx, models.System(actor.DomainID), placed)
}

// activate makes the active models, and leaves their first steps to a worker.
func (s *Service) activate(tx *database.Tx, actor models.Actor, placed []placement) error {
	m, err := readMoment(tx, actor)
	if err != nil {
		return err
	}
	runs := make([]*run, len(placed))
	for i, p := range placed {
		runs[i] = &run{
			ID: uuid.New(), DomainID: actor.DomainID, NodeID: p.node.ID, NodeName: p.node.Name,
			PolicyID: p.policy.ID, Policy: p.policy.Name, PolicySpec: p.policy.Spec, Number: p.number, Model: p.policy.Model,
		}
		runs[i].bind(m, fitReason(p.policy.Spec, p.node.Tags))
	}
	if err := spareStrangers(tx, m, runs); err != nil {
		return err
	}
	if err := storeRuns(tx, actor, runs); err != nil {
		return err
	}
	return s.jobs.Enqueue(tx, jobs.Advance, actor.DomainID)
}

// followTable tries every unbound node again, if the table has changed or a place has come free.
func (s *Service) followTable(tx *database.Tx, actor models.Actor) (more bool, err error) {
	if err := tx.LockDefinitions(actor); err != nil {
		return false, err
	}
	var due bool
	if err := tx.Raw("SELECT EXISTS (SELECT FROM policies p WHERE domain_id = ? AND "+policyDue+")", actor.DomainID).Scan(&due).Error; err != nil || !due {
		return false, err
	}
	_, err = s.bindAll(tx, actor, nil)
	return false, err
}

// bindAll tries the table on every unbound node, starting with the locked ones in first. The
// caller has locked the definitions. A node that is due is left for Bind, since its tags may be about to change.
func (s *Service) bindAll(tx *database.Tx, actor models.Actor, first []uuid.UUID) ([]placement, error) {
	t, placed, err := rehearse(tx.DB, actor, gorm.Expr("(s.targets_due_at IS NULL OR ?)", among(first)), first)
	if err != nil {
		return nil, err
	}
	// Only the nodes that will bind are locked, and then tried again in case they changed meanwhile.
	ids := make([]uuid.UUID, len(placed))
	for i, p := range placed {
		ids[i] = p.node.ID
	}
	if _, err := nodes.Lock(tx, ids); err != nil {
		return nil, err
	}
	if err := nodes.CatchUp(tx, actor.DomainID, ids); err != nil {
		return nil, err
	}
	err = tx.Exec("UPDATE policies SET due_at = NULL, turned_away = id = ANY (?::uuid[]) WHERE domain_id = ?", database.Array(t.waitedFor()), actor.DomainID).Error
	if err != nil {
		return nil, err
	}
	return s.bind(tx, actor, ids, first)
}

// rehearse works out what the table would do with the unbound nodes that meet a condition.
func rehearse(db *gorm.DB, actor models.Actor, where clause.Expr, first []uuid.UUID) (table, []placement, error) {
	t, err := readTable(db, actor)
	if err != nil || len(t) == 0 {
		return nil, nil, err
	}
	candidates, err := unbound(db, actor, where, first)
	return t, t.place(candidates), err
}
