package openstack_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/google/uuid"

	"drover/models/spec"
	"drover/services/clusters/driver"
	"drover/services/clusters/driver/openstack"
	"drover/services/clusters/driver/openstack/cloudtest"
)

const (
	plain  = "{flavor: small, image: debian-12}"
	wired  = "{flavor: small, image: debian-12, networks: [{network: private, floating_network: public}, {network: backend}]}"
	byURL  = "template_url: '" + cloudtest.TemplateURL + "'"
	rounds = 400
)

// rig calls a driver as the engine does: again and again, until a call is done or refused.
type rig struct {
	*testing.T
	driver.Driver
	kind  driver.Type
	cloud *cloudtest.Cloud
	// passing holds the errors that were tried again.
	passing []error
}

func newRig(t *testing.T, kind driver.Type) *rig {
	t.Parallel()
	r := &rig{T: t, kind: kind, cloud: cloudtest.New(t)}
	r.open(r.cloud.Connection())
	return r
}

func novaRig(t *testing.T) *rig { return newRig(t, openstack.Nova()) }
func heatRig(t *testing.T) *rig { return newRig(t, openstack.Heat()) }

func (r *rig) open(conn spec.Connection) {
	r.Helper()
	d, err := r.kind.Open(conn)
	r.ok(err)
	r.Driver = d
}

func (r *rig) ok(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) refused(err error, words string) {
	r.Helper()
	if !driver.Refused(err) || !strings.Contains(err.Error(), words) {
		r.Fatalf("got %v (refused: %t), want a refusal with %q", err, driver.Refused(err), words)
	}
}

func (r *rig) passes(err error, words string) {
	r.Helper()
	if err == nil || driver.Refused(err) || !strings.Contains(err.Error(), words) {
		r.Fatalf("got %v (refused: %t), want a passing error with %q", err, driver.Refused(err), words)
	}
}

func same[T any](r *rig, got, want T) {
	r.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		r.Fatalf("-want +got:\n%s", diff)
	}
}

func (r *rig) values(text string) (v spec.Values) {
	r.Helper()
	_, err := spec.Decode("", []byte(text), &v)
	r.ok(err)
	return v
}

func (r *rig) validate(given spec.Values) (spec.Values, error) {
	clean, err := driver.Clean(r.kind.Properties, given)
	if err != nil {
		return nil, err
	}
	clean = driver.WithDefaults(r.kind.Properties, clean)
	return clean, r.kind.Check(clean)
}

// properties reads YAML. A stack that names no template gets the fake's.
func (r *rig) properties(text string) spec.Values {
	r.Helper()
	given := r.values(text)
	if r.kind.Name == openstack.Heat().Name && given["template"].IsZero() && given["template_url"].IsZero() {
		given["template"] = spec.ObjectValue(cloudtest.Template())
	}
	clean, err := r.validate(given)
	r.ok(err)
	return clean
}

// invited adds a new join, if the machine starts an agent.
func (r *rig) invited(m driver.Machine) driver.Machine {
	if token := "drv_" + uuid.NewString(); r.kind.Agent(m.Properties) {
		m.Join = &driver.Join{Token: token, Command: "(drover agent install --join-token " + token + ")"}
	}
	return m
}

func (r *rig) machine(properties string) driver.Machine {
	r.Helper()
	return driver.Machine{NodeID: uuid.New(), Name: "web-1", ClusterID: uuid.NewString(), Index: 1, Key: uuid.NewString(), Properties: r.properties(properties)}
}

func (r *rig) until(step func() (bool, error)) error {
	r.Helper()
	for range rounds {
		done, err := step()
		switch {
		case driver.Refused(err) || done && err == nil:
			return err
		case err != nil:
			r.passing = append(r.passing, err)
		}
	}
	r.Fatalf("not done after %d rounds; the errors were %v", rounds, r.passing[max(0, len(r.passing)-3):])
	return nil
}

func (r *rig) retry(call func() error) error {
	r.Helper()
	return r.until(func() (bool, error) { return true, call() })
}

func (r *rig) create(m *driver.Machine) error {
	r.Helper()
	return r.retry(func() (err error) {
		m.ID, err = r.Create(r.Context(), r.invited(*m))
		return err
	})
}

// made returns a healthy machine.
func (r *rig) made(properties string) driver.Machine {
	r.Helper()
	m := r.machine(properties)
	r.ok(r.retry(func() error { return r.Verify(r.Context(), m) }))
	r.ok(r.create(&m))
	r.rests(m, driver.Healthy, "")
	return m
}

// rests waits until the machine is not busy, and checks how it then stands.
func (r *rig) rests(m driver.Machine, state driver.State, reason string) (status driver.Status) {
	r.Helper()
	r.ok(r.until(func() (_ bool, err error) {
		status, err = r.Status(r.Context(), m)
		return status.State != driver.Busy, err
	}))
	if status.State != state || !strings.Contains(status.Reason, reason) {
		r.Fatalf("got %+v, want state %d with %q", status, state, reason)
	}
	return status
}

func (r *rig) isBusy(m driver.Machine) {
	r.Helper()
	status, err := r.Status(r.Context(), m)
	r.ok(err)
	same(r, status.State, driver.Busy)
}

// update gives the machine the properties if that succeeds.
func (r *rig) update(m *driver.Machine, properties string) error {
	r.Helper()
	next := *m
	next.Properties = r.properties(properties)
	err := r.until(func() (bool, error) { return r.Update(r.Context(), next, m.Properties) })
	if err == nil {
		*m = next
	}
	return err
}

func (r *rig) destroy(m driver.Machine) error {
	r.Helper()
	ids := []string{m.ID}
	if m.ID == "" {
		r.ok(r.retry(func() (err error) {
			ids, err = r.Find(r.Context(), m)
			return err
		}))
	}
	for _, m.ID = range append(ids, "") {
		if err := r.until(func() (bool, error) { return r.Delete(r.Context(), m) }); err != nil {
			return err
		}
	}
	return nil
}

func (r *rig) label(m driver.Machine) error {
	r.Helper()
	return r.retry(func() error { return r.Driver.(driver.Labeller).Label(r.Context(), m) })
}

func (r *rig) adopt(identity string) (driver.Machine, driver.Found) {
	r.Helper()
	found, err := r.Read(r.Context(), identity)
	r.ok(err)
	properties, err := r.validate(found.Properties)
	r.ok(err)
	return driver.Machine{NodeID: uuid.New(), Name: "adopted", Index: -1, ID: found.ID, Key: found.Key, Properties: properties}, found
}

// holds checks the numbers of servers, ports, floating IPs and stacks.
func (r *rig) holds(servers, ports, floating, stacks int) {
	r.Helper()
	same(r, []int{len(r.cloud.Servers()), len(r.cloud.Ports()), len(r.cloud.FloatingIPs()), len(r.cloud.Stacks())}, []int{servers, ports, floating, stacks})
}

func (r *rig) server() cloudtest.Server { return r.cloud.Servers()[0] }
func (r *rig) stack() cloudtest.Stack   { return r.cloud.Stacks()[0] }

func (r *rig) count(request string) (n int) {
	for _, line := range r.cloud.Requests() {
		if strings.HasPrefix(line, request) {
			n++
		}
	}
	return n
}

func (r *rig) lacks(text string, secrets ...string) {
	r.Helper()
	for _, secret := range secrets {
		if strings.Contains(text, secret) {
			r.Fatalf("%q shows %q", text, secret)
		}
	}
}
