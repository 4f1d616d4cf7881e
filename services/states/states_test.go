package states_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/database/dbtest"
	"drover/services/fleettest"
	"drover/services/query"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

func must[T any](value T, err error) func(testing.TB) T { return fleettest.Must(value, err) }

const motd = `
kind: StateTemplate
name: motd
spec:
  Parameters: {port: {Type: Number, Default: 80}}
  States: [{ResourceType: File, Properties: {DestinationPath: /etc/motd, Contents: "%s"}}]
---
`

const base = `
kind: StateConfiguration
name: %s
spec: %s
---
`

// holders returns "node: reason" for each node that has a configuration.
func holders(f *fleettest.Fleet, configuration string) (held []string) {
	f.Settle()
	for _, a := range must(f.States.Assignments(f.T.Context(), f.Admin, query.List{Limit: 1000}.Where("configuration", configuration)))(f.T).Items {
		held = append(held, a.NodeName+": "+a.Reason)
	}
	return held
}

func TestTargets(t *testing.T) {
	f := fleettest.New(t)
	f.Join("a", "web", "eu")
	f.Join("b", "web")
	c := f.Join("c", "db", "lab")
	must(f.Apply(motd, "hello"))(t)
	for targets, want := range map[string][]string{
		"{}":                                       nil,
		"{exclude: [lab]}":                         nil,
		"{tags: [WEB]}":                            {"a: tagged web", "b: tagged web"},
		"{tags: [web, eu]}":                        {"a: tagged eu and web"},
		"{tags: [web], exclude: [eu]}":             {"b: tagged web"},
		"{tags: [eu], nodes: [B]}":                 {"a: tagged eu", "b: named as a target"},
		"{nodes: [c], exclude: [lab]}":             nil,
		"{nodes: ['" + c.ID.String()[:8] + "']}":   {"c: named as a target"},
		"{all: true, exclude: [nothing, web, eu]}": {"c: all nodes are targets"},
	} {
		must(f.Apply(base, "base", "{template: motd, targets: "+targets+"}"))(t)
		if diff := cmp.Diff(want, holders(f, "base")); diff != "" {
			t.Errorf("%s (-want +got):\n%s", targets, diff)
		}
	}
}

// Whatever the order in which tags and targets change, on either of two servers, each node ends with what they say.
func TestTargetsFollowConcurrentChanges(t *testing.T) {
	f := fleettest.New(t)
	servers := []*fleettest.Fleet{f, fleettest.On(t, f.URL)}
	tags := []string{"red", "green", "blue"}
	must(f.Apply(motd, "hello"))(t)
	for i := range 8 {
		f.Join(fmt.Sprint("n", i))
	}
	for round := range uint64(5) {
		var editors sync.WaitGroup
		for editor := range uint64(6) {
			editors.Go(func() {
				random := rand.New(rand.NewPCG(round, editor))
				for range 8 {
					server, tag := servers[random.IntN(2)], []string{tags[random.IntN(3)]}
					refs := []string{fmt.Sprint("n", random.IntN(8)), fmt.Sprint("n", random.IntN(8))}
					var err error
					switch random.IntN(3) {
					case 0:
						_, err = server.Apply(base+base, "one", "{template: motd, targets: {tags: "+tag[0]+"}}", "two", "{template: motd, targets: {all: true, exclude: "+tag[0]+"}}")
					case 1:
						_, err = server.Nodes.Retag(t.Context(), f.Admin, refs, tag, nil)
					default:
						_, err = server.Nodes.Retag(t.Context(), f.Admin, refs, nil, tag)
					}
					if err != nil {
						t.Error(err)
					}
				}
			})
		}
		editors.Wait()
		tag := must(f.States.Configuration(t.Context(), f.Admin, "one"))(t).Spec.Targets.Tags[0]
		var one, two []string
		for _, node := range must(f.Nodes.List(t.Context(), f.Admin, query.List{}))(t).Items {
			if slices.Contains(node.Tags, tag) {
				one = append(one, node.Name+": tagged "+tag)
			} else {
				two = append(two, node.Name+": all nodes are targets")
			}
		}
		if diff := cmp.Diff([][]string{one, two}, [][]string{holders(f, "one"), holders(f, "two")}); diff != "" {
			t.Fatalf("round %d (-want +got):\n%s", round, diff)
		}
	}
}

