package clusters_test

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/clusters/driver"
	"drover/services/database/dbtest"
	"drover/services/fleettest"
	"drover/services/query"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

// yard is a driver whose machines are entries in a map, for the faults that no real engine produces on request.
type yard struct {
	mu       sync.Mutex
	machines map[string]*machine
	down     bool
	// made and wiped count what a test must not see happen.
	made, wiped, reboots int
	// meddle, if set, runs before and after each call, and may fail it at either point.
	meddle func(ctx context.Context, call string, done bool) error
}

type machine struct {
	key, image, token string
	node              uuid.UUID
	state             driver.State
}

var errDown = errors.New("the yard is closed")

func newYard() *yard { return &yard{machines: map[string]*machine{}} }

func (y *yard) kind() driver.Type {
	return driver.Type{
		ProfileType: models.ProfileType{
			Name: "test.yard-1.0", Makes: true, Snapshots: true, Recoveries: []spec.Recovery{spec.Reboot, spec.Rebuild, spec.Recreate},
			Properties: []models.Property{
				{Name: "image", Kind: models.PropertyLine, Default: spec.StringValue("good"), Change: models.ChangeRecreate},
				{Name: "size", Kind: models.PropertyInteger, Change: models.ChangeInPlace},
				{Name: "zone", Kind: models.PropertyLine, Change: models.ChangeNever},
				{Name: "password", Kind: models.PropertyText, Secret: true, Change: models.ChangeInPlace},
			},
			Operations: []models.Operation{{Name: "stop", Parameters: []models.Property{{Name: "password", Kind: models.PropertyText, Secret: true}}}},
		},
		Agent: func(spec.Values) bool { return true },
		Open:  func(spec.Connection) (driver.Driver, error) { return y, nil },
	}
}

func (y *yard) with(fn func()) {
	y.mu.Lock()
	defer y.mu.Unlock()
	fn()
}

func (y *yard) do(ctx context.Context, call string, fn func() error) (err error) {
	var meddle func(context.Context, string, bool) error
	if y.with(func() { meddle = y.meddle }); meddle == nil {
		meddle = func(context.Context, string, bool) error { return nil }
	}
	if err := meddle(ctx, call, false); err != nil {
		return err
	}
	y.with(func() {
		if err = errDown; !y.down {
			err = fn()
		}
	})
	if err != nil {
		return err
	}
	return meddle(ctx, call, true)
}

func stateOf(image string) driver.State {
	if image == "crashing" {
		return driver.Sick
	}
	return driver.Healthy
}

func (y *yard) Verify(ctx context.Context, m driver.Machine) error {
	return y.do(ctx, "verify", func() error {
		if m.Properties["image"].Text() == "missing" {
			return driver.Refuse("there is no image missing")
		}
		return nil
	})
}

