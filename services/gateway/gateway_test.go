package gateway_test

import (
	"errors"
	"slices"
	"sync"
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
	"drover/services/query"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

func must[T any](value T, err error) func(testing.TB) T { return fleettest.Must(value, err) }

const motd = `
kind: StateTemplate
name: motd
spec: {States: [{ResourceType: File, Properties: {DestinationPath: /etc/motd, Contents: %s}}]}
---
kind: StateConfiguration
name: base
spec: {template: motd, targets: {tags: [web]}, rollout: none}
`

func exec(f *fleettest.Fleet, sql string, args ...any) {
	f.T.Helper()
	must(0, f.DB.Read(f.T.Context()).Exec(sql, args...).Error)(f.T)
}

// lines returns the messages of a node's events of some kinds, oldest first.
func lines(f *fleettest.Fleet, node models.Actor, kinds ...string) (messages []string) {
	list := query.List{Sort: []query.Order{{Field: "time"}}}.Where("node", node.ID.String()).Where("kind", kinds...)
	for _, e := range must(f.Events.List(f.T.Context(), f.Admin, list))(f.T).Items {
		messages = append(messages, e.Message)
	}
	return messages
}

func awaitRevision(t *testing.T, link *fleettest.Link, want int) {
	t.Helper()
	fleettest.Eventually(t, "the revision held", want, func() int { return link.Held("base").Revision })
}

func TestANewerSessionShutsOutTheOlder(t *testing.T) {
	t.Parallel()
	f := fleettest.New(t)
	must(f.Apply(motd, "hello"))(t)
	for name, server := range map[string]*fleettest.Fleet{"the same server": f, "another server": fleettest.On(t, f.URL)} {
		agent := f.Join(name, "web")
		older := f.Connect(agent, nil)
		report := older.Run("base")
		newer := server.Connect(agent, nil)
		_, err := older.Send(report)
		if factsErr := older.Session.SetFacts(t.Context(), nil); !errors.Is(err, gateway.ErrSessionEnded) || !errors.Is(factsErr, gateway.ErrSessionEnded) {
			t.Errorf("%s: the older session's writes gave %v and %v", name, err, factsErr)
		}
		fleettest.Eventually(t, "the older session's close code", protocol.CloseSuperseded, older.CloseCode)
		older.Session.Close(t.Context())
		if awaitRevision(t, newer, 1); !f.Node(agent.ID).Online || newer.CloseCode() != 0 {
			t.Errorf("%s: the older session's end took the newer with it", name)
		}
		if newer.Session.Close(t.Context()); f.Node(agent.ID).Online {
			t.Errorf("%s: still online", name)
		}
	}
}

func TestOfSessionsThatRaceOnlyTheNewestStays(t *testing.T) {
	t.Parallel()
	f := fleettest.New(t)
	servers, agent := []*fleettest.Fleet{f, fleettest.On(t, f.URL)}, f.Join("n")
	links := make([]*fleettest.Link, 20)
	var connecting sync.WaitGroup
	for i := range links {
		connecting.Go(func() { links[i] = servers[i%2].Connect(agent, nil) })
	}
	connecting.Wait()
	slices.SortFunc(links, func(a, b *fleettest.Link) int { return int(b.Session.Welcome.Session - a.Session.Welcome.Session) })
	for _, link := range links[1:] {
		fleettest.Eventually(t, "an older session's close code", protocol.CloseSuperseded, link.CloseCode)
		link.Session.Close(t.Context())
	}
	if newest := links[0]; newest.Session.Welcome.Session != 20 || newest.CloseCode() != 0 || !f.Node(agent.ID).Online {
		t.Errorf("the newest is number %d, with close code %d", newest.Session.Welcome.Session, newest.CloseCode())
	}
}

func TestALostServersNodesGoOffline(t *testing.T) {
	t.Parallel()
	f := fleettest.New(t)
	lost, kept, dead := f.Join("lost"), f.Join("kept"), uuid.New()
	f.Connect(kept, nil)
	exec(f, "INSERT INTO servers VALUES (?, now() + interval '1 hour')", dead)
	exec(f, "UPDATE node_states SET server_id = ? WHERE node_id = ?", dead, lost.ID)
	if !f.Node(lost.ID).Online {
		t.Error("offline while its server holds a lease")
	}
	// The live server's lease runs out too, as in an outage of the database.
	exec(f, "UPDATE servers SET lease_until = now()")
	if f.Node(lost.ID).Online {
		t.Error("online after its server's lease")
	}
	fleettest.Eventually(t, "the lost node's offline events", 1, func() int { return len(lines(f, lost, "node.offline")) })
	fleettest.Eventually(t, "the other being online", true, func() bool { return f.Node(kept.ID).Online })
	if got := lines(f, kept, "node.offline"); got != nil {
		t.Errorf("the server gave up its own node: %v", got)
	}
}

func TestAServerThatWasTakenForDeadStartsAfresh(t *testing.T) {
	t.Parallel()
	f := fleettest.New(t)
	agent := f.Join("n")
	link := f.Connect(agent, nil)
	exec(f, "DELETE FROM servers")
	fleettest.Eventually(t, "the close code", 1012, link.CloseCode)
	fleettest.Eventually(t, "being ready", true, f.Gateway.Ready)
	if f.Connect(agent, nil); !f.Node(agent.ID).Online {
		t.Error("offline after connecting again")
	}
}

func TestANodeFetchesOnlyWhatItsManifestNames(t *testing.T) {
	t.Parallel()
	f := fleettest.New(t)
	must(f.Apply(motd, "hello"))(t)
	target, other := f.Connect(f.Join("a", "web"), nil), f.Connect(f.Join("b"), nil)
	awaitRevision(t, target, 1)
	if body := must(other.Session.Content(t.Context(), target.Section("base").Hash))(t); body != nil {
		t.Errorf("got %s", body)
	}
}

func TestALostHintOnlyDelaysAPush(t *testing.T) {
	t.Parallel()
	f := fleettest.New(t)
	agent := f.Join("n")
	link := f.Connect(agent, nil)
	f.Settle()
	exec(f, "WITH gone AS (DELETE FROM nodes RETURNING id) INSERT INTO node_notices (node_ids) SELECT array_agg(id) FROM gone")
	fleettest.Eventually(t, "the close code", protocol.CloseRemoved, link.CloseCode)
}

func TestAFreezeHoldsChangesBackOnEveryServer(t *testing.T) {
	t.Parallel()
	f, ctx := fleettest.New(t), t.Context()
	other := fleettest.On(t, f.URL)
	must(f.Apply(motd, "before"))(t)
	early := other.Connect(f.Join("early", "web"), nil)
	report := early.Run("base")
	must(f.Gateway.Freeze(ctx, f.Admin, " an audit "))(t)
	if again := must(other.Gateway.Freeze(ctx, f.Admin, "another reason"))(t); !again.Frozen || again.Reason != "an audit" {
		t.Errorf("got %+v", again)
	}
	must(f.Apply(motd, "after"))(t)
	late := other.Connect(f.Join("late", "web"), nil)
	must(early.Send(report))(t)
	f.Settle()
	// Notices are handled in order, so once this one has been, so have those before it.
	marker := other.Connect(f.Join("marker"), nil)
	must(0, f.DeleteNode(ctx, f.Admin, "marker"))(t)
	fleettest.Eventually(t, "the marker's close code", protocol.CloseRemoved, marker.CloseCode)
	if a, b := early.Held("base").Revision, late.Held("base").Revision; a != 1 || b != 0 {
		t.Errorf("while frozen, the nodes hold revisions %d and %d", a, b)
	}
	must(f.Backup.Resume(ctx, f.Admin, ""))(t)
	awaitRevision(t, early, 2)
	awaitRevision(t, late, 2)
}

func TestOnlyChangedFactsMakeAnEvent(t *testing.T) {
	t.Parallel()
	f := fleettest.New(t)
	agent := f.Join("n")
	facts := func(boot, ip string) spec.Values {
		return spec.Values{"boot_id": spec.StringValue(boot), "ip": spec.StringValue(ip)}
	}
	f.Connect(agent, facts("1", "192.0.2.1"))
	link := f.Connect(agent, facts("1", "192.0.2.1"))
	must(0, link.Session.SetFacts(t.Context(), facts("1", "192.0.2.2")))(t)
	if got := lines(f, agent, "node.facts", "node.booted"); !slices.Equal(got, []string{"Booted", "Facts changed: ip"}) || f.Node(agent.ID).Address != "192.0.2.2" {
		t.Errorf("got %q", got)
	}
}

func TestANodeThatSomeoneHoldsDelaysNoOther(t *testing.T) {
	t.Parallel()
	f := fleettest.New(t)
	must(f.Apply(motd, "hello"))(t)
	held, other, lost, dead := f.Join("held", "web"), f.Join("other", "web"), f.Join("lost"), uuid.New()
	link := f.Connect(held, nil)
	report := link.Run("base")
	f.Settle()
	exec(f, "INSERT INTO servers VALUES (?, now() + interval '1 hour')", dead)
	exec(f, "UPDATE node_states SET server_id = ? WHERE node_id IN (?, ?)", dead, held.ID, lost.ID)
	var waiting sync.WaitGroup
	must(0, f.DB.Transact(t.Context(), func(tx *database.Tx) error {
		must(nodes.Lock(tx, []uuid.UUID{held.ID}))(t)
		waiting.Go(func() {
			if seq, err := link.Send(report); err != nil || seq != report.Seq {
				t.Errorf("its own report gave %d, %v", seq, err)
			}
		})
		exec(f, "UPDATE servers SET lease_until = now() WHERE id = ?", dead)
		fleettest.Eventually(t, "the other lost node's offline events", 1, func() int { return len(lines(f, lost, "node.offline")) })
		second := f.Connect(other, nil)
		_, err := second.Send(second.Run("base"))
		return err
	}))(t)
	waiting.Wait()
	fleettest.Eventually(t, "its own offline events", 1, func() int { return len(lines(f, held, "node.offline")) })
}
