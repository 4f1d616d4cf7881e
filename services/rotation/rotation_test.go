package rotation_test

import (
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/database/dbtest"
	"drover/services/fleettest"
	"drover/services/gateway"
	"drover/services/nodes"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

func must[T any](value T, err error) func(testing.TB) T { return fleettest.Must(value, err) }

func greet(f *fleettest.Fleet, agent models.Actor, b protocol.Bearer) *fleettest.Link {
	return f.Greet(agent, protocol.Hello{Bearer: &b})
}

func refusal(f *fleettest.Fleet, agent models.Actor, b protocol.Bearer) error {
	_, err := f.Gateway.Open(f.T.Context(), agent, protocol.Hello{Protocol: protocol.Version, Bearer: &b}, &fleettest.Link{})
	return err
}

func awaitTold(t *testing.T, link *fleettest.Link, n int) protocol.Message {
	t.Helper()
	fleettest.Eventually(t, "the number of steps", n, func() int { return len(link.Told()) })
	return link.Told()[n-1]
}

func rotate(f *fleettest.Fleet, settle bool) models.CredentialRotation {
	return must(f.Rotation.RotateCredentials(f.T.Context(), f.Admin, spec.CredentialRotation{Targets: spec.Selection{All: true}, Settle: settle}))(f.T)
}

func TestTheAuthoritySwitchesOnlyWhenNobodyWouldBeLockedOut(t *testing.T) {
	t.Parallel()
	f, ctx := fleettest.New(t), t.Context()
	first := f.Authority.Fingerprint()
	pinned := greet(f, f.Join("pinned"), protocol.Bearer{Authorities: []string{first}})
	foreign := greet(f, f.Join("foreign"), protocol.Bearer{Authorities: []string{"a certificate of the site's own"}})
	f.Connect(f.Join("old"), nil)
	away := f.Join("away")
	behind := func() string {
		var all []string
		for _, n := range must(f.Rotation.Authority(ctx, f.Admin))(t).Rotation.Nodes {
			all = append(all, n.Name+": "+n.Reason)
		}
		return strings.Join(all, "; ")
	}

	must(f.Gateway.Freeze(ctx, f.Admin, ""))(t)
	abandoned := must(f.Rotation.Begin(ctx, f.Admin))(t).Rotation.Fingerprint
	if got, want := behind(), "away: It is offline; old: Its agent is too old to learn it; pinned: Drover is frozen"; got != want {
		t.Errorf("behind are %q, want %q", got, want)
	}
	if _, err := f.Rotation.Begin(ctx, f.Admin); !models.Refused(err, models.Conflict) {
		t.Errorf("beginning twice gave %v", err)
	}
	must(f.Backup.Resume(ctx, f.Admin, ""))(t)
	told := awaitTold(t, pinned, 1).Authorities
	// The agent's answer crosses the abort.
	must(f.Rotation.Abort(ctx, f.Admin))(t)
	must(0, pinned.Session.SetAuthorities(ctx, told))(t)
	if back := awaitTold(t, pinned, 2).Authorities; !slices.Equal(told, []string{first, abandoned}) || !slices.Equal(back, []string{first}) {
		t.Errorf("it was told %v, then %v", told, back)
	}

	must(f.Rotation.Revoke(ctx, f.Admin, away.Name))(t)
	next := must(f.Rotation.Begin(ctx, f.Admin))(t).Rotation.Fingerprint
	if token := must(f.Auth.CreateToken(ctx, f.Admin, spec.Token{Name: "new", Kind: spec.TokenJoin}))(t); !strings.HasSuffix(token.Secret, "."+first+"."+next) {
		t.Errorf("a new token is %s", token.Secret)
	}
	must(0, pinned.Session.SetAuthorities(ctx, awaitTold(t, pinned, 3).Authorities))(t)
	if r := must(f.Rotation.Authority(ctx, f.Admin))(t).Rotation; r.TokensBehind != 1 || r.Tokens[0].Name != "any" {
		t.Errorf("got %+v", r)
	}
	if _, err := f.Rotation.Finish(ctx, f.Admin, spec.AuthoritySwitch{}); !strings.Contains(fmt.Sprint(err), "lock out 1 node and 1 machine with a one-time token") {
		t.Errorf("finishing gave %v", err)
	}
	if a := must(f.Rotation.Finish(ctx, f.Admin, spec.AuthoritySwitch{Force: true}))(t); a.TokenEnding != next || a.Rotation != nil {
		t.Errorf("got %+v", a)
	}
	if last := awaitTold(t, pinned, 4).Authorities; !slices.Equal(last, []string{next}) || len(foreign.Told()) > 0 {
		t.Errorf("one was told %v, and one that pins none of Drover's %v", last, foreign.Told())
	}
	if _, err := f.Rotation.Abort(ctx, f.Admin); !models.Refused(err, models.Conflict) {
		t.Errorf("aborting afterwards gave %v", err)
	}
}

func TestACredentialIsReplacedOnlyWhenAskedAndNotFrozen(t *testing.T) {
	t.Parallel()
	f, ctx := fleettest.New(t), t.Context()
	agent, fresh := f.Join("a"), rand.Text()
	installation := func() string {
		return string(must(database.Try(ctx, f.DB, false, func(tx *database.Tx) ([]byte, error) { return nodes.Credential(tx, agent.ID) }))(t))
	}
	link := greet(f, agent, protocol.Bearer{})
	if must(link.Session.Renew(ctx, fresh))(t) {
		t.Fatal("it replaced its credential unasked")
	}

	must(f.Gateway.Freeze(ctx, f.Admin, ""))(t)
	if got := rotate(f, false); got.Asked != 1 || !got.Frozen {
		t.Errorf("got %+v", got)
	}
	// Pauses go out while frozen, and after what was noticed before them.
	for i, path := range []string{"/a", "/b"} {
		must(f.Nodes.Pause(ctx, f.Admin, "a", spec.Pause{Path: path}))(t)
		fleettest.Eventually(t, "the number of pauses", i+1, func() int { return len(link.Pauses().Items) })
	}
	if len(link.Told()) > 0 {
		t.Fatalf("while frozen it was told %v", link.Told())
	}
	must(f.Backup.Resume(ctx, f.Admin, ""))(t)
	awaitTold(t, link, 1)
	if must(link.Session.Renew(ctx, "short"))(t) || !must(link.Session.Renew(ctx, fresh))(t) || !must(link.Session.Renew(ctx, fresh))(t) {
		t.Fatal("a short credential was taken, or a good one was not, or not twice")
	}
	if c := f.Node(agent.ID).Credential; c.AskedAt != nil || c.RotatedAt == nil || must(f.Nodes.Authenticate(ctx, fresh))(t).ID != agent.ID {
		t.Errorf("got %+v", c)
	}
	// A socket that was opened with the old one may hold its hello back.
	if err := refusal(f, agent, protocol.Bearer{}); !errors.Is(err, gateway.ErrSessionEnded) {
		t.Errorf("a late hello gave %v", err)
	}
	rotate(f, false)
	awaitTold(t, link, 2)

	must(f.Rotation.Revoke(ctx, f.Admin, "a"))(t)
	if _, err := link.Session.Renew(ctx, rand.Text()); !errors.Is(err, gateway.ErrSessionEnded) {
		t.Errorf("renewing after a revocation gave %v", err)
	}
	if got := rotate(f, true); len(got.Agentless) != 1 {
		t.Errorf("got %+v", got)
	}
	// An install or a rebuild would otherwise take this for its new system's agent.
	if installation() != agent.Proof {
		t.Error("it passes for another installation")
	}
}

func TestOnlyTwoAgentsThatBothComeBackAreClones(t *testing.T) {
	t.Parallel()
	f := fleettest.New(t)
	agent := f.Join("a")
	first, second := uuid.New(), uuid.New()
	// Restarts, and the late hello of a process that has died.
	for _, b := range []protocol.Bearer{{Instance: uuid.New()}, {Instance: first}, {Instance: uuid.New()}, {Instance: first, Displaced: true}, {Instance: first, Displaced: true}} {
		greet(f, agent, b)
	}

	rotate(f, false)
	greet(f, agent, protocol.Bearer{Instance: second})
	greet(f, agent, protocol.Bearer{Instance: first, Displaced: true})
	if err := refusal(f, agent, protocol.Bearer{Instance: second, Displaced: true}); !errors.Is(err, gateway.ErrCopy) {
		t.Fatalf("the second gave %v", err)
	}
	if f.Node(agent.ID).Credential.AskedAt != nil {
		t.Error("a rotation that was asked for earlier would settle the clone")
	}
	holder := greet(f, agent, protocol.Bearer{Instance: uuid.New()})
	if err := refusal(f, agent, protocol.Bearer{Instance: second, Copy: true}); !errors.Is(err, gateway.ErrCopy) || len(f.Node(agent.ID).Credential.Copies) != 1 {
		t.Fatalf("after both restarted, the second gave %v", err)
	}
	if left, settled := rotate(f, false), rotate(f, true); len(left.Cloned) != 1 || left.Asked != 0 || settled.Asked != 1 {
		t.Errorf("got %+v and %+v", left, settled)
	}
	must(holder.Session.Renew(t.Context(), rand.Text()))(t)
	if copies := f.Node(agent.ID).Credential.Copies; len(copies) > 0 {
		t.Errorf("it still has %v", copies)
	}
}

func TestAWaitingStrangerHoldsTheAuthorityBack(t *testing.T) {
	t.Parallel()
	f, ctx := fleettest.New(t), t.Context()
	must(f.DB.Pool.Exec(ctx, "INSERT INTO strangers (id, domain_id, name, credential_hash, vouched_at, address) VALUES ($1, $2, 'late', '', now(), '')", uuid.New(), f.Admin.DomainID))(t)
	if r := must(f.Rotation.Begin(ctx, f.Admin))(t).Rotation; len(r.Nodes) != 1 || r.Nodes[0].Reason != "It waits as a stranger" {
		t.Errorf("got %+v", r)
	}
	if _, err := f.Rotation.Finish(ctx, f.Admin, spec.AuthoritySwitch{}); !strings.Contains(fmt.Sprint(err), "lock out 1 node") {
		t.Errorf("finishing gave %v", err)
	}
}
