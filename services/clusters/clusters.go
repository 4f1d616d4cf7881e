// Package clusters supplies the machines behind nodes, and keeps groups of them at size and in health.
//
// A request only writes rows: it tests its limits, reserves what it needs and records an action, in one
// transaction. Run then takes each action through its steps, and is the only caller of drivers that change anything.
package clusters

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/spec"
	"drover/services/auth"
	"drover/services/clusters/driver"
	"drover/services/database"
	"drover/services/events"
	"drover/services/gateway"
	"drover/services/nodes"
	"drover/services/query"
	"drover/services/secrets"
)

// Options are what a server decides about its clusters.
type Options struct {
	// Types are the profile types that it offers.
	Types []driver.Type
	// Lease is how long an action waits for a worker that has died.
	Lease time.Duration
	// Retry is the first wait after a driver's error.
	Retry time.Duration
	Log   *slog.Logger
}

// Service keeps connections, profiles, clusters and actions.
type Service struct {
	db    *database.DB
	nodes *nodes.Service
	auth  *auth.Service
	key   *secrets.Key
	opts  Options
	// Renewed follows up locked nodes that have new machines, Unbind those that are blank
	// again, and CallOff one whose action ended before its wipe began. Set them before Run.
	Renewed, Unbind nodes.Follower
	CallOff         func(*database.Tx, uuid.UUID) error
	terms           Terms

	mu sync.Mutex
	// opened holds the driver of each connection, by the type's name and the connection's id.
	opened map[openKey]opened
}

// New returns the service.
func New(db *database.DB, nodes *nodes.Service, tokens *auth.Service, key *secrets.Key, opts Options) *Service {
	opts.Lease, opts.Retry = cmp.Or(opts.Lease, 15*time.Second), cmp.Or(opts.Retry, time.Second)
	return &Service{db: db, nodes: nodes, auth: tokens, key: key, opts: opts, opened: map[openKey]opened{}}
}

// Run works on actions and checks members until ctx ends. It does not use the job queue,
// whose few workers a slow cloud or a large image would keep from everything else.
func (s *Service) Run(ctx context.Context) error {
	var loops sync.WaitGroup
	loops.Go(func() { s.runActions(ctx) })
	loops.Go(func() { s.runChecks(ctx) })
	loops.Wait()
	return nil
}

// Tidy forgets actions that ended longer ago than the retention.
func (s *Service) Tidy(ctx context.Context, retention time.Duration) error {
	if err := query.Tidy(s.db.Read(ctx)); err != nil {
		return err
	}
	return s.db.Read(ctx).Exec("DELETE FROM actions WHERE ended_at < now() - make_interval(secs => ?)", retention.Seconds()).Error
}

// Lock excludes all other writers of the domain's clusters, members and actions. It comes
// after the definitions and before any node. No driver is called under it, so it is held briefly.
func Lock(tx *database.Tx, actor models.Actor) error {
	if err := tx.FollowDefinitions(actor); err != nil {
		return err
	}
	return tx.Lock("clusters " + actor.DomainID.String())
}

// txn is a transaction that holds Lock.
type txn struct {
	*database.Tx
	s     *Service
	actor models.Actor
	clock gateway.Clock
	// stirred holds the clusters whose own actions may now be able to move.
	stirred []uuid.UUID
}

// within runs fn under Lock, and then moves the clusters' actions that it has stirred.
func (s *Service) within(tx *database.Tx, actor models.Actor, fn func(*txn) error) (err error) {
	if err := Lock(tx, actor); err != nil {
		return err
	}
	t := &txn{Tx: tx, s: s, actor: actor}
	if t.clock, err = gateway.ReadClock(tx.DB); err != nil {
		return err
	}
	if err := fn(t); err != nil {
		return err
	}
	for len(t.stirred) > 0 {
		id := t.stirred[0]
		t.stirred = t.stirred[1:]
		if err := t.moveCluster(id); err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) transact(ctx context.Context, actor models.Actor, fn func(*txn) error) error {
	return s.db.Transact(ctx, func(tx *database.Tx) error { return s.within(tx, actor, fn) })
}

// request makes a person's request, and returns its action as it then stands.
func (s *Service) request(ctx context.Context, actor models.Actor, need spec.Permission, ask func(*txn) (*action, error)) (models.Action, error) {
	if err := actor.Need(need); err != nil {
		return models.Action{}, err
	}
	return database.Try(ctx, s.db, s.terms.DryRun, func(tx *database.Tx) (none models.Action, err error) {
		if need == spec.PermitAuthor {
			if err := tx.LockDefinitions(actor); err != nil {
				return none, err
			}
		}
		var asked *action
		if err := s.within(tx, actor, func(t *txn) (err error) {
			if asked, err = ask(t); err != nil {
				return err
			}
			return t.requested(asked)
		}); err != nil {
			return none, err
		}
		if err := KeepTo(s.terms.Plan, asked.Outputs.Destroys); err != nil {
			return none, err
		}
		return query.Take[models.Action](tx.Table("actions").Where("id = ?", asked.ID), "action", asked.ID.String())
	})
}

func (t *txn) record(lines ...models.Event) error {
	for i := range lines {
		lines[i] = lines[i].By(t.actor)
	}
	return events.Record(t.Tx, lines...)
}

// inBody turns the failed look-up of something that a request's body names into a fault of that field.
func inBody(path string, err error) error {
	if models.Refused(err, models.NotFound) {
		return spec.Invalid(path, "%s", err)
	}
	return err
}

// page returns a page of the actor's rows of a view.
func page[T any](ctx context.Context, s *Service, actor models.Actor, view string, schema query.Schema, list query.List) (models.Page[T], error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return models.Page[T]{}, err
	}
	return query.RunView[T](s.db.Read(ctx), view, actor, schema, list)
}

func get[T any](ctx context.Context, s *Service, actor models.Actor, view, noun, ref string) (none T, err error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return none, err
	}
	return query.Get[T](query.InDomain(s.db.Read(ctx), view, actor), noun, ref)
}
