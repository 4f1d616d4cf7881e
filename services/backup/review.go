package backup

import (
	"context"
	_ "embed"
	"strings"

	"gorm.io/gorm"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/gateway"
	"drover/services/query"
)

//go:embed findings.sql
var findingsSQL string

func findings(db *gorm.DB) *gorm.DB { return db.Table("(?) AS findings", gorm.Expr(findingsSQL)) }

// FindingSchema says how a review's findings are filtered and sorted.
var FindingSchema = query.Schema{
	Fields: []query.Field{
		query.Search("name", "configuration", "detail"),
		query.Choice("kind", "kind", models.FindingChange.Choices()...),
		query.Text("name", "name"),
		query.Text("configuration", "configuration"),
	},
	Sort:   []query.Order{{Field: "kind"}, {Field: "name"}, {Field: "configuration"}},
	Unique: []query.Key{{SQL: "id", Type: "uuid"}, {SQL: "kind || aspect || '/' || configuration", Type: "text"}},
}

// Findings returns a page of the differences between the fleet and a restored database, in all domains.
func (s *Service) Findings(ctx context.Context, actor models.Actor, list query.List) (models.Page[models.Finding], error) {
	if err := actor.Need(spec.PermitSystem); err != nil {
		return models.Page[models.Finding]{}, err
	}
	return query.Run[models.Finding](findings(s.db.Read(ctx)), FindingSchema, list)
}

// Review sums those differences up.
func (s *Service) Review(ctx context.Context, actor models.Actor) (models.Review, error) {
	if err := actor.Need(spec.PermitSystem); err != nil {
		return models.Review{}, err
	}
	return database.View(ctx, s.db, review)
}

func review(db *gorm.DB) (r models.Review, err error) {
	if r.Safety, err = readSafety(db); err != nil || r.Restore == nil {
		return r, err
	}
	// The unheard are not in the digest: hearing from one is news only if it differs.
	var heard int
	err = findings(db).Select(`
		count(DISTINCT id) FILTER (WHERE kind = 'change'), count(*) FILTER (WHERE kind = 'unheard'), count(*) FILTER (WHERE kind = 'stopped'),
		(SELECT count(*) FROM holdings), (SELECT count(*) FROM strangers WHERE NOT decided),
		left(encode(sha256(convert_to(concat_ws('/', (SELECT restored_at FROM restores WHERE open), (SELECT array_agg(id ORDER BY id) FROM strangers WHERE NOT decided),
			string_agg(id || configuration || detail, '/' ORDER BY id, configuration, aspect) FILTER (WHERE kind = 'change')), 'UTF8')), 'hex'), 16)`).
		Row().Scan(&r.Changing, &r.Unheard, &r.Stopped, &heard, &r.Strangers, &r.Digest)
	if r.Alike = heard - r.Changing; !r.Restore.Open || r.Restore.Moved && r.Changing+r.Strangers == 0 {
		r.Digest = ""
	}
	return r, err
}

// Resume ends a freeze. After a restore, seen must be the digest of the review as it now stands.
func (s *Service) Resume(ctx context.Context, actor models.Actor, seen string) (models.Freeze, error) {
	if err := actor.Need(spec.PermitSystem); err != nil {
		return models.Freeze{}, err
	}
	return database.Try(ctx, s.db, false, func(tx *database.Tx) (none models.Freeze, _ error) {
		if err := tx.Lock("restore"); err != nil {
			return none, err
		}
		r, err := review(tx.DB)
		switch seen = strings.ToLower(strings.TrimSpace(seen)); {
		case err != nil:
			return none, err
		case r.Digest != "" && seen == "":
			return none, models.Refuse(models.Conflict, "Drover was restored from a backup, and resuming may turn nodes back: read the review, and resume with its digest")
		case r.Digest != "" && seen != r.Digest:
			return none, models.Refuse(models.Stale, "the difference has changed since that review; look at it again")
		}
		if err := execAll(tx, "UPDATE restores SET open = false WHERE open", "DELETE FROM holdings"); err != nil {
			return none, err
		}
		return gateway.Thaw(tx, actor)
	})
}
