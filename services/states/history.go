package states

import (
	"context"
	"database/sql"
	"time"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/nodes"
)

const (
	sampleInterval = 10 * time.Second
	// historyPoints is about as many as a chart can show.
	historyPoints = 240
)

// unsampled selects the counts of each domain whose last sample no longer holds.
var unsampled = `
	SELECT d.id AS domain_id, now.* FROM domains d
	CROSS JOIN LATERAL (SELECT ` + nodes.TallyColumns("compliance") + ` FROM node_tallies WHERE domain_id = d.id AND tag = '` + nodes.EveryNode + `') now
	LEFT JOIN LATERAL (SELECT * FROM compliance_samples WHERE domain_id = d.id ORDER BY time DESC LIMIT 1) last ON true
	WHERE (now.compliant, now.not_compliant, now.failed, now.unknown) <>
		(COALESCE(last.compliant, 0), COALESCE(last.not_compliant, 0), COALESCE(last.failed, 0), COALESCE(last.unknown, 0))`

func (s *Service) sample(ctx context.Context, actor models.Actor) error {
	return s.db.Read(ctx).Exec("INSERT INTO compliance_samples (domain_id, compliant, not_compliant, failed, unknown) "+
		unsampled+" AND d.id = ? ON CONFLICT DO NOTHING", actor.DomainID).Error
}

// History returns the domain's compliance over the last span, oldest first. The
// first sample may be older than that. Where there are too many to draw, the worst of each stretch stands for it.
func (s *Service) History(ctx context.Context, actor models.Actor, span time.Duration) ([]models.Sample, error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return nil, err
	}
	samples := []models.Sample{}
	err := s.db.Read(ctx).Raw(`
		WITH within AS (
			SELECT * FROM compliance_samples WHERE domain_id = @domain AND time >= COALESCE(
				(SELECT max(time) FROM compliance_samples WHERE domain_id = @domain AND time <= now() - make_interval(secs => @span )), '-infinity')
		), ranked AS (
			SELECT *, count(*) OVER () AS total,
				row_number() OVER (PARTITION BY stretch ORDER BY failed + not_compliant DESC, time DESC) AS worst,
				row_number() OVER (PARTITION BY stretch ORDER BY time DESC) AS last
			FROM within, floor(extract(epoch FROM time) * @points / @span ) stretch
		)
		SELECT * FROM ranked WHERE total <= @points OR worst = 1 OR last = 1 ORDER BY time`,
		sql.Named("domain", actor.DomainID), sql.Named("span", max(span, time.Second).Seconds()), sql.Named("points", historyPoints)).Scan(&samples).Error
	return samples, err
}

// Tidy drops samples older than keep, but for the one that still held then; runs and requests
// that ended a day ago; and the contents that nothing names any more.
func (s *Service) Tidy(ctx context.Context, keep time.Duration) error {
	var domains []uuid.UUID
	err := s.db.Read(ctx).Raw(`
		WITH samples AS (
			DELETE FROM compliance_samples s WHERE time < (
				SELECT max(time) FROM compliance_samples WHERE domain_id = s.domain_id AND time < now() - make_interval(secs => ?))
		), runs AS (
			DELETE FROM runs WHERE expires_at < now() - interval '1 day'
		), checks AS (
			DELETE FROM requests WHERE run_id IS NULL AND expires_at < now() - interval '1 day'
		)
		SELECT id FROM domains`, keep.Seconds()).Scan(&domains).Error
	for i := 0; i < len(domains) && err == nil; i++ {
		err = s.db.Transact(ctx, func(tx *database.Tx) error {
			if err := tx.LockDefinitions(models.System(domains[i])); err != nil {
				return err
			}
			return dropUnusedContents(tx, domains[i])
		})
	}
	return err
}
