package e2e

import (
	"errors"
	"slices"
	"testing"

	"github.com/gophercloud/gophercloud"
	"github.com/gophercloud/gophercloud/openstack/clustering/v1/actions"
	"github.com/gophercloud/gophercloud/openstack/clustering/v1/clusters"
	"github.com/gophercloud/gophercloud/openstack/clustering/v1/events"
	"github.com/gophercloud/gophercloud/openstack/clustering/v1/nodes"
	"github.com/gophercloud/gophercloud/openstack/clustering/v1/policies"
	"github.com/gophercloud/gophercloud/openstack/clustering/v1/profiles"
	"github.com/gophercloud/gophercloud/openstack/clustering/v1/profiletypes"
	"github.com/gophercloud/gophercloud/pagination"

	"drover/services/database/dbtest"
	"drover/services/fleettest"
)

func allPages[T any](t *testing.T, pager pagination.Pager, extract func(pagination.Page) ([]T, error)) (all []T) {
	t.Helper()
	err := pager.EachPage(func(page pagination.Page) (bool, error) {
		rows, err := extract(page)
		all = append(all, rows...)
		return len(all) < 1000, err
	})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func TestGophercloudSpeaksToSenlinsAPI(t *testing.T) {
	t.Parallel()
	// gophercloud reads only times that end in Z, whatever the server's zone.
	s := &server{t: t, data: t.TempDir()}
	s.process = launch(t, command([]string{"TZ=Asia/Kolkata"}, "serve", "--data", s.data, "--listen", "127.0.0.1:0", "--sandbox", "--database-url", dbtest.URL(t)))
	s.await(t, "Drover is serving")
	s.readFolder()
	c := senlinClient{s, s.token}
	client := &gophercloud.ServiceClient{ProviderClient: &gophercloud.ProviderClient{TokenID: c.token}, Type: "clustering", Endpoint: c.url + "/clustering/"}
	done := func(id string, err error) *actions.Action {
		t.Helper()
		c.ends("SUCCEEDED", fleettest.Must(id, err)(t))
		return fleettest.Must(actions.Get(client, id).Extract())(t)
	}

	if types := allPages(t, profiletypes.List(client), profiletypes.ExtractProfileTypes); len(types) < 4 {
		t.Errorf("the types are %+v", types)
	}
	if typ := fleettest.Must(profiletypes.Get(client, "drover.sandbox-1.0").Extract())(t); typ.Schema["facts"]["type"] != "Map" {
		t.Errorf("the type is %+v", typ)
	}
	box := profiles.Spec{Type: "drover.sandbox", Version: "1.0", Properties: map[string]any{"facts": map[string]any{"tier": "gold"}}}
	fleettest.Must(profiles.Validate(client, profiles.ValidateOpts{Spec: box}).Extract())(t)
	profile := fleettest.Must(profiles.Create(client, profiles.CreateOpts{Name: "box", Spec: box}).Extract())(t)
	if profile.Spec.Version != "1.0" || profile.CreatedAt.IsZero() {
		t.Errorf("the profile is %+v", profile)
	}

	fleettest.Must(clusters.Create(client, clusters.CreateOpts{Name: "web", ProfileID: profile.ID, DesiredCapacity: 2}).Extract())(t)
	c.rest()
	web := fleettest.Must(clusters.Update(client, "web", clusters.UpdateOpts{Config: `{"node.name.format": "web-$I"}`, Timeout: new(90)}).Extract())(t)
	if web.Config["node.name.format"] != "web-$I" || web.Timeout != 90 || web.MaxSize != -1 || len(web.Nodes) != 2 || web.CreatedAt.IsZero() || web.InitAt.IsZero() {
		t.Errorf("the cluster is %+v", web)
	}
	resize := done(clusters.Resize(client, "web", clusters.ResizeOpts{AdjustmentType: clusters.ChangeInPercentageAdjustment, Number: 12.5}).Extract())
	if resize.Action != "CLUSTER_RESIZE" || resize.StartTime < 1e9 || resize.EndTime < resize.StartTime || resize.Timeout != 90 || resize.Interval != -1 || len(resize.DependsOn) != 1 {
		t.Errorf("the action is %+v", resize)
	}

	// It follows only links.next.
	members := allPages(t, nodes.List(client, nodes.ListOpts{Limit: 1, Sort: "index:desc", ClusterID: "web", GlobalProject: new(false)}), nodes.ExtractNodes)
	if len(members) != 3 || members[0].Name != "web-3" || members[2].Index != 1 || members[0].CreatedAt.IsZero() {
		t.Fatalf("the members are %+v", members)
	}
	fleettest.Must(nodes.Update(client, "web-3", nodes.UpdateOpts{Role: "db"}).Extract())(t)
	reboot := done(clusters.Ops(client, "web", clusters.OperationOpts{
		Operation: clusters.RebootOperation, Params: clusters.OperationParams{"type": "HARD"}, Filters: clusters.OperationFilters{"role": "db", "profile_id": profile.ID},
	}).Extract())
	if len(reboot.DependsOn) != 1 {
		t.Fatalf("the operation is %+v", reboot)
	}
	hasFields(t, c.get("/actions/"+reboot.DependsOn[0]), "target="+members[0].ID, "inputs.parameters.type=HARD")
	done(nodes.Ops(client, "web-3", nodes.OperationOpts{Operation: nodes.StopOperation}).Extract())
	done(nodes.Check(client, "web-3").Extract())
	done(nodes.Recover(client, "web-3", nodes.RecoverOpts{Operation: nodes.RebootRecovery}).Extract())
	hasFields(t, c.get("/nodes/web-3"), "status=ACTIVE", "physical_id="+members[0].PhysicalID, "data.recovery=REBOOT")
	done(clusters.Recover(client, "web", clusters.RecoverOpts{Operation: clusters.RebuildRecovery, CheckCapacity: new(true)}).Extract())
	if roles := fleettest.Must(clusters.Collect(client, "web", clusters.CollectOpts{Path: "$['role']"}).Extract())(t); len(roles) != 3 || roles[2].Value != "db" {
		t.Errorf("the roles are %+v", roles)
	}

	// This list asks again with a marker until it gets an empty page.
	if all := allPages(t, policies.List(client, nil), policies.ExtractPolicies); len(all) > 0 {
		t.Errorf("the policies are %+v", all)
	}
	if err := nodes.Delete(client, "web-3").ExtractErr(); err != nil {
		t.Fatal(err)
	}
	c.rest()
	if err := nodes.Get(client, "web-3").Err; !errors.As(err, new(gophercloud.ErrDefault404)) {
		t.Errorf("the deleted node gives %v", err)
	}
	var story []string
	for _, e := range allPages(t, events.List(client, events.ListOpts{Limit: 2, Level: 20, OID: members[0].ID}), events.ExtractEvents) {
		if e.Status == "end" && !e.Timestamp.IsZero() {
			story = append(story, e.Action)
		}
	}
	if want := []string{"NODE_CREATE", "NODE_UPDATE", "NODE_OPERATION", "NODE_OPERATION", "NODE_CHECK", "NODE_RECOVER", "NODE_DELETE"}; !slices.Equal(story, want) {
		t.Errorf("its events end %v, want %v", story, want)
	}
	if err := clusters.Delete(client, "web").ExtractErr(); err != nil {
		t.Fatal(err)
	}
	c.rest()
	if err := profiles.Delete(client, "box").ExtractErr(); err != nil {
		t.Fatal(err)
	}
}
