package copies

import (
	"cmp"
	"fmt"
	"net"
	"slices"
	"strconv"

	"drover/models/protocol"
	"drover/models/spec"
)

// status sums up the copies. refusal is why the instance can never run here.
func (in *instance) status(refusal error, frozen bool) protocol.InstanceStatus {
	s := protocol.InstanceStatus{ID: in.id, Generation: in.want.Generation}
	var problem, caveat, waiting string
	for i, c := range in.latest() {
		if c != nil {
			s.Restarts += c.Name.Attempt
		}
		if in.healthy(c) {
			s.Ready++
			s.Endpoints, caveat = append(s.Endpoints, in.endpoint(c)), cmp.Or(caveat, c.Caveat)
			continue
		}
		if c != nil && c.Running {
			waiting = fmt.Sprintf("waiting for it to pass its %s check", in.want.Run.Health.Check)
			if ailment := in.ailment(c); ailment != "" {
				problem = cmp.Or(problem, "it "+ailment)
			}
		}
		problem = cmp.Or(problem, in.slot(Name{Generation: in.want.Generation, Slot: i}).problem)
	}

	var ended *tracked
	s.State = spec.InstanceProvisioning
	for _, c := range in.sorted() {
		switch {
		case c.Name.Generation != in.want.Generation:
			s.State = spec.InstanceReprovisioning
		case c.Exit != nil && (ended == nil || !c.Exit.At.Before(ended.Exit.At)):
			ended = c
		}
		if s.Ready == 0 && !in.hasPlace(c.Name) && in.healthy(c) && len(s.Endpoints) < protocol.MaxCopies {
			s.Endpoints = append(s.Endpoints, in.endpoint(c))
		}
	}
	slices.Sort(s.Endpoints)
	if ended != nil {
		s.ExitCode, s.Output = new(ended.Exit.Code), ended.output
	}

	switch {
	case s.Ready >= in.want.Copies && s.Ready > 0:
		s.State, s.Reason = spec.InstanceActive, caveat
	case s.Ready > 0:
		s.State, s.Reason = spec.InstanceActive, fmt.Sprintf("%d of %d copies are healthy", s.Ready, in.want.Copies)
		if problem = cmp.Or(in.fetches.problem, problem); problem != "" {
			s.Reason += "; of another: " + problem
		}
	case refusal != nil:
		s.State, s.Reason = spec.InstanceError, refusal.Error()
	case in.fetches.problem != "":
		s.State, s.Reason, s.Unfetched = spec.InstanceError, in.fetches.problem, true
	case problem != "":
		s.State, s.Reason = spec.InstanceError, problem
	case waiting != "":
		s.Reason = waiting
	case frozen:
		s.Reason = "its supervisor starts nothing at present"
	case in.fetch != nil:
		s.Reason = "fetching it"
	}
	return s
}

func (in *instance) endpoint(c *tracked) string {
	return string(in.want.Run.Protocol) + "://" + net.JoinHostPort(c.Address.Host, strconv.Itoa(c.Address.Port))
}
