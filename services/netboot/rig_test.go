package netboot_test

import (
	"context"
	"crypto/rand"
	"regexp"
	"slices"
	"strings"
	"testing"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/database/dbtest"
	"drover/services/fleettest"
	"drover/services/netboot"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

func must[T any](value T, err error) func(testing.TB) T { return fleettest.Must(value, err) }

func refused[T any](_ T, err error) func(testing.TB, string) {
	return func(t testing.TB, words string) {
		t.Helper()
		if err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want a refusal with %q", err, words)
		}
	}
}

type rig struct {
	*fleettest.Fleet
	s   *netboot.Service
	ctx context.Context
}

// newRig has images, and a policy that gives every machine of the vendor Acme a model with these steps.
func newRig(t *testing.T, steps string) *rig {
	t.Parallel()
	f := fleettest.New(t)
	must(0, f.DB.Read(t.Context()).Exec(`
		INSERT INTO images (id, domain_id, name, kind, state, sha256, bytes, created_by) SELECT gen_random_uuid(), ?, name, kind, 'ready', 'sum-' || name, 9, ''
		FROM (VALUES ('discovery-kernel', 'kernel'), ('discovery-initrd', 'initrd'), ('debian', 'disk'), ('linux', 'kernel'), ('d-i', 'initrd')) i (name, kind)`, f.Admin.DomainID).Error)(t)
	must(f.Apply(`{kind: Tag, name: acme, spec: {rule: "facts.vendor == 'Acme'"}}
---
{kind: Model, name: m, spec: {steps: [%s]}}
---
{kind: Policy, name: web, spec: {tags: [acme], model: m}}`, steps))(t)
	return &rig{f, f.Netboot, t.Context()}
}

// box plays a machine.
type box struct {
	*rig
	protocol.Identity
	vendor string
	disks  []protocol.Disk
	node   models.NodeRef
}

func (r *rig) box(serial, mac string, signatures ...string) *box {
	b := &box{rig: r, Identity: protocol.Identity{Serial: serial, MACs: mac}, vendor: "Acme"}
	for i, signature := range signatures {
		b.disks = append(b.disks, protocol.Disk{ID: "D" + string(rune('1'+i)), Bytes: int64(i+1) << 30, Signature: signature})
	}
	return b
}

func (b *box) boots(want models.Stage) netboot.Boot {
	b.T.Helper()
	got := must(b.s.Boot(b.ctx, b.Identity, ""))(b.T)
	if got.Stage != want {
		b.T.Fatalf("it boots %s (%s), want %s", got.Stage, got.Why, want)
	}
	return got
}

func (b *box) register() models.NodeRef {
	b.T.Helper()
	b.node = must(b.s.Register(b.ctx, protocol.Registration{Identity: b.Identity, Facts: spec.Values{"vendor": spec.StringValue(b.vendor)}, Disks: b.disks}))(b.T)
	return b.node
}

// checkin registers when it is told to, and returns the next other command.
func (b *box) checkin() protocol.Command {
	b.T.Helper()
	for range 3 {
		if c := must(b.s.Checkin(b.ctx, b.Identity))(b.T); c.Name != protocol.Register {
			return c
		}
		b.register()
	}
	b.T.Fatal("it is told to register again and again")
	return protocol.Command{}
}

func (b *box) told(want protocol.CommandName) (order protocol.Order) {
	b.T.Helper()
	fleettest.Eventually(b.T, "the command", want, func() protocol.CommandName {
		c := b.checkin()
		order = c.Order
		return c.Name
	})
	return order
}

var tokenForm = regexp.MustCompile(`drj_\w+`)

// begins takes an order and starts on it, and returns its seed's token.
func (b *box) begins() (protocol.Order, string) {
	b.T.Helper()
	order := b.told(protocol.Carry)
	seed := must(b.s.Begin(b.ctx, order.Ticket, protocol.Begin{Disks: b.disks}))(b.T)
	if order.Kind == protocol.OrderImage {
		b.disk(order).Signature = protocol.UnknownData
	}
	return order, tokenForm.FindString(seed.UserData)
}

func (b *box) disk(order protocol.Order) *protocol.Disk {
	return &b.disks[slices.IndexFunc(b.disks, func(d protocol.Disk) bool { return d.ID == order.Disks[0] })]
}

// comesUp plays the installed system's agent.
func (b *box) comesUp(token string) *fleettest.Link {
	b.T.Helper()
	credential, facts := rand.Text(), spec.Values{"vendor": spec.StringValue(b.vendor), "boot_id": spec.StringValue("1")}
	if got := must(b.Nodes.Enrol(b.ctx, protocol.Enrolment{Token: token, Credential: credential, Name: "x", Facts: facts}))(b.T); got.NodeID != b.node.ID {
		b.T.Fatalf("the agent came up as %v, want %v", got, b.node)
	}
	return b.Connect(must(b.Nodes.Authenticate(b.ctx, credential))(b.T), facts)
}

func (b *box) install() *fleettest.Link {
	b.T.Helper()
	order, token := b.begins()
	must(0, b.s.End(b.ctx, order.Ticket, protocol.End{}))(b.T)
	link := b.comesUp(token)
	b.model(models.ModelComplete, "")
	return link
}

// model waits, checking in meanwhile if no agent runs, until the active model is in a state, for a reason with these words.
func (b *box) model(state models.ModelState, words string) {
	b.T.Helper()
	fleettest.Eventually(b.T, "the model", string(state), func() string {
		a, _ := b.Policies.ActiveModel(b.ctx, b.Admin, b.node.ID.String())
		if a.State == state && strings.Contains(a.Reason, words) {
			return string(state)
		}
		if !a.Online && b.machine().Stage == models.StageDiscovery && b.checkin().Name == protocol.Carry {
			b.T.Fatalf("it got an order while the model was %s: %s", a.State, a.Reason)
		}
		return string(a.State) + ": " + a.Reason
	})
}

func (b *box) machine() models.Machine {
	b.T.Helper()
	return must(b.s.Machine(b.ctx, b.Admin, b.node.ID.String()))(b.T)
}

func (b *box) reinstall(disks ...string) ([]models.Granted, error) {
	return b.s.Reinstall(b.ctx, b.Admin, spec.Reinstall{Machines: []spec.Wipe{{Node: b.Serial, Disks: disks}}}, false)
}
