package states

import (
	"maps"
	"slices"

	"github.com/google/uuid"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/events"
	"drover/services/nodes"
)

// Retarget gives locked nodes the configurations that they should now have. It is a nodes.Follower.
func Retarget(tx *database.Tx, actor models.Actor, ids []uuid.UUID) error {
	var configurations []models.Configuration
	if err := tx.Select("id, name, revision, stable").Order("name").Find(&configurations, "domain_id = ?", actor.DomainID).Error; err != nil {
		return err
	}
	_, err := reconcile(tx, actor, configurations, ids, false)
	return err
}

// retargetConfiguration brings every node into line with one configuration, just changed.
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
	return reconcile(tx, actor, []models.Configuration{c}, ids, false)
}

// mightTake narrows the nodes that an edition has to be shown.
func mightTake(t spec.Targets) clause.Expr {
	return gorm.Expr(`(? OR cardinality(?::text[]) > 0 AND tags @> ?::text[] OR lower(name) = ANY (SELECT lower(unnest(?::text[]))) OR id::text = ANY (?::text[])
		OR cluster_id IN (SELECT id FROM clusters WHERE lower(?) IN (lower(name), id::text)))`,
		t.All, database.Array(t.Tags), database.Array(t.Tags), database.Array(t.Nodes), database.Array(t.Nodes), t.Cluster)
}

const awaitingRollout = "waits for the roll-out to reach it"

// moves sums a reconcile up.
type moves struct {
	// targets are the nodes that have the latest revision or will get it, and withheld those that may not.
	targets, withheld []models.NodeRef
	// left are no longer targets.
	left []models.NodeRef
}

type pair struct {
	NodeID          uuid.UUID `json:"node_id"`
	ConfigurationID uuid.UUID `json:"configuration_id"`
}

// placement is the part of an assignment that targets decide.
type placement struct {
	pair
	Reason string
	// Revision is 0 for a target that is given nothing, and Message then says why.
	Revision int
	Hash     string
	Message  string
}

// reconciler decides what each node gets of each configuration, and touches no database.
type reconciler struct {
	editions map[editionKey]*edition
	holds    map[pair]*Hold
	current  map[pair]placement
	// promote gives the nodes the revision that is still going out.
	promote bool
}

// want returns a node's placement, whose Reason is empty if it is no target.
func (r reconciler) want(c models.Configuration, node candidate) (placement, error) {
	p := placement{pair: pair{node.ID, c.ID}}
	hold, had := r.holds[p.pair], r.current[p.pair].Revision
	e, stable := r.editions[editionKey{c.ID, c.Revision}], r.editions[editionKey{c.ID, c.Stable}]
	if e == nil {
		return p, nil
	}
	if p.Reason = e.reason(node, hold); p.Reason == "" {
		return p, nil
	}
	switch {
	case e == stable || r.promote:
	case had != 0:
		e = r.editions[editionKey{c.ID, had}]
	case stable != nil && stable.reason(node, hold) != "":
		e = stable
	default:
		p.Message = awaitingRollout
		if withheld := e.withholds(node, hold); withheld != "" {
			p.Message = withheld
		}
		return p, nil
	}
	if p.Message = e.withholds(node, hold); p.Message != "" {
		return p, nil
	}
	content, err := e.content(node)
	p.Revision, p.Hash = e.Number, content.Hash
	return p, err
}

func newReconciler(tx *database.Tx, configurations []models.Configuration, ids []uuid.UUID) (r reconciler, err error) {
	if r.current, err = placements(tx, configurations, ids); err != nil {
		return r, err
	}
	if r.holds, err = holdsOn(tx.DB, ids); err != nil {
		return r, err
	}
	keys := map[editionKey]bool{}
	for _, c := range configurations {
		keys[editionKey{c.ID, c.Revision}], keys[editionKey{c.ID, c.Stable}] = true, true
	}
	for _, p := range r.current {
		keys[editionKey{p.ConfigurationID, p.Revision}] = true
	}
	r.editions, err = readEditions(tx.DB, slices.Collect(maps.Keys(keys)))
	return r, err
}

// reconcile makes the assignments of these configurations to these locked nodes what their targets
// and roll-outs say. A configuration whose Revision is 0 is being deleted.
func reconcile(tx *database.Tx, actor models.Actor, configurations []models.Configuration, ids []uuid.UUID, promote bool) (m moves, err error) {
	if len(configurations) == 0 || len(ids) == 0 {
		return m, nil
	}
	candidates, err := readCandidates(tx.DB, ids)
	if err != nil {
		return m, err
	}
	r, err := newReconciler(tx, configurations, ids)
	if err != nil {
		return m, err
	}
	r.promote = promote
	put, drop := []placement{}, []pair{}
	var lines []models.Event
	for _, c := range configurations {
		for _, node := range candidates {
			want, err := r.want(c, node)
			if err != nil {
				return m, err
			}
			have := r.current[want.pair]
			m.count(r, c, node, have, want)
			switch {
			case want.Reason == "" && have.Reason == "", want == have:
				continue
			case want.Reason == "":
				drop = append(drop, want.pair)
			default:
				put = append(put, want)
			}
			if line := placementEvent(c.Name, have, want); line.Kind != "" {
				lines = append(lines, line.On(node.NodeRef).About(c.ID, c.Name).By(actor))
			}
		}
	}
	if err := r.storeVariants(tx, actor.DomainID, put); err != nil {
		return m, err
	}
	if err := place(tx, put, drop); err != nil {
		return m, err
	}
	return m, events.Record(tx, lines...)
}

