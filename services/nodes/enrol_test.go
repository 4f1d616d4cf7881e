package nodes_test

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/database/dbtest"
	"drover/services/fleettest"
	"drover/services/query"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

func must[T any](value T, err error) func(testing.TB) T { return fleettest.Must(value, err) }

// enrolment makes a join token named rack, and returns a request that uses it.
func enrolment(f *fleettest.Fleet, token spec.Token) protocol.Enrolment {
	token.Name, token.Kind = "rack", spec.TokenJoin
	return protocol.Enrolment{Token: must(f.Auth.CreateToken(f.T.Context(), f.Admin, token))(f.T).Secret, Credential: rand.Text(), Name: "web"}
}

func uses(f *fleettest.Fleet) int {
	return must(f.Auth.Token(f.T.Context(), f.Admin, "rack"))(f.T).Uses
}

// rush enrols 40 times at once on two servers, and returns the nodes that came of it.
func rush(f *fleettest.Fleet, next func() protocol.Enrolment) (nodes map[uuid.UUID]bool, refused int) {
	servers, nodes := []*fleettest.Fleet{f, fleettest.On(f.T, f.URL)}, map[uuid.UUID]bool{}
	var mu sync.Mutex
	var agents sync.WaitGroup
	for i := range 40 {
		in := next()
		agents.Go(func() {
			node, err := servers[i%2].Nodes.Enrol(f.T.Context(), in)
			mu.Lock()
			defer mu.Unlock()
			switch {
			case err == nil:
				nodes[node.NodeID] = true
			case strings.Contains(err.Error(), "used up"):
				refused++
			default:
				f.T.Error(err)
			}
		})
	}
	agents.Wait()
	return nodes, refused
}

func TestATokenAdmitsExactlyItsNumber(t *testing.T) {
	t.Parallel()
	f := fleettest.New(t)
	in := enrolment(f, spec.Token{MaxUses: 7})
	nodes, refused := rush(f, func() protocol.Enrolment { in.Credential = rand.Text(); return in })
	if listed := must(f.Nodes.List(t.Context(), f.Admin, query.List{}))(t).Total; len(nodes) != 7 || refused != 33 || listed != 7 || uses(f) != 7 {
		t.Errorf("admitted %d, refused %d, listed %d, counted %d", len(nodes), refused, listed, uses(f))
	}
}

func TestAskingAgainGivesTheSameNode(t *testing.T) {
	t.Parallel()
	f := fleettest.New(t)
	in := enrolment(f, spec.Token{MaxUses: 1})
	nodes, refused := rush(f, func() protocol.Enrolment { return in })
	if len(nodes) != 1 || refused != 0 || uses(f) != 1 {
		t.Errorf("made %d nodes, refused %d, counted %d", len(nodes), refused, uses(f))
	}
	must(0, f.Auth.RevokeToken(t.Context(), f.Admin, "rack"))(t)
	in.Name, in.Tags = "other", []string{"more"}
	again := f.Node(must(f.Nodes.Enrol(t.Context(), in))(t).NodeID)
	if !nodes[again.ID] || again.Name != "web" || len(again.Tags) != 0 {
		t.Errorf("got %+v", again)
	}
}

func TestEnrollingNeverTakesOverANode(t *testing.T) {
	t.Parallel()
	f := fleettest.New(t)
	in := enrolment(f, spec.Token{})
	in.Facts = spec.Values{"serial": spec.StringValue("one machine")}
	first, credential := must(f.Nodes.Enrol(t.Context(), in))(t), in.Credential
	for _, name := range []string{first.Name, first.NodeID.String()} {
		in.Name, in.Credential = name, rand.Text()
		if must(f.Nodes.Enrol(t.Context(), in))(t).NodeID == first.NodeID {
			t.Errorf("the name %s took the node over", name)
		}
	}
	if must(f.Nodes.Authenticate(t.Context(), credential))(t).ID != first.NodeID || f.Node(first.NodeID).Name != "web" {
		t.Error("the first node lost its credential or its id")
	}
	if err := f.DeleteNode(t.Context(), f.Admin, "web"); !models.Refused(err, models.Ambiguous) {
		t.Errorf("deleting by the shared name gave %v", err)
	}
}

func TestFixedAndAllowedTags(t *testing.T) {
	t.Parallel()
	f := fleettest.New(t)
	in := enrolment(f, spec.Token{Tags: []string{"EU"}, AllowedTags: []string{"web, cache"}})
	in.Tags = []string{"web", "db"}
	if _, err := f.Nodes.Enrol(t.Context(), in); !models.Refused(err, models.Forbidden) || uses(f) != 0 {
		t.Errorf("a tag that is not allowed gave %v, and %d uses", err, uses(f))
	}
	in.Tags = []string{" Web", "eu"}
	node := f.Node(must(f.Nodes.Enrol(t.Context(), in))(t).NodeID)
	if got := sources(node); got != "[eu by token web by agent]" || !slices.Equal(node.Tags, []string{"eu", "web"}) {
		t.Errorf("got %s and %v", got, node.Tags)
	}
}

func sources(node models.NodeDetail) string {
	var all []string
	for _, s := range node.TagSources {
		all = append(all, s.Tag+" by "+string(s.Source))
	}
	return fmt.Sprint(all)
}

func TestRefusedEnrolments(t *testing.T) {
	t.Parallel()
	f := fleettest.New(t)
	good := enrolment(f, spec.Token{})
	for want, spoil := range map[string]func(*protocol.Enrolment){
		"has expired": func(in *protocol.Enrolment) { in.Token = enrolment(f, spec.Token{Expires: 1}).Token },
		"is wrong":    func(in *protocol.Enrolment) { in.Token = "drj_\x00" },
		"credential:": func(in *protocol.Enrolment) { in.Credential = "short" },
		"name:":       func(in *protocol.Enrolment) { in.Name = "web\nroot::0:0::/:/bin/sh" },
		"tags[0]:":    func(in *protocol.Enrolment) { in.Tags = []string{"<b>"} },
		"facts:": func(in *protocol.Enrolment) {
			in.Facts = spec.Values{"big": spec.StringValue(strings.Repeat("x", protocol.MaxFacts))}
		},
	} {
		in := good
		spoil(&in)
		if _, err := f.Nodes.Enrol(t.Context(), in); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if n := must(f.Nodes.List(t.Context(), f.Admin, query.List{}))(t).Total; n != 0 {
		t.Errorf("made %d nodes", n)
	}
}

func TestFactsThatPostgreSQLWouldRefuseAreKeptAsText(t *testing.T) {
	t.Parallel()
	f := fleettest.New(t)
	in := enrolment(f, spec.Token{})
	deep := strings.Repeat("[", 500) + strings.Repeat("]", 500)
	must(0, json.Unmarshal([]byte(`{"ip": "a\u0000b", "k\u0000": "\ud800", "huge": 1e999999, "version": 1.10, "os": {"x": 1}, "deep": `+deep+`}`), &in.Facts))(t)
	node := f.Node(must(f.Nodes.Enrol(t.Context(), in))(t).NodeID)
	if node.Address != "a\uFFFDb" || node.Facts["huge"].Text() != "1e999999" || node.Facts["version"].Text() != "1.10" || len(node.Facts) != 6 {
		t.Errorf("got %+v", node)
	}
	f.Connect(must(f.Nodes.Authenticate(t.Context(), in.Credential))(t), spec.Values{"version": spec.IntValue(2)})
}
