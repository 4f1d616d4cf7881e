package netboot_test

import (
	"cmp"
	"strings"
	"testing"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/fleettest"
	"drover/services/query"
)

func TestAMetalClusterClaimsRecoversAndReleasesMachines(t *testing.T) {
	r := newRig(t, "{install: debian}")
	must(database.Save(r.ctx, r.DB, false, r.Admin, models.Edit[spec.Secret]{Name: "ipmi", Spec: spec.Secret{Value: "pw"}}, r.States.SaveSecret))(t)
	must(r.Apply(`{kind: Policy, name: web, spec: {tags: [db], model: m}}
---
{kind: Node, name: one, spec: {serial: S1, bmc: {protocol: ipmi, address: 192.0.2.9, user: admin, secret: ipmi}}}
---
{kind: Profile, name: big, spec: {type: drover.metal, properties: {tags: acme, erase: true}}}`))(t)
	refused(r.Clusters.CreateNode(r.ctx, r.Admin, spec.NewNode{Name: "x", Profile: "big"}))(t, "no free machine")
	used, b := r.box("S2", mac2, "ext4"), r.box("S1", mac1, "", "")
	used.register()
	must(r.Apply("{kind: Cluster, name: db, spec: {profile: big, desired_capacity: 1, tags: [db], health: {interval: 1s, failures: 1}}}"))(t)
	b.register()
	link := b.install()
	if c := must(r.Clusters.Cluster(r.ctx, r.Admin, "db"))(t); len(c.Nodes) != 1 || c.Nodes[0].ID != b.node.ID || c.Nodes[0].Profile != "big" {
		t.Fatalf("got %+v", c)
	}

	must(r.s.Power(r.ctx, r.Admin, "one", spec.PowerOff))(t)
	fleettest.Eventually(t, "the recovery", spec.Reboot, func() spec.Recovery { return r.Node(b.node.ID).Recovery })
	if sent := r.BMCs.Sent(); !strings.HasSuffix(sent, " pw cycle") || len(b.machine().Granted) != 0 {
		t.Fatalf("its BMC got %s", sent)
	}

	link.Session.Close(r.ctx)
	if a := r.Await(r.Clusters.RecoverNode(r.ctx, r.Admin, "one", spec.Recover{Operation: spec.Rebuild})); a.Status != models.ActionSucceeded {
		t.Fatalf("got %+v", a)
	}
	fleettest.Eventually(t, "the install", models.InstallWaiting, func() models.InstallState { return cmp.Or(b.machine().Install, &models.InstallProgress{}).State })
	b.boots(models.StageDiscovery)
	b.install().Session.Close(r.ctx)

	b.disks[1].Signature = "somebody's data"
	deletion := must(r.Clusters.DeleteNode(r.ctx, r.Admin, "one", spec.Deletion{}))(t)
	fleettest.Eventually(t, "the grant", 1, func() int { return len(b.machine().Granted) })
	b.boots(models.StageDiscovery)
	order, _ := b.begins()
	if order.Kind != protocol.OrderErase || len(order.Disks) != 1 || order.Disks[0] != "D1" {
		t.Fatalf("got %+v", order)
	}
	must(0, r.s.End(r.ctx, order.Ticket, protocol.End{}))(t)
	if a, n := r.Await(deletion, nil), r.Node(b.node.ID); a.Status != models.ActionSucceeded || n.Profile != "host" || n.ClusterID != nil || n.Enrolled || n.Tags.HasAny([]string{"db"}) {
		t.Errorf("after %+v the node is %+v", a, n.Node)
	}
	refused(r.Policies.ActiveModel(r.ctx, r.Admin, "one"))(t, "no active model")
}

func TestHardwareThatTakesANodesPlaceIsNotErasedForItsDisksID(t *testing.T) {
	r := newRig(t, "{install: debian}")
	b := r.box("S1", mac1, "")
	order, _ := b.begins()
	must(0, r.s.End(r.ctx, order.Ticket, protocol.End{}))(t)
	r.box("S1", mac2, "a ZFS pool member").register()
	conflict := must(r.s.Conflicts(r.ctx, r.Admin, query.List{Limit: 1}))(t).Items[0]
	must(r.s.Settle(r.ctx, r.Admin, conflict.ID.String(), "web-1"))(t)
	refused(r.s.Erase(r.ctx, b.node.ID, "the deletion of its node"))(t, "does not know which disk")
}
