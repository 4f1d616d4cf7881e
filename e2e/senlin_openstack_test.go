package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestOpenStackCommandOnClusters(t *testing.T) {
	t.Parallel()
	c := startSenlin(t)
	o := c.openstack()
	c.addProfile("gold", `{"facts": {"tier": "gold"}}`)
	members := func(want ...string) {
		t.Helper()
		hasColumn(t, o.shows("members list --sort index --limit 2 web"), "name", want...)
	}

	// The command sends these numbers as strings.
	hasFields(t, o.shows("create --profile box --min-size 1 --max-size 4 --desired-capacity 2 --timeout 600 --metadata team=a --config node.name.format=web-$I web"),
		"min_size=1", "max_size=4", "desired_capacity=2", "timeout=600", "profile_name=box")
	o.says("create --profile box web", "400", "there is already a cluster")
	o.says("create --profile box --max-size 1 --desired-capacity 2 big", "400", "above the max_size")
	c.rest()
	created := o.shows("show web")
	hasFields(t, created, "status=ACTIVE", "node_ids="+strings.Join(columnOf(c.get("/nodes?sort=index"), "id"), "\n"))
	members("web-1", "web-2")

	grown := o.does("expand --count 2 web")
	members("web-1", "web-2", "web-3", "web-4")
	o.says("expand web", "Request error", "above the max_size of 4")
	o.does("shrink web")
	o.does("resize --percentage -50 web")
	members("web-1", "web-2")
	o.says("resize --capacity 9 --strict web", "Request error", "above the max_size")
	o.does("resize --adjustment -9 web")
	o.does("resize --max-size 5 web")
	hasFields(t, o.shows("show web"), "desired_capacity=1", "max_size=5")

	for _, name := range []string{"a", "b"} {
		o.shows("node create --profile box --role spare " + name)
	}
	c.rest()
	o.says("members add --nodes web-1,nope web", "Request error", "is a member of cluster web already", `there is no node "nope"`)
	o.does("members add --nodes a web")
	o.does("members replace --nodes a=b web")
	hasFields(t, c.get("/nodes/a"), "index=-1", "cluster_id=")
	o.does("members add --nodes a web")
	hasColumn(t, o.shows("members list --sort index:desc --full-id --filters status=ACTIVE web"), "index", "7", "6", "1")
	o.does("members del --nodes a web")
	o.does("members del --nodes b --destroy-after-deletion true web")
	hasColumn(t, o.shows("node list --sort name"), "name", "a", "web-1")
	hasColumn(t, o.shows("collect --path name web"), "attr_value", "web-1")
	hasColumn(t, o.shows("collect --path details.status web"), "attr_value", "the sandbox is running")

	// The command sends these parameters bare.
	rebooted := o.does("op --operation reboot --params type=HARD web")
	hasFields(t, rebooted, "inputs.parameters.type=HARD")
	o.says("op --operation fly web", "Request error", "no such operation")
	o.does("op --operation stop web")
	o.does("check web")
	hasFields(t, o.shows("show web"), "status=ERROR")
	o.does("recover --check true web")
	hasFields(t, o.shows("update --name www --timeout 7200 --metadata team=b web"), "name=www", "timeout=7200", "status=ACTIVE")
	hasFields(t, o.shows("update --profile gold --profile-only true www"), "profile_name=gold")
	hasFields(t, c.get("/nodes/web-1"), "profile_name=box")
	o.shows("update --profile gold www")
	c.rest()
	hasFields(t, c.get("/nodes/web-1"), "profile_name=gold")
	hasFields(t, c.get("/clusters/www"), "metadata.team=b", `config={"node.name.format":"web-$I"}`, "policies=[]")

	// While Drover is frozen, an action stays open.
	c.cli("freeze")
	open := o.starts("expand www")
	o.says("shrink www", "Unable to scale in cluster", "has an action in progress")
	o.says("check www", "Request error", "ActionConflict")
	o.shows("action update --status CANCELLED " + open[:8])
	c.cli("resume")
	c.ends("CANCELLED", open)
	c.rest()
	o.says("action update --status CANCELLED "+open, "409", "has ended already")

	action := o.shows("action show " + keyOf(grown, "id").Text()[:8])
	hasFields(t, action, "action=CLUSTER_SCALE_OUT", "cause=RPC Request", "status=SUCCEEDED", "target_id="+keyOf(created, "id").Text())
	parts := strings.Fields(keyOf(action, "depends_on").Text())
	if len(parts) != 2 || len(keyOf(grown, "outputs.nodes_added").Items()) != 2 {
		t.Fatalf("scaling out by two was %s", grown.Text())
	}
	hasFields(t, o.shows("action show "+parts[0]), "action=NODE_CREATE", "cause=Derived Action", "depended_by="+keyOf(grown, "id").Text())
	// The name finds what was done under the one before.
	hasColumn(t, o.shows("action list --sort created_at:desc --filters 'cluster_id=www;action=CLUSTER_SCALE_OUT'"), "status", "CANCELLED", "SUCCEEDED")
	hasColumn(t, o.shows("event list --sort timestamp:desc --filters 'cluster_id=www;obj_type=CLUSTER;level=WARN'"), "action", "CLUSTER_SCALE_OUT")

	hasColumn(t, o.shows("policy binding list www"), "policy_id")
	hasColumn(t, o.shows("policy list --limit 1"), "id")
	hasColumn(t, o.shows("policy type list"), "name")
	hasColumn(t, o.shows("receiver list"), "id")
	o.says("policy attach --policy health www", "Request error", "`health` block", "`rollout` block")

	o.shows("create --profile box idle")
	hasColumn(t, o.shows("list --sort name:desc --limit 1"), "name", "www", "idle")
	hasColumn(t, o.shows("list --filters name=idle"), "status", "ACTIVE")
	o.does("delete --force --force-delete www")
	o.says("delete --force --wait idle", "accepted by action")
	hasColumn(t, o.shows("list"), "name")
	hasColumn(t, o.shows("node list"), "name", "a")
}

// Without --limit the command asks once, and goes on only if it is told where.
func TestOpenStackCommandListsPastAPage(t *testing.T) {
	t.Parallel()
	c := startSenlin(t)
	c.cli("freeze")
	for name, size := range map[string]int{"one": 1000, "two": 3} {
		c.starts("POST /clusters", fmt.Sprintf(`{"cluster": {"name": %q, "profile_id": "box", "desired_capacity": %d}}`, name, size))
	}
	if page := c.want(200, "GET /nodes", ""); len(keyOf(page, "nodes").Items()) != 1000 || keyOf(page, "next").IsZero() {
		t.Fatalf("the first page has %d nodes, and then %s", len(keyOf(page, "nodes").Items()), keyOf(page, "next").Text())
	}
	ids := strings.Fields(c.openstack().says("node list --full-id -f value -c id"))
	if distinct := slices.Compact(slices.Sorted(slices.Values(ids))); len(ids) != 1003 || len(distinct) != 1003 {
		t.Errorf("it lists %d nodes, of which %d differ", len(ids), len(distinct))
	}
}
