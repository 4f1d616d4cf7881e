package operations

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/gateway"
)

const (
	// lostAfter is how long a node may be offline before its command is given up.
	lostAfter = 2 * time.Minute
	// recheckAfter spaces the checks of a node whose services may still be starting.
	recheckAfter = 5 * time.Second

	awaitingOutcome = "has been asked"
	rebooting       = "is rebooting"
)

// progress is the part of a node's row that judging moves.
type progress struct {
	NodeID   uuid.UUID          `json:"node_id"`
	NodeName string             `json:"-"`
	State    models.MemberState `json:"state"`
	Message  string             `json:"message"`
	WellAt   *time.Time         `json:"well_at"`
}

func (p progress) become(state models.MemberState, format string, args ...any) progress {
	p.State, p.Message = state, fmt.Sprintf(format, args...)
	return p
}

func (p progress) wait(format string, args ...any) progress {
	return p.become(models.MemberWorking, format, args...)
}

// trial is a node that the operation is at work on, with all that is known of it.
type trial struct {
	Progress        progress `gorm:"embedded"`
	StartedAt       time.Time
	Present, Online bool
	// OfflineAt is set once its session is known to have ended.
	OfflineAt *time.Time
	// Answer is to the operation's own request. To a chore, only an agent that does not know it gives one.
	Answer *protocol.Answer `gorm:"serializer:json"`
	// Ending and Said are the latest outcome's.
	Ending protocol.Ending
	Said   string

	// Booted says that it is in another boot than the one that it was to end.
	Booted  bool
	Drifted models.Strings
	// Checks has one for each of its configurations.
	Checks []check `gorm:"serializer:json"`
}

// check is a configuration of a node, and what the node has said of it since its reboot.
type check struct {
	ID      uuid.UUID        `json:"id"`
	Name    string           `json:"name"`
	AskedAt *time.Time       `json:"asked_at"`
	Answer  *protocol.Answer `json:"answer"`
}

// judge returns how a trial stands, and whether the node is to be asked for fresh checks. It touches no database.
func (r row) judge(t trial, clock gateway.Clock) (p progress, recheck bool) {
	switch {
	case !t.Present:
		return t.Progress.become(models.MemberFailed, deleted), false
	case t.Answer != nil && t.Answer.Status == protocol.Failed && !t.Booted:
		return t.Progress.become(models.MemberFailed, "%s", t.Answer.Message), false
	case r.Kind == spec.RebootOperation:
		p, recheck = r.judgeReboot(t, clock)
	default:
		p = r.judgeChore(t, clock)
	}
	if p.State == models.MemberWorking && !clock.Frozen && clock.Now.After(clock.Deadline(t.StartedAt, r.limit())) {
		return p.become(models.MemberFailed, "after %s it still %s", spec.Duration(r.limit()), p.Message), false
	}
	return p, recheck
}

func (r row) judgeChore(t trial, clock gateway.Clock) progress {
	p := t.Progress
	lost := t.OfflineAt != nil && !clock.Frozen && clock.Now.After(clock.Deadline(*t.OfflineAt, lostAfter))
	switch cancelling := r.State == models.OperationCancelling; {
	case t.Ending == protocol.EndedWell && (r.pause() == 0 || cancelling):
		return p.become(models.MemberSucceeded, "%s", t.Said)
	case t.Ending == protocol.EndedRefused:
		return p.become(models.MemberSkipped, "%s", t.Said)
	case t.Ending == protocol.EndedStopped:
		return p.become(models.MemberCancelled, "%s", t.Said)
	case t.Ending != "" && t.Ending != protocol.EndedWell:
		return p.become(models.MemberFailed, "%s", cmp.Or(t.Said, "it failed"))
	case lost && r.Kind == spec.CommandOperation:
		return p.become(models.MemberFailed, "it went offline and has not come back; the command may have run")
	case t.Ending == protocol.EndedWell:
		p, rested := r.rest(t, clock)
		if rested {
			return p.become(models.MemberSucceeded, "%s", t.Said)
		}
		return p
	case !t.Online && r.Kind == spec.UpgradeOperation:
		return p.wait("has not reconnected")
	case !t.Online:
		return p.wait("is offline")
	case cancelling:
		return p.wait("has been asked to stop")
	case r.Kind == spec.CommandOperation:
		return p.wait("is running the command")
	}
	return p.wait("%s", cmp.Or(t.Said, awaitingOutcome))
}

// rest reports whether a node has been online for the whole pause.
func (r row) rest(t trial, clock gateway.Clock) (p progress, rested bool) {
	if p = t.Progress; !t.Online {
		p.WellAt = nil
		return p.wait("is offline again"), false
	}
	p.WellAt = cmp.Or(p.WellAt, &clock.Now)
	return p.wait("must stay online for %s", spec.Duration(r.pause())), !clock.Now.Before(p.WellAt.Add(r.pause()))
}

// judgeReboot passes a node that is in a new boot, has stayed online for the pause, and has then passed a check of each configuration.
func (r row) judgeReboot(t trial, clock gateway.Clock) (p progress, recheck bool) {
	switch p = t.Progress; {
	case r.State == models.OperationCancelling && t.Booted:
		return p.become(models.MemberCancelled, "it has rebooted, and its check was not awaited"), false
	// A node that is on its way down or up is still watched, so that its recovery stays held.
	case r.State == models.OperationCancelling && t.Answer == nil && t.Online:
		return p.become(models.MemberCancelled, "the reboot was withdrawn; it goes ahead only if the agent had it already"), false
	case !t.Booted && t.Online && t.Answer == nil:
		return p.wait("has not rebooted"), false
	case !t.Booted:
		return p.wait(rebooting), false
	}
	p, rested := r.rest(t, clock)
	if !rested {
		return p, false
	}
	// The last failure stays in view while the node is asked again.
	if strings.HasPrefix(t.Progress.Message, failsCheck) {
		p.Message = t.Progress.Message
	} else {
		p.Message = "has not answered its check"
	}
	if slices.ContainsFunc(t.Checks, func(c check) bool { return c.AskedAt == nil || c.AskedAt.Before(*p.WellAt) }) {
		return p, true
	}
	if slices.ContainsFunc(t.Checks, func(c check) bool { return c.Answer == nil }) {
		return p, false
	}
	for _, c := range t.Checks {
		// Drift that was there before, as under MonitorOnly, is not the reboot's doing.
		if status := c.Answer.Status; status != protocol.Compliant && (status != protocol.NotCompliant || !slices.Contains(t.Drifted, c.ID.String())) {
			return p.wait("%s%s is %s: %s", failsCheck, c.Name, status, c.Answer.Message), clock.Now.Sub(*c.AskedAt) >= recheckAfter
		}
	}
	if len(t.Checks) == 0 {
		return p.become(models.MemberSucceeded, "rebooted; it has no configuration to check"), false
	}
	return p.become(models.MemberSucceeded, "rebooted, and passed its check"), false
}

const failsCheck = "fails its check: "
