package policies_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/database/dbtest"
	"drover/services/fleettest"
	"drover/services/policies"
	"drover/services/query"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

func must[T any](value T, err error) func(testing.TB) T { return fleettest.Must(value, err) }

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func refused(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want one with %q", err, want)
	}
}

func document(kind, name, body string) string {
	return fmt.Sprintf("kind: %s\nname: %s\nspec: %s\n---\n", kind, name, body)
}

func policy(name, body string) string { return document("Policy", name, body) }

// newFleet has the configurations site and extra, and the model m with these steps.
func newFleet(t *testing.T, steps string) *fleettest.Fleet {
	t.Parallel()
	f := fleettest.New(t)
	apply(f, document("StateTemplate", "t", "{States: [{ResourceType: File, Properties: {DestinationPath: /f}}]}"),
		document("StateConfiguration", "site", "{template: t, targets: {exclude: [spare]}}"), document("StateConfiguration", "extra", "{template: t}"),
		document("Model", "m", "{steps: "+steps+"}"))
	return f
}

func apply(f *fleettest.Fleet, documents ...string) []models.Change {
	f.T.Helper()
	return must(f.Apply("%s", strings.Join(documents, "")))(f.T)
}

func active(f *fleettest.Fleet) []models.ActiveModel {
	f.Settle()
	return must(f.Policies.ActiveModels(f.T.Context(), f.Admin, query.List{Limit: 1000}))(f.T).Items
}

// bound returns "node policy #number" for each active model.
func bound(f *fleettest.Fleet) (lines []string) {
	for _, a := range active(f) {
		lines = append(lines, a.NodeName+" "+a.Title())
	}
	return lines
}

func names(r models.Reach) (list []string) {
	for _, node := range r.Nodes {
		list = append(list, node.Name)
	}
	return list
}

func TestTheFirstFitWins(t *testing.T) {
	f := newFleet(t, "[approve]")
	for _, node := range [][]string{{"a", "web", "eu"}, {"b", "web"}, {"c", "web"}, {"d", "db"}, {"e", "lab"}} {
		f.Join(node[0], node[1:]...)
	}
	f.Settle()
	// By name, the default and the wider policies are saved first.
	changes := apply(f,
		policy("a-rest", "{default: true, model: m}"),
		policy("b-any", "{order: 30, tags: [db, web], match: ANY, model: m}"),
		policy("c-one", "{order: 20, tags: web, maximum: 1, model: M}"),
		policy("d-all", "{order: 10, tags: [web, EU], model: m}"),
		policy("e-off", "{order: 1, tags: [lab], enabled: no, model: m}"))
	var foreseen [][]string
	for _, c := range changes {
		foreseen = append(foreseen, names(c.Reaches))
	}
	same(t, "what each was to take", foreseen, [][]string{{"e"}, {"c", "d"}, {"b"}, {"a"}, nil})
	same(t, "bound", bound(f), []string{"e a-rest #1", "c b-any #1", "d b-any #2", "b c-one #1", "a d-all #1"})

	var why []string
	for _, line := range must(f.Policies.Why(t.Context(), f.Admin, "c"))(t).Policies {
		why = append(why, fmt.Sprintf("%s %s: %s", line.Policy, line.Fit, line.Reason))
	}
	same(t, "why", why, []string{
		"e-off misses: lacks lab", "d-all misses: lacks eu", "c-one full: tagged web, but the policy is at its maximum of 1",
		"b-any bound: tagged web", "a-rest later: the default takes any node, but b-any comes first",
	})
}

func TestRuleTagsComeBeforeTheDefaultPolicy(t *testing.T) {
	f := newFleet(t, "[approve]")
	apply(f, document("Tag", "big", `{rule: node.name.startsWith("big")}`), policy("big", "{tags: [big], model: m}"), policy("rest", "{default: true, model: m}"))
	f.Join("big-1")
	f.Join("small")
	same(t, "bound", bound(f), []string{"big-1 big #1", "small rest #1"})
}

