package nodes_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"drover/models"
	"drover/models/spec"
	"drover/services/fleettest"
	"drover/services/query"
)

const tagRule = "kind: Tag\nname: %s\nspec: %s\n"

func factsFrom(t *testing.T, text string) (facts spec.Values) {
	fleettest.Must(0, json.Unmarshal([]byte(text), &facts))(t)
	return facts
}

// ruled returns a node's tags and faults, once they are settled.
func ruled(f *fleettest.Fleet, link *fleettest.Link) string {
	f.Settle()
	node := f.Node(link.Session.Actor.ID)
	return fmt.Sprint(node.Tags, node.RuleFaults)
}

func TestRulesFollowFacts(t *testing.T) {
	t.Parallel()
	f := fleettest.New(t)
	a := f.Connect(f.Join("a"), factsFrom(t, `{"cpus": 16, "gpu": "x", "vendor": "Dell Inc.", "roles": ["Web", " ", "web", "db 2"]}`))
	b := f.Connect(f.Join("b", "big"), factsFrom(t, `{"cpus": 2, "vendor": "", "roles": []}`))
	f.Settle()
	for name, body := range map[string]string{"Big": "{rule: facts.cpus > 8}", "vendor": "{value: facts.vendor}", "role": "{value: facts.roles, rule: facts.cpus > 1}"} {
		fleettest.Must(f.Apply(tagRule, name, body))(t)
	}
	change := fleettest.Must(f.Apply(tagRule, "gpu", `{rule: facts.gpu != ""}`))(t)[0]
	if want := `The rule fails on 1 node, such as b, and leaves the tag off there: there is no fact "gpu".`; change.Reaches.Total != 1 || fmt.Sprint(change.Warnings) != "["+want+"]" {
		t.Errorf("the change is %+v", change)
	}
	expect := func(link *fleettest.Link, want string) {
		t.Helper()
		if got := ruled(f, link); got != want {
			t.Errorf("%s has %s, want %s", link.Session.Actor.Name, got, want)
		}
	}
	expect(a, "[big gpu role:db-2 role:web vendor:dell-inc.] []")
	expect(b, `[big] [{gpu there is no fact "gpu"}]`)

	fleettest.Must(0, a.Session.SetFacts(t.Context(), factsFrom(t, `{"cpus": 1, "vendor": "HPE"}`)))(t)
	fleettest.Must(0, b.Session.SetFacts(t.Context(), factsFrom(t, `{"cpus": 32, "gpu": "y", "vendor": "", "roles": ["db"]}`)))(t)
	expect(a, `[vendor:hpe] [{gpu there is no fact "gpu"}]`)
	expect(b, "[big gpu role:db] []")

	var listed []string
	for _, tag := range fleettest.Must(f.Nodes.Tags(t.Context(), f.Admin, query.List{}))(t).Items {
		listed = append(listed, fmt.Sprintf("%s=%d/%d/%t", tag.Name, tag.Nodes, tag.Faults, tag.Spec != nil))
	}
	if got, want := strings.Join(listed, " "), "big=1/0/true gpu=1/1/true role=1/0/true role:db=1/0/false vendor=1/0/true vendor:hpe=1/0/false"; got != want {
		t.Errorf("the tags are %s, want %s", got, want)
	}

	if _, err := f.Nodes.Retag(t.Context(), f.Admin, []string{"b"}, nil, []string{"gpu"}); err == nil || !strings.Contains(err.Error(), "from the tag rule gpu") {
		t.Errorf("taking a rule's tag off gives %v", err)
	}
	for _, name := range []string{"gpu", "BIG"} {
		fleettest.Must(0, f.Nodes.DeleteRule(t.Context(), f.Admin, name))(t)
	}
	expect(a, "[vendor:hpe] []")
	expect(b, "[big role:db] []")
}

func TestARuleThatExcludesCannotBeDeleted(t *testing.T) {
	t.Parallel()
	f := fleettest.New(t)
	fleettest.Must(f.Apply(tagRule+`---
{kind: StateTemplate, name: t, spec: {States: [{ResourceType: File, Properties: {DestinationPath: /f}}]}}
---
{kind: StateConfiguration, name: c, spec: {template: t, targets: {all: true, exclude: ["named:a"]}}}`, "named", "{value: node.name}"))(t)
	f.Join("a")
	f.Settle()
	if got := fleettest.Must(f.Events.List(t.Context(), f.Admin, query.List{}.Where("kind", "configuration.assigned")))(t); got.Total != 0 {
		t.Errorf("the node had the configuration before its tag: %+v", got.Items)
	}
	if err := f.Nodes.DeleteRule(t.Context(), f.Admin, "named"); !models.Refused(err, models.Conflict) {
		t.Errorf("deleting it gives %v", err)
	}
}

func TestTryingARuleChangesNothing(t *testing.T) {
	t.Parallel()
	f := fleettest.New(t)
	a := f.Connect(f.Join("a"), factsFrom(t, `{"rack": 7}`))
	f.Connect(f.Join("b"), factsFrom(t, `{"cpus": 1}`))
	trial := fleettest.Must(f.Nodes.TryRule(t.Context(), f.Admin, "rack", spec.Tag{Value: "facts.rack"}))(t)
	if got, want := fmt.Sprintln(trial.Nodes, trial.Matches.Total, trial.Tags, trial.Faults[0].Nodes.Nodes[0].Name, ruled(f, a)), "2 1 [{rack:7 1}] b [] []\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestASavedRulesOutcomeIsWhatItsTrialFinds(t *testing.T) {
	t.Parallel()
	f := fleettest.New(t)
	for name, facts := range map[string]string{"a": `{"racks": [7, 8]}`, "b": `{"racks": [7]}`, "c": `{"racks": []}`, "d": `{"cpus": 1}`} {
		f.Connect(f.Join(name, "rack:9"), factsFrom(t, facts))
	}
	f.Settle()
	fleettest.Must(f.Apply(tagRule, "other", "{rule: 'true'}"))(t)
	fleettest.Must(f.Apply(tagRule, "rack", "{value: facts.racks}"))(t)
	tag := fleettest.Must(f.Nodes.Tag(t.Context(), f.Admin, "rack"))(t)
	got := fleettest.Must(f.Nodes.RuleOutcome(t.Context(), f.Admin, *tag.ID))(t)
	want := fleettest.Must(f.Nodes.TryRule(t.Context(), f.Admin, tag.Name, *tag.Spec))(t)
	if fmt.Sprint(got) != fmt.Sprint(want) || got.Matches.Total != 2 || len(got.Faults) != 1 {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestFactNamesComeWithTheirCommonestValue(t *testing.T) {
	t.Parallel()
	f := fleettest.New(t)
	for name, facts := range map[string]string{"a": `{"site": "ams", "cpus": 2}`, "b": `{"site": "nyc"}`, "c": `{"site": "nyc"}`} {
		f.Connect(f.Join(name), factsFrom(t, facts))
	}
	f.Settle()
	if got := fmt.Sprint(fleettest.Must(f.Nodes.FactNames(t.Context(), f.Admin))(t)); got != `[{cpus 2} {site "nyc"}]` {
		t.Errorf("the names are %s", got)
	}
}
