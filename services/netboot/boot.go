package netboot

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/gateway"
	"drover/services/nodes"
	"drover/services/query"
)

// Boot is what a machine's boot program is to start.
type Boot struct {
	// Stage is StageDisk, StageDiscovery or StageInstaller. Why is for whoever watches its screen, and may hold the machine's own claims.
	Stage models.Stage
	Why   string
	// Kernel and Initrd are the checksums of images.
	Kernel, Initrd string
	// The rest is for an installer.
	Ticket    string
	Installer spec.Installer
	Hostname  string
	Network   *spec.Network
	BootMAC   string
}

func toDisk(why string) Boot { return Boot{Stage: models.StageDisk, Why: why} }

// Boot says what a machine boots. An unknown one goes to discovery, and gets no node until it registers. On an error, boot from disk.
func (s *Service) Boot(ctx context.Context, given protocol.Identity, bootMAC string) (boot Boot, err error) {
	given.MACs += "_" + bootMAC
	seen := identityOf(given)
	if seen.empty() {
		return toDisk("it has no MAC, serial or UUID to be known by"), nil
	}
	switch r, err := recognise(s.db.Read(ctx), seen); {
	case err != nil:
		return boot, err
	case r.host:
		return toDisk("it is a node that joined by itself"), nil
	case len(r.doubts) > 0:
		return toDisk("it may be a node that Drover knows; a person must settle that"), s.db.Transact(ctx, func(tx *database.Tx) error { return noteConflict(tx, seen, r.doubts) })
	case r.nodeID == uuid.Nil:
		if freeze, err := gateway.ReadFreeze(s.db.Read(ctx)); err != nil || freeze.Restored {
			return toDisk("it may have been installed after the backup from which Drover was restored"), err
		}
		return s.discovery(s.db.Read(ctx), "it is not known yet")
	default:
		err = s.visit(ctx, r.nodeID, func(tx *database.Tx, sub *subject) (err error) {
			boot, err = s.bootKnown(tx, sub, spec.CleanMAC(bootMAC))
			return err
		})
		return boot, err
	}
}

func (s *Service) bootKnown(tx *database.Tx, sub *subject, bootMAC string) (boot Boot, err error) {
	m := sub.m
	switch boot.Stage, boot.Why = sub.boot(); boot.Stage {
	case models.StageDiscovery:
		if boot, err = s.discovery(tx.DB, boot.Why); err != nil {
			return boot, err
		}
	case models.StageInstaller:
		sub.become(models.InstallBooted, "its installer is starting")
		plan := sub.i.Plan
		boot.Kernel, boot.Initrd, boot.Installer, boot.Ticket = plan.KernelSum, plan.InitrdSum, *plan.Installer, sub.newTicket()
		boot.Hostname, boot.Network, boot.BootMAC = sub.i.Hostname, sub.network(), bootMAC
	}
	// One that has nothing to boot asks again and again.
	if m.Stage != boot.Stage || m.SeenAt == nil || sub.clock.Now.Sub(*m.SeenAt) > 5*time.Minute {
		place := map[models.Stage]string{models.StageDisk: "its disk", models.StageDiscovery: "discovery", models.StageInstaller: "its installer"}[boot.Stage]
		sub.say(models.Info, "machine.booted", "Booted from the network, and was sent to "+place+": "+boot.Why)
	}
	if m.Stage, m.Registered, m.BootMAC, m.Command = boot.Stage, false, bootMAC, ""; m.SeenAt != nil {
		m.SeenAt = &sub.clock.Now
	}
	return boot, nil
}

func (s *subject) network() *spec.Network { return cmp.Or(s.m.Declared, &spec.Node{}).Network }

func (s *Service) bootDomain(db *gorm.DB) (models.Actor, error) {
	id, err := query.Find(db.Table("domains"), "domain", s.opts.Domain)
	return models.System(id), err
}

func (s *Service) discovery(db *gorm.DB, why string) (boot Boot, err error) {
	actor, err := s.bootDomain(db)
	if err != nil {
		return boot, err
	}
	err = query.InDomain(db, "images", actor).Where("state = ?", models.ImageReady).
		Select("COALESCE(min(sha256) FILTER (WHERE name = ?), ''), COALESCE(min(sha256) FILTER (WHERE name = ?), '')", models.DiscoveryKernel, models.DiscoveryInitrd).
		Row().Scan(&boot.Kernel, &boot.Initrd)
	if boot.Stage, boot.Why = models.StageDiscovery, why; boot.Kernel == "" || boot.Initrd == "" {
		return toDisk("there is no discovery kernel; run drover image discovery"), err
	}
	return boot, err
}

