package clusters

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"drover/models"
	"drover/models/spec"
	"drover/services/clusters/driver"
	"drover/services/database"
	"drover/services/events"
	"drover/services/jobs"
)

const (
	// checkPoll is how late a check may be. With none near, the wait is a sweep's.
	checkPoll = 500 * time.Millisecond
	// A server checks so many clusters at once, and so many members of each.
	maxRounds, maxProbes = 8, 16
)

func (s *Service) runChecks(ctx context.Context) {
	var rounds sync.WaitGroup
	defer rounds.Wait()
	over, running := make(chan uuid.UUID, maxRounds), []uuid.UUID{}
	for wait := checkPoll; ; {
		select {
		case <-ctx.Done():
			return
		case id := <-over:
			running = slices.DeleteFunc(running, func(other uuid.UUID) bool { return other == id })
		case <-time.After(wait):
		}
		// If the look fails, so does the claim, which says so.
		near := true
		_ = s.db.Read(ctx).Raw("SELECT EXISTS (SELECT FROM clusters WHERE check_due_at < now() + make_interval(secs => ?))", jobs.SweepInterval.Seconds()).Scan(&near).Error
		if wait = checkPoll; !near {
			wait = jobs.SweepInterval
			continue
		}
		due, err := s.claimChecks(ctx, running)
		if err != nil && ctx.Err() == nil {
			s.opts.Log.Warn("could not look for clusters to check", "error", err)
		}
		for _, c := range due {
			running = append(running, c.ID)
			rounds.Go(func() {
				if err := s.round(ctx, c); err != nil && ctx.Err() == nil && !models.Refused(err, models.NotFound) {
					s.opts.Log.Error("the check of a cluster failed and will be tried again", "cluster", c.Name, "error", err)
				}
				over <- c.ID
			})
		}
	}
}

// claimChecks returns clusters that are due, and makes them due again one interval on.
func (s *Service) claimChecks(ctx context.Context, running []uuid.UUID) (claimed []models.Cluster, err error) {
	var due []models.Cluster
	err = s.db.Read(ctx).Raw(`
		SELECT id, domain_id, name, spec FROM clusters c WHERE check_due_at <= now() AND NOT doomed AND id <> ALL (?::uuid[])
			AND spec->'health'->>'paused' IS NULL AND (SELECT frozen_at IS NULL FROM installation)
			AND NOT EXISTS (SELECT FROM actions WHERE target_id = c.id AND ended_at IS NULL)
		ORDER BY check_due_at LIMIT ?`, database.Array(running), maxRounds-len(running)).Scan(&due).Error
	for i := 0; i < len(due) && err == nil; i++ {
		taken := s.db.Read(ctx).Exec("UPDATE clusters SET check_due_at = now() + make_interval(secs => ?) WHERE id = ? AND check_due_at <= now()",
			time.Duration(healthOf(due[i].Spec).Interval).Seconds(), due[i].ID)
		if err = taken.Error; taken.RowsAffected > 0 {
			claimed = append(claimed, due[i])
		}
	}
	return claimed, err
}

// finding is an answer about a member as it was then.
type finding struct {
	answer
	statusAt time.Time
}

// round checks a cluster's members, outside any transaction, and then acts on what it found.
func (s *Service) round(ctx context.Context, c models.Cluster) error {
	var members []*member
	if err := memberReadings(s.db.Read(ctx), c.ID).Scan(&members).Error; err != nil {
		return err
	}
	findings, supplies := map[uuid.UUID]*finding{}, map[uuid.UUID]supply{}
	var probes errgroup.Group
	probes.SetLimit(maxProbes)
	for _, m := range slices.DeleteFunc(members, (*member).exempt) {
		f := &finding{statusAt: m.Node.StatusAt}
		findings[m.Node.ID] = f
		su, known := supplies[m.Node.ProfileID]
		if !known {
			if su, f.err = s.supply(s.db.Read(ctx), m.Node.ProfileID); f.err != nil {
				continue
			}
			supplies[su.ID] = su
		}
		probes.Go(func() error {
			f.answer = examine(ctx, su, &m.Node, healthOf(c.Spec).HTTP)
			return nil
		})
	}
	_ = probes.Wait() // each finding holds its own error
	return s.transact(ctx, models.System(c.DomainID), func(t *txn) error { return t.heal(c.ID, findings) })
}

func examine(ctx context.Context, su supply, n *node, p *spec.HTTPProbe) answer {
	a := answer{status: driver.Status{State: driver.Healthy}}
	if su.typ.Makes {
		asking, cancel := context.WithTimeout(ctx, readLimit)
		defer cancel()
		a = observe(asking, su.Driver, su.machine(n), n.Building)
	}
	if p != nil && a.err == nil && a.status.State == driver.Healthy {
		a.probed = probe(ctx, *p, n, a.status)
	}
	return a
}

