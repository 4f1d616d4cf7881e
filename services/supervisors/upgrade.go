package supervisors

import (
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/batch"
)

// upgrade replaces standing instances of any other release with the wanted one, batch by batch. Each
// gets a successor on trial beside it, and is retired only when that has been healthy for the pause.
func (p *plan) upgrade() {
	rollout := p.Spec.Rollout.WithDefaults()
	if rollout.None {
		rollout.Canary, rollout.Batch, rollout.Pause = &spec.Share{}, &spec.Share{N: protocol.MaxCopies}, new(spec.Duration(0))
	}
	for _, i := range p.inRole(models.Standing) {
		// A supervisor that is no agent is told no settings, so a change to them is nothing to it.
		if s := p.site(i); i.Hash != p.want.Hash && p.at(s, p.want) == i && !p.frozen(i) {
			p.put(s, p.want)
		}
	}
	trials, failure := p.judgeTrials(rollout)
	members, old := p.members(trials)
	if len(old) == 0 {
		p.Upgrade, p.Halted = models.RolloutComplete, ""
		if len(members) > 0 && slices.ContainsFunc(p.inRole(models.Standing), func(i *instance) bool { return i.Served }) {
			p.Stable = &p.want.Run
		}
		if p.Stable != nil && newRelease(*p.Stable).Hash != p.want.Hash && p.replicas > 0 {
			p.Upgrade = models.RolloutRunning
		}
		return
	}
	p.Upgrade = models.RolloutRunning
	switch step := batch.Next(rollout, members); {
	case p.Halted != "":
	case step.Verdict == batch.Halt, step.Verdict == batch.Complete && failure != "":
		p.Halted = failure
	case step.Verdict == batch.Start:
		for _, id := range step.Members {
			p.succeed(old[id], rollout)
		}
	}
	if p.Halted != "" {
		p.Upgrade = models.RolloutHalted
	}
}

// judgeTrials ends the trials that are over. It returns how the others stand, by the instance that each replaces, and the first failure.
func (p *plan) judgeTrials(rollout spec.Rollout) (trials map[uuid.UUID]models.MemberState, failure string) {
	trials = map[uuid.UUID]models.MemberState{}
	for _, i := range p.inRole(models.Trial) {
		at := slices.IndexFunc(p.instances, func(old *instance) bool { return old.ID == *i.Replaces && old.Role == models.Standing })
		if at < 0 || i.Hash != p.want.Hash {
			p.cast(i, models.Retired)
			continue
		}
		old, deadline, why := p.instances[at], p.clock.Deadline(i.RoleAt, time.Duration(rollout.Timeout)), ""
		if !p.frozen(i) {
			i.setCopies(old.Copies)
		}
		switch {
		case i.State == spec.InstanceError:
			why = i.Reason
		case i.ReadyAt != nil && p.Halted == "":
			proved := i.ReadyAt.Add(time.Duration(*rollout.Pause))
			if p.clock.Now.Before(proved) {
				p.lookAgain(proved)
				break
			}
			p.cast(i, models.Standing)
			p.cast(old, models.Retired)
			continue
		case i.ReadyAt != nil:
		case p.clock.Now.Before(deadline):
			p.lookAgain(deadline)
		default:
			why = fmt.Sprintf("it was not healthy within %s", rollout.Timeout)
		}
		if trials[old.ID] = models.MemberWorking; why != "" || i.State == spec.InstanceError {
			if trials[old.ID] = models.MemberFailed; failure == "" {
				failure = fmt.Sprintf("%s failed on %s: %s", i.title(), p.site(i).Supervisor.Name, why)
			}
		}
	}
	return trials, failure
}

// members returns the standing instances as the batch planner takes them, failing ones first, and those of them that are still to be replaced.
func (p *plan) members(trials map[uuid.UUID]models.MemberState) (members []batch.Member, old map[uuid.UUID]*instance) {
	old = map[uuid.UUID]*instance{}
	standing := p.inRole(models.Standing)
	slices.SortStableFunc(standing, func(a, b *instance) int { return min(len(a.Endpoints), 1) - min(len(b.Endpoints), 1) })
	for _, i := range standing {
		m := batch.Member{ID: i.ID, State: models.MemberSucceeded}
		if i.Hash != p.want.Hash {
			if old[i.ID], m.State = i, trials[i.ID]; m.State == "" {
				m.State, m.Ready = models.MemberPending, p.successorSite(i) != nil
			}
		} else if !i.Served {
			continue // it proves nothing
		}
		members = append(members, m)
	}
	return members, old
}

// successorSite returns where an instance's successor can go now: beside it if the new release fits there.
func (p *plan) successorSite(old *instance) *site {
	s := p.site(old)
	if s.misfit(p.DomainID, p.want, p.Spec.Labels) != "" {
		var why string
		if s, why = p.choose(p.want, p.labels); s == nil {
			p.unmet[p.want.Run.Version] = why
			return nil
		}
	}
	if s.closed() != "" {
		// No row says when an agent comes online.
		if s.Supervisor.State == models.SupervisorEnabled {
			p.lookAgain(p.clock.Now.Add(5 * time.Second))
		}
		return nil
	}
	if there := p.at(s, p.want); there != nil && (there.Role == models.Trial || there.Role == models.Standing && !there.serving()) {
		return nil
	}
	return s
}

func (p *plan) succeed(old *instance, rollout spec.Rollout) {
	s := p.successorSite(old)
	if s == nil {
		return
	}
	i := p.put(s, p.want)
	if i.Role == models.Standing {
		// The release serves there already. The old copies stay until the added ones are healthy.
		p.stand(i, old.Copies)
		p.cast(old, models.Retired)
	} else {
		p.cast(i, models.Trial)
		i.setCopies(old.Copies)
		i.Replaces = &old.ID
	}
	p.lookAgain(p.clock.Now.Add(min(time.Duration(*rollout.Pause), time.Second)))
}
