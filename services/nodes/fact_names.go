package nodes

import (
	"context"

	"drover/models"
	"drover/models/spec"
)

// FactNames looks at this many nodes and returns this many names, whatever the size of the fleet.
const (
	sampledNodes = 200
	maxFactNames = 200
)

// FactNames returns the facts that the newest nodes have, by name, for someone who writes a rule.
func (s *Service) FactNames(ctx context.Context, actor models.Actor) (names []models.FactName, err error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return nil, err
	}
	err = s.db.Read(ctx).Raw(`
		SELECT key AS name, mode() WITHIN GROUP (ORDER BY left(value::text, 80)) AS example
		FROM (SELECT id FROM nodes WHERE domain_id = ? ORDER BY created_at DESC LIMIT ?) n
		JOIN node_facts f ON f.node_id = n.id, jsonb_each(f.facts)
		GROUP BY key ORDER BY key LIMIT ?`, actor.DomainID, sampledNodes, maxFactNames).Scan(&names).Error
	return names, err
}