// heal stores a round's findings, starts the recoveries that they call for, and makes up a shortfall.
func (t *txn) heal(id uuid.UUID, findings map[uuid.UUID]*finding) error {
	c, err := t.cluster(id.String())
	if err != nil || c.ActionID != nil || c.Doomed || t.clock.Frozen || healthOf(c.Spec).Paused {
		return err
	}
	typ, _ := t.s.typeOf(c.ProfileType) // without it every finding is unknown
	tr := triage{cluster: c, health: healthOf(c.Spec), typ: typ.ProfileType, clock: t.clock}
	members, err := t.members(c)
	if err != nil {
		return err
	}
	for _, m := range members {
		f := findings[m.Node.ID]
		if f == nil || m.exempt() || !f.statusAt.Equal(m.Node.StatusAt) {
			// Nothing is done on the word of an earlier round.
			m.Record.Strikes = 0
		} else if err := t.chart(tr, m, f.answer); err != nil {
			return err
		}
	}
	crowd := tr.crowds(members)
	if slices.ContainsFunc(members, func(m *member) bool { return m.Record.Health == models.Quiet }) {
		if crowd.fleet, err = t.fleetIsQuiet(tr.health); err != nil {
			return err
		}
	}
	if doubted, err := t.doubted(c, members); err != nil {
		return err
	} else if doubted && typ.Makes {
		return t.hold(c, heldByRestore, false)
	}
	start, held := tr.decide(members, crowd)
	if err := t.hold(c, held, crowd.quiet || crowd.fleet); err != nil {
		return err
	}
	for _, n := range start {
		if err := t.treat(c, n); err != nil {
			return err
		}
	}
	if !typ.Makes || c.Members >= c.DesiredCapacity {
		return nil
	}
	return t.fit(c, nil, true)
}

// chart stores what a check found, if that is news. Only the driver's word changes a node's status.
func (t *txn) chart(tr triage, m *member, a answer) error {
	before, n := m.Record, &m.Node
	m.Record = tr.note(m, a)
	r, status, reason := m.Record, n.Status, n.StatusReason
	var line models.Event
	switch {
	case tr.confirmed(r) && (!tr.confirmed(before) || before.Health != r.Health):
		line = models.Event{Level: models.Warning, Kind: "cluster.member_failing", Message: "Failing its health check: " + r.HealthReason}
	case r.Health == models.Well && (tr.confirmed(before) || r.Recoveries > 0 && !before.Proved):
		line = models.Event{Kind: "cluster.member_well", Message: "Passes its health check again"}
	}
	switch {
	case tr.confirmed(r) && r.Health != models.Quiet && status != models.NodeError:
		status, reason = models.NodeError, upperFirst(r.HealthReason)
	case r.Health == models.Well && status == models.NodeError:
		status, reason = models.NodeActive, "The machine is healthy"
	}
	if status != n.Status || a.id != "" {
		if n.Status, n.StatusReason = status, reason; a.id != "" {
			n.PhysicalID = a.id
		}
		if status == models.NodeActive && n.BuiltAt == nil {
			n.BuiltAt = &t.clock.Now
		}
		if err := t.storeNode(n); err != nil {
			return err
		}
	}
	if line.Kind != "" {
		if err := t.record(line.About(tr.cluster.ID, tr.cluster.Name).On(n.Ref())); err != nil {
			return err
		}
	}
	if r == before {
		return nil
	}
	return t.storeRecord(m)
}

func (t *txn) storeRecord(m *member) error {
	events.Wake(t.Tx, t.actor.DomainID)
	r := m.Record
	return t.Exec(`
		INSERT INTO member_health VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (node_id) DO UPDATE SET (verdict, reason, since, strikes, proved, recoveries) =
			(excluded.verdict, excluded.reason, excluded.since, excluded.strikes, excluded.proved, excluded.recoveries)`,
		m.Node.ID, r.Health, r.HealthReason, r.Since, r.Strikes, r.Proved, r.Recoveries).Error
}

// fleetIsQuiet reports whether more than a third of the domain's agents, and at least three, have gone offline of late.
func (t *txn) fleetIsQuiet(h spec.Health) (quiet bool, err error) {
	err = t.Raw(`
		SELECT count(*) FILTER (WHERE NOT online) >= GREATEST(3, count(*) / 3 + 1) FROM node_readings
		WHERE domain_id = ? AND enrolled AND (online OR presence_at > now() - make_interval(secs => ?))`,
		t.actor.DomainID, (time.Duration(h.Silence) + time.Hour).Seconds()).Scan(&quiet).Error
	return quiet, err
}

// hold stores why recovery holds back, and says so on the timeline when that begins and ends.
func (t *txn) hold(c *cluster, held string, crowded bool) error {
	before := c.Held
	if c.Held = held; crowded {
		c.CrowdedAt = &t.clock.Now
	} else if held == before {
		return nil
	}
	if err := t.storeCluster(c); err != nil || held == before {
		return err
	}
	line := models.Event{Level: models.Warning, Kind: "cluster.held", Message: "Cluster " + c.Name + ": " + lowerFirst(held)}
	if held == "" {
		line = models.Event{Kind: "cluster.resumed", Message: "Cluster " + c.Name + ": recovery no longer holds back"}
	}
	return t.record(line.About(c.ID, c.Name))
}

// treat starts a recovery. What the driver reported is asked once more first.
func (t *txn) treat(c *cluster, n treatment) error {
	verdict := n.Record.Health
	a := t.recovery(&n.Node, c, spec.Recover{Operation: n.how, Check: verdict != models.Quiet})
	a.Plan.OnlyIfGone, a.Inputs["cause"] = verdict == models.Gone, spec.StringValue(n.Record.HealthReason)
	n.Record.Recoveries++
	if err := t.storeRecord(n.member); err != nil {
		return err
	}
	return t.launch(a, &n.Node)
}
