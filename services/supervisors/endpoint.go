package supervisors

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/jobs"
)

const (
	// MaxEndpointWait bounds the wait of a caller that sets no deadline of its own.
	MaxEndpointWait = 10 * time.Minute
	// restartWait is how long a caller waits for a plugin that has served before, and has failed, to come back.
	restartWait = 15 * time.Second
)

// Endpoint returns where a plugin answers, taking each of its endpoints in turn. If it does not run, it is
// started, and the call waits until it is healthy, has failed or ctx ends. It goes on starting in any case.
func (s *Service) Endpoint(ctx context.Context, actor models.Actor, ref string, in spec.EndpointRequest) (models.Endpoint, error) {
	limit := MaxEndpointWait
	if deadline, ok := ctx.Deadline(); ok {
		// The answer about a deadline must reach the caller before that deadline does.
		limit = min(limit, time.Until(deadline)-200*time.Millisecond)
	}
	return s.EndpointWithin(ctx, actor, ref, in, limit)
}

// EndpointWithin is Endpoint with a limit on the wait.
func (s *Service) EndpointWithin(ctx context.Context, actor models.Actor, ref string, in spec.EndpointRequest, limit time.Duration) (none models.Endpoint, err error) {
	if err := mayOperate(actor); err != nil {
		return none, err
	}
	if in.Labels, err = spec.CleanLabels(in.Labels); err != nil {
		var errs spec.Errors
		errs.Nest("labels", err)
		return none, errs
	}
	in.Version = strings.TrimSpace(in.Version)
	hints, unsubscribe := s.db.Hints.Subscribe(instanceTopic)
	defer unsubscribe()
	late := time.After(limit)
	for first := true; ; first = false {
		c, err := s.choices(ctx, actor, ref, in.Version)
		if err == nil && (first && c.stale || len(c.Rows) == 0) {
			if err = s.demand(ctx, actor, c, in.Labels); err == nil {
				c, err = s.choices(ctx, actor, ref, in.Version)
			}
		}
		if err != nil {
			return none, err
		}
		if found := c.endpoints(); len(found) > 0 {
			return found[s.turn.Add(1)%uint64(len(found))], nil
		}
		if err := c.failure(); err != nil {
			return none, err
		}
		select {
		case <-hints:
		case <-time.After(jobs.SweepInterval):
		case <-ctx.Done():
			return none, ctx.Err()
		case <-late:
			return none, refuse(CodeTimeout, models.Unavailable, "plugin %s is not healthy yet, and goes on starting%s", c.plugin.Name, c.reason())
		}
	}
}

// choices is what a request for an endpoint has to choose from.
type choices struct {
	plugin models.Plugin
	// key is the demand that keeps what was asked for running. Stale says that this has to be noted.
	key   string
	stale bool
	Rows  []choice
}

type choice struct {
	Instance   instance `gorm:"embedded"`
	Supervisor string
	Reachable  bool
	// Failing is for how many seconds its state has held.
	Failing float64
}

func (s *Service) choices(ctx context.Context, actor models.Actor, ref, version string) (c choices, err error) {
	db := s.db.Read(ctx)
	if c.plugin, err = findPlugin(db, actor, ref); err != nil {
		return c, err
	}
	err = db.Raw(`
		SELECT i.*, s.name AS supervisor, s.online OR s.runtime = '' AS reachable, extract(epoch FROM now() - i.state_at)::float8 AS failing
		FROM plugin_instances i JOIN supervisor_readings s ON s.id = i.supervisor_id WHERE i.plugin_id = ? AND NOT s.silent ORDER BY i.created_at`, c.plugin.ID).Scan(&c.Rows).Error
	if err != nil {
		return c, err
	}
	c.Rows = slices.DeleteFunc(c.Rows, func(row choice) bool {
		i := &row.Instance
		if i.Role == models.Retired && !i.serving() {
			return true
		} else if version == "" {
			return i.Role == models.Trial || i.Role == models.Requested
		}
		return i.Run.Version != version
	})
	var listed []string
	for _, v := range c.plugin.Spec.Versions {
		listed = append(listed, v.Version)
	}
	if version != "" && !slices.Contains(listed, version) && len(c.Rows) == 0 {
		return c, refuse(CodeNoVersion, models.NotFound, "plugin %s has no version %s: %s", c.plugin.Name, spec.Quote(version), spec.Offer(listed))
	}
	// What the replicas serve needs no demand, and one would keep the old version running after an upgrade.
	if c.key = version; replicasOf(c.plugin.Spec) > 0 && (version == "" || version == c.plugin.Serving) {
		c.key = ""
		return c, nil
	}
	err = db.Raw("SELECT NOT EXISTS (SELECT FROM plugin_demands WHERE plugin_id = ? AND version = ? AND asked_at > now() - interval '1 hour')", c.plugin.ID, version).Scan(&c.stale).Error
	return c, err
}

