package fleetfile_test

import (
	"fmt"
	"strings"
	"testing"

	"drover/models"
	"drover/services/database/dbtest"
	"drover/services/fleetfile"
	"drover/services/fleettest"
	"drover/services/query"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

func must[T any](value T, err error) func(testing.TB) T { return fleettest.Must(value, err) }

// The configuration comes before the template that it needs.
const fleet = `kind: StateConfiguration
name: base
spec:
  template: motd
  parameters: {version: 1.10}
  schedule: {rate: 90s}
  targets: {tags: [web]}
---
kind: StateTemplate
name: motd
spec:
  Parameters: {version: {Type: String}}
  States:
    - ResourceType: File
      Properties:
        DestinationPath: /etc/motd
        Mode: 0644
        Contents: "version {{ version }}\n---\n\ttabbed \n"
`

func apply(f *fleettest.Fleet, dryRun bool, texts ...string) (string, error) {
	var files []fleetfile.File
	for i, text := range texts {
		files = append(files, fleetfile.File{Name: fmt.Sprintf("%d.yaml", i+1), Content: []byte(text)})
	}
	changes, err := f.Files.Apply(f.T.Context(), f.Admin, files, dryRun)
	var did []string
	for _, c := range changes {
		did = append(did, c.Name+" "+string(c.Action))
	}
	return strings.Join(did, ", "), err
}

func export(f *fleettest.Fleet) string {
	return string(must(f.Files.Export(f.T.Context(), f.Admin))(f.T))
}

func history(f *fleettest.Fleet) []models.Event {
	return must(f.Events.List(f.T.Context(), f.Admin, query.List{}))(f.T).Items
}

func TestApplyIsRepeatableAndExportIsStable(t *testing.T) {
	t.Parallel()
	f := fleettest.New(t)
	for _, dryRun := range []bool{true, false} {
		if did := must(apply(f, dryRun, fleet))(t); did != "motd created, base created" {
			t.Errorf("dry run %t: %s", dryRun, did)
		}
	}
	exported := export(f)
	typed := "\uFEFF---\r\n" + strings.NewReplacer("\n", "\r\n", "kind: StateTemplate", "Kind: statetemplate").Replace(fleet) + "---\r\n"
	for _, same := range []string{fleet, exported, typed} {
		if did := must(apply(f, false, same))(t); did != "motd unchanged, base unchanged" {
			t.Errorf("%s for:\n%s", did, same)
		}
	}
	if lines := history(f); len(lines) != 2 {
		t.Errorf("the timeline has %+v", lines)
	}
	other := fleettest.New(t)
	if must(apply(other, false, exported))(t); export(other) != exported || !strings.Contains(exported, "1.10") {
		t.Errorf("got:\n%s\nwant:\n%s", export(other), exported)
	}
}

func TestOneFaultChangesNothingAndNamesItsPlace(t *testing.T) {
	t.Parallel()
	f := fleettest.New(t)
	for text, want := range map[string]string{
		"kind: StateTemplat\nname: x\nspec: {}":                      "2.yaml:1: kind: ",
		"kind: StateTemplate\nname: a b\nspec: {}":                   "2.yaml:2: name: ",
		"\nkind: StateTemplate\nname: x":                             "a spec is required",
		"kind: StateTemplate\nname: MOTD\nspec: {}":                  "2.yaml:2: name: StateTemplate MOTD is also defined at 1.yaml:10",
		"kind: StateConfiguration\nname: z\nspec:\n  template: none": "2.yaml:4: ",
		"kind: StateConfiguration\nname: z\nspec:\n\n  pattern: x\n": "2.yaml:5: ",
		"just: [text":     "2.yaml:",
		"- not a mapping": "2.yaml:1: ",
	} {
		if _, err := apply(f, false, fleet, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", text, err, want)
		}
	}
	if export(f) != "" || len(history(f)) != 0 {
		t.Errorf("something was saved:\n%s", export(f))
	}
}

func TestATemplateAndItsConfigurationChangeTogether(t *testing.T) {
	t.Parallel()
	f := fleettest.New(t)
	must(apply(f, false, fleet, strings.NewReplacer("base", "other", ": motd", ": kept").Replace(fleet)))(t)
	renamed := strings.ReplaceAll(fleet, "version", "release")
	_, templateAlone, _ := strings.Cut(renamed, "\n---\n")
	if _, err := apply(f, false, templateAlone); err == nil || !strings.Contains(err.Error(), "base") {
		t.Errorf("the template alone gave %v", err)
	}
	if did := must(apply(f, false, renamed))(t); did != "motd updated, base updated" || !strings.Contains(export(f), "name: other") {
		t.Errorf("%s, leaving:\n%s", did, export(f))
	}
}

func TestNoDocumentsAndTooMany(t *testing.T) {
	t.Parallel()
	f := fleettest.New(t)
	for text, want := range map[string]string{
		"# nothing\n---\n": "no documents",
		strings.Repeat("kind: x\n---\n", fleetfile.MaxDocuments+1): "more than 10000 documents",
	} {
		if _, err := apply(f, false, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %.200v, want %q", err, want)
		}
	}
	if _, err := apply(f, false, strings.Repeat("kind: x\n---\n", 5000)); err == nil || strings.Count(err.Error(), "\n") > 100 {
		t.Errorf("5,000 bad documents gave %d lines", strings.Count(fmt.Sprint(err), "\n"))
	}
}
