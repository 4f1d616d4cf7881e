package netboot_test

import (
	"fmt"
	"strings"
	"testing"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/query"
)

const uuid1, uuid1Swapped, uuid2 = "a1b2c3d4-e5f6-0718-293a-4b5c6d7e8f90", "D4C3B2A1-F6E5-1807-293A-4B5C6D7E8F90", "11112222-3333-4444-5555-666677778888"

func TestWhoASecondMachineIs(t *testing.T) {
	r := newRig(t, "approve")
	for i, c := range []struct {
		name          string
		first, second protocol.Identity
		want          string
	}{
		{"zero UUIDs", protocol.Identity{UUID: "00000000-0000-0000-0000-000000000000", MACs: "1"}, protocol.Identity{UUID: "00000000-0000-0000-0000-000000000000", MACs: "2"}, "new"},
		{"all F", protocol.Identity{UUID: "FFFFFFFF-FFFF-FFFF-FFFF-FFFFFFFFFFFF", MACs: "1"}, protocol.Identity{UUID: "ffffffff-ffff-ffff-ffff-ffffffffffff", MACs: "2"}, "new"},
		{"a maker's UUID, swapped", protocol.Identity{UUID: "00020003-0004-0005-0006-000700080009", MACs: "1"}, protocol.Identity{UUID: "03000200-0400-0500-0006-000700080009", MACs: "2"}, "new"},
		{"placeholder serials", protocol.Identity{Serial: "To Be Filled By O.E.M.", MACs: "1"}, protocol.Identity{Serial: "To Be Filled By O.E.M.", MACs: "2"}, "new"},
		{"empty slots", protocol.Identity{MACs: "1______"}, protocol.Identity{MACs: "2__00:00:00:00:00:00_"}, "new"},
		{"one UUID, other serials", protocol.Identity{UUID: uuid1, Serial: "A", MACs: "1"}, protocol.Identity{UUID: uuid1, Serial: "B", MACs: "2"}, "new"},
		{"byte order", protocol.Identity{UUID: uuid1}, protocol.Identity{UUID: uuid1Swapped}, "same"},
		{"another card first", protocol.Identity{UUID: uuid1, MACs: "1_2"}, protocol.Identity{UUID: uuid1Swapped, MACs: "2_3"}, "same"},
		{"a UUID that changed", protocol.Identity{UUID: uuid1, Serial: "A", MACs: "1"}, protocol.Identity{UUID: uuid2, Serial: "a ", MACs: "1"}, "same"},
		{"a clone", protocol.Identity{UUID: uuid1, MACs: "1"}, protocol.Identity{UUID: uuid1, MACs: "2"}, "conflict"},
		{"a moved card", protocol.Identity{UUID: uuid1, Serial: "A", MACs: "1"}, protocol.Identity{UUID: uuid2, Serial: "B", MACs: "1"}, "conflict"},
		{"a new board", protocol.Identity{UUID: uuid1, Serial: "A", MACs: "1"}, protocol.Identity{UUID: uuid2, Serial: "A", MACs: "2"}, "conflict"},
	} {
		must(0, r.DB.Read(r.ctx).Exec("WITH c AS (DELETE FROM identity_conflicts) DELETE FROM nodes").Error)(t)
		spell := func(id protocol.Identity, form string) *box {
			id.MACs = strings.NewReplacer("1", fmt.Sprintf(form, i, 1), "2", fmt.Sprintf(form, i, 2), "3", fmt.Sprintf(form, i, 3)).Replace(id.MACs)
			return &box{rig: r, Identity: id, vendor: "Other"}
		}
		first, second := spell(c.first, "52:54:00:ab:%02x:%02x"), spell(c.second, "52-54-00-AB-%02X-%02X")
		a, b := first.register(), second.register()
		conflicts := must(r.s.Conflicts(r.ctx, r.Admin, query.List{}))(t).Items
		got := map[bool]string{true: "same", false: "new"}[a.ID == b.ID]
		if len(conflicts) > 0 {
			got = "conflict"
		}
		if got != c.want {
			t.Errorf("%s: %s, want %s", c.name, got, c.want)
		}
		if shown := first.machine().UUID; got == "same" && !strings.EqualFold(shown, c.second.UUID) {
			t.Errorf("%s: its UUID is shown as %s, which is not as it last gave it", c.name, shown)
		}
		if got != "conflict" {
			continue
		}
		second.boots(models.StageDisk)
		settled := must(r.s.Settle(r.ctx, r.Admin, conflicts[0].ID.String(), ""))(t)
		if second.register().ID != settled.ID || settled.ID == a.ID || must(r.s.Conflicts(r.ctx, r.Admin, query.List{}))(t).Total != 0 {
			t.Errorf("%s: settled as new, it is %v", c.name, second.node)
		}
	}
}

func TestADeclaredMachineGetsItsNameAndTagsAndAHostIsLeftAlone(t *testing.T) {
	r := newRig(t, "approve")
	const file = "{kind: Node, name: db-1, spec: {serial: ' s1 ', tags: [%s], metadata: {rack: a}}}"
	for _, step := range []struct {
		tags string
		want models.Effect
	}{{"db, old", models.Created}, {"db", models.Updated}, {"DB", models.Unchanged}} {
		if got := must(r.Apply(file, step.tags))(t)[0].Action; got != step.want {
			t.Errorf("with %s: %s, want %s", step.tags, got, step.want)
		}
	}
	refused(r.Apply("{kind: Node, name: db-2, spec: {serial: S1}}"))(t, "the node db-1 has this serial")
	refused(r.Apply("{kind: Node, name: db-2, spec: {serial: Default string}}"))(t, "placeholder")
	if faults := r.Node(must(r.s.Machine(r.ctx, r.Admin, "db-1"))(t).ID).RuleFaults; len(faults) > 0 {
		t.Errorf("before its first boot it has the faults %v", faults)
	}
	b := r.box("S1", mac1, "")
	b.vendor = "Other"
	b.boots(models.StageDiscovery)
	if n := r.Node(b.register().ID); n.Name != "db-1" || fmt.Sprint(n.Tags) != "[db]" || n.Metadata["rack"].Text() != "a" {
		t.Errorf("got %+v", n.Node)
	}
	if exported := string(must(r.Files.Export(r.ctx, r.Admin))(t)); !strings.Contains(exported, "kind: Node\nname: db-1") {
		t.Errorf("the export is %s", exported)
	}

	nics := spec.ListValue(spec.ObjectValue(spec.Values{"mac": spec.StringValue(mac2)}))
	r.Connect(r.Join("host"), spec.Values{"nics": nics})
	host := r.box("S2", mac2, "")
	if host.boots(models.StageDisk); host.register().Name != "" || must(r.s.Machines(r.ctx, r.Admin, query.List{}))(t).Total != 1 {
		t.Error("a host that joined by itself became a second node")
	}
}
