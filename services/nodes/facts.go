package nodes

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/events"
)

const (
	maxFactDepth = 32
	// maxFactNumber is longer than any float64, and shorter than what overflows jsonb.
	maxFactNumber = 40
	maxSummary    = 200
)

// CleanFacts returns what an agent says of its machine in a form that can be stored.
func CleanFacts(facts spec.Values) (spec.Values, error) {
	whole := storable(spec.ObjectValue(facts), maxFactDepth)
	if size := len(whole.Text()); size > protocol.MaxFacts {
		return nil, fmt.Errorf("they take %d bytes, and the limit is %d", size, protocol.MaxFacts)
	}
	return whole.Fields(), nil
}

// storable turns what jsonb would refuse into text.
func storable(v spec.Value, depth int) spec.Value {
	switch kind := v.Kind(); {
	case kind == spec.List && depth > 0:
		items := make([]spec.Value, len(v.Items()))
		for i, item := range v.Items() {
			items[i] = storable(item, depth-1)
		}
		return spec.ListValue(items...)
	case kind == spec.Object && depth > 0:
		fields := make(spec.Values, len(v.Fields()))
		for name, field := range v.Fields() {
			fields[models.Text(name, len(name))] = storable(field, depth-1)
		}
		return spec.ObjectValue(fields)
	case kind == spec.Null, kind == spec.Boolean,
		kind == spec.Number && len(v.Text()) <= maxFactNumber && !strings.ContainsAny(v.Text(), "eE"):
		return v
	default:
		text := v.Text()
		return spec.StringValue(models.Text(text, len(text)))
	}
}

// FactsOf reads the facts of nodes.
func FactsOf(db *gorm.DB, ids []uuid.UUID) (map[uuid.UUID]spec.Values, error) {
	var rows []struct {
		NodeID uuid.UUID
		Facts  spec.Values `gorm:"serializer:json"`
	}
	err := db.Raw("SELECT node_id, facts FROM node_facts WHERE node_id = ANY (?::uuid[])", database.Array(ids)).Scan(&rows).Error
	facts := make(map[uuid.UUID]spec.Values, len(rows))
	for _, row := range rows {
		facts[row.NodeID] = row.Facts
	}
	return facts, err
}

// SetFacts stores the clean facts of locked nodes, where they have changed.
func (s *Service) SetFacts(tx *database.Tx, states map[uuid.UUID]*State, facts map[uuid.UUID]spec.Values) error {
	before, err := writeFacts(tx, facts)
	if err != nil {
		return err
	}
	var lines []models.Event
	byDomain := map[uuid.UUID][]uuid.UUID{}
	for id, old := range before {
		byDomain[states[id].DomainID] = append(byDomain[states[id].DomainID], id)
		if old == nil {
			continue
		}
		event, err := factsEvent(old, facts[id])
		if err != nil {
			return err
		}
		lines = append(lines, event.On(states[id].Ref()).By(states[id].Agent()))
	}
	for domainID, ids := range byDomain {
		if err := s.markDue(tx, domainID, ids); err != nil {
			return err
		}
	}
	return events.Record(tx, lines...)
}

func factsEvent(before, after spec.Values) (event models.Event, err error) {
	var names []string
	both := spec.Values{}
	maps.Copy(both, before)
	maps.Copy(both, after)
	for _, name := range both.Names() {
		if !before[name].Equal(after[name]) {
			names = append(names, name)
		}
	}
	event = models.Event{Kind: "node.facts", Message: "Facts changed: " + strings.Join(names, ", ")}
	if slices.Contains(names, "boot_id") {
		event.Kind, event.Message = "node.booted", "Booted"
	}
	event.Diff, err = events.Diff("facts", &before, &after)
	return event, err
}

// summary returns what lists show of a node's facts.
func summary(facts spec.Values) (address, system string) {
	return models.Text(facts["ip"].Text(), maxSummary), models.Text(strings.TrimSpace(facts["os"].Text()+" "+facts["os_version"].Text()), maxSummary)
}

// writeFacts stores those that differ, and returns the ones that they replaced, or nil for a node's first.
func writeFacts(tx *database.Tx, facts map[uuid.UUID]spec.Values) (map[uuid.UUID]spec.Values, error) {
	type row struct {
		NodeID  uuid.UUID       `json:"node_id"`
		Hash    string          `json:"hash"`
		Facts   json.RawMessage `json:"facts"`
		Address string          `json:"address"`
		OS      string          `json:"os"`
	}
	var stored []struct {
		NodeID uuid.UUID
		Hash   string
	}
	err := tx.Raw("SELECT node_id, hash FROM node_facts WHERE node_id = ANY (?::uuid[])", database.Array(slices.Collect(maps.Keys(facts)))).Scan(&stored).Error
	if err != nil {
		return nil, err
	}
	hashes := make(map[uuid.UUID]string, len(stored))
	for _, s := range stored {
		hashes[s.NodeID] = s.Hash
	}
	var rows []row
	var changed []uuid.UUID
	for id, values := range facts {
		text := []byte(spec.ObjectValue(values).Text())
		if hash := protocol.Hash(text); hash != hashes[id] {
			address, system := summary(values)
			rows = append(rows, row{id, hash, text, address, system})
			changed = append(changed, id)
		}
	}
	if len(rows) == 0 {
		return nil, nil
	}
	before, err := FactsOf(tx.DB, changed)
	if err != nil {
		return nil, err
	}
	for _, id := range changed {
		if _, had := before[id]; !had {
			before[id] = nil
		}
	}
	return before, tx.Exec(`
		WITH given AS (
			SELECT * FROM json_to_recordset(?::json) AS g (node_id uuid, hash text, facts jsonb, address text, os text)
		), summaries AS (
			UPDATE nodes n SET address = g.address, os = g.os FROM given g
			WHERE n.id = g.node_id AND (n.address, n.os) <> (g.address, g.os)
		)
		INSERT INTO node_facts (node_id, hash, facts) SELECT node_id, hash, facts FROM given
		ON CONFLICT (node_id) DO UPDATE SET hash = excluded.hash, facts = excluded.facts`, database.JSON(rows)).Error
}