func TestALostJobIsMadeGoodByTheSweep(t *testing.T) {
	f := fleettest.New(t)
	f.Join("a")
	must(f.Apply(motd+base, "hello", "base", "{template: motd, targets: {tags: web}}"))(t)
	f.Settle()
	must(0, f.DB.Read(t.Context()).Exec("WITH tagged AS (UPDATE nodes SET tags = '{web}') UPDATE node_states SET targets_due_at = now()").Error)(t)
	if got := holders(f, "base"); len(got) != 1 {
		t.Errorf("holders are %q", got)
	}
}

func TestATemplateChangeRevisesOnlyItsFollowers(t *testing.T) {
	f := fleettest.New(t)
	f.Join("a", "web")
	f.Join("b", "db")
	must(f.Apply(motd+base+base, "one", "follows", "{template: motd, targets: {tags: web}}", "pinned", "{template: MOTD@v1, targets: {tags: db}}"))(t)
	f.Settle()
	change := must(f.Apply(motd, "two"))(t)[0]
	if change.Version != 2 || change.Reaches.Total != 1 || change.Reaches.Nodes[0].Name != "a" || !strings.Contains(change.Diff, "+      Contents: two") {
		t.Errorf("the change is %+v", change)
	}
	for name, want := range map[string]int{"follows": 2, "pinned": 1} {
		if c := must(f.States.Configuration(t.Context(), f.Admin, name))(t); c.Revision != want || c.TemplateVersion != want {
			t.Errorf("%s is at revision %d with version %d, want %d", name, c.Revision, c.TemplateVersion, want)
		}
	}
	if old := must(f.States.Template(t.Context(), f.Admin, "motd@1"))(t); !strings.Contains(old.Source, "Contents: one") || len(old.Versions) != 2 {
		t.Errorf("version 1 is %+v", old)
	}
}

func TestATemplateCannotBreakItsFollowers(t *testing.T) {
	f := fleettest.New(t)
	must(f.Apply(motd+base, "one", "base", "{template: motd}"))(t)
	needy := strings.Replace(motd, "{port:", "{site: {}, port:", 1)
	if _, err := f.Apply(needy, "{{ site }}"); err == nil || !strings.Contains(err.Error(), "configuration base follows this template") {
		t.Fatalf("got %v", err)
	}
	changes := must(f.Apply(needy+base, "{{ site }}", "base", "{template: motd, parameters: {site: eu}}"))(t)
	if changes[0].Version != 2 || changes[1].Version != 2 {
		t.Errorf("changing both at once gave %+v", changes)
	}
}

func TestAnotherSpellingIsNoChange(t *testing.T) {
	f := fleettest.New(t)
	must(f.Apply(motd+base, "one", "base", "{template: motd, parameters: {port: 8080}, targets: {tags: [eu, web]}}"))(t)
	changes := must(f.Apply(base, "BASE", `{Template: " Motd ", mode: applyandmonitor, schedule: {rate: 30 minutes}, parameters: {port: "8080"}, targets: {tags: "Web, eu"}}`))(t)
	if changes[0].Action != models.Unchanged {
		t.Errorf("it was %s:\n%s", changes[0].Action, changes[0].Diff)
	}
}

