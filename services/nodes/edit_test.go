package nodes_test

import (
	"strings"
	"testing"

	"drover/models"
	"drover/models/spec"
	"drover/services/fleettest"
	"drover/services/nodes"
	"drover/services/query"
)

func TestTaggingByHand(t *testing.T) {
	t.Parallel()
	f, ctx := fleettest.New(t), t.Context()
	a := f.Join("a", "web", "old")
	f.Join("b")
	if _, err := f.Nodes.Retag(ctx, f.Admin, []string{"a", "missing"}, []string{"half"}, nil); !models.Refused(err, models.NotFound) {
		t.Errorf("got %v", err)
	}
	for _, want := range []int{2, 0} {
		if n := must(f.Nodes.Retag(ctx, f.Admin, []string{"a", "B", "a"}, []string{"WEB"}, []string{"old"}))(t); n != want {
			t.Errorf("changed %d nodes, want %d", n, want)
		}
	}
	if got := sources(f.Node(a.ID)); got != "[web by agent web by person]" {
		t.Errorf("got %s", got)
	}
	if tags := must(f.Nodes.Tags(ctx, f.Admin, query.List{}))(t).Items; len(tags) != 1 || tags[0].TagCount != (models.TagCount{Name: "web", Nodes: 2}) {
		t.Errorf("got %v", tags)
	}
}

func TestAnEditIsRecordedAndAStaleOneRefused(t *testing.T) {
	t.Parallel()
	f, ctx := fleettest.New(t), t.Context()
	node := f.Node(f.Join("a").ID)
	edit := spec.NodeUpdate{Name: new(" b "), Metadata: &spec.Values{"rack": spec.IntValue(7)}}
	must(f.Nodes.Update(ctx, f.Admin, "a", edit, &node.Version))(t)
	must(f.Nodes.Update(ctx, f.Admin, "b", edit, nil))(t)
	if _, err := f.Nodes.Update(ctx, f.Admin, "b", spec.NodeUpdate{Name: new("c")}, &node.Version); !models.Refused(err, models.Stale) {
		t.Errorf("got %v", err)
	}
	large := &spec.Values{"notes": spec.StringValue(strings.Repeat("x", nodes.MaxMetadata))}
	if _, err := f.Nodes.Update(ctx, f.Admin, "b", spec.NodeUpdate{Metadata: large}, nil); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("got %v", err)
	}
	must(0, f.DeleteNode(ctx, f.Admin, "b"))(t)
	lines := must(f.Events.List(ctx, f.Admin, query.List{}.Where("node", node.ID.String()).Where("kind", "node.edited")))(t).Items
	if len(lines) != 1 || !strings.Contains(lines[0].Diff, "-name: a\n+name: b\n") {
		t.Errorf("the deleted node's history has %+v", lines)
	}
}

func TestEverySortOfNodesPages(t *testing.T) {
	t.Parallel()
	f := fleettest.New(t)
	for _, name := range []string{"a", "A", "b", "a"} {
		if agent := f.Join(name); name == "a" {
			f.Connect(agent, spec.Values{"ip": spec.StringValue("192.0.2.1")})
		}
	}
	for _, field := range nodes.Schema.Fields {
		if !field.IsSort() {
			continue
		}
		list, seen := query.List{Limit: 1, Sort: []query.Order{{Field: field.Name}}}, map[string]bool{}
		for range 4 {
			page := must(f.Nodes.List(t.Context(), f.Admin, list))(t)
			seen[page.Items[0].ID.String()], list.Marker = true, page.Next
		}
		if len(seen) != 4 || list.Marker != "" {
			t.Errorf("by %s: saw %d nodes, then %q", field.Name, len(seen), list.Marker)
		}
	}
}
