package netboot

import (
	"context"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/database"
)

// Free returns up to limit of the domain's machines that have some tags and that nothing uses:
// discovered, blank, not locked, and with no system, cluster, profile or active model.
func Free(db *gorm.DB, actor models.Actor, tags []string, limit int) (ids []uuid.UUID, err error) {
	err = db.Raw(`
		SELECT n.id FROM machines m JOIN nodes n ON n.id = m.node_id
		WHERE n.domain_id = ? AND n.tags @> ?::text[] AND n.profile_id = n.domain_id AND n.cluster_id IS NULL AND n.status = 'ACTIVE'
			AND n.credential_hash IS NULL AND m.installed_at IS NULL AND NOT m.locked AND m.disks::jsonb @> '[{}]'
			AND NOT EXISTS (SELECT FROM jsonb_path_query(m.disks::jsonb, '$[*]') d WHERE d->>'signature' <> '' OR d->>'fault' <> '')
			AND NOT EXISTS (SELECT FROM active_models WHERE node_id = n.id) AND NOT EXISTS (SELECT FROM actions WHERE target_id = n.id AND ended_at IS NULL)
		ORDER BY n.created_at, n.id LIMIT ?`, actor.DomainID, models.Strings(tags), limit).Scan(&ids).Error
	return ids, err
}

// Switch is Power for Drover's own use.
func (s *Service) Switch(ctx context.Context, nodeID uuid.UUID, command spec.PowerCommand) (on bool, err error) {
	sub, err := readSubject(s.db.Read(ctx), nodeID)
	if err != nil || sub == nil {
		return false, err
	}
	state, err := s.power(ctx, models.System(sub.DomainID), nodeID, command)
	return state.Power == "on", err
}

// allowOwn grants one install, or erasure, over the disks on which Drover put the machine's system. It never names any other, and those stay pinned as they were then.
func (s *subject) allowOwn(by string) error {
	if s.m == nil || len(s.m.InstalledOn) == 0 {
		return models.Refuse(models.Conflict, "Drover did not install %s on this hardware, and so does not know which disk to overwrite; reinstall the node by hand", s.Name)
	}
	_, err := s.allow(by, s.m.InstalledOn)
	return err
}

// AllowAgain lets a machine's model install it afresh, once the caller starts that again. By says on whose word.
func (s *Service) AllowAgain(ctx context.Context, nodeID uuid.UUID, by string) error {
	return s.visit(ctx, nodeID, func(tx *database.Tx, sub *subject) error {
		switch installs, err := hasInstallStep(tx.DB, nodeID); {
		case err != nil:
			return err
		case !installs:
			return models.Refuse(models.Conflict, "%s has no active model that installs", sub.Name)
		case sub.m == nil || sub.m.bmc() == nil:
			return ErrNoBMC
		}
		return sub.allowOwn(by)
	})
}

// Erase starts or goes on erasing the disks on which Drover installed a machine, and reports whether none is left to erase.
func (s *Service) Erase(ctx context.Context, nodeID uuid.UUID, by string) (done bool, err error) {
	var refusal error
	err = s.visit(ctx, nodeID, func(tx *database.Tx, sub *subject) error {
		erasing := sub.i != nil && sub.i.Kind == protocol.OrderErase
		switch {
		case erasing && sub.in(models.InstallFailed, models.InstallRefused):
			refusal, sub.i, sub.m.Granted, sub.m.GrantedUntil = models.Refuse(models.Conflict, "%s", sub.i.Reason), nil, nil, nil
			return nil
		case erasing && sub.working():
			return nil
		case sub.live && sub.in(models.InstallCleared, models.InstallBooted, models.InstallWriting):
			return nil // what is being installed is erased afterwards
		case sub.m == nil || len(sub.m.InstalledOn) == 0 && sub.m.InstalledAt == nil && !sub.enrolled():
			done = true
			return nil
		case erasing && sub.in(models.InstallDone):
			done = true
			return nil
		}
		if err := sub.allowOwn(by); err != nil {
			return err
		}
		sub.i, sub.live = &install{NodeID: sub.ID, Mark: uuid.New(), Kind: protocol.OrderErase}, true
		return s.start(tx, sub)
	})
	if err != nil {
		return false, err
	}
	return done, refusal
}

// CallOff ends an erasure of a locked node that has not begun, and takes back any grant.
func (s *Service) CallOff(tx *database.Tx, nodeID uuid.UUID) error {
	return s.with(tx, nil, nodeID, func(sub *subject) error {
		if sub.m != nil {
			sub.m.Granted, sub.m.GrantedUntil, sub.m.PowerWanted = nil, nil, nil
		}
		if sub.in(models.InstallWaiting) && sub.i.Kind == protocol.OrderErase {
			sub.i = nil
		}
		return nil
	})
}