func (m *moves) count(r reconciler, c models.Configuration, node candidate, have, want placement) {
	switch {
	case want.Reason == "" && have.Reason != "":
		m.left = append(m.left, node.NodeRef)
	case want.Reason == "":
	case r.editions[editionKey{c.ID, c.Revision}].withholds(node, r.holds[want.pair]) != "":
		m.withheld = append(m.withheld, node.NodeRef)
	default:
		m.targets = append(m.targets, node.NodeRef)
	}
}

func placementEvent(name string, have, want placement) models.Event {
	switch {
	case want.Revision != 0 && have.Revision == 0:
		return models.Event{Kind: "configuration.assigned", Message: "Gets " + name + ": " + want.Reason}
	case want.Message != "" && want.Message != awaitingRollout && want.Message != have.Message:
		return models.Event{Level: models.Warning, Kind: "configuration.withheld", Message: name + " is " + want.Message}
	case want.Revision == 0 && have.Revision != 0:
		return models.Event{Kind: "configuration.left", Message: "Left " + name + "; nothing is undone"}
	}
	return models.Event{}
}

// storeVariants stores the contents that the placements name.
func (r reconciler) storeVariants(tx *database.Tx, domainID uuid.UUID, put []placement) error {
	needed := map[string]bool{}
	for _, p := range put {
		needed[p.Hash] = true
	}
	var contents []protocol.Content
	for _, e := range r.editions {
		for _, content := range e.variants {
			if needed[content.Hash] {
				contents = append(contents, content)
			}
		}
	}
	return storeContents(tx, domainID, contents...)
}

func placements(tx *database.Tx, configurations []models.Configuration, ids []uuid.UUID) (map[pair]placement, error) {
	configurationIDs := make([]uuid.UUID, len(configurations))
	for i, c := range configurations {
		configurationIDs[i] = c.ID
	}
	found := make(map[pair]placement, len(ids))
	return found, database.Each(tx.Raw(`
		SELECT node_id, configuration_id, reason, COALESCE(revision, 0), hash, CASE WHEN revision IS NULL THEN message ELSE '' END
		FROM assignments WHERE node_id = ANY (?::uuid[]) AND configuration_id = ANY (?::uuid[])`, database.Array(ids), database.Array(configurationIDs)), func(scan func(...any) error) error {
		var p placement
		err := scan(&p.NodeID, &p.ConfigurationID, &p.Reason, &p.Revision, &p.Hash, &p.Message)
		found[p.pair] = p
		return err
	})
}

// place writes and removes assignments of locked nodes, and tells their servers. Content
// that the node may have had before comes with a new serial, so that it is applied and reported afresh.
func place(tx *database.Tx, put []placement, drop []pair) error {
	var ids []uuid.UUID
	rows := database.NewRows("node_id uuid, configuration_id uuid, reason text, revision int, hash text, message text", len(put))
	for _, p := range put {
		ids = append(ids, p.NodeID)
		rows.Add(p.NodeID, p.ConfigurationID, p.Reason, p.Revision, p.Hash, p.Message)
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
		INSERT INTO assignments AS a (node_id, configuration_id, reason, revision, hash, message)
		SELECT node_id, configuration_id, reason, NULLIF(revision, 0), hash, message
		FROM ?
		ON CONFLICT (node_id, configuration_id) DO UPDATE SET reason = excluded.reason, revision = excluded.revision, hash = excluded.hash,
			serial = CASE WHEN a.hash = excluded.hash OR a.revision < excluded.revision THEN a.serial ELSE excluded.serial END,
			status = CASE WHEN a.hash = excluded.hash THEN a.status ELSE 'Unknown' END,
			held = CASE WHEN a.hash = excluded.hash THEN a.held ELSE '' END,
			clash = CASE WHEN a.hash = excluded.hash THEN a.clash ELSE '' END,
			restless = CASE WHEN a.hash = excluded.hash THEN a.restless ELSE '{}' END,
			message = CASE WHEN a.hash = excluded.hash AND a.hash <> '' THEN a.message ELSE excluded.message END`, database.JSON(drop), rows.As("p")).Error
	if err != nil {
		return err
	}
	if err := rateNodes(tx, ids); err != nil {
		return err
	}
	return nodes.Notify(tx, ids)
}