func TestAMaximumHoldsAcrossServers(t *testing.T) {
	f := newFleet(t, "[approve]")
	servers := []*fleettest.Fleet{f, fleettest.On(t, f.URL)}
	apply(f, policy("web", "{tags: [web], maximum: 10, model: m}"))
	var joins sync.WaitGroup
	for i := range 50 {
		joins.Go(func() { servers[i%2].Join(fmt.Sprint("n", i), "web") })
	}
	joins.Wait()
	numbers := func() (list []int) {
		for _, a := range active(f) {
			list = append(list, a.Number)
		}
		return list
	}
	same(t, "numbers", numbers(), []int{1, 2, 3, 4, 5, 6, 7, 8, 9, 10})

	// A node that no longer fits gives its place to one that waits, as the dry run said.
	first := active(f)[0]
	must(f.Nodes.Retag(t.Context(), f.Admin, []string{first.NodeName}, nil, []string{"web"}))(t)
	same(t, "fits", active(f)[0].Fits, false)
	selection := spec.Removal{ActiveModels: []string{first.ID.String()[:8]}}
	foreseen := must(f.Policies.Remove(t.Context(), f.Admin, selection, true))(t)
	same(t, "left unbound", names(foreseen.Unbound), []string{first.NodeName})
	same(t, "numbers after a dry run", numbers(), []int{1, 2, 3, 4, 5, 6, 7, 8, 9, 10})
	selection.Plan = foreseen.Plan
	must(f.Policies.Remove(t.Context(), f.Admin, selection, false))(t)
	same(t, "numbers", numbers(), []int{2, 3, 4, 5, 6, 7, 8, 9, 10, 11})
	same(t, "successor", names(foreseen.Binds[0].Nodes), []string{active(f)[9].NodeName})

	// So does one that is deleted.
	must(0, f.DeleteNode(t.Context(), f.Admin, active(f)[0].NodeName))(t)
	fleettest.Eventually(t, "numbers", "[3 4 5 6 7 8 9 10 11 12]", func() string { return fmt.Sprint(numbers()) })
}

func TestActiveModelsAreFrozen(t *testing.T) {
	f := newFleet(t, "[approve, apply: site]")
	apply(f, policy("web", "{tags: [web], model: m}"))
	f.Join("a", "web")
	marks := func() string {
		a := active(f)[0]
		return fmt.Sprintf("%s fits=%t changed=%t deleted=%t", a.Title(), a.Fits, a.ModelChanged, a.PolicyDeleted)
	}
	same(t, "at first", marks(), "web #1 fits=true changed=false deleted=false")
	apply(f, document("Model", "m", "{description: words, steps: [approve, apply: site]}"))
	same(t, "with a description", marks(), "web #1 fits=true changed=false deleted=false")
	change := apply(f, document("Model", "m", "{steps: [apply: extra]}"), policy("web", "{tags: [db], maximum: 1, model: m}"))[0]
	same(t, "edited", marks(), "web #1 fits=false changed=true deleted=false")
	same(t, "warnings", len(change.Warnings), 1)

	refused(t, f.Policies.DeleteModel(t.Context(), f.Admin, "m"), "model m is in use by policy web")
	refused(t, f.States.DeleteConfiguration(t.Context(), f.Admin, "extra"), "in use by model m")
	must(0, f.Policies.DeletePolicy(t.Context(), f.Admin, "web"))(t)
	must(0, f.Policies.DeleteModel(t.Context(), f.Admin, "m"))(t)
	refused(t, f.States.DeleteConfiguration(t.Context(), f.Admin, "site"), "in use by the active models of policy web")
	same(t, "deleted", marks(), "web #1 fits=true changed=true deleted=true")
	same(t, "its second step", must(f.Policies.ActiveModel(t.Context(), f.Admin, "a"))(t).Model.Steps[1].Name, "apply site")

	must(f.Policies.Remove(t.Context(), f.Admin, spec.Removal{All: true, Policy: "web"}, false))(t)
	must(0, f.States.DeleteConfiguration(t.Context(), f.Admin, "site"))(t)
}

func TestAStalePreviewIsRefused(t *testing.T) {
	f := newFleet(t, "[approve]")
	apply(f, policy("web", "{tags: [web], model: m}"))
	f.Join("a", "web")
	f.Settle()
	all := spec.Removal{All: true}
	all.Plan = must(f.Policies.Remove(t.Context(), f.Admin, all, true))(t).Plan
	apply(f, document("Model", "m", "{steps: [apply: site]}"))
	_, err := f.Policies.Remove(t.Context(), f.Admin, all, false)
	same(t, "stale", models.Refused(err, models.Stale), true)
	same(t, "bound", bound(f), []string{"a web #1"})
}

