package query

import (
	"github.com/google/uuid"
	"gorm.io/gorm"

	"drover/models"
	"drover/models/spec"
)

// RunView is Run on the actor's rows of a table or view. Its marker may also be the id of the
// last row seen, as Senlin's clients send it, even if that row has since been buried.
func RunView[T any](db *gorm.DB, view string, actor models.Actor, schema Schema, list List) (models.Page[T], error) {
	if id, err := uuid.Parse(list.Marker); err == nil {
		keys, err := schema.sortKeys(list.Sort)
		if err != nil {
			return models.Page[T]{}, err
		}
		var keyhole string
		err = db.Raw("SELECT "+keyholeOf(keys)+" FROM (SELECT * FROM "+view+" WHERE id = ? UNION ALL SELECT r.* FROM departed d, jsonb_populate_record(NULL::"+view+
			", d.reading) r WHERE d.id = ? AND d.reading->>'view' = ?) AS "+view+" WHERE domain_id = ? LIMIT 1", id, id, view, actor.DomainID).Scan(&keyhole).Error
		if err != nil {
			return models.Page[T]{}, err
		} else if keyhole == "" {
			return models.Page[T]{}, spec.Invalid("marker", "this list has no item with the id %s", id)
		}
		list.Marker = marker(keys, keyhole)
	}
	return Run[T](InDomain(db, view, actor), schema, list)
}

// Bury keeps the sort keys of a view's row whose deletion is about to begin. They
// count once the row is gone, so that a list goes on from where it was before that changed it.
func Bury(db *gorm.DB, view string, id uuid.UUID) error {
	return db.Exec("INSERT INTO departed SELECT id, to_jsonb(r) - 'spec' - 'metadata' || jsonb_build_object('view', ?::text) FROM "+view+" r WHERE id = ?"+
		" ON CONFLICT (id) DO UPDATE SET reading = excluded.reading, created_at = now()", view, id).Error
}

// Tidy forgets the rows that were buried more than a day ago.
func Tidy(db *gorm.DB) error {
	return db.Exec("DELETE FROM departed WHERE created_at < now() - interval '1 day'").Error
}
