package openstack_test

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"drover/models/spec"
	"drover/services/clusters/driver"
	"drover/services/clusters/driver/openstack/cloudtest"
)

const smallStack = "parameters: {size: s}"

func (r *rig) inspect(m driver.Machine) {
	r.Helper()
	r.ok(r.retry(func() error { return r.Driver.(driver.Inspector).Inspect(r.Context(), m) }))
}

func (r *rig) failStacks(reason string) {
	r.cloud.Set(func(s *cloudtest.Settings) { s.StackFault = reason })
}

func TestAStacksLife(t *testing.T) {
	r := heatRig(t)
	r.cloud.InjectOnce(cloudtest.LostAnswer, http.MethodPost, "/stacks")
	m := r.made("{parameters: {size: s, motd: hi, password: open-sesame}, timeout: 9, files: {a.sh: 'echo a'}, environment: {parameter_defaults: {x: 1}}}")
	r.holds(0, 0, 0, 1)
	s := r.stack()
	same(r, s.Name, "web-1-"+m.Key[:8])
	same(r, s.Tags, []string{"cluster_id=" + m.ClusterID, "cluster_node_id=" + m.NodeID.String(), "cluster_node_index=1", "drover_key=" + m.Key})
	same(r, []string{s.Files["a.sh"].Text(), s.Environment["parameter_defaults"].Text(), s.JoinToken()[:4]}, []string{"echo a", `{"x":1}`, "drv_"})
	same(r, s.Timeout, 9)

	details, err := r.Details(t.Context(), m)
	r.ok(err)
	r.lacks(spec.ObjectValue(details).Text(), s.JoinToken(), "open-sesame")
	same(r, details["outputs"].Items()[0].Fields()["output_value"].Text(), r.rests(m, driver.Healthy, "").Address)

	r.cloud.InjectOnce(cloudtest.LostAnswer, http.MethodPatch, m.ID)
	r.ok(r.update(&m, "parameters: {size: l}"))
	same(r, r.stack().Parameters, spec.Values{"size": spec.StringValue("l"), "drover_join": s.Parameters["drover_join"]})
	same(r, r.stack().Actions, []string{"CREATE", "UPDATE"})

	m.ClusterID, m.Index = "", -1
	r.ok(r.label(m))
	r.ok(r.label(m))
	same(r, r.stack().Tags, []string{"cluster_node_id=" + m.NodeID.String(), "drover_key=" + m.Key})
	same(r, len(r.stack().Actions), 3)

	r.ok(r.destroy(m))
	r.holds(0, 0, 0, 0)
	r.rests(m, driver.Gone, "")
}

func TestOnlyACheckFindsABrokenStack(t *testing.T) {
	r := heatRig(t)
	m := r.made(smallStack)
	r.inspect(m)
	r.isBusy(m)
	r.rests(m, driver.Healthy, "CHECK_COMPLETE")
	r.cloud.BreakStack(m.ID)
	r.rests(m, driver.Healthy, "")
	r.inspect(m)
	r.rests(m, driver.Sick, "the server could not be found")
	m.Index++
	r.refused(r.label(m), "CHECK_FAILED")
}

func TestFaultsOfATemplateAreRefused(t *testing.T) {
	r := heatRig(t)
	for properties, words := range map[string]string{
		"{}":                           "(size) was not provided",
		"parameters: {size: s, sz: s}": "(sz) was not defined",
		"template: {resources: {}}":    "version not found",
		"template_url: https://templates.example.com/none":                                                  "Could not retrieve",
		"template: {heat_template_version: 2021-04-16, resources: {a: {type: a.yaml}}}":                     "(a.yaml) could not be found",
		"{template: {heat_template_version: 1, parameters: {n: {type: number}}}, parameters: {n: hunter2}}": `"(hidden)" is not a number`,
	} {
		m := r.machine(properties)
		r.refused(r.Verify(t.Context(), m), words)
		r.refused(r.create(&m), words)
	}
	r.holds(0, 0, 0, 0)
	same(r, r.passing, nil)
}

func TestAnyNodeCanNameAStack(t *testing.T) {
	r := heatRig(t)
	for _, name := range []string{"1st", "节点~1", strings.Repeat("n", 253)} {
		m := r.machine(smallStack)
		m.Name = name
		r.ok(r.create(&m))
	}
	r.holds(0, 0, 0, 3)
}