func TestTheTableKeepsItsOrder(t *testing.T) {
	f := newFleet(t, "[approve]")
	order := func() (list []string) {
		for _, p := range must(f.Policies.Policies(t.Context(), f.Admin, query.List{}))(t).Items {
			list = append(list, p.Name)
		}
		return list
	}
	apply(f, policy("rest", "{default: true, model: m}"), policy("c", "{order: 5, tags: x, model: m}"), policy("b", "{order: 5, tags: x, model: m}"))
	apply(f, policy("a", "{tags: x, model: m}"))
	same(t, "order", order(), []string{"b", "c", "a", "rest"})
	same(t, "position", must(f.Policies.MovePolicy(t.Context(), f.Admin, "a", 2))(t).Position, 2)
	must(f.Policies.MovePolicy(t.Context(), f.Admin, "b", 4))(t)
	same(t, "saved again without an order", apply(f, policy("a", "{tags: x, model: m}"))[0].Action, models.Unchanged)
	same(t, "order", order(), []string{"a", "c", "b", "rest"})

	_, err := f.Apply("%s", policy("other", "{default: true, model: m}"))
	refused(t, err, "fleet.yaml:3: default: policy rest is the default already")
	_, err = f.Apply("%s", policy("other", "{default: true, model: m}")+policy("rest", "{default: true, model: m}"))
	refused(t, err, "fleet.yaml:7: default: policy other is the default already")
	apply(f, policy("other", "{default: true, model: m}"), policy("rest", "{tags: x, model: m}"))
	same(t, "order", order(), []string{"a", "c", "b", "rest", "other"})

	exported := string(must(f.Files.Export(t.Context(), f.Admin))(t))
	same(t, "an export changes something", slices.ContainsFunc(apply(f, exported), func(c models.Change) bool { return c.Action != models.Unchanged }), false)
}

func TestStepsAsPeopleWriteThem(t *testing.T) {
	f := newFleet(t, "[approve]")
	for _, steps := range []string{"[{approve: }]", "[approve: {}]", "[Approve: yes]", "[APPROVE]", `[approve: ""]`, "[approve: true]"} {
		same(t, steps, apply(f, document("Model", "m", "{steps: "+steps+"}"))[0].Action, models.Unchanged)
	}
	for body, want := range map[string]string{
		document("Model", "x", "{steps: []}"):                            "steps: a model has from 1 to 100 steps",
		document("Model", "x", "{steps: [aprove]}"):                      `did you mean "approve"?`,
		document("Model", "x", "{steps: [apply]}"):                       "steps[0]: the step does nothing",
		document("Model", "x", "{steps: [approve: false]}"):              "steps[0].approve: to do without approval",
		document("Model", "x", "{steps: [approve: {timeout: 1h}]}"):      "timeout and attempts go beside it",
		document("Model", "x", "{steps: [{approve: , apply: site}]}"):    "a step does one thing",
		document("Model", "x", "{steps: [approve, apply: sight]}"):       `fleet.yaml:3: steps[1].apply: there is no configuration "sight"`,
		document("Model", "x", "{steps: [{apply: site, timeout: 5ms}]}"): "steps[0].timeout: this must be from 1 second",
		document("Model", "x", "{steps: [{apply: site, attempts: -1}]}"): "steps[0].attempts: this must be from 1 to 100",
		policy("x", "{model: m}"):                                        "tags: a policy needs at least one tag",
		policy("x", "{tags: a, model: n}"):                               `model: there is no model "n"`,
		policy("x", "{tags: a, model: m, maximum: -1}"):                  "maximum: this must be from 0",
	} {
		_, err := f.Apply("%s", body)
		refused(t, err, want)
	}
}

func TestWhatIfARuleWereSaved(t *testing.T) {
	f := newFleet(t, "[approve]")
	apply(f, policy("big", "{tags: [big], model: m}"))
	f.Join("a")
	f.Settle()
	change := must(database.Save(t.Context(), f.DB, true, f.Admin, models.Edit[spec.Tag]{Name: "big", Spec: spec.Tag{Rule: "true"}}, policies.Foreseen(f.Nodes.SaveRule)))(t)
	same(t, "warnings", change.Warnings, []string{"Policy big then binds 1 node, such as a, to model m."})
	same(t, "bound", bound(f), nil)
}
