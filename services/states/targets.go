package states

import (
	"slices"
	"strings"

	"github.com/google/uuid"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/events"
	"drover/services/nodes"
)

// candidate is a node as targets see it.
type candidate struct {
	models.NodeRef
	Tags models.Strings
}

// selector is a configuration's targets, made ready to test many nodes.
type selector struct {
	spec.Targets
	named map[string]bool
}

func newSelector(t spec.Targets) selector {
	s := selector{t, make(map[string]bool, len(t.Nodes))}
	for _, ref := range t.Nodes {
		s.named[strings.ToLower(ref)] = true
	}
	return s
}

// reason says why a node is a target, and is empty if it is not one. Held is the reason of its hold, if it has one.
func (s selector) reason(node candidate, held string) string {
	has := func(tag string) bool { return slices.Contains(node.Tags, tag) }
	switch {
	case slices.ContainsFunc(s.Exclude, has):
		return ""
	case held != "":
		return held
	case len(s.named) > 0 && (s.named[node.ID.String()] || s.named[strings.ToLower(node.Name)]):
		return "named as a target"
	case len(s.Tags) > 0 && !slices.ContainsFunc(s.Tags, func(tag string) bool { return !has(tag) }):
		return "tagged " + strings.Join(s.Tags, " and ")
	case s.All:
		return "all nodes are targets"
	default:
		return ""
	}
}

// Retarget gives locked nodes the configurations that they should now have. It is a nodes.Follower.
func Retarget(tx *database.Tx, actor models.Actor, ids []uuid.UUID) error {
	var configurations []models.Configuration
	if err := tx.Order("name").Find(&configurations, "domain_id = ?", actor.DomainID).Error; err != nil {
		return err
	}
	_, err := reconcile(tx, actor, configurations, ids)
	return err
}

// retargetConfiguration brings every node into line with one configuration, just saved.
// A node whose tags are changing meanwhile is due, and is looked at again afterwards.
func retargetConfiguration(tx *database.Tx, actor models.Actor, c models.Configuration) (moves, error) {
	var ids []uuid.UUID
	err := tx.Raw(`
		SELECT node_id FROM node_states WHERE node_id IN (
			SELECT id FROM nodes WHERE domain_id = ? AND ?
			UNION SELECT node_id FROM assignments WHERE configuration_id = ? UNION SELECT node_id FROM holds WHERE configuration_id = ?
		) ORDER BY node_id FOR UPDATE`, actor.DomainID, mightTake(c.Spec.Targets), c.ID, c.ID).Scan(&ids).Error
	if err == nil {
		// A node that has just joined may be about to get a tag that excludes it.
		err = nodes.CatchUp(tx, actor.DomainID, ids)
	}
	if err != nil {
		return moves{}, err
	}
	return reconcile(tx, actor, []models.Configuration{c}, ids)
}

// mightTake narrows the nodes that a selector has to be shown.
func mightTake(t spec.Targets) clause.Expr {
	return gorm.Expr(`(? OR cardinality(?::text[]) > 0 AND tags @> ?::text[] OR lower(name) = ANY (SELECT lower(unnest(?::text[]))) OR id::text = ANY (?::text[]))`,
		t.All, database.Array(t.Tags), database.Array(t.Tags), database.Array(t.Nodes), database.Array(t.Nodes))
}

// moves says which nodes got a revision that they did not have, and which lost a configuration.
type moves struct{ reached, left []models.NodeRef }

type pair struct {
	NodeID          uuid.UUID `json:"node_id"`
	ConfigurationID uuid.UUID `json:"configuration_id"`
}

type placement struct {
	pair
	Revision int    `json:"revision"`
	Reason   string `json:"reason"`
}

