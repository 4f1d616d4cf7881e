package supervisors

import (
	"bytes"
	"context"
	"encoding/hex"
	"encoding/json"
	"maps"
	"slices"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/protocol"
	"drover/services/database"
	"drover/services/nodes"
)

// storeSections works out what each touched agent is to run, and tells it if that has changed.
func (t *txn) storeSections() error {
	if len(t.touched) == 0 {
		return nil
	}
	var rows []struct {
		Supervisor supervisor `gorm:"embedded"`
		Section    []byte
	}
	ids := database.Array(slices.Collect(maps.Keys(t.touched)))
	if err := t.Raw("SELECT * FROM supervisors WHERE id = ANY (?::uuid[]) AND node_id IS NOT NULL AND approved", ids).Scan(&rows).Error; err != nil || len(rows) == 0 {
		return err
	}
	instances, err := readInstances(t.Where("supervisor_id = ANY (?::uuid[])", ids))
	if err != nil {
		return err
	}
	on := map[uuid.UUID][]*instance{}
	for _, i := range instances {
		on[i.SupervisorID] = append(on[i.SupervisorID], i)
	}
	var changed []uuid.UUID
	for _, row := range rows {
		sup := row.Supervisor
		body, secrets := section(&sup, on[sup.ID])
		if bytes.Equal(body, row.Section) {
			continue
		}
		if err := t.Exec("UPDATE supervisors SET section = ?, secrets = ? WHERE id = ?", body, secrets, sup.ID).Error; err != nil {
			return err
		}
		changed = append(changed, *sup.NodeID)
	}
	return nodes.Notify(t.Tx, changed)
}

func section(sup *supervisor, instances []*instance) (body []byte, secrets models.Strings) {
	all := protocol.Supervision{Runtime: sup.Runtime, Frozen: sup.State == models.SupervisorDisabled, Instances: []protocol.Instance{}}
	for _, i := range instances {
		all.Instances = append(all.Instances, protocol.Instance{
			ID: i.ID, Plugin: i.Plugin, Foreign: i.DomainID != sup.DomainID, Copies: i.Copies,
			Generation: i.Generation, Probe: i.Probe, Follow: i.FollowUntil != nil, Run: i.Run,
		})
		secrets = slices.AppendSeq(secrets, maps.Values(i.Run.Secrets))
	}
	slices.Sort(secrets)
	body, _ = json.Marshal(all) // a spec always encodes
	return body, slices.Compact(secrets)
}

// Sections implements gateway.Source.
func (s *Service) Sections(ctx context.Context, nodeIDs []uuid.UUID) (map[uuid.UUID][]protocol.Section, error) {
	var rows []struct {
		NodeID  uuid.UUID
		Hash    string
		Secrets models.Strings
	}
	err := s.db.Read(ctx).Raw("SELECT node_id, encode(sha256(section), 'hex') AS hash, secrets FROM supervisors WHERE node_id = ANY (?::uuid[]) AND section IS NOT NULL",
		database.Array(nodeIDs)).Scan(&rows).Error
	sections := make(map[uuid.UUID][]protocol.Section, len(rows))
	for _, row := range rows {
		own := []protocol.Section{{Kind: protocol.SectionSupervision, Name: "supervision", Hash: row.Hash}}
		for _, hash := range row.Secrets {
			own = append(own, protocol.Section{Kind: protocol.SectionSecret, Name: hash[:12], Hash: hash})
		}
		sections[row.NodeID] = own
	}
	return sections, err
}

// Content implements gateway.Source. It gives a public supervisor the secrets of the other domains' plugins that it runs.
func (s *Service) Content(ctx context.Context, domainID uuid.UUID, hash string) ([]byte, error) {
	db := s.db.Read(ctx)
	raw, err := hex.DecodeString(hash)
	if err != nil {
		return nil, err
	}
	var row struct{ Section []byte }
	if err := db.Raw("SELECT section FROM supervisors WHERE domain_id = ? AND sha256(section) = ? LIMIT 1", domainID, raw).Scan(&row).Error; err != nil || row.Section != nil {
		return row.Section, err
	}
	var owners []uuid.UUID
	err = db.Raw(`SELECT s.domain_id FROM secret_values v JOIN secrets s ON s.id = v.secret_id
		WHERE v.hash = ? AND EXISTS (SELECT FROM supervisors WHERE domain_id = ? AND v.hash = ANY (secrets))`, hash, domainID).Scan(&owners).Error
	if err != nil || len(owners) == 0 {
		return nil, err
	}
	return s.vault.Content(db, owners[0], hash)
}
