package gateway

import (
	"context"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/events"
	"drover/services/nodes"
)

const maxReason = 500

const anyOpenRestore = "EXISTS (SELECT FROM restores WHERE open)"

// Frozen says whether Drover is frozen.
func (g *Gateway) Frozen(ctx context.Context, actor models.Actor) (models.Freeze, error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return models.Freeze{}, err
	}
	return ReadFreeze(g.db.Read(ctx))
}

// ReadFreeze is Frozen for services that have checked their own permission.
func ReadFreeze(db *gorm.DB) (freeze models.Freeze, err error) {
	err = db.Raw(`SELECT frozen_at IS NOT NULL AS frozen, frozen_at AS since, frozen_by AS "by", frozen_reason AS reason, ` + anyOpenRestore + ` AS restored FROM installation`).Scan(&freeze).Error
	return freeze, err
}

// Freeze stops every server from sending anything new to any node. Agents stay
// connected, keep enforcing what they have, and report.
func (g *Gateway) Freeze(ctx context.Context, actor models.Actor, reason string) (models.Freeze, error) {
	reason = models.Text(strings.TrimSpace(reason), maxReason)
	event := models.Event{Level: models.Warning, Kind: "drover.frozen", Message: strings.TrimSuffix("Froze Drover: "+reason, ": ")}
	return database.Try(ctx, g.db, false, func(tx *database.Tx) (models.Freeze, error) {
		return setFreeze(tx, actor, event, gorm.Expr("frozen_at = now(), frozen_by = ?, frozen_reason = ? WHERE frozen_at IS NULL", actor.Name, reason))
	})
}

// Thaw ends a freeze, and sends every node what has changed meanwhile. That of a restore stays until its review is closed.
func Thaw(tx *database.Tx, actor models.Actor) (models.Freeze, error) {
	return setFreeze(tx, actor, models.Event{Kind: "drover.resumed", Message: "Resumed Drover"},
		gorm.Expr("frozen_at = NULL, resumed_at = now(), frozen_by = '', frozen_reason = '' WHERE frozen_at IS NOT NULL AND NOT "+anyOpenRestore))
}

func setFreeze(tx *database.Tx, actor models.Actor, event models.Event, set clause.Expr) (models.Freeze, error) {
	if err := actor.Need(spec.PermitSystem); err != nil {
		return models.Freeze{}, err
	}
	result := tx.Exec("UPDATE installation SET ?", set)
	err := result.Error
	if err == nil && result.RowsAffected > 0 {
		if err = nodes.NotifyAll(tx); err == nil {
			err = events.Announce(tx, actor, event)
		}
	}
	if err != nil {
		return models.Freeze{}, err
	}
	return ReadFreeze(tx.DB)
}
