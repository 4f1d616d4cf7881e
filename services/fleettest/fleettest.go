// Package fleettest runs the services together on a real database, for tests
// that drive them directly and play the agents' part themselves.
package fleettest

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/alerts"
	"drover/services/auth"
	"drover/services/backup"
	"drover/services/clusters"
	"drover/services/clusters/driver"
	"drover/services/database"
	"drover/services/database/dbtest"
	"drover/services/events"
	"drover/services/fleetfile"
	"drover/services/gateway"
	"drover/services/jobs"
	"drover/services/netboot"
	"drover/services/nodes"
	"drover/services/operations"
	"drover/services/policies"
	"drover/services/rotation"
	"drover/services/secrets"
	"drover/services/states"
	"drover/services/supervisors"
)

// Fleet is one server's services.
type Fleet struct {
	T testing.TB
	// URL is the database's, for a second server.
	URL         string
	DB          *database.DB
	Admin       models.Actor
	Auth        *auth.Service
	Events      *events.Service
	KeyFile     string
	Authority   *secrets.Authority
	Vault       *secrets.Vault
	Nodes       *nodes.Service
	Gateway     *gateway.Gateway
	States      *states.Service
	Clusters    *clusters.Service
	Netboot     *netboot.Service
	Supervisors *supervisors.Service
	Operations  *operations.Service
	Policies    *policies.Service
	Rotation    *rotation.Service
	Alerts      *alerts.Service
	Files       *fleetfile.Service
	Backup      *backup.Service

	// BMCs stands in for every machine's.
	BMCs *BMCs
	// StopClusters ends the workers of Clusters, for a test that runs its own.
	StopClusters func()

	joinToken func() string
}

// New starts the services on a new database, with any profile types beyond the usual ones.
func New(t testing.TB, types ...driver.Type) *Fleet { return On(t, dbtest.URL(t), types...) }

// On starts the services on the database at url.
func On(t testing.TB, url string, types ...driver.Type) *Fleet {
	t.Helper()
	db := dbtest.Connect(t, url)
	queue := Must(jobs.New(db, dbtest.Quiet))(t)
	f := &Fleet{T: t, URL: url, DB: db, Admin: dbtest.Admin(t, db), Events: events.New(db), Nodes: nodes.New(db, queue)}
	f.KeyFile = filepath.Join(t.TempDir(), "master.key")
	Must(0, os.WriteFile(f.KeyFile, []byte(strings.Repeat("00", 32)), 0o600))(t)
	f.Authority = Must(secrets.OpenAuthority(t.Context(), db, f.KeyFile))(t)
	f.Vault = secrets.NewVault(db, f.Authority.MasterKey)
	f.States = states.New(db, queue, f.Vault)
	f.Auth = auth.New(db, auth.Site{URL: "https://drover.test", Checksum: func() (string, error) { return "c0de", nil }})
	f.BMCs = &BMCs{}
	f.Netboot = netboot.New(db, queue, f.Nodes, f.Auth, f.Vault, netboot.Options{Power: f.BMCs.do})
	f.Clusters = clusters.New(db, f.Nodes, f.Auth, f.Vault.Key(), clusters.Options{
		Types: append(append(clusters.Types(), clusters.Metal(f.Netboot)), types...), Retry: 10 * time.Millisecond, Log: slog.New(slog.NewTextHandler(t.Output(), nil)),
	})
	f.Supervisors = supervisors.New(db, queue, f.Vault, 0)
	f.Policies = policies.New(db, queue, f.Clusters, f.Supervisors, f.Netboot)
	f.Clusters.Renewed, f.Netboot.Restart = f.Policies.Restart, f.Policies.Restart
	f.Clusters.Unbind, f.Clusters.CallOff = f.Policies.Unbind, f.Netboot.CallOff
	f.Operations = operations.New(db, queue, operations.Binary{Platform: "linux-amd64", Bytes: 1, Checksum: func() (string, error) { return "c0de", nil }})
	f.Gateway = gateway.New(db, f.Nodes, gateway.Sources{f.States, f.Supervisors}, dbtest.Quiet)
	f.Gateway.Keys = f.Vault.Key().Held
	f.Rotation = rotation.New(db, f.Auth, f.Authority)
	f.Files = fleetfile.New(db, f.Nodes, f.States, f.Netboot, f.Supervisors, f.Clusters, f.Policies)
	f.Backup = backup.New(db, f.Nodes, states.Interrupt, f.Netboot.Interrupt, f.Clusters.Interrupt, policies.Interrupt, operations.Interrupt)
	Must(0, f.Backup.Settle(t.Context()))(t)
	f.joinToken = sync.OnceValue(func() string {
		return Must(f.Auth.CreateToken(t.Context(), f.Admin, spec.Token{Name: "any", Kind: spec.TokenJoin, AllowedTags: []string{"*"}}))(t).Secret
	})
	queue.Handle(f.Nodes.Worker(states.Retarget, f.Policies.Bind), f.Nodes.PauseWorker(), f.Netboot.Worker(), f.Gateway.Worker())
	queue.Handle(jobs.Upkeep(db)...)
	queue.Handle(append(f.States.Workers(), f.Policies.Workers()...)...)
	queue.Handle(f.Operations.Worker())
	queue.Handle(f.Supervisors.Workers()...)
	f.Alerts = alerts.New(db, queue, f.Vault.Key(), alerts.Options{URL: f.Auth.URL()})
	queue.Handle(f.Alerts.Workers()...)
	dbtest.Background(t, queue.Run)
	dbtest.Background(t, f.Gateway.Run)
	working, stop := context.WithCancel(t.Context())
	f.StopClusters = stop
	dbtest.Background(t, func(context.Context) error { return f.Clusters.Run(working) })
	<-f.Gateway.Started()
	return f
}