// endpoints returns the best that there are: those of instances that are staying, on supervisors that are in touch.
func (c choices) endpoints() []models.Endpoint {
	var tiers [4][]models.Endpoint
	for _, row := range c.Rows {
		i, tier := &row.Instance, 0
		if !row.Reachable {
			tier += 2
		}
		if i.Role == models.Retired || i.Role == models.Trial {
			tier++
		}
		for _, endpoint := range i.Endpoints {
			tiers[tier] = append(tiers[tier], models.Endpoint{Endpoint: endpoint, Version: i.Run.Version})
		}
	}
	if at := slices.IndexFunc(tiers[:], func(tier []models.Endpoint) bool { return len(tier) > 0 }); at >= 0 {
		return tiers[at]
	}
	return nil
}

// failure says why waiting is of no use, if every instance has failed.
func (c choices) failure() error {
	if len(c.Rows) == 0 || slices.ContainsFunc(c.Rows, func(row choice) bool {
		i := &row.Instance
		return i.State != spec.InstanceError || i.Served && !i.Unfetched && row.Failing < restartWait.Seconds()
	}) {
		return nil
	}
	if c.Rows[0].Instance.Unfetched {
		return refuse(CodeNoImage, models.NotFound, "plugin %s cannot be fetched%s", c.plugin.Name, c.reason())
	}
	return refuse(CodeInstanceState, models.Conflict, "plugin %s is failing%s", c.plugin.Name, c.reason())
}

func (c choices) reason() string {
	if len(c.Rows) == 0 {
		return ""
	}
	row := c.Rows[0]
	return " on " + row.Supervisor + ": " + cmp.Or(row.Instance.Reason, string(row.Instance.State))
}

// demand notes that a version is asked for, and places it. Callers take turns here, so any number of them start one instance.
func (s *Service) demand(ctx context.Context, actor models.Actor, c choices, labels spec.Labels) error {
	return s.transact(ctx, actor, func(t *txn) error {
		if c.key != "" || replicasOf(c.plugin.Spec) == 0 {
			// Labels count only while there is no instance: a later caller must not move it.
			err := t.Exec(`
				INSERT INTO plugin_demands SELECT id, ?, ?, ? FROM plugins WHERE id = ?
				ON CONFLICT (plugin_id, version) DO UPDATE SET asked_at = excluded.asked_at, labels = CASE WHEN ? THEN excluded.labels ELSE plugin_demands.labels END`,
				c.key, database.JSON(labels), t.clock.Now, c.plugin.ID, len(c.Rows) == 0).Error
			if err != nil {
				return err
			}
		}
		switch p, err := t.place(c.plugin.ID); {
		case err != nil || len(c.Rows) > 0:
			return coded(CodeNoPlugin, err)
		case t.clock.Frozen:
			return refuse(CodeNoSupervisor, models.Conflict, "Drover is frozen, so plugin %s cannot be started", c.plugin.Name)
		case p.unmet[c.key] != "" && !slices.ContainsFunc(p.instances, func(i *instance) bool { return c.key == "" && i.Role == models.Standing }):
			return refuse(CodeNoSupervisor, models.Conflict, "plugin %s cannot be started: %s", c.plugin.Name, p.unmet[c.key])
		}
		return nil
	})
}
