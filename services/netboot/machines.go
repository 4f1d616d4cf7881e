package netboot

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/nodes"
	"drover/services/query"
)

// Schema says how machines are filtered and sorted.
var Schema = query.Schema{
	Fields: []query.Field{
		query.Search("name", "serial", "uuid", "hostname", "array_to_string(macs, ' ')", "array_to_string(tags, ' ')"),
		query.Text("name", "name"),
		query.Text("serial", "serial"),
		query.Tag("tag", "tags"),
		query.Choice("stage", "stage", models.StageDisk.Choices()...),
		query.Choice("install", "install_state", models.InstallDone.Choices()...),
		query.Flag("installed", "(installed_at IS NOT NULL OR enrolled)"),
		query.Flag("locked", "locked"),
		query.Sorted("created_at", "created_at", "timestamptz"),
	},
	Sort:   []query.Order{{Field: "name"}},
	Unique: query.ByID,
}

// Machines returns a page of the nodes that are declared, or have booted from the network.
func (s *Service) Machines(ctx context.Context, actor models.Actor, list query.List) (models.Page[models.Machine], error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return models.Page[models.Machine]{}, err
	}
	return query.Run[models.Machine](query.InDomain(s.db.Read(ctx), "machine_readings", actor), Schema, list)
}

// Machine returns one, by its node or its serial.
func (s *Service) Machine(ctx context.Context, actor models.Actor, ref string) (models.Machine, error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return models.Machine{}, err
	}
	id, err := find(s.db.Read(ctx), actor, ref)
	if err != nil {
		return models.Machine{}, err
	}
	return readMachine(s.db.Read(ctx), actor, id)
}

func readMachine(db *gorm.DB, actor models.Actor, id uuid.UUID) (models.Machine, error) {
	return query.Take[models.Machine](query.InDomain(db, "machine_readings", actor).Where("id = ?", id), "machine", id.String())
}

// find returns the node that a name, an id or a machine's serial names.
func find(db *gorm.DB, actor models.Actor, ref string) (uuid.UUID, error) {
	id, err := nodes.Find(db, actor, ref)
	if serial := cleanSerial(ref); models.Refused(err, models.NotFound) && serial != "" {
		return query.Only(query.InDomain(db, "machine_readings", actor).Where("lower(serial) = lower(?)", serial), "node or serial", ref)
	}
	return id, err
}

// change lets fn change the machine that ref names. A node that joined by itself becomes one.
func (s *Service) change(tx *database.Tx, actor models.Actor, ref string, fn func(*subject) error) (uuid.UUID, error) {
	if err := lockIdentities(tx); err != nil {
		return uuid.Nil, err
	}
	id, err := find(tx.DB, actor, ref)
	if err != nil {
		return id, err
	}
	return id, s.with(tx, &actor, id, func(sub *subject) error {
		if sub.m == nil {
			var profileType string
			if err := tx.Raw("SELECT profile_type FROM node_readings WHERE id = ?", id).Scan(&profileType).Error; err != nil {
				return err
			} else if profileType != models.HostType {
				return models.Refuse(models.Conflict, "node %s is of type %s, and does not boot from the network", sub.Name, profileType)
			}
		}
		if err := sub.beMachine(tx); err != nil {
			return err
		}
		return fn(sub)
	})
}

// SetLock locks a machine, which also takes back any grant, or unlocks it.
func (s *Service) SetLock(ctx context.Context, actor models.Actor, ref string, locked bool) (models.Machine, error) {
	if err := actor.Need(spec.PermitOperate); err != nil {
		return models.Machine{}, err
	}
	return database.Try(ctx, s.db, false, func(tx *database.Tx) (models.Machine, error) {
		id, err := s.change(tx, actor, ref, func(sub *subject) error {
			switch m := sub.m; {
			case m.Locked == locked:
			case locked:
				m.Locked = true
				sub.takeBack()
				if sub.working() && !sub.in(models.InstallWriting) {
					sub.fail(models.InstallRefused, "the machine is locked")
				}
				sub.say(models.Info, "machine.locked", "Locked: it cannot be installed, erased or powered off")
			default:
				m.Locked = false
				sub.say(models.Info, "machine.unlocked", "Unlocked")
			}
			return nil
		})
		if err != nil {
			return models.Machine{}, err
		}
		return readMachine(tx.DB, actor, id)
	})
}

