package states

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/database"
)

type contentKey struct {
	domainID uuid.UUID
	hash     string
}

func storeContent(tx *database.Tx, domainID uuid.UUID, body []byte) (string, error) {
	hash := protocol.Hash(body)
	return hash, tx.Exec("INSERT INTO contents VALUES (?, ?, ?) ON CONFLICT DO NOTHING", domainID, hash, body).Error
}

func readContent(db *gorm.DB, domainID uuid.UUID, hash string) ([]byte, error) {
	var row struct{ Body []byte }
	err := db.Raw("SELECT body FROM contents WHERE domain_id = ? AND hash = ?", domainID, hash).Scan(&row).Error
	return row.Body, err
}

func readTemplate(db *gorm.DB, domainID uuid.UUID, hash string) (t spec.Template, err error) {
	body, err := readContent(db, domainID, hash)
	if err == nil {
		err = json.Unmarshal(body, &t)
	}
	return t, err
}

// dropUnusedContents follows a deletion, so that deleted text is really gone.
func dropUnusedContents(tx *database.Tx, domainID uuid.UUID) error {
	return tx.Exec(`
		DELETE FROM contents c WHERE domain_id = ?
		AND NOT EXISTS (SELECT FROM template_versions WHERE hash = c.hash)
		AND NOT EXISTS (SELECT FROM revisions WHERE hash = c.hash)
		AND NOT EXISTS (SELECT FROM revisions WHERE template_hash = c.hash)`, domainID).Error
}

// Content implements gateway.Source. A whole fleet that asks for one hash costs one query.
func (s *Service) Content(ctx context.Context, domainID uuid.UUID, hash string) ([]byte, error) {
	key := contentKey{domainID, hash}
	if body, ok := s.contents.Get(key); ok {
		return body, nil
	}
	body, err, _ := s.loading.Do(domainID.String()+hash, func() (any, error) {
		body, err := readContent(s.db.Read(context.WithoutCancel(ctx)), domainID, hash)
		if body != nil {
			s.contents.Add(key, body)
		}
		return body, err
	})
	return body.([]byte), err
}

// Sections implements gateway.Source: each of a node's configurations, oldest first, and its template.
func (s *Service) Sections(ctx context.Context, nodeIDs []uuid.UUID) (map[uuid.UUID][]protocol.Section, error) {
	rows, err := s.db.Read(ctx).Raw(`
		SELECT a.node_id, a.serial, c.name, r.hash, r.template_name || '@' || r.template_version, r.template_hash
		FROM assignments a
		JOIN configurations c ON c.id = a.configuration_id
		JOIN revisions r ON (r.configuration_id, r.number) = (a.configuration_id, a.revision)
		WHERE a.node_id = ANY (?::uuid[]) ORDER BY c.created_at, c.name`, database.Array(nodeIDs)).Rows()
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	sections := make(map[uuid.UUID][]protocol.Section, len(nodeIDs))
	for rows.Next() {
		var id uuid.UUID
		configuration, template := protocol.Section{Kind: protocol.SectionConfiguration}, protocol.Section{Kind: protocol.SectionTemplate}
		if err := rows.Scan(&id, &configuration.Serial, &configuration.Name, &configuration.Hash, &template.Name, &template.Hash); err != nil {
			return nil, err
		}
		if !slices.Contains(sections[id], template) {
			sections[id] = append(sections[id], template)
		}
		sections[id] = append(sections[id], configuration)
	}
	return sections, rows.Err()
}