func (y *yard) withKey(key string) (ids []string) {
	for id, m := range y.machines {
		if m.key == key {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}

func (y *yard) Create(ctx context.Context, m driver.Machine) (id string, err error) {
	err = y.do(ctx, "create", func() error {
		if ids := y.withKey(m.Key); len(ids) > 0 {
			id = ids[0]
			return nil
		}
		id, y.made = uuid.NewString(), y.made+1
		image := m.Properties["image"].Text()
		y.machines[id] = &machine{key: m.Key, image: image, token: m.Join.Token, node: m.NodeID, state: stateOf(image)}
		return nil
	})
	if err != nil {
		return "", err
	}
	return id, nil
}

func (y *yard) Find(ctx context.Context, m driver.Machine) (ids []string, err error) {
	err = y.do(ctx, "find", func() error { ids = y.withKey(m.Key); return nil })
	return ids, err
}

func (y *yard) Status(ctx context.Context, m driver.Machine) (s driver.Status, err error) {
	err = y.do(ctx, "status", func() error {
		if s = (driver.Status{State: driver.Gone, Reason: "the machine is gone"}); y.machines[m.ID] != nil {
			s = driver.Status{State: y.machines[m.ID].state, Reason: "the machine says so", Address: "127.0.0.1"}
		}
		return nil
	})
	return s, err
}

func (y *yard) Delete(ctx context.Context, m driver.Machine) (bool, error) {
	return true, y.do(ctx, "delete", func() error {
		if y.machines[m.ID] != nil {
			y.wiped++
		}
		delete(y.machines, m.ID)
		return nil
	})
}

func (y *yard) change(ctx context.Context, call, id string, fn func(*machine)) error {
	return y.do(ctx, call, func() error {
		if y.machines[id] == nil {
			return driver.Refuse("there is no such machine")
		}
		fn(y.machines[id])
		return nil
	})
}

func (y *yard) Reboot(ctx context.Context, m driver.Machine, _ bool) error {
	return y.change(ctx, "reboot", m.ID, func(it *machine) { it.state, y.reboots = stateOf(it.image), y.reboots+1 })
}

func (y *yard) Rebuild(ctx context.Context, m driver.Machine) error {
	return y.change(ctx, "rebuild", m.ID, func(it *machine) {
		it.image, it.token, y.wiped = m.Properties["image"].Text(), m.Join.Token, y.wiped+1
		it.state = stateOf(it.image)
	})
}

func (y *yard) Update(ctx context.Context, m driver.Machine, _ spec.Values) (bool, error) {
	return true, y.change(ctx, "update", m.ID, func(*machine) {})
}

func (y *yard) Operate(ctx context.Context, m driver.Machine, _ spec.Operation) error {
	return y.change(ctx, "operate", m.ID, func(it *machine) { it.state = driver.Sick })
}

func (y *yard) Details(ctx context.Context, m driver.Machine) (details spec.Values, err error) {
	err = y.change(ctx, "details", m.ID, func(it *machine) { details = spec.Values{"image": spec.StringValue(it.image)} })
	return details, err
}

func (y *yard) Read(ctx context.Context, identity string) (found driver.Found, err error) {
	err = y.change(ctx, "read", identity, func(it *machine) {
		found = driver.Found{ID: identity, Key: it.key, Properties: spec.Values{"image": spec.StringValue(it.image)}}
	})
	return found, err
}

func (y *yard) Snapshot(_ context.Context, _ driver.Machine, name string) (spec.Values, error) {
	return spec.Values{"image": spec.StringValue(name)}, nil
}

func (y *yard) ids() (ids []string) {
	y.with(func() { ids = slices.Sorted(maps.Keys(y.machines)) })
	return ids
}

func (y *yard) counts() (made, wiped, reboots int) {
	y.with(func() { made, wiped, reboots = y.made, y.wiped, y.reboots })
	return made, wiped, reboots
}

// rig is a server with a yard, and the profiles good, better, crashing and missing.
type rig struct {
	*fleettest.Fleet
	yard *yard
	ctx  context.Context
}

func must[T any](value T, err error) func(testing.TB) T { return fleettest.Must(value, err) }

func newRig(t *testing.T) *rig {
	t.Parallel()
	r := &rig{yard: newYard(), ctx: t.Context()}
	r.Fleet = fleettest.New(t, r.yard.kind())
	for _, image := range []string{"good", "better", "crashing", "missing"} {
		must(r.Apply("{kind: Profile, name: %s, spec: {type: test.yard, properties: {image: %[1]s}}}", image))(t)
	}
	return r
}

// cluster applies a cluster of the profile good with more of its spec, and waits for its action.
func (r *rig) cluster(more string) models.ClusterDetail {
	r.T.Helper()
	must(r.Apply("{kind: Cluster, name: web, spec: {profile: good, config: {node.name.format: web-$I}, %s}}", more))(r.T)
	r.rest()
	return r.web()
}

func (r *rig) web() models.ClusterDetail {
	r.T.Helper()
	return must(r.Clusters.Cluster(r.ctx, r.Admin, "web"))(r.T)
}

func (r *rig) named(name string) models.NodeDetail {
	r.T.Helper()
	return must(r.Nodes.Get(r.ctx, r.Admin, name))(r.T)
}

// rest waits until no action is open.
func (r *rig) rest() {
	r.T.Helper()
	fleettest.Eventually(r.T, "the number of open actions", 0, func() int64 {
		return must(r.Clusters.Actions(r.ctx, r.Admin, query.List{}.Where("open", "true")))(r.T).Total
	})
}

// ends waits for an action, and fails the test unless it ends so and with these words in its reason.
func (r *rig) ends(status models.ActionStatus, words string) func(models.Action, error) models.ActionDetail {
	return func(a models.Action, err error) models.ActionDetail {
		r.T.Helper()
		ended := r.Await(a, err)
		if ended.Status != status || !strings.Contains(ended.StatusReason, words) {
			r.T.Fatalf("%s is %s: %s; want %s with %q", ended.Name, ended.Status, ended.StatusReason, status, words)
		}
		return ended
	}
}

func (r *rig) succeeds(a models.Action, err error) models.ActionDetail {
	r.T.Helper()
	return r.ends(models.ActionSucceeded, "")(a, err)
}

// boot plays the agent on a node's machine.
func (r *rig) boot(n models.Node) *fleettest.Link {
	r.T.Helper()
	var token string
	r.yard.with(func() { token = r.yard.machines[n.PhysicalID].token })
	credential := uuid.NewString()
	if got := must(r.Nodes.Enrol(r.ctx, protocol.Enrolment{Token: token, Credential: credential, Name: "claimed"}))(r.T); got.NodeID != n.ID || got.Name != n.Name {
		r.T.Fatalf("the agent came up as %v, want %s", got, n.Name)
	}
	return r.Connect(must(r.Nodes.Authenticate(r.ctx, credential))(r.T), nil)
}

func (r *rig) timeline(name string) string {
	r.T.Helper()
	var lines []string
	for _, e := range must(r.Events.List(r.ctx, r.Admin, query.List{Limit: 1000, Sort: []query.Order{{Field: "time"}}}.Where("node", name)))(r.T).Items {
		lines = append(lines, e.Message)
	}
	return strings.Join(lines, "\n")
}

func refused[T any](_ T, err error) func(testing.TB, string) {
	return func(t testing.TB, words string) {
		t.Helper()
		var faults spec.Errors
		var refusal *models.Refusal
		if !errors.As(err, &faults) && !errors.As(err, &refusal) || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want a refusal with %q", err, words)
		}
	}
}

func inOrder(t testing.TB, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Fatalf("%q is missing, or out of order, in:\n%s", part, text)
		}
	}
}
