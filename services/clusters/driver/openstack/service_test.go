package openstack_test

import (
	"crypto/rand"
	"net/http"
	"strings"
	"testing"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/clusters/driver/openstack/cloudtest"
	"drover/services/database"
	"drover/services/database/dbtest"
	"drover/services/fleettest"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

// fleet is the real service, with a connection to a fake cloud.
type fleet struct {
	*rig
	f *fleettest.Fleet
}

func newFleet(r *rig, profiles string) fleet {
	f := fleettest.New(r.T)
	fleettest.Must(database.Save(r.Context(), f.DB, false, f.Admin, models.Edit[spec.Connection]{Name: "cloud", Spec: r.cloud.Connection()}, f.Clusters.SaveConnection))(r)
	fleettest.Must(f.Apply("%s", profiles))(r)
	return fleet{r, f}
}

func (f fleet) ends(status models.ActionStatus, words string) func(models.Action, error) {
	return func(a models.Action, err error) {
		f.Helper()
		if got := f.f.Await(a, err); got.Status != status || !strings.Contains(got.StatusReason, words) {
			f.Fatalf("%s is %s: %s", got.Name, got.Status, got.StatusReason)
		}
	}
}

func (f fleet) succeeds(a models.Action, err error) {
	f.Helper()
	f.ends(models.ActionSucceeded, "")(a, err)
}

func (f fleet) node(ref string) models.NodeDetail {
	f.Helper()
	return fleettest.Must(f.f.Nodes.Get(f.Context(), f.f.Admin, ref))(f)
}

// boots plays the agent that a token starts, and checks which node it comes up as.
func (f fleet) boots(token, nodeID string) {
	f.Helper()
	credential := rand.Text()
	fleettest.Must(f.f.Nodes.Enrol(f.Context(), protocol.Enrolment{Token: token, Credential: credential, Name: "localhost"}))(f)
	same(f.rig, fleettest.Must(f.f.Nodes.Authenticate(f.Context(), credential))(f).ID.String(), nodeID)
}

func TestANovaClusterThroughTheService(t *testing.T) {
	r := newFleet(novaRig(t), `
{kind: Profile, name: small, spec: {type: os.nova.server, properties: `+wired+`}}
---
{kind: Profile, name: large, spec: {type: os.nova.server, properties: {flavor: large, image: "debian:13", networks: [{network: private}]}}}`)
	ctx, admin, service := t.Context(), r.f.Admin, r.f.Clusters

	r.cloud.InjectOnce(cloudtest.LostAnswer, http.MethodPost, "/servers")
	r.succeeds(service.CreateCluster(ctx, admin, "web", spec.Cluster{Profile: "small", DesiredCapacity: new(2), Rollout: spec.Rollout{None: true}}))
	r.holds(2, 4, 2, 0)
	first := r.server()
	id := first.Metadata["cluster_node_id"]
	same(r.rig, r.node(id).PhysicalID, first.ID)
	r.boots(first.JoinToken(), id)

	r.cloud.SetServerStatus(first.ID, "SHUTOFF")
	r.succeeds(service.CheckCluster(ctx, admin, "web"))
	same(r.rig, r.node(id).Status, models.NodeError)
	r.succeeds(service.RecoverCluster(ctx, admin, "web", spec.Recover{Operation: spec.Rebuild}))
	same(r.rig, r.node(id).Status, models.NodeActive)
	r.boots(r.server().JoinToken(), id)

	r.succeeds(service.RecoverNode(ctx, admin, id, spec.Recover{}))
	r.holds(2, 4, 2, 0)
	r.boots(r.cloud.Servers()[1].JoinToken(), id)

	r.succeeds(service.UpdateCluster(ctx, admin, "web", spec.ClusterUpdate{Profile: "large"}))
	r.holds(2, 2, 0, 0)
	for _, s := range r.cloud.Servers() {
		same(r.rig, []string{s.Flavor, s.Image, s.Status}, []string{"large", cloudtest.ID("debian:13"), "ACTIVE"})
	}

	r.cloud.Set(func(s *cloudtest.Settings) { s.MaxServers = 2 })
	r.ends(models.ActionFailed, "Quota exceeded")(service.CreateNode(ctx, admin, spec.NewNode{Name: "extra", Profile: "small"}))
	r.succeeds(service.DeleteNode(ctx, admin, "extra", spec.Deletion{}))
	r.succeeds(service.DeleteCluster(ctx, admin, "web", spec.Deletion{}))
	r.holds(0, 0, 0, 0)

	r.cloud.AddServer(cloudtest.Server{Name: "legacy"})
	fleettest.Must(service.Adopt(ctx, admin, spec.Adoption{Identity: "legacy", Type: "os.nova.server", Name: "legacy", Snapshot: true}))(t)
	r.succeeds(service.RecoverNode(ctx, admin, "legacy", spec.Recover{}))
	r.holds(1, 1, 0, 0)
	same(r.rig, r.server().Image != cloudtest.ID(cloudtest.Image), true)
}

func TestAHeatNodeThroughTheService(t *testing.T) {
	template := spec.ObjectValue(cloudtest.Template()).Text()
	r := newFleet(heatRig(t), `
{kind: Profile, name: small, spec: {type: os.heat.stack, properties: {template: `+template+`, parameters: {size: s}}}}
---
{kind: Profile, name: large, spec: {type: os.heat.stack, properties: {template: `+template+`, parameters: {size: l}}}}`)
	ctx, admin, service := t.Context(), r.f.Admin, r.f.Clusters

	r.succeeds(service.CreateNode(ctx, admin, spec.NewNode{Name: "shop", Profile: "small"}))
	id := r.node("shop").ID.String()
	r.boots(r.stack().JoinToken(), id)

	r.cloud.BreakStack(r.stack().ID)
	r.succeeds(service.CheckNode(ctx, admin, "shop"))
	same(r.rig, r.node("shop").Status, models.NodeError)
	r.succeeds(service.RecoverNode(ctx, admin, "shop", spec.Recover{}))
	r.holds(0, 0, 0, 1)
	same(r.rig, r.node("shop").PhysicalID, r.stack().ID)
	r.boots(r.stack().JoinToken(), id)

	r.succeeds(service.UpdateNode(ctx, admin, "shop", spec.NodeRevision{Profile: "large"}))
	same(r.rig, r.stack().Parameters["size"].Text(), "l")
	r.succeeds(service.DeleteNode(ctx, admin, "shop", spec.Deletion{}))
	r.holds(0, 0, 0, 0)
}
