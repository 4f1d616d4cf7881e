package supervisors_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/database/dbtest"
	"drover/services/fleettest"
	"drover/services/query"
	"drover/services/supervisors"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

func must[T any](value T, err error) func(testing.TB) T { return fleettest.Must(value, err) }

type rig struct {
	*fleettest.Fleet
	s   *supervisors.Service
	ctx context.Context
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	f := fleettest.New(t)
	return &rig{f, f.Supervisors, t.Context()}
}

// plugin applies the plugin hello, with the versions 1, 2 and bad, and more of its spec.
func (r *rig) plugin(more string) models.Change {
	r.T.Helper()
	return must(r.Apply("{kind: Plugin, name: hello, spec: {rollout: {pause: 0}, versions: [{version: 1, image: a}, {version: 2, image: b}, {version: bad, image: c}], %s}}", more))(r.T)[0]
}

// agent plays a supervisor's agent, on which every version but bad is healthy at once.
type agent struct {
	*rig
	link *fleettest.Link
	name string
}

func (r *rig) agent(name string, runtime spec.Runtime, labels spec.Labels) *agent {
	r.T.Helper()
	a := &agent{r, r.Connect(r.Join(name), nil), name}
	must(0, r.s.Report(r.ctx, a.link.Session, protocol.Supervisor{Runtime: runtime, Offered: true, Labels: labels}))(r.T)
	return a
}

func (a *agent) registered() *agent {
	must(a.s.Register(a.ctx, a.Admin, a.name, spec.SupervisorUpdate{}))(a.T)
	return a
}

func (a *agent) section() (s protocol.Supervision) {
	if body := a.link.Body(protocol.SectionSupervision); body != nil {
		must(0, json.Unmarshal(body, &s))(a.T)
	}
	return s
}

// runs is what the agent is asked to run, as in "1x2 2x1" for two copies of version 1 and one of version 2.
func (a *agent) runs() string {
	var all []string
	for _, i := range a.section().Instances {
		all = append(all, fmt.Sprintf("%sx%d", i.Run.Version, i.Copies))
	}
	return strings.Join(all, " ")
}

func (a *agent) report() {
	s := a.section()
	out := protocol.Supervisor{Runtime: s.Runtime, Offered: true}
	for _, i := range s.Instances {
		status := protocol.InstanceStatus{ID: i.ID, Generation: i.Generation, State: spec.InstanceError, Reason: "it exited with status 3", ExitCode: new(3), Output: "boom"}
		if i.Run.Version != "bad" {
			status = protocol.InstanceStatus{ID: i.ID, Generation: i.Generation, State: spec.InstanceActive, Ready: i.Copies}
			for n := range i.Copies {
				status.Endpoints = append(status.Endpoints, fmt.Sprintf("grpc://%s-%s:%d%d", a.name, i.Run.Version, i.Generation, n))
			}
		}
		out.Instances = append(out.Instances, status)
	}
	must(0, a.s.Report(a.ctx, a.link.Session, out))(a.T)
}

// gets waits until the agent is asked to run this.
func (a *agent) gets(want string) {
	a.T.Helper()
	fleettest.Eventually(a.T, "what "+a.name+" is to run", want, a.runs)
}

// settles has the agents report until they are asked to run these, with a bar between them.
func settles(want string, agents ...*agent) {
	agents[0].T.Helper()
	fleettest.Eventually(agents[0].T, "what runs", want, func() string {
		var all []string
		for _, a := range agents {
			all = append(all, a.runs())
			a.report()
		}
		return strings.Join(all, "|")
	})
}

func (r *rig) hello() models.Plugin { return must(r.s.Plugin(r.ctx, r.Admin, "hello"))(r.T) }

func (r *rig) instances(actor models.Actor) []models.Instance {
	return must(r.s.Instances(r.ctx, actor, query.List{}))(r.T).Items
}

func (r *rig) state(ref string) func() models.SupervisorState {
	return func() models.SupervisorState { return must(r.s.Supervisor(r.ctx, r.Admin, ref))(r.T).State }
}

// age makes everything about the supervisors an hour older.
func (r *rig) age() {
	must(0, r.DB.Read(r.ctx).Exec(`
		WITH presence AS (UPDATE node_states SET presence_at = presence_at - interval '1 hour')
		UPDATE supervisors SET state_at = state_at - interval '1 hour', published_at = published_at - interval '1 hour'`).Error)(r.T)
}

func refused[T any](_ T, err error) func(testing.TB, string, string) {
	return func(t testing.TB, code, words string) {
		t.Helper()
		refusal, _ := errors.AsType[*models.Refusal](err)
		if refusal == nil || refusal.Code != code || !strings.Contains(refusal.Message, words) {
			t.Errorf("got %#v, want %s with %q", err, code, words)
		}
	}
}