// reconcile makes the assignments of these configurations to these locked nodes what their targets say.
func reconcile(tx *database.Tx, actor models.Actor, configurations []models.Configuration, ids []uuid.UUID) (moved moves, err error) {
	var candidates []candidate
	if err := tx.Raw("SELECT id, name, tags FROM nodes WHERE id = ANY (?::uuid[])", database.Array(ids)).Scan(&candidates).Error; err != nil {
		return moved, err
	}
	current, err := placements(tx, configurations, ids)
	if err != nil {
		return moved, err
	}
	held, err := holdsOn(tx, ids)
	if err != nil {
		return moved, err
	}
	put, drop := []placement{}, []pair{}
	var lines []models.Event
	for _, c := range configurations {
		targets := newSelector(c.Spec.Targets)
		for _, node := range candidates {
			key := pair{node.ID, c.ID}
			want := placement{key, c.Revision, targets.reason(node, held[key])}
			have, had := current[want.pair]
			line := models.Event{}.On(node.NodeRef).About(c.ID, c.Name).By(actor)
			switch {
			case want.Reason == "" && had:
				drop, moved.left = append(drop, want.pair), append(moved.left, node.NodeRef)
				line.Kind, line.Message = "configuration.left", "Left "+c.Name+"; nothing is undone"
				lines = append(lines, line)
			case want.Reason == "" || want == have:
			default:
				put = append(put, want)
				if have.Revision != want.Revision {
					moved.reached = append(moved.reached, node.NodeRef)
				}
				if !had {
					line.Kind, line.Message = "configuration.assigned", "Gets "+c.Name+": "+want.Reason
					lines = append(lines, line)
				}
			}
		}
	}
	if err := place(tx, put, drop); err != nil {
		return moved, err
	}
	return moved, events.Record(tx, lines...)
}

func placements(tx *database.Tx, configurations []models.Configuration, ids []uuid.UUID) (map[pair]placement, error) {
	configurationIDs := make([]uuid.UUID, len(configurations))
	for i, c := range configurations {
		configurationIDs[i] = c.ID
	}
	rows, err := tx.Raw("SELECT node_id, configuration_id, revision, reason FROM assignments WHERE node_id = ANY (?::uuid[]) AND configuration_id = ANY (?::uuid[])",
		database.Array(ids), database.Array(configurationIDs)).Rows()
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	found := map[pair]placement{}
	for rows.Next() {
		var p placement
		if err := rows.Scan(&p.NodeID, &p.ConfigurationID, &p.Revision, &p.Reason); err != nil {
			return nil, err
		}
		found[p.pair] = p
	}
	return found, rows.Err()
}

// place writes and removes assignments of locked nodes, and tells their servers.
func place(tx *database.Tx, put []placement, drop []pair) error {
	var ids []uuid.UUID
	for _, p := range put {
		ids = append(ids, p.NodeID)
	}
	for _, p := range drop {
		ids = append(ids, p.NodeID)
	}
	if len(ids) == 0 {
		return nil
	}
	err := tx.Exec(`
		WITH dropped AS (
			DELETE FROM assignments a USING json_to_recordset(?::json) AS d (node_id uuid, configuration_id uuid)
			WHERE (a.node_id, a.configuration_id) = (d.node_id, d.configuration_id)
		)
		INSERT INTO assignments AS a (node_id, configuration_id, revision, reason)
		SELECT * FROM json_to_recordset(?::json) AS p (node_id uuid, configuration_id uuid, revision int, reason text)
		ON CONFLICT (node_id, configuration_id) DO UPDATE SET revision = excluded.revision, reason = excluded.reason,
			status = CASE WHEN a.revision = excluded.revision THEN a.status ELSE 'Unknown' END,
			message = CASE WHEN a.revision = excluded.revision THEN a.message ELSE '' END`, database.JSON(drop), database.JSON(put)).Error
	if err != nil {
		return err
	}
	if err := rateNodes(tx, ids); err != nil {
		return err
	}
	return nodes.Notify(tx, ids)
}

// rateNodes sets the compliance of locked nodes to the worst of their configurations.
func rateNodes(tx *database.Tx, ids []uuid.UUID) error {
	return tx.Exec(`
		UPDATE node_states s SET compliance = worst.status
		FROM (
			SELECT id, COALESCE((SELECT status FROM assignments WHERE node_id = id ORDER BY array_position(?::text[], status) LIMIT 1), 'Unknown') AS status
			FROM (SELECT DISTINCT unnest(?::uuid[]) AS id) ids
		) worst
		WHERE s.node_id = worst.id AND s.compliance <> worst.status`, database.Array(nodes.Statuses), database.Array(ids)).Error
}
