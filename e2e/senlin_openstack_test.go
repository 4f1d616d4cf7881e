package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"drover/models"
	"drover/models/spec"
	"drover/services/clusters/driver/openstack/cloudtest"
)

func TestOpenStackCommandOnNodes(t *testing.T) {
	t.Parallel()
	c := startSenlin(t)
	o := c.openstack()
	c.addProfile("gold", `{"facts": {"tier": "gold"}}`)
	web := keyOf(o.shows("create --profile box --desired-capacity 2 --config node.name.format=web-$2I web"), "id").Text()
	c.rest()

	made := o.shows("node create --profile box --role db --metadata rack=7 --metadata row=b solo")
	hasFields(t, made, "name=solo", "index=-1", "cluster_id=", "role=db", "profile_name=box", "tainted=false")
	id := keyOf(made, "id").Text()
	hasFields(t, o.shows("node create --profile box --cluster web extra"), "name=extra", "index=3", "cluster_id="+web)
	o.says("node create --profile nope x", "400", `there is no profile "nope"`)
	c.rest()
	hasFields(t, c.get("/clusters/web"), "desired_capacity=3")
	first := keyOf(o.shows("node show "+id[:8]), "physical_id").Text()
	o.says("node show --details solo", "ACTIVE", "the sandbox is running", first, `"rack": "7"`)
	o.says("node show nope", "Node not found: nope")

	all := o.shows("node list --sort name --full-id")
	ids := columnOf(all, "id")
	hasColumn(t, all, "name", "extra", "solo", "web-01", "web-02")
	hasColumn(t, all, "cluster_id", web, "", web, web)
	hasColumn(t, o.shows("node list --filters name=solo"), "id", id[:8])
	for flags, want := range map[string][]string{
		"--sort index:desc,name":                                 {"extra", "web-02", "web-01", "solo"},
		"--sort name --cluster web":                              {"extra", "web-01", "web-02"},
		"--sort name --cluster " + web[:8] + " --limit 2":        {"extra", "web-01", "web-02"},
		"--sort name:desc --limit 1":                             {"web-02", "web-01", "solo", "extra"},
		"--sort name --limit 5000":                               {"extra", "solo", "web-01", "web-02"},
		"--sort name --marker " + id:                             {"web-01", "web-02"},
		"--sort name --limit 1 --marker " + ids[0]:               {"solo", "web-01", "web-02"},
		"--sort name --marker " + ids[3]:                         {},
		"--sort name --filters name=solo --filters name=web-02":  {"solo", "web-02"},
		"--sort name --limit 1 --filters 'name=solo;name=extra'": {"extra", "solo"},
		"--filters 'status=ACTIVE;name=extra'":                   {"extra"},
		"--filters status=ERROR":                                 {},
	} {
		hasColumn(t, o.shows("node list "+flags), "name", want...)
	}
	o.says("node list --cluster nope", "400", `there is no cluster "nope"`)
	o.says("node list --sort colour", "400", "init_at")
	o.says("node list --marker "+id[:8], "400", "not the full id")

	// With a name, the command also sends a null role and empty metadata.
	o.says("node update --name lone solo", "lone", "db", `"row": "b"`)
	o.shows("node update --role cache --metadata rack=8 --tainted true lone")
	hasFields(t, c.get("/nodes/lone"), "role=cache", `metadata={"rack":"8"}`, "tainted=true")
	o.says("node update --profile host lone", "400", "drover.host-1.0")
	o.shows("node update --profile gold lone")
	c.rest()
	hasFields(t, o.shows("node show lone"), "profile_name=gold", "physical_id="+first, "role=cache")

	// The command crashes after its operation is accepted.
	o.does("node op --operation stop lone")
	o.does("node check lone")
	hasFields(t, o.shows("node show lone"), "status=ERROR")
	o.does("node recover --check true lone")
	after := c.get("/nodes/" + id)
	hasFields(t, after, "status=ACTIVE", "name=lone", "data.recovery=RECREATE")
	second := keyOf(after, "physical_id").Text()
	o.does("node recover --check true lone")
	hasFields(t, c.get("/nodes/lone"), "physical_id="+second)
	o.does("node recover lone")
	third := keyOf(c.get("/nodes/lone"), "physical_id").Text()
	if first == second || second == third || third == "" {
		t.Errorf("its machines were %q, %q and %q", first, second, third)
	}

	adopt := "node adopt --type drover.sandbox-1.0 --identity " + third
	o.says(adopt, "409", "already the node lone")
	call[models.Action](c.server, "DELETE", "/nodes/lone?release=true", "")
	c.rest()
	o.says(adopt+" --preview", "node_preview", "drover.sandbox", `"tier": "gold"`)
	// The interactive mode would lose the quotes of JSON.
	overriding := func(flags string) spec.Value {
		got := finish(t, c.openstackCommand(strings.Fields("cluster "+adopt+` -f json --overrides {"facts":{"tier":"tin"}} `+flags)...))
		return fromJSON[spec.Value](t, got.stdout+got.stderr)
	}
	if preview := keyOf(overriding("--preview"), "node_preview").Text(); !strings.Contains(preview, `"tier": "tin"`) {
		t.Errorf("the preview is\n%s", preview)
	}
	hasColumn(t, o.shows("node list --sort name"), "name", "extra", "web-01", "web-02")
	hasColumn(t, o.shows("profile list --sort name"), "name", "box", "broken", "gold", "host")
	hasFields(t, overriding("--name kept --role spare --metadata from=before --snapshot"),
		"name=kept", "role=spare", "status=ACTIVE", "index=-1", "physical_id="+third, "profile_name=prof-kept")
	hasFields(t, c.get("/nodes/kept"), "metadata.from=before")
	o.says("profile show prof-kept", `"tier": "tin"`, "drover-snapshot-")
	o.says("node adopt --type drover.sandbox-1.0 --identity nothing", "400", "there is no sandbox")

	o.shows("node update --name extra kept")
	o.says("node show extra", "Multiple")
	o.says("node delete --force extra", "failed due to", "Multiple")
	o.does("node delete --force " + ids[0][:8])
	o.does("node delete --force --force-delete extra")
	hasColumn(t, o.shows("node list --sort name"), "name", "web-01", "web-02")
	hasFields(t, c.get("/clusters/web"), "desired_capacity=2")

	// Actions and events outlive their target.
	hasColumn(t, o.shows("action list --limit 1 --filters 'action=NODE_RECOVER;target_id="+id+"'"), "status", "SUCCEEDED", "SUCCEEDED", "SUCCEEDED")
	events := o.shows("event list --limit 3 --filters 'obj_id=" + id + ";action=NODE_CREATE;action=NODE_DELETE'")
	hasColumn(t, events, "status", "start", "end", "start", "end")
	hasFields(t, o.shows("event show "+columnOf(events, "id")[3]), "obj_id="+id, "obj_name=lone", "obj_type=NODE", "action=NODE_DELETE", "level=INFO", "user_id=admin")
}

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