func TestWhichStacksGetAnAgent(t *testing.T) {
	for properties, want := range map[string]bool{
		smallStack: true, "{agent: no, " + smallStack + "}": false, "template: {heat_template_version: 2021-04-16}": false,
		"{" + byURL + ", " + smallStack + "}": false, "{agent: yes, " + byURL + ", " + smallStack + "}": true,
	} {
		t.Run(properties, func(t *testing.T) {
			r := heatRig(t)
			m := r.made(properties)
			same(r, []bool{r.kind.Agent(m.Properties), r.stack().JoinToken() != ""}, []bool{want, want})
		})
	}
	t.Run("later", func(t *testing.T) {
		r := heatRig(t)
		m := r.made("template: {heat_template_version: 2021-04-16}")
		r.refused(r.update(&m, smallStack), "only a new stack")
	})
}

func TestAFailedStack(t *testing.T) {
	r := heatRig(t)
	r.failStacks("no room for open-sesame")
	m := r.machine("parameters: {size: s, password: open-sesame}")
	r.ok(r.create(&m))
	r.rests(m, driver.Sick, "CREATE_FAILED: no room for (hidden)")
	r.inspect(m)
	r.rests(m, driver.Sick, "CREATE_FAILED")

	r.refused(r.destroy(m), "DELETE_FAILED")
	r.failStacks("")
	r.ok(r.destroy(m))

	r.failStacks("no room")
	m = r.machine("{disable_rollback: no, " + smallStack + "}")
	r.ok(r.create(&m))
	r.rests(m, driver.Gone, "ROLLBACK_COMPLETE: no room")
	r.ok(r.destroy(m))
	r.holds(0, 0, 0, 0)
}

func TestAFailedUpdateIsRefusedAndCanBeRepeated(t *testing.T) {
	for disable, state := range map[string]driver.State{"yes": driver.Sick, "no": driver.Healthy} {
		t.Run(disable, func(t *testing.T) {
			r := heatRig(t)
			m := r.made(smallStack)
			next := "{disable_rollback: " + disable + ", parameters: {size: l}}"
			r.failStacks("no room")
			r.refused(r.update(&m, next), "no room")
			r.rests(m, state, "no room")
			r.refused(r.update(&m, next), "no room")
			r.failStacks("")
			r.ok(r.update(&m, next))
			same(r, r.stack().Actions, []string{"CREATE", "UPDATE", "UPDATE", "UPDATE"})
			same(r, r.stack().Parameters["size"].Text(), "l")
		})
	}
}

func TestAdoptingAStack(t *testing.T) {
	r := heatRig(t)
	id := r.cloud.AddStack(cloudtest.Stack{
		Name: "shop", Template: cloudtest.Template(), Tags: []string{"theirs"}, Timeout: 9, Files: r.values("a.sh: echo"),
		Parameters:  r.values("{size: s, password: open-sesame, drover_join: 'install --join-token drv_old'}"),
		Environment: r.values("parameter_defaults: {x: 1}"),
	})
	for _, identity := range []string{id, "shop"} {
		m, found := r.adopt(identity)
		same(r, found.ID, id)
		same(r, m.Properties, r.properties("{agent: no, disable_rollback: no, timeout: 9, parameters: {size: s, motd: hello}, files: {a.sh: echo}, environment: {parameter_defaults: {x: 1}}}"))
		same(r, len(found.Warnings), 1)
	}
	for _, identity := range []string{"none", cloudtest.ID("none"), "../..", ""} {
		_, err := r.Read(t.Context(), identity)
		r.refused(err, "stack")
	}

	m, _ := r.adopt(id)
	r.ok(r.update(&m, "{agent: no, parameters: {size: l}}"))
	same(r, slices.Sorted(maps.Keys(r.stack().Parameters)), []string{"drover_join", "password", "size"})
	same(r, slices.Contains(r.stack().Tags, "theirs"), true)

	_, err := r.Snapshot(t.Context(), m, "x")
	r.refused(err, "no image")
	r.refused(r.Reboot(t.Context(), m, true), "cannot")
	r.refused(r.Rebuild(t.Context(), m), "cannot")
	for range 2 {
		r.ok(r.Operate(t.Context(), m, spec.Operation{Name: "abandon"}))
	}
	r.rests(m, driver.Gone, "")
}