func TestAllFaultsComeAtOnceByField(t *testing.T) {
	f := fleettest.New(t)
	f.Join("twin")
	f.Join("twin")
	must(f.Apply(motd, "one"))(t)
	_, err := database.Save(t.Context(), f.DB, false, f.Admin, models.Edit[spec.Configuration]{Name: "no spaces", Spec: spec.Configuration{
		Template: "motd", Parameters: spec.Values{"port": spec.StringValue("eighty")}, Schedule: spec.Schedule{Cron: "nonsense"},
		Targets: spec.Targets{Tags: []string{"a b"}, Nodes: []string{"twin"}},
	}}, f.States.SaveConfiguration)
	var faults spec.Errors
	errors.As(err, &faults)
	var paths []string
	for _, fault := range faults {
		paths = append(paths, fault.Path)
	}
	if diff := cmp.Diff([]string{"name", "schedule.cron", "targets.tags[0]", "targets.nodes[0]", "parameters.port"}, paths); diff != "" {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
}

func TestAStaleEditAndADryRunChangeNothing(t *testing.T) {
	f := fleettest.New(t)
	f.Join("a")
	must(f.Apply(motd+base, "one", "base", "{template: motd}"))(t)
	save := func(dryRun bool, from int) (models.Change, error) {
		edit := models.Edit[spec.Configuration]{Name: "base", Base: &from, Spec: spec.Configuration{Template: "motd", Targets: spec.Targets{All: true}}}
		return database.Save(t.Context(), f.DB, dryRun, f.Admin, edit, f.States.SaveConfiguration)
	}
	if change := must(save(true, 1))(t); change.Reaches.Total != 1 || change.Version != 2 {
		t.Errorf("the dry run says %+v", change)
	}
	if _, err := save(false, 7); !models.Refused(err, models.Stale) {
		t.Errorf("a stale edit gave %v", err)
	}
	if _, err := save(false, 0); err == nil || !strings.Contains(err.Error(), "already") {
		t.Errorf("a taken name gave %v", err)
	}
	if c := must(f.States.Configuration(t.Context(), f.Admin, "base"))(t); c.Revision != 1 || len(holders(f, "base")) > 0 || len(c.NextRuns) != 5 {
		t.Errorf("the configuration is %+v", c)
	}
}

func TestDeletion(t *testing.T) {
	f := fleettest.New(t)
	link := f.Connect(f.Join("a"), nil)
	must(f.Apply(motd+base, "one", "base", "{template: motd, targets: {all: true}}"))(t)
	must(link.Send(link.Run("base")))(t)
	if err := f.States.DeleteTemplate(t.Context(), f.Admin, "motd"); !models.Refused(err, models.Conflict) {
		t.Errorf("deleting a template in use gave %v", err)
	}
	must(0, f.States.DeleteConfiguration(t.Context(), f.Admin, "base"))(t)
	must(0, f.States.DeleteTemplate(t.Context(), f.Admin, "motd"))(t)
	fleettest.Eventually(t, "the section's hash", "", func() string { return link.Section("base").Hash })
	var left int64
	must(0, f.DB.Read(t.Context()).Table("contents").Count(&left).Error)(t)
	if node := f.Node(link.Session.Actor.ID); left != 0 || node.Compliance != "Unknown" {
		t.Errorf("%d contents are left, and the node is %s", left, node.Compliance)
	}
}

func TestHistoryKeepsOnlyChanges(t *testing.T) {
	f := fleettest.New(t)
	link := f.Connect(f.Join("a"), nil)
	must(f.Apply(motd+base, "one", "base", "{template: motd, targets: {all: true}}"))(t)
	sampler := f.States.Workers()[0]
	must(0, sampler.Run(t.Context(), f.Admin))(t)
	must(link.Send(link.Run("base")))(t)
	must(0, errors.Join(sampler.Run(t.Context(), f.Admin), sampler.Run(t.Context(), f.Admin), f.States.Tidy(t.Context(), time.Hour)))(t)
	var got []models.Tally
	for _, sample := range must(f.States.History(t.Context(), f.Admin, time.Hour))(t) {
		got = append(got, sample.Tally)
	}
	// The background sampler may have raced this one to the same counts.
	if diff := cmp.Diff([]models.Tally{{Unknown: 1}, {Compliant: 1}}, slices.Compact(got)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if f.HasWork(sampler) {
		t.Error("a quiet fleet is still due a sample")
	}
}