// Register takes a machine's report of its hardware, and makes a node for one that is new. It returns
// that node, or nothing for a machine in doubt or one that joined by itself. An enrolled node keeps its identity and facts.
func (s *Service) Register(ctx context.Context, in protocol.Registration) (node models.NodeRef, err error) {
	facts, err := nodes.CleanFacts(in.Facts)
	if err != nil {
		return node, spec.Invalid("attributes_hash", "%s", err)
	} else if len(facts) == 0 {
		return node, spec.Invalid("attributes_hash", "facts are required")
	}
	seen := identityOf(in.Identity)
	if seen.empty() {
		return node, spec.Invalid("mac_id", "a MAC, a serial or a UUID that is no placeholder is required")
	}
	err = s.db.Transact(ctx, func(tx *database.Tx) error {
		if err := lockIdentities(tx); err != nil {
			return err
		}
		r, err := recognise(tx.DB, seen)
		switch {
		case err != nil || r.host:
			return err
		case len(r.doubts) > 0:
			return noteConflict(tx, seen, r.doubts)
		case r.nodeID == uuid.Nil:
			if r.nodeID, err = s.discover(tx, seen); err != nil {
				return err
			}
		}
		return s.with(tx, nil, r.nodeID, func(sub *subject) error {
			node = sub.NodeRef
			return s.register(tx, sub, seen, facts, cleanDisks(in.Disks))
		})
	})
	return node, err
}

func (s *Service) discover(tx *database.Tx, seen identity) (uuid.UUID, error) {
	actor, err := s.bootDomain(tx.DB)
	if err != nil {
		return uuid.Nil, err
	}
	var unclaimed int64
	if err := query.InDomain(tx.DB, "machines", actor).Where("installed_at IS NULL AND declared IS NULL").Count(&unclaimed).Error; err != nil {
		return uuid.Nil, err
	} else if unclaimed >= MaxUnclaimed {
		return uuid.Nil, models.Refuse(models.Conflict, "%d discovered machines are waiting already, which is the limit", MaxUnclaimed)
	}
	return s.addNode(tx, actor, seen.name(), "Discovered", nil)
}

func (s *Service) register(tx *database.Tx, sub *subject, seen identity, facts spec.Values, disks []protocol.Disk) error {
	if sub.m == nil {
		sub.m = &machine{NodeID: sub.ID, DomainID: sub.DomainID}
	}
	m := sub.m
	if sub.enrolled() && !sub.working() && len(sub.allowed()) == 0 {
		m.Registered = true
		return nil
	}
	if m.SeenAt == nil {
		sub.say(models.Info, "machine.discovered", "Discovered, with "+seen.String()+"; "+cmp.Or(occupied(disks), "it is blank"))
	}
	m.Stage, m.SeenAt = models.StageDiscovery, &sub.clock.Now
	if sub.surveyed(disks); sub.enrolled() {
		return nil
	}
	m.Identity = m.Identity.absorb(seen)
	return s.nodes.Describe(tx, sub.ID, facts)
}

// seenEvery is how often a check-in is written down.
const seenEvery = 30 * time.Second

// Checkin says what a machine in discovery does next.
func (s *Service) Checkin(ctx context.Context, given protocol.Identity) (command protocol.Command, err error) {
	r, err := recogniseKnown(s.db.Read(ctx), identityOf(given))
	switch {
	case err != nil:
		return command, err
	case r.nodeID == uuid.Nil:
		return protocol.Command{Name: protocol.Register}, nil
	}
	next := func(sub *subject) {
		if m := sub.m; m.SeenAt != nil && !sub.Online && sub.clock.Now.Sub(*m.SeenAt) > seenEvery {
			m.Registered = m.Registered && sub.clock.Now.Sub(*m.SeenAt) < recently
			m.SeenAt = &sub.clock.Now
		}
		command = sub.command()
	}
	// Most check-ins change nothing, and so take no lock.
	sub, err := readSubject(s.db.Read(ctx), r.nodeID)
	if err != nil || sub == nil {
		return protocol.Command{Name: protocol.Register}, err
	}
	before := sub.snapshot()
	if next(sub); sub.snapshot() == before && !sub.claimed() && !sub.forestalled() && !slices.Contains([]protocol.CommandName{protocol.Reboot, protocol.PowerOff}, command.Name) {
		return command, nil
	}
	err = s.visit(ctx, r.nodeID, func(_ *database.Tx, sub *subject) error { next(sub); return nil })
	return command, err
}
