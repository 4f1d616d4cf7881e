package supervisors_test

import (
	"testing"

	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/fleettest"
)

func TestACrashLoopAndAHaltedUpgradeAreTroublesToAlertOf(t *testing.T) {
	r := newRig(t)
	troubles := func() (all string) {
		must(0, r.DB.Read(r.ctx).Raw("SELECT COALESCE(string_agg(kind || ' ' || name, ', ' ORDER BY kind), '') FROM troubles").Scan(&all).Error)(t)
		return all
	}
	a := r.agent("a", spec.RunDocker, nil).registered()
	r.plugin("version: 1")
	settles("1x1", a)
	i := a.section().Instances[0]
	for _, c := range []struct {
		state    spec.InstanceState
		restarts int
		want     string
	}{{spec.InstanceError, 0, "plugin_crashing hello"}, {spec.InstanceActive, 1, ""}, {spec.InstanceActive, 3, "plugin_crashing hello"}} {
		status := protocol.InstanceStatus{ID: i.ID, Generation: i.Generation, State: c.state, Restarts: c.restarts, Ready: 1, Endpoints: []string{"grpc://a:1"}}
		must(0, r.s.Report(r.ctx, a.link.Session, protocol.Supervisor{Runtime: spec.RunDocker, Offered: true, Instances: []protocol.InstanceStatus{status}}))(t)
		if got := troubles(); got != c.want {
			t.Errorf("%s after %d restarts: the troubles are %q, want %q", c.state, c.restarts, got, c.want)
		}
	}
	r.plugin("version: bad")
	fleettest.Eventually(t, "the troubles", "plugin_crashing hello, rollout_halted hello", func() string {
		a.report()
		return troubles()
	})
}
