package web

import (
	"context"
	"errors"
	"time"

	"drover/handlers/caller"
	"drover/handlers/cli"
	"drover/handlers/intake"
	"drover/models"
	"drover/services/alerts"
	"drover/services/auth"
	"drover/services/backup"
	"drover/services/clusters"
	"drover/services/clusters/driver"
	"drover/services/database"
	"drover/services/events"
	"drover/services/fleetfile"
	"drover/services/gateway"
	"drover/services/images"
	"drover/services/inventory"
	"drover/services/jobs"
	"drover/services/netboot"
	"drover/services/netboot/power"
	"drover/services/nodes"
	"drover/services/operations"
	"drover/services/policies"
	"drover/services/rotation"
	"drover/services/secrets"
	"drover/services/sso"
	"drover/services/states"
	"drover/services/supervisors"
)

type services struct {
	db          *database.DB
	jobs        *jobs.Queue
	events      *events.Service
	auth        *auth.Service
	sso         *sso.Provider
	proxies     caller.Proxies
	maxAgents   int
	room        *intake.Room
	images      *images.Service
	vault       *secrets.Vault
	rotation    *rotation.Service
	nodes       *nodes.Service
	gateway     *gateway.Gateway
	states      *states.Service
	inventory   *inventory.Service
	netboot     *netboot.Service
	supervisors *supervisors.Service
	clusters    *clusters.Service
	operations  *operations.Service
	policies    *policies.Service
	alerts      *alerts.Service
	fleet       *fleetfile.Service
	backup      *backup.Service
}

func newServices(db *database.DB, opts cli.ServerOptions, site auth.Site, authority *secrets.Authority, types []driver.Type, binary operations.Binary) (*services, error) {
	queue, err := jobs.New(db, opts.Log)
	if err != nil {
		return nil, err
	}
	s := &services{db: db, jobs: queue, events: events.New(db), auth: auth.New(db, site), nodes: nodes.New(db, queue)}
	if s.sso, err = sso.New(opts.OIDC, site.URL); err != nil {
		return nil, err
	}
	s.proxies, s.maxAgents = opts.TrustedProxies, opts.MaxAgents
	key := authority.MasterKey
	s.rotation = rotation.New(db, s.auth, authority)
	s.room = intake.New(fitMemory())
	s.auth.LimitRate(opts.RequestRate)
	s.vault = secrets.NewVault(db, key)
	s.states = states.New(db, queue, s.vault)
	s.images = images.New(db, opts.ImagesDir, opts.Log)
	s.inventory = inventory.New(db)
	s.netboot = netboot.New(db, queue, s.nodes, s.auth, s.vault, netboot.Options{Domain: opts.BootDomain, Power: power.Do})
	s.supervisors = supervisors.New(db, queue, s.vault, opts.SupervisorTimeout)
	s.clusters = clusters.New(db, s.nodes, s.auth, key, clusters.Options{Types: append(types, clusters.Metal(s.netboot)), Log: opts.Log})
	s.policies = policies.New(db, queue, s.clusters, s.supervisors, s.netboot)
	s.clusters.Renewed, s.netboot.Restart = s.policies.Restart, s.policies.Restart
	s.clusters.Unbind, s.clusters.CallOff = s.policies.Unbind, s.netboot.CallOff
	s.operations = operations.New(db, queue, binary)
	s.gateway = gateway.New(db, s.nodes, gateway.Sources{s.states, s.supervisors}, opts.Log)
	s.gateway.Keys = key.Held
	s.alerts = alerts.New(db, queue, key, alerts.Options{URL: site.URL, Grace: gateway.ReconnectGrace})
	s.fleet = fleetfile.New(db, s.nodes, s.states, s.netboot, s.supervisors, s.clusters, s.policies)
	s.backup = backup.New(db, s.nodes, states.Interrupt, s.netboot.Interrupt, s.clusters.Interrupt, policies.Interrupt, operations.Interrupt)

	queue.Handle(s.nodes.Worker(states.Retarget, s.policies.Bind))
	queue.Handle(s.nodes.PauseWorker(), s.netboot.Worker())
	queue.Handle(s.states.Workers()...)
	queue.Handle(s.operations.Worker())
	queue.Handle(s.supervisors.Workers()...)
	queue.Handle(s.policies.Workers()...)
	queue.Handle(s.alerts.Workers()...)
	queue.Handle(jobs.Upkeep(db)...)
	queue.Handle(s.gateway.Worker(), jobs.Worker{
		Task: jobs.Tidy, Every: time.Hour, Due: jobs.Always,
		Run: func(ctx context.Context, _ models.Actor) error {
			return errors.Join(db.RotateHistory(ctx, opts.Retention), s.states.Tidy(ctx, opts.Retention), s.nodes.Tidy(ctx), s.inventory.Tidy(ctx),
				s.supervisors.Tidy(ctx), s.clusters.Tidy(ctx, opts.Retention), s.auth.Tidy(ctx), s.images.Tidy(ctx), s.alerts.Tidy(ctx, opts.Retention),
				s.operations.Tidy(ctx, opts.Retention))
		},
	})
	return s, nil
}
