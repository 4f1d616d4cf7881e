package netboot

import (
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/protocol"
	"drover/services/database"
)

// sinceBackup stands for the signature of a disk that was blank when a backup was made, until discovery reads it again.
const sinceBackup = "whatever was put on it after the backup"

// reboundWithin is how soon a machine that has nothing on its disk is back from it.
const reboundWithin = 10 * time.Minute

// Interrupt takes back, after a restore, every leave to write a disk of the domain, and forgets that any was blank.
func (s *Service) Interrupt(tx *database.Tx, actor models.Actor) (stopped []models.Interruption, err error) {
	var ids []uuid.UUID
	err = tx.Raw(`
		SELECT node_id FROM machines m LEFT JOIN installs i USING (node_id)
		WHERE domain_id = ? AND (installed_at IS NULL OR granted <> '{}' OR power_wanted <> '{}' OR command <> '' OR i.state NOT IN ('done', 'skipped'))
		ORDER BY node_id`, actor.DomainID).Scan(&ids).Error
	for i := 0; i < len(ids) && err == nil; i++ {
		err = s.with(tx, nil, ids[i], func(sub *subject) error {
			if detail := sub.restored(); detail != "" {
				sub.say(models.Warning, "machine.revoked", "Drover was restored, so "+detail)
				stopped = append(stopped, models.Interruption{DomainID: sub.DomainID, Noun: "machine", ID: sub.ID, Name: sub.Name, Detail: detail})
			}
			return nil
		})
	}
	return stopped, err
}

// restored makes doubt of all that may have happened to the machine since the backup, and says what that has stopped.
func (s *subject) restored() string {
	m := s.m
	var stopped []string
	if allowed := s.allowed(); len(allowed) > 0 {
		stopped = append(stopped, "the leave to overwrite disk "+strings.Join(allowed, ", ")+" is taken back")
	}
	switch s.takeBack(); {
	case s.i == nil || s.in(models.InstallDone, models.InstallSkipped):
	case s.in(models.InstallWritten):
		stopped = append(stopped, "the token in its new system is void, in case its agent has not used it yet")
	default:
		if s.working() {
			stopped = append(stopped, "its "+map[bool]string{true: "erasure", false: "install"}[s.i.Kind == protocol.OrderErase]+" is called off, and nothing is written unless all its disks are found blank")
		}
		s.i = nil
	}
	if m.Command, m.Registered = "", false; !s.enrolled() && m.InstalledAt == nil && len(m.Disks) > 0 {
		m.Stage, m.Disks = models.StageAway, slices.Clone(m.Disks)
		for i, d := range m.Disks {
			if d.Blank() {
				m.Disks[i].Signature = sinceBackup
			}
		}
	}
	return strings.Join(stopped, "; ")
}

// unread reports whether the machine's disks have not been read since a restore.
func (s *subject) unread() bool { return !s.enrolled() && s.doubted() }

// forestalled reports whether an install that waits since a restore is for a machine whose agent has been admitted since.
func (s *subject) forestalled() bool {
	return s.in(models.InstallWaiting) && s.i.Kind != protocol.OrderErase && s.enrolled() && len(s.allowed()) == 0 && s.doubted()
}

func (s *subject) doubted() bool {
	return s.m != nil && slices.ContainsFunc(s.m.Disks, func(d protocol.Disk) bool { return d.Signature == sinceBackup })
}

// rebounded reports whether the machine was sent to its disk a moment ago, and so has no system there.
func (s *subject) rebounded() bool {
	return s.m.Stage == models.StageDisk && s.m.SeenAt != nil && s.clock.Now.Sub(*s.m.SeenAt) < reboundWithin
}
