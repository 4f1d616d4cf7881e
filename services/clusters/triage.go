package clusters

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/clusters/driver"
	"drover/services/gateway"
)

// healthOf returns a cluster's health block with its defaults, or that of one which only asks the driver.
func healthOf(c spec.Cluster) spec.Health { return cmp.Or(c.Health, &spec.Health{}).WithDefaults() }

func cleanHealth(h *spec.Health) error {
	var errs spec.Errors
	for _, d := range []struct {
		path  string
		value spec.Duration
	}{{"interval", h.Interval}, {"silence", h.Silence}, {"grace", h.Grace}, {"backoff", h.Backoff}} {
		if d.value != 0 && (d.value < spec.Duration(time.Second) || d.value > MaxTimeout) {
			errs.Add(d.path, "this must be from 1 second to %s", MaxTimeout)
		}
	}
	if h.Failures < 0 || h.Failures > 100 {
		errs.Add("failures", "this must be from 1 to 100")
	}
	if attempts := *h.WithDefaults().Attempts; attempts < 1 || attempts > 20 || len(h.Recover) > 20 {
		errs.Add("attempts", "a member gets from 1 to 20 attempts; to stop recovery, set paused")
	} else if len(h.Recover) > attempts {
		errs.Add("attempts", "with %d attempts, the last of recover would never be tried", attempts)
	}
	if h.MaxRecovering != nil && h.MaxRecovering.N == 0 {
		errs.Add("max_recovering", "this is at least 1; to stop recovery, set paused")
	}
	if h.HTTP != nil {
		h.HTTP = new(*h.HTTP)
		errs.Nest("http", cleanProbe(h.HTTP))
	}
	return errs.Err()
}

// record is what a cluster's checks know of a member.
type record struct {
	Health       models.Verdict
	HealthReason string
	// Since is when the verdict last changed, and Strikes how many checks in a row have failed.
	Since   time.Time
	Strikes int
	// Proved says that its present machine has passed every check once.
	Proved     bool
	Recoveries int
}

// wellFor is how many intervals a member must be well for its recoveries to be forgotten.
const wellFor = 10

// cutNoticed is how long after the first of them the last of the connections that one cut has ended is found dead.
const cutNoticed = protocol.PingInterval + 5*time.Second

// triage decides what is done about a cluster's members. It touches no database.
type triage struct {
	cluster *cluster
	health  spec.Health
	typ     models.ProfileType
	clock   gateway.Clock
}

// exempt reports whether the checks leave a member alone.
func (m *member) exempt() bool { return m.Busy != "" || m.Modelling || m.Operated || m.Node.Paused }

// away reports whether a member is not heard from, for however short a time.
func (t triage) away(m *member) bool { return t.health.Silence > 0 && !m.Node.Online }

const cannotTell = "the driver cannot tell: "

// find returns what one check makes of a member.
func (t triage) find(m *member, a answer) (models.Verdict, string) {
	n := m.Node
	switch {
	case a.err != nil:
		return models.Unknown, cannotTell + a.err.Error()
	case a.status.State == driver.Busy:
		return models.Unknown, a.status.Reason
	case a.status.State == driver.Gone && n.Online:
		return models.Unknown, goneYetOnline
	case a.status.State == driver.Gone:
		return models.Gone, a.status.Reason
	case a.status.State == driver.Sick:
		return models.Sick, a.status.Reason
	case !t.away(m) && a.probed == nil:
		return models.Well, ""
	case !m.Record.Proved && t.clock.Now.Before(t.clock.Deadline(n.StatusAt, time.Duration(t.health.Grace))):
		return models.Unchecked, "it is still starting"
	case a.probed != nil:
		return models.Quiet, a.probed.Error()
	case !n.Enrolled:
		return models.Quiet, "no agent has come up on it"
	case t.clock.Now.Before(t.clock.Deadline(*cmp.Or(n.PresenceAt, &n.StatusAt), time.Duration(t.health.Silence))):
		return models.Unknown, "its agent has just gone offline"
	}
	return models.Quiet, fmt.Sprintf("its agent has been offline for more than %s", t.health.Silence)
}

// note returns a member's record after a check.
func (t triage) note(m *member, a answer) record {
	r := m.Record
	verdict, reason := t.find(m, a)
	if verdict != r.Health {
		r.Since, r.Strikes = t.clock.Now, 0
	}
	if r.Health, r.HealthReason = verdict, models.Text(reason, 500); verdict.Failing() {
		r.Strikes = min(r.Strikes+1, t.health.Failures)
	}
	if verdict == models.Well {
		if r.Proved = true; t.clock.Now.Sub(r.Since) >= wellFor*time.Duration(t.health.Interval) {
			r.Recoveries = 0
		}
	}
	return r
}

func (t triage) confirmed(r record) bool { return r.Health.Failing() && r.Strikes >= t.health.Failures }

// crowds says whether so many members are in trouble that the cause is likely not in them.
// Down is about what the driver confirms; quiet also counts those that merely do not answer.
type crowds struct {
	down, quiet       bool
	downCount, ailing int
	// fleet says that much of the whole domain has just gone offline.
	fleet bool
}

