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
	return database.View(ctx, s.db, func(db *gorm.DB) (map[uuid.UUID][]protocol.Section, error) {
		byEdition, err := recipients(db, nodeIDs)
		if err != nil || len(byEdition) == 0 {
			return nil, err
		}
		sections := make(map[uuid.UUID][]protocol.Section, len(nodeIDs))
		return sections, database.Each(db.Raw(`
			SELECT configuration_id, number, c.name, r.template_name || '@' || r.template_version, r.template_hash, NULLIF(r.secrets, '{}')
			FROM json_to_recordset(?::json) AS k (configuration_id uuid, number int) JOIN revisions r USING (configuration_id, number)
			JOIN configurations c ON c.id = configuration_id ORDER BY c.created_at, c.name`, database.JSON(slices.Collect(maps.Keys(byEdition)))),
			func(scan func(...any) error) error {
				var key editionKey
				var name string
				var secrets []byte
				template := protocol.Section{Kind: protocol.SectionTemplate}
				if err := scan(&key.ConfigurationID, &key.Number, &name, &template.Name, &template.Hash, &secrets); err != nil {
					return err
				}
				shared, err := appendSecrets([]protocol.Section{template}, secrets)
				for _, g := range byEdition[key] {
					sections[g.node] = append(appendMissing(sections[g.node], shared), protocol.Section{Kind: protocol.SectionConfiguration, Name: name, Hash: g.hash, Serial: g.serial})
				}
				return err
			})
	})
}

// recipient is a node that is given a revision.
type recipient struct {
	node   uuid.UUID
	serial int64
	hash   string
}

func recipients(db *gorm.DB, nodeIDs []uuid.UUID) (map[editionKey][]recipient, error) {
	byEdition := map[editionKey][]recipient{}
	rows := db.Raw("SELECT configuration_id, revision, node_id, serial, hash FROM assignments WHERE node_id = ANY (?::uuid[]) AND revision IS NOT NULL", database.Array(nodeIDs))
	return byEdition, database.Each(rows, func(scan func(...any) error) error {
		var key editionKey
		var r recipient
		err := scan(&key.ConfigurationID, &key.Number, &r.node, &r.serial, &r.hash)
		byEdition[key] = append(byEdition[key], r)
		return err
	})
}

func appendMissing(sections, more []protocol.Section) []protocol.Section {
	for _, section := range more {
		if !slices.Contains(sections, section) {
			sections = append(sections, section)
		}
	}
	return sections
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