// Reinstall allows one install on each machine, over the disks that are named, and starts its model again. It is all or nothing.
func (s *Service) Reinstall(ctx context.Context, actor models.Actor, in spec.Reinstall, dryRun bool) ([]models.Granted, error) {
	if err := actor.Need(spec.PermitOperate); err != nil {
		return nil, err
	}
	if len(in.Machines) == 0 || len(in.Machines) > query.MaxLimit {
		return nil, spec.Invalid("machines", "name from 1 to %d machines", query.MaxLimit)
	}
	return database.Try(ctx, s.db, dryRun, func(tx *database.Tx) (all []models.Granted, err error) {
		if err := tx.FollowDefinitions(actor); err != nil {
			return nil, err
		}
		var errs spec.Errors
		var restart []uuid.UUID
		for n, wipe := range in.Machines {
			var granted models.Granted
			id, err := s.change(tx, actor, wipe.Node, func(sub *subject) (err error) {
				if slices.ContainsFunc(all, func(g models.Granted) bool { return g.Node.ID == sub.ID }) {
					return spec.Invalid("node", "%s is named twice", sub.Name)
				}
				granted, err = sub.allow(actor.Name, wipe.Disks)
				sub.m.pin(sub.m.Granted)
				return err
			})
			if err != nil {
				if err := models.NestFaults(&errs, fmt.Sprintf("machines[%d]", n), err); err != nil {
					return nil, err
				}
				continue
			}
			installs, err := hasInstallStep(tx.DB, id)
			if granted.Next = "It has no active model that installs. The install starts if one binds it within a day."; err != nil {
				return nil, err
			} else if installs {
				granted.Next, restart = "Its model starts again, and installs it at its next network boot.", append(restart, id)
			}
			all = append(all, granted)
		}
		if len(errs) > 0 {
			return nil, errs.Capped()
		}
		return all, s.Restart(tx, actor, restart)
	})
}

func hasInstallStep(db *gorm.DB, nodeID uuid.UUID) (has bool, err error) {
	err = db.Raw(`SELECT EXISTS (SELECT FROM active_models WHERE node_id = ? AND model @> '{"steps": [{"kind": "install"}]}')`, nodeID).Scan(&has).Error
	return has, err
}

// allow grants one install over some of the machine's disks, in place of whatever install it had.
func (s *subject) allow(by string, ids []string) (granted models.Granted, err error) {
	m := s.m
	var known []string
	for _, d := range m.Disks {
		known = append(known, d.ID)
	}
	switch {
	case m.Locked:
		return granted, models.Refuse(models.Conflict, "%s is locked", s.Name)
	case s.live && s.in(models.InstallWriting):
		return granted, models.Refuse(models.Conflict, "a disk of %s is being written", s.Name)
	case m.Identity.empty():
		return granted, models.Refuse(models.Conflict, "%s has no MAC, serial or UUID by which it would be known at boot", s.Name)
	case len(known) == 0 && s.enrolled():
		return granted, models.Refuse(models.Conflict, "no disk of %s has a serial; to have discovery name its disks, delete the node and boot the machine from the network", s.Name)
	case len(known) == 0:
		return granted, models.Refuse(models.Conflict, "no disk of %s is known; boot it from the network first", s.Name)
	case len(ids) == 0:
		return granted, spec.Invalid("disks", "name the disks of %s that may be overwritten: %s", s.Name, spec.Offer(known))
	}
	granted.Node, m.Granted = s.NodeRef, nil
	for _, id := range ids {
		at := diskNamed(known, strings.TrimSpace(id))
		if at < 0 {
			return granted, spec.Invalid("disks", "%s has no disk with the serial %s: %s", s.Name, spec.Quote(id), spec.Offer(known))
		} else if !slices.Contains(m.Granted, known[at]) {
			granted.Disks, m.Granted = append(granted.Disks, m.Disks[at]), append(m.Granted, known[at])
		}
	}
	m.GrantedBy, m.GrantedUntil, m.BootMode, s.i = by, new(s.clock.Now.Add(GrantLife)), "", nil
	s.say(models.Warning, "machine.granted", "One install may overwrite disk "+strings.Join(m.Granted, ", ")+", within a day")
	return granted, nil
}

// diskNamed returns the place of a serial among ids, or -1. Another letter case counts only if it fits one alone.
func diskNamed(ids []string, serial string) int {
	alike := func(id string) bool { return strings.EqualFold(id, serial) }
	if at := slices.Index(ids, serial); at >= 0 {
		return at
	} else if at = slices.IndexFunc(ids, alike); !slices.ContainsFunc(ids[at+1:], alike) {
		return at
	}
	return -1
}

// takeBack ends every leave to overwrite: a grant, and what an install has made of one, which may be before any write.
func (s *subject) takeBack() {
	s.m.Granted, s.m.GrantedUntil, s.m.PowerWanted = nil, nil, nil
	if s.i != nil {
		s.i.OwnedUntil = nil
	}
}

// Revoke takes back the leave to overwrite a machine's disks, unless they are being written.
func (s *Service) Revoke(ctx context.Context, actor models.Actor, ref string) error {
	if err := actor.Need(spec.PermitOperate); err != nil {
		return err
	}
	return s.db.Transact(ctx, func(tx *database.Tx) error {
		_, err := s.change(tx, actor, ref, func(sub *subject) error {
			if len(sub.allowed()) == 0 || sub.live && sub.in(models.InstallWriting) {
				return models.Refuse(models.Conflict, "%s has no grant that is still to be used", sub.Name)
			}
			if sub.takeBack(); sub.in(models.InstallWaiting, models.InstallCleared, models.InstallBooted) {
				sub.fail(models.InstallRefused, actor.Name+" took back the leave to overwrite it")
			}
			sub.say(models.Info, "machine.revoked", "Its disks may no longer be overwritten")
			return nil
		})
		return err
	})
}
