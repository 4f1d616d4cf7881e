package rotation

import (
	"context"
	"crypto/x509"
	"time"

	"gorm.io/gorm"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/events"
	"drover/services/nodes"
	"drover/services/secrets"
)

// maxListed is how many nodes and tokens a rotation names.
const maxListed = 100

// Authority describes the certificate authority, and how its rotation stands.
func (s *Service) Authority(ctx context.Context, actor models.Actor) (models.Authority, error) {
	if err := actor.Need(spec.PermitSystem); err != nil {
		return models.Authority{}, err
	}
	return database.View(ctx, s.db, readAuthority)
}

func readAuthority(db *gorm.DB) (a models.Authority, err error) {
	var stored struct {
		CaCertificate, NextCaCertificate []byte
		NextCaAt                         *time.Time
		NextCaBy                         string
	}
	if err := db.Raw("SELECT ca_certificate, next_ca_certificate, next_ca_at, next_ca_by FROM installation").Scan(&stored).Error; err != nil {
		return a, err
	}
	certificate, err := x509.ParseCertificate(stored.CaCertificate)
	if err != nil {
		return a, err
	}
	a.Fingerprint, a.ExpiresAt = protocol.Hash(certificate.Raw), certificate.NotAfter
	a.TokenEnding, a.Certificates = a.Fingerprint, secrets.PEM(certificate.Raw)
	if stored.NextCaAt == nil {
		return a, nil
	}
	a.Rotation = &models.AuthorityRotation{Fingerprint: protocol.Hash(stored.NextCaCertificate), BegunAt: *stored.NextCaAt, BegunBy: stored.NextCaBy}
	a.TokenEnding += "." + a.Rotation.Fingerprint
	a.Certificates += secrets.PEM(stored.NextCaCertificate)
	return a, findBehind(db, a.Rotation)
}

// findBehind fills in who does not know the next authority. An agent that pins none of Drover's needs none.
func findBehind(db *gorm.DB, r *models.AuthorityRotation) error {
	behind := gorm.Expr(`(SELECT n.id, n.name, d.name AS domain, CASE
			WHEN s.server_id IS NULL THEN 'It is offline'
			WHEN s.authorities IS NULL THEN 'Its agent is too old to learn it'
			WHEN (SELECT frozen_at IS NOT NULL FROM installation) THEN 'Drover is frozen'
			ELSE 'It has not answered yet' END AS reason
		FROM node_states s JOIN nodes n ON n.id = s.node_id JOIN domains d ON d.id = n.domain_id
		WHERE s.enrolled AND (s.authorities IS NULL OR s.authorities && (SELECT known FROM authority_fingerprints) AND ? <> ALL (s.authorities))
			AND NOT EXISTS (SELECT FROM node_credentials WHERE node_id = n.id AND revoked_at IS NOT NULL)
		UNION ALL SELECT s.id, s.name, COALESCE(d.name, ''), 'It waits as a stranger' FROM strangers s LEFT JOIN domains d ON d.id = s.domain_id
		WHERE NOT decided AND NOT EXISTS (SELECT FROM node_states WHERE node_id = s.id AND enrolled)) behind`, r.Fingerprint)
	older := gorm.Expr(`tokens t JOIN domains d ON d.id = t.domain_id
		WHERE t.kind IN ('api', 'join') AND t.created_at < ? AND COALESCE(t.expires_at > now(), true) AND (t.max_uses = 0 OR t.uses < t.max_uses)`, r.BegunAt)
	err := db.Raw("SELECT (SELECT count(*) FROM ?), count(*) - count(t.node_id), count(t.node_id) FROM ?", behind, older).Row().Scan(&r.NodesBehind, &r.TokensBehind, &r.Invitations)
	if err != nil {
		return err
	}
	r.Nodes, r.Tokens = []models.NodeBehind{}, []models.TokenBehind{}
	err = db.Raw("SELECT * FROM ? ORDER BY domain, lower(name), id LIMIT ?", behind, maxListed).Scan(&r.Nodes).Error
	if err != nil {
		return err
	}
	return db.Raw("SELECT t.name, d.name AS domain, t.kind, t.last_used_at FROM ? AND t.node_id IS NULL ORDER BY 2, 1, t.id LIMIT ?", older, maxListed).Scan(&r.Tokens).Error
}

// Begin makes the next authority, and has every agent told of it. The present one goes on signing.
func (s *Service) Begin(ctx context.Context, actor models.Actor) (models.Authority, error) {
	return s.stage(ctx, actor, func(tx *database.Tx) (models.Event, error) {
		return models.Event{Kind: "authority.rotation_begun", Message: "Began to rotate the certificate authority"}, s.authority.Begin(tx, actor)
	})
}

// Finish has every server switch to the next authority, and every agent forget the present one.
func (s *Service) Finish(ctx context.Context, actor models.Actor, in spec.AuthoritySwitch) (models.Authority, error) {
	return s.stage(ctx, actor, func(tx *database.Tx) (models.Event, error) {
		line := models.Event{Kind: "authority.rotated", Message: "Switched to the next certificate authority"}
		a, err := readAuthority(tx.DB)
		if err != nil {
			return line, err
		}
		if r := a.Rotation; r != nil && r.Obstacle() != "" {
			if !in.Force {
				return line, models.Refuse(models.Conflict, "finishing now would lock out %s: wait until all know the next authority, or force it", r.Obstacle())
			}
			line.Level, line.Message = models.Warning, line.Message+", which locks out "+r.Obstacle()
		}
		return line, s.authority.Finish(tx)
	})
}

// Abort destroys the next authority, and has every agent forget it.
func (s *Service) Abort(ctx context.Context, actor models.Actor) (models.Authority, error) {
	return s.stage(ctx, actor, func(tx *database.Tx) (models.Event, error) {
		return models.Event{Kind: "authority.rotation_aborted", Message: "Aborted the rotation of the certificate authority"}, s.authority.Abort(tx)
	})
}

func (s *Service) stage(ctx context.Context, actor models.Actor, move func(*database.Tx) (models.Event, error)) (none models.Authority, _ error) {
	if err := actor.Need(spec.PermitSystem); err != nil {
		return none, err
	}
	return database.Try(ctx, s.db, false, func(tx *database.Tx) (models.Authority, error) {
		// Otherwise Finish could check one rotation and end another.
		if err := tx.Lock("authority"); err != nil {
			return none, err
		}
		line, err := move(tx)
		if err == nil {
			err = nodes.NotifyAll(tx)
		}
		if err == nil {
			err = events.Announce(tx, actor, line)
		}
		if err != nil {
			return none, err
		}
		return readAuthority(tx.DB)
	})
}
