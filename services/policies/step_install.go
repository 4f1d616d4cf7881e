package policies

import (
	"cmp"
	"time"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/netboot"
)

// installPoll is how soon an install's news reaches its model.
const installPoll = 2 * time.Second

// installStep puts a system on a blank machine, and waits for that system's agent.
type installStep struct{}

func (installStep) name() models.StepKind  { return models.StepInstall }
func (installStep) asks(in spec.Step) bool { return in.Install != nil }
func (installStep) waitsForPerson() bool   { return false }

func (installStep) freeze(find finder, in *spec.Step) (models.Step, error) {
	in.Install = new(*in.Install)
	plan, images, err := netboot.Freeze(find.image, in.Install)
	what := cmp.Or(plan.Image, "by "+string(cmp.Or(plan.Installer, &spec.Installer{}).Format))
	return models.Step{Name: "install " + what, Install: &plan, ImageIDs: images, Timeout: spec.Duration(time.Hour), Attempts: 3}, err
}

func (installStep) begin(s *Service, tx *database.Tx, _ models.Actor, runs []*run) error {
	for _, r := range runs {
		job := netboot.Job{NodeID: r.NodeID, ActiveModelID: r.ID, StepNumber: r.StepNumber, Plan: *r.step().Install, Policy: r.Policy, Number: r.Number}
		if err := s.netboot.Attempt(tx, job); err != nil {
			return err
		}
	}
	return nil
}

func (installStep) look(s *Service, tx *database.Tx, runs []*run) ([]finding, error) {
	findings := make([]finding, len(runs))
	for i, r := range runs {
		state, reason, err := s.netboot.Standing(tx, r.NodeID)
		if err != nil {
			return nil, err
		}
		findings[i] = finding{
			done: state == models.InstallDone || state == models.InstallSkipped, over: state == models.InstallFailed, hopeless: state == models.InstallRefused,
			reason: reason, again: installPoll,
		}
	}
	return findings, nil
}
