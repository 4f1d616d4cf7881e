//go:build long

package e2e

import (
	"slices"
	"strings"
	"testing"

	"drover/models"
	"drover/models/spec"
	"drover/services/clusters/driver/openstack/cloudtest"
)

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
