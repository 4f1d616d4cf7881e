package states

import (
	"context"
	"encoding/json"
	"maps"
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

// storeContents takes its locks in order, since followers of one domain run side by side.
func storeContents(tx *database.Tx, domainID uuid.UUID, contents ...protocol.Content) error {
	if len(contents) == 0 {
		return nil
	}
	hashes, bodies := make([]string, len(contents)), make([][]byte, len(contents))
	for i, content := range contents {
		hashes[i], bodies[i] = content.Hash, content.Body
	}
	return tx.Exec("INSERT INTO contents SELECT ?, * FROM unnest(?::text[], ?::bytea[]) ORDER BY 2 ON CONFLICT DO NOTHING",
		domainID, database.Array(hashes), database.Array(bodies)).Error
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

// dropUnusedContents makes sure that deleted text is really gone. The caller has locked the definitions.
func dropUnusedContents(tx *database.Tx, domainID uuid.UUID) error {
	return tx.Exec(`
		DELETE FROM contents c WHERE domain_id = ?
		AND NOT EXISTS (SELECT FROM template_versions WHERE hash = c.hash)
		AND NOT EXISTS (SELECT FROM assignments WHERE hash = c.hash)
		AND NOT EXISTS (SELECT FROM requests, unnest(hashes) hash WHERE hash = c.hash AND expires_at > now())
		AND NOT EXISTS (SELECT FROM revisions WHERE template_hash = c.hash)`, domainID).Error
}

// Content implements gateway.Source. A whole fleet that asks for one hash costs one query.
func (s *Service) Content(ctx context.Context, domainID uuid.UUID, hash string) ([]byte, error) {
	key := contentKey{domainID, hash}
	if body, ok := s.contents.Get(key); ok {
		return body, nil
	}
	body, err, _ := s.loading.Do(domainID.String()+hash, func() (any, error) {
		db := s.db.Read(context.WithoutCancel(ctx))
		body, err := readContent(db, domainID, hash)
		if body == nil && err == nil {
			body, err = s.vault.Content(db, domainID, hash)
		}
		if body != nil {
			s.contents.Add(key, body)
		}
		return body, err
	})
	return body.([]byte), err
}

// Sections implements gateway.Source: each of a node's configurations, oldest first, with its template and secrets.
func (s *Service) Sections(ctx context.Context, nodeIDs []uuid.UUID) (map[uuid.UUID][]protocol.Section, error) {
	rows, err := s.db.Read(ctx).Raw(`
		SELECT a.node_id, a.serial, c.name, a.hash, r.template_name || '@' || r.template_version, r.template_hash, NULLIF(r.secrets, '{}')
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
		var secrets []byte
		if err := rows.Scan(&id, &configuration.Serial, &configuration.Name, &configuration.Hash, &template.Name, &template.Hash, &secrets); err != nil {
			return nil, err
		}
		shared, err := appendSecrets([]protocol.Section{template}, secrets)
		if err != nil {
			return nil, err
		}
		for _, section := range shared {
			if !slices.Contains(sections[id], section) {
				sections[id] = append(sections[id], section)
			}
		}
		sections[id] = append(sections[id], configuration)
	}
	return sections, rows.Err()
}

// appendSecrets adds a section for each of a revision's secrets, which come as they are stored, or nil.
func appendSecrets(sections []protocol.Section, stored []byte) ([]protocol.Section, error) {
	if stored == nil {
		return sections, nil
	}
	var hashes map[string]string
	err := json.Unmarshal(stored, &hashes)
	for _, name := range slices.Sorted(maps.Keys(hashes)) {
		sections = append(sections, protocol.Section{Kind: protocol.SectionSecret, Name: name, Hash: hashes[name]})
	}
	return sections, err
}