// Must fails the test if a call did: Must(call())(t).
func Must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// Eventually waits until got returns what is wanted.
func Eventually[T comparable](t testing.TB, what string, want T, got func() T) {
	t.Helper()
	for began := time.Now(); got() != want; time.Sleep(min(10*time.Millisecond+time.Since(began)/10, 100*time.Millisecond)) {
		if time.Since(began) > time.Minute {
			t.Fatalf("%s is %v, want %v", what, got(), want)
		}
	}
}

// Apply applies a fleet file as the admin.
func (f *Fleet) Apply(format string, args ...any) ([]models.Change, error) {
	return f.Files.Apply(f.T.Context(), f.Admin, []fleetfile.File{{Name: "fleet.yaml", Content: fmt.Appendf(nil, format, args...)}}, false)
}

// Join enrols a node and returns its agent's actor.
func (f *Fleet) Join(name string, tags ...string) models.Actor {
	f.T.Helper()
	credential := rand.Text()
	Must(f.Nodes.Enrol(f.T.Context(), protocol.Enrolment{Token: f.joinToken(), Credential: credential, Name: name, Tags: tags}))(f.T)
	return Must(f.Nodes.Authenticate(f.T.Context(), credential))(f.T)
}

// Node returns a node as the admin sees it.
func (f *Fleet) Node(id uuid.UUID) models.NodeDetail {
	f.T.Helper()
	return Must(f.Nodes.Get(f.T.Context(), f.Admin, id.String()))(f.T)
}

// DeleteNode deletes a node that joined by itself, which takes no waiting.
func (f *Fleet) DeleteNode(ctx context.Context, actor models.Actor, ref string) error {
	_, err := f.Clusters.DeleteNode(ctx, actor, ref, spec.Deletion{})
	return err
}

// Await returns an action once it has ended.
func (f *Fleet) Await(a models.Action, err error) models.ActionDetail {
	f.T.Helper()
	Must(0, err)(f.T)
	var now models.ActionDetail
	Eventually(f.T, "the end of "+a.Name, true, func() bool {
		now = Must(f.Clusters.Action(f.T.Context(), f.Admin, a.ID.String()))(f.T)
		return now.Status.Final()
	})
	return now
}

// Settle waits until the workers have followed up every change to a node or the policy table.
func (f *Fleet) Settle() {
	f.T.Helper()
	Eventually(f.T, "the number of rows with work due", 0, func() (due int64) {
		if err := f.DB.Read(f.T.Context()).Raw("SELECT count(targets_due_at) + (SELECT count(due_at) FROM policies) FROM node_states").Scan(&due).Error; err != nil {
			f.T.Fatal(err)
		}
		return due
	})
}

// HasWork reports whether a sweep would enqueue a worker's task.
func (f *Fleet) HasWork(w jobs.Worker) (due bool) {
	f.T.Helper()
	Must(0, f.DB.Read(f.T.Context()).Raw("SELECT EXISTS ("+w.Due+")").Scan(&due).Error)(f.T)
	return due
}