func (t triage) crowds(members []*member) (c crowds) {
	for _, m := range members {
		switch verdict := m.Record.Health; {
		case (verdict == models.Sick || verdict == models.Gone) && m.Node.BuiltAt != nil:
			c.downCount++
			c.ailing++
		case m.Busy == "" && !m.Operated && m.Node.BuiltAt != nil && (verdict == models.Quiet || verdict == models.Unknown || t.away(m)):
			c.ailing++
		}
	}
	mostDown, mostAiling := max(1, len(members)/2), spec.Share{N: 34, Percent: true}.Floor(len(members))
	if share := t.health.MaxSick; share != nil {
		mostDown, mostAiling = share.Floor(len(members)), share.Floor(len(members))
	}
	c.down, c.quiet = c.downCount > mostDown, c.ailing > mostAiling
	return c
}

// treatment is a recovery to start.
type treatment struct {
	*member
	how spec.Recovery
}

// remedy returns the recovery that a failing member gets next, if it is allowed any.
// Making a machine that is gone destroys nothing, and so needs no leave.
func (t triage) remedy(m *member) spec.Recovery {
	ways := t.health.Recover
	switch {
	case !t.typ.Makes:
		return ""
	case m.Record.Health == models.Gone:
		return spec.Recreate
	case len(ways) > 0:
		return ways[min(m.Record.Recoveries, len(ways)-1)]
	case t.cluster.Spec.Health != nil && t.typ.Recovers(spec.Reboot):
		return spec.Reboot
	}
	return ""
}

// decide returns the recoveries to start now, and why any others are held back.
func (t triage) decide(members []*member, c crowds) (start []treatment, held string) {
	room := max(t.health.MaxRecovering.Floor(len(members)), 1)
	var needy []treatment
	for _, m := range members {
		// One that has been recovered counts until it has been found well or failing.
		if m.Busy == models.NodeRecover || m.Record.Recoveries > 0 && m.Record.Health == models.Unchecked {
			room--
		}
		if m.exempt() || !t.confirmed(m.Record) {
			continue
		}
		if how := t.remedy(m); how != "" {
			needy = append(needy, treatment{m, how})
		} else if t.typ.Makes {
			held = fmt.Sprintf("%s is failing, and the cluster's health block allows no recovery for that.", m.Node.Name)
		}
	}
	for _, n := range needy {
		if n.Record.Recoveries >= *t.health.Attempts {
			return nil, fmt.Sprintf("Recovery has stopped, because %s is still failing after %s. Mend the cause, then recover or update the cluster.",
				n.Node.Name, models.Count(n.Record.Recoveries, "attempt"))
		}
	}
	for _, n := range needy {
		switch why := t.hold(n, c, len(members)); {
		case why != "":
			held = why
		case len(start) < room && t.rested(n.member):
			start = append(start, n)
		}
	}
	return start, cmp.Or(held, t.blind(members))
}

// blind says that the driver has not answered for as many checks as would condemn a member, if that is so.
func (t triage) blind(members []*member) string {
	count, since := 0, t.clock.Now.Add(-time.Duration(t.health.Failures-1)*time.Duration(t.health.Interval))
	for _, m := range members {
		if r := m.Record; !m.exempt() && r.Health == models.Unknown && strings.HasPrefix(r.HealthReason, cannotTell) && !r.Since.After(since) {
			count++
		}
	}
	if count == 0 {
		return ""
	}
	return fmt.Sprintf("Recovery holds back, because the driver cannot tell how %d of %d members are.", count, len(members))
}

// hold says why a member is not to be recovered, whatever room there is.
func (t triage) hold(n treatment, c crowds, total int) string {
	quiet := n.Record.Health == models.Quiet
	switch {
	case c.down && n.Node.BuiltAt != nil:
		return fmt.Sprintf("Recovery holds back, because %d of %d members are down at once. Recover the cluster by hand if the cause is in them.", c.downCount, total)
	case quiet && c.quiet:
		return fmt.Sprintf("Recovery holds back, because %d of %d members do not answer, and the cause may be the network. Recover them by hand if it is not.", c.ailing, total)
	case quiet && c.fleet:
		return "Recovery holds back, because many nodes of the fleet have gone offline at once."
	case quiet && t.cluster.CrowdedAt != nil && t.clock.Now.Before(t.cluster.CrowdedAt.Add(max(time.Duration(t.health.Silence), gateway.ReconnectGrace))):
		return "Recovery holds back a little longer, because members that were cut off are still returning."
	case quiet && t.away(n.member) && n.Node.Enrolled && t.clock.Now.Before(cmp.Or(n.Node.PresenceAt, &n.Node.StatusAt).Add(cutNoticed)):
		return "Recovery waits a little, to see whether other members have been cut off too."
	case n.how != spec.Reboot && n.Record.Health != models.Gone && n.Doubted:
		return fmt.Sprintf("%s is not wiped, because one of its configurations has failed or is still rolling out, and may be the cause.", n.Node.Name)
	}
	return ""
}

// rested reports whether a member's back-off has passed.
func (t triage) rested(m *member) bool {
	if m.Record.Recoveries == 0 {
		return true
	}
	return t.clock.Now.Sub(m.Node.StatusAt) >= time.Duration(t.health.Backoff)<<min(m.Record.Recoveries-1, 6)
}
