package netboot

import (
	"context"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/nodes"
	"drover/services/query"
)

// Discovers returns the name of the domain that takes unknown machines, and whether that has the kernel and initrd which they boot.
func (s *Service) Discovers(ctx context.Context, actor models.Actor) (domain string, ready bool, err error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return "", false, err
	}
	boot, err := s.discovery(s.db.Read(ctx), "")
	if models.Refused(err, models.NotFound) {
		err = nil
	}
	return s.opts.Domain, boot.Stage == models.StageDiscovery, err
}

// Hardware returns what some machines have reported of themselves. One that has not is left out.
func (s *Service) Hardware(ctx context.Context, actor models.Actor, ids []uuid.UUID) (map[uuid.UUID]models.Hardware, error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return nil, err
	}
	var rows []struct {
		NodeID uuid.UUID
		models.Hardware
	}
	err := s.db.Read(ctx).Raw(`
		SELECT node_id, facts->>'vendor' AS vendor, facts->>'product' AS product, facts->>'arch' AS arch, facts->>'cpus' AS cpus,
			facts->>'memory_bytes' AS memory_bytes, facts->>'bmc_address' AS bmc_address
		FROM node_facts JOIN nodes n ON n.id = node_id WHERE n.domain_id = ? AND node_id = ANY (?::uuid[])`, actor.DomainID, database.Array(ids)).Scan(&rows).Error
	all := make(map[uuid.UUID]models.Hardware, len(rows))
	for _, row := range rows {
		all[row.NodeID] = row.Hardware
	}
	return all, err
}

// Prospect returns a node's machine. For a node that joined by itself, it is the one that a reinstall would make of its facts.
func (s *Service) Prospect(ctx context.Context, actor models.Actor, node models.NodeRef) (models.Machine, error) {
	m, err := s.Machine(ctx, actor, node.ID.String())
	if !models.Refused(err, models.NotFound) {
		return m, err
	}
	id, err := nodes.Find(s.db.Read(ctx), actor, node.ID.String())
	if err != nil {
		return m, err
	}
	facts, err := nodes.FactsOf(s.db.Read(ctx), []uuid.UUID{id})
	return models.Machine{ID: id, Name: node.Name, Enrolled: true, Serial: identityIn(facts[id]).Serial, Disks: disksIn(facts[id])}, err
}

// Conflict returns one, and each of its candidates that still exists, with the identity by which that is known.
func (s *Service) Conflict(ctx context.Context, actor models.Actor, ref string) (c models.IdentityConflict, rivals []models.Rival, err error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return c, nil, err
	}
	db := s.db.Read(ctx)
	if c, err = query.Get[models.IdentityConflict](query.InDomain(db, "(SELECT *, serial AS name FROM identity_conflicts) AS conflicts", actor), "conflict", ref); err != nil {
		return c, nil, err
	}
	for _, alike := range c.Candidates {
		var found candidate
		err := db.Raw(`
			SELECT n.id, n.name, m.uuid, m.serial, COALESCE(m.macs, '{}') AS macs, f.facts FROM nodes n LEFT JOIN machines m ON m.node_id = n.id
			LEFT JOIN node_facts f ON f.node_id = n.id AND m.node_id IS NULL WHERE n.domain_id = ? AND n.id = ?`, actor.DomainID, alike.ID).Scan(&found).Error
		if err != nil {
			return c, nil, err
		}
		if found.Facts != nil {
			found.Identity = identityIn(found.Facts)
		}
		if alike.Name = found.Name; found.ID == alike.ID {
			rivals = append(rivals, models.Rival{Lookalike: alike, UUID: found.Identity.UUID, Serial: found.Identity.Serial, MACs: found.Identity.MACs})
		}
	}
	return c, rivals, nil
}
