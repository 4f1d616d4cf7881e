// Package netboot takes a machine from blank to installed: it says who a booting machine is and what it boots, and guards its disks.
//
// The boot listener has no credentials to check, so nothing that arrives through it changes an enrolled node or allows a write.
package netboot

import (
	"context"
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/auth"
	"drover/services/database"
	"drover/services/events"
	"drover/services/gateway"
	"drover/services/jobs"
	"drover/services/nodes"
	"drover/services/secrets"
)

// Options are what a server decides about booting.
type Options struct {
	// Domain names the one that takes machines which nobody has declared.
	Domain string
	// Power carries a command out, and reports whether the machine is then on.
	Power func(ctx context.Context, bmc spec.BMC, password string, command spec.PowerCommand) (on bool, err error)
}

// Service keeps machines and their installs.
type Service struct {
	db    *database.DB
	jobs  *jobs.Queue
	nodes *nodes.Service
	auth  *auth.Service
	vault *secrets.Vault
	opts  Options
	// Restart starts the models of locked nodes again. Set it before any call.
	Restart nodes.Follower
}

// New returns the service.
func New(db *database.DB, queue *jobs.Queue, nodes *nodes.Service, tokens *auth.Service, vault *secrets.Vault, opts Options) *Service {
	if opts.Domain == "" {
		opts.Domain = models.DefaultDomain
	}
	return &Service{db: db, jobs: queue, nodes: nodes, auth: tokens, vault: vault, opts: opts}
}

// machine is the table's row.
type machine struct {
	NodeID       uuid.UUID `gorm:"primaryKey"`
	DomainID     uuid.UUID
	Identity     identity        `gorm:"embedded"`
	Declared     *spec.Node      `gorm:"serializer:json"`
	Disks        []protocol.Disk `gorm:"serializer:json"`
	Stage        models.Stage
	BootMAC      string
	Registered   bool
	SeenAt       *time.Time
	BootMode     spec.BootMode
	Command      protocol.CommandName
	Hostname     string
	InstalledAt  *time.Time
	InstalledOn  models.Strings
	Locked       bool
	Granted      models.Strings
	Pinned       []protocol.Disk `gorm:"serializer:json"`
	GrantedBy    string
	GrantedUntil *time.Time
	PowerWanted  models.Strings
	Power        string
	Version      int
}

func (m *machine) bmc() *spec.BMC {
	if m.Declared == nil {
		return nil
	}
	return m.Declared.BMC
}

// subject is a locked node with all that booting it goes by. Its methods touch no database.
type subject struct {
	models.NodeRef
	DomainID       uuid.UUID
	Online         bool
	CredentialHash []byte
	// Stranger says that an agent which a restore has forgotten waits to be let in as this node.
	Stranger bool
	// m is nil for a node that is no known machine, and i if it has had no install.
	m *machine
	i *install
	// live says that the install's step is the one that its model is running.
	live  bool
	clock gateway.Clock
	// lines are the events to record.
	lines []models.Event
}

func (s *subject) enrolled() bool { return s.CredentialHash != nil }

func (s *subject) say(level models.Level, kind, message string) {
	s.lines = append(s.lines, models.Event{Level: level, Kind: kind, Message: message})
}

// readSubject returns nil for a node that is gone.
func readSubject(db *gorm.DB, id uuid.UUID) (*subject, error) {
	s := &subject{}
	err := db.Raw(`
		SELECT r.id, r.name, r.domain_id, r.online, `+nodes.FirstHash+` AS credential_hash, EXISTS (SELECT FROM strangers WHERE id = r.id AND NOT decided) AS stranger
		FROM node_readings r JOIN nodes n USING (id) WHERE id = ?`, id).Scan(s).Error
	if err != nil || s.ID == uuid.Nil {
		return nil, err
	}
	var machines []*machine
	var installs []*install
	if err := db.Find(&machines, "node_id = ?", id).Error; err != nil {
		return nil, err
	} else if len(machines) > 0 {
		s.m = machines[0]
	}
	err = db.Select(`*, active_model_id IS NULL OR EXISTS (
		SELECT FROM active_models a WHERE a.id = active_model_id AND a.state = 'running' AND a.step_number = installs.step_number) AS live`).Find(&installs, "node_id = ?", id).Error
	if err != nil {
		return nil, err
	} else if len(installs) > 0 {
		s.i, s.live = installs[0], installs[0].Live
	}
	s.clock, err = gateway.ReadClock(db)
	return s, err
}

var errGone = models.Refuse(models.NotFound, "the node has been deleted")

// with locks a node, lets fn change its subject, and stores that. Without an actor, the lines are Drover's.
func (s *Service) with(tx *database.Tx, actor *models.Actor, id uuid.UUID, fn func(*subject) error) error {
	if _, err := nodes.Lock(tx, []uuid.UUID{id}); err != nil {
		return err
	}
	sub, err := readSubject(tx.DB, id)
	if err != nil {
		return err
	} else if sub == nil {
		return errGone
	}
	before := sub.snapshot()
	if err := s.settle(tx, sub); err != nil {
		return err
	}
	if err := fn(sub); err != nil {
		return err
	}
	if actor == nil {
		actor = new(models.System(sub.DomainID))
	}
	for i := range sub.lines {
		sub.lines[i] = sub.lines[i].On(sub.NodeRef).By(*actor)
	}
	if err := events.Record(tx, sub.lines...); err != nil || sub.snapshot() == before {
		return err
	}
	return s.store(tx, sub)
}

// snapshot differs whenever the rows do.
func (s *subject) snapshot() string {
	text, _ := database.JSON([]any{s.m, s.i}).Value() // the rows always encode
	return text.(string)
}

func (s *Service) store(tx *database.Tx, sub *subject) error {
	events.Wake(tx, sub.DomainID)
	upsert := tx.Clauses(clause.OnConflict{Columns: []clause.Column{{Name: "node_id"}}, UpdateAll: true}).Session(&gorm.Session{})
	if sub.m != nil {
		if err := upsert.Create(sub.m).Error; err != nil {
			return err
		}
		if len(sub.m.PowerWanted) > 0 {
			if err := s.jobs.Enqueue(tx, jobs.SwitchPower, sub.DomainID); err != nil {
				return err
			}
		}
	}
	if sub.i == nil {
		return tx.Exec("DELETE FROM installs WHERE node_id = ?", sub.ID).Error
	}
	return upsert.Create(sub.i).Error
}

func (s *Service) visit(ctx context.Context, id uuid.UUID, fn func(*database.Tx, *subject) error) error {
	return s.db.Transact(ctx, func(tx *database.Tx) error {
		return s.with(tx, nil, id, func(sub *subject) error { return fn(tx, sub) })
	})
}