func TestOpenStackCommandOnProfiles(t *testing.T) {
	t.Parallel()
	c := startSenlin(t)
	o := c.openstack()
	o.says("build info", `"revision"`)
	if names := columnOf(o.shows("profile type list"), "name"); !slices.Contains(names, "os.nova.server") || !slices.Contains(names, "drover.sandbox") {
		t.Errorf("the types are %v", names)
	}
	hasFields(t, o.shows("profile type show os.nova.server-1.0"), "name=os.nova.server-1.0", "schema.flavor.type=String", "schema.flavor.required=true",
		"schema.flavor.updatable=true", "schema.context.updatable=false", "schema.networks.type=List", "schema.networks.schema.*.schema.network.type=String")
	hasFields(t, o.shows("profile type ops drover.sandbox-1.0"), `operations.reboot.parameters.type.constraints=[{"constraint":["SOFT","HARD"],"type":"AllowedValues"}]`)
	o.says("profile type show nope-1.0", "Profile Type not found")

	// The command sends this version as a number.
	o.file("gold.yaml", "type: drover.sandbox\nversion: 1.0\nproperties:\n  facts: {tier: gold}\n")
	o.file("bad.yaml", "type: drover.sandbox\nversion: 1.0\nproperties:\n  fact: {}\n")
	hasFields(t, o.shows("profile validate --spec-file gold.yaml"), "id=", "type=drover.sandbox-1.0")
	o.says("profile validate --spec-file bad.yaml", "400", "properties.fact", "facts")
	hasFields(t, o.shows("profile create --spec-file gold.yaml --metadata team=a gold"), "name=gold", "type=drover.sandbox-1.0", "user_id=admin")
	o.says("profile create --spec-file gold.yaml GOLD", "400", "there is already a profile")
	o.says("profile update --name 黄金 gold", "黄金", `"team": "a"`, `"tier": "gold"`)
	o.says("profile update --metadata team=b 黄金", `"team": "b"`)
	hasColumn(t, o.shows("profile list --limit 1"), "name", "host", "box", "broken", "黄金")
	hasColumn(t, o.shows("profile list --sort name:desc --filters type=drover.sandbox-1.0"), "name", "黄金", "broken", "box")
	o.shows("create --profile box idle")
	o.says("profile delete --force box", "409", "in use by cluster idle", "Failed to delete 1")
	o.says("profile delete --force 黄金 broken", "Profile deleted")
	o.says("profile show broken", "Profile not found")

	// Specs as Senlin's users have them. The command reads a stack's template itself, and adds keys of its own.
	cloud := cloudtest.New(t)
	call[spec.Value](c.server, "PUT", "/connections/cloud", jsonText(t, cloud.Connection()))
	o.file("server.yaml", "type: os.nova.server\nversion: 1.0\nconnection: cloud\nproperties:\n  flavor: 1\n  image: debian\n  admin_pass: hunter2\n  networks:\n    - network: private\n")
	if shown := o.says("profile create --spec-file server.yaml server", "os.nova.server-1.0", "private", spec.Hidden); strings.Contains(shown, "hunter2") {
		t.Errorf("the password is shown:\n%s", shown)
	}
	o.file("template.yaml", "heat_template_version: 2014-10-16\nresources:\n  random: {type: 'OS::Heat::RandomString'}\n")
	o.file("stack.yaml", "type: os.heat.stack\nversion: 1.0\nproperties:\n  template: template.yaml\n")
	o.says("profile create --spec-file stack.yaml stack", "os.heat.stack-1.0", "OS::Heat::RandomString")
	o.shows("node create --profile stack heat")
	c.rest()
	o.says("node show --details heat", "ACTIVE", "CREATE_COMPLETE", cloud.Stacks()[0].ID)
	cloud.RemoveStack(cloud.Stacks()[0].ID)
	o.says("node show --details heat", "Error", `"message"`)

	// A command of its own, with the endpoint as it may also be typed.
	cmd := c.openstackCommand("cluster", "list", "-f", "value", "-c", "name")
	cmd.Env = append(cmd.Env, "OS_ENDPOINT="+c.url+senlinRoot+"/")
	if got := finish(t, cmd); got != (outcome{stdout: "idle\n"}) {
		t.Errorf("the list is %+v", got)
	}
	c.as = "dra_WRONG"
	if got := finish(t, c.openstackCommand("cluster", "list")); got.status == 0 || !strings.Contains(got.stderr, "401") {
		t.Errorf("with a wrong token: %+v", got)
	}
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
