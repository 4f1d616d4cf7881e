package policies

import (
	"strconv"
	"time"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/netboot"
)

// bootStep says what a machine boots from now on, for a model that installs nothing.
type bootStep struct{}

func (bootStep) name() models.StepKind  { return models.StepBoot }
func (bootStep) asks(in spec.Step) bool { return in.Boot != "" }
func (bootStep) waitsForPerson() bool   { return false }

func (bootStep) freeze(_ finder, in *spec.Step) (models.Step, error) {
	return models.Step{Name: "boot " + string(in.Boot), Boot: in.Boot, Timeout: spec.Duration(time.Minute), Attempts: 1}, nil
}

func (bootStep) begin(*Service, *database.Tx, models.Actor, []*run) error { return nil }

func (bootStep) look(s *Service, tx *database.Tx, runs []*run) ([]finding, error) {
	findings := make([]finding, len(runs))
	for i, r := range runs {
		if err := s.netboot.SetBootMode(tx, r.NodeID, r.step().Boot); err != nil {
			return nil, err
		}
		if findings[i] = (finding{done: true, reason: "it boots from its disk"}); r.step().Boot == spec.BootInventory {
			findings[i].reason = "it reports its hardware, and powers off"
		}
	}
	return findings, nil
}

// rebootStep reboots the node, and waits until its agent is back with a new boot id.
type rebootStep struct{}

func (rebootStep) name() models.StepKind  { return models.StepReboot }
func (rebootStep) asks(in spec.Step) bool { return in.Reboot }
func (rebootStep) waitsForPerson() bool   { return false }

func (rebootStep) freeze(finder, *spec.Step) (models.Step, error) {
	return models.Step{Name: "reboot", Timeout: spec.Duration(20 * time.Minute), Attempts: 1}, nil
}

// requestID names the request of the attempt that is under way.
func (r *run) requestID() uuid.UUID {
	return uuid.NewSHA1(r.ID, strconv.AppendInt(nil, r.BeganAt.UnixMicro(), 10))
}

func (rebootStep) begin(s *Service, tx *database.Tx, _ models.Actor, runs []*run) error {
	for _, r := range runs {
		if err := s.netboot.Reboot(tx, r.NodeID, r.requestID(), time.Duration(r.step().Timeout)); err != nil {
			return err
		}
	}
	return nil
}

func (rebootStep) look(_ *Service, tx *database.Tx, runs []*run) ([]finding, error) {
	findings := make([]finding, len(runs))
	for i, r := range runs {
		done, refused, why, err := netboot.Rebooted(tx.DB, r.NodeID, r.requestID())
		if err != nil {
			return nil, err
		}
		if findings[i] = (finding{hopeless: refused, reason: why, again: installPoll}); done {
			findings[i] = finding{done: true, reason: "rebooted"}
		}
	}
	return findings, nil
}
