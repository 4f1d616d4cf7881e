package e2e

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"drover/models"
	"drover/models/spec"
)

const gitTemplate = `kind: StateTemplate
name: app
spec:
  Parameters: {port: {Type: Number}}
  States:
    - ResourceType: File
      Properties:
        DestinationPath: /etc/app.yaml
        Contents: {$file: ../files/app.yaml}
    - ResourceType: File
      Properties: {DestinationPath: /etc/app.bat, Contents: {$exact: ../files/app.bat}}
`

const gitConfiguration = "{kind: StateConfiguration, name: app, spec: {template: app, parameters: {port: 80}, targets: {all: true}, rollout: none}}\n"

// repository writes a folder of fleet files as Windows checks it out.
func repository(t *testing.T) string {
	dir := filepath.Join(t.TempDir(), "fleet")
	for name, text := range map[string]string{
		"templates/app.yaml": gitTemplate, "app.yaml": gitConfiguration, "drover.schema.json": "{}",
		"tags.yml": "{kind: Tag, name: big, spec: {rule: facts.cpus > 0}}\n",
		// Neither is a fleet file.
		"files/app.yaml": "\ufeffport: {{ port }}\n[unbalanced\n", "files/app.bat": "exit\n",
	} {
		writeFile(t, filepath.Join(dir, name), strings.ReplaceAll(text, "\n", "\r\n"))
	}
	return dir
}

func wantOutcome(t *testing.T, got outcome, status int, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if got.status != status || !strings.Contains(got.stdout+got.stderr, text) {
			t.Fatalf("got %+v, want status %d and %q", got, status, text)
		}
	}
}

func TestAFolderInGitIsTheSource(t *testing.T) {
	t.Parallel()
	s, dir := startServer(t), repository(t)
	a := s.startAgent("web-1")
	s.apply("{kind: Tag, name: by-hand, spec: {rule: 'true'}}")
	apply := func(flags ...string) outcome { return s.try(append([]string{"apply", "-f", dir}, flags...)...) }
	wantOutcome(t, apply("--prune", "--yes"), 1, "need the name of a source")
	wantOutcome(t, apply("--source", "git", "--prune"), 0, "3 created")
	a.awaitFile("/etc/app.yaml", "port: 80\n[unbalanced\n")
	a.awaitFile("/etc/app.bat", "exit\r\n")
	wantOutcome(t, apply("--source", "GIT", "--prune"), 0, "3 unchanged")
	wantOutcome(t, apply("--source", "other"), 1, "tags.yml:1: name: Tag big belongs to the source git")

	edited := call[models.Change](s, http.MethodPut, "/configurations/app", `{"template": "app", "parameters": {"port": 81}, "rollout": "none", "targets": {"all": true}}`)
	if len(edited.Warnings) != 1 || !strings.Contains(edited.Warnings[0], "The source git keeps this in "+dir+"/app.yaml") {
		t.Errorf("an edit warns %q", edited.Warnings)
	}
	if got := s.request(s.token, http.MethodPost, "/api/v1/apply", gitTemplate); got.status != 422 || !strings.Contains(got.body, "was not sent along") {
		t.Errorf("a file without its bodies gives %+v", got)
	}

	// What is outside the source keeps what it uses from being pruned.
	s.apply("{kind: StateConfiguration, name: mine, spec: {template: app, parameters: {port: 1}}}")
	for _, name := range []string{"app.yaml", "templates", "files"} {
		if err := os.RemoveAll(filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	wantOutcome(t, apply("--source", "git", "--prune", "--yes"), 1, "nothing was changed, because StateTemplate app cannot be pruned")
	s.cli("configuration", "delete", "mine", "--yes")
	wantOutcome(t, apply("--source", "git", "--prune"), 1, "StateConfiguration app, leaves 1 node (web-1)", "add --yes")
	wantOutcome(t, apply("--source", "git", "--prune", "--yes"), 0, "1 unchanged, 2 deleted")
	if export := s.cli("export"); strings.Contains(export, "app") || !strings.Contains(export, "by-hand") {
		t.Errorf("what is left is\n%s", export)
	}
	wantOutcome(t, apply("--source", "other", "--take-over"), 0, "unchanged  Tag big")
}

func TestValidateNeedsNoServer(t *testing.T) {
	t.Parallel()
	dir := repository(t)
	outside := writeFile(t, filepath.Join(dir, "../private"), "not for nodes")
	if err := os.Symlink(outside, filepath.Join(dir, "link")); err != nil {
		t.Fatal(err)
	}
	validate := func(flags ...string) outcome {
		return finish(t, command(nil, append([]string{"validate", dir}, flags...)...))
	}
	wantOutcome(t, validate(), 0, "Valid: 3 documents in 3 files.")
	for extra, want := range map[string]string{
		"kind: StateConfiguration\nname: x\nspec:\n  template: app\n  parameters: {port: high}":                          "z.yaml:5: parameters.port:",
		"kind: StateConfiguration\nname: x\nspec:\n  template: far\n  schedule: {cron: never}":                           "z.yaml:5: schedule.cron:",
		"kind: Tag\nname: x\nspec:\n  rule: cpus > 1":                                                                    "z.yaml:4: rule:",
		"kind: Model\nname: x\nspec:\n  steps: [{apply: app, attempts: 900}]":                                            "z.yaml:4: steps[0].attempts:",
		"kind: Policy\nname: x\nspec: {model: far}":                                                                      "z.yaml:3: tags:",
		"kind: Tag\nname: x\nspec:\n  rule: {$file: absent}":                                                             `z.yaml:4: "absent" cannot be read: no such file`,
		"kind: Tag\nname: x\nspec:\n  rule: {$file: ../private}":                                                         "stay within",
		"kind: Tag\nname: x\nspec:\n  rule: {$file: " + outside + "}":                                                    "must be relative",
		"kind: Tag\nname: x\nspec:\n  rule: {$file: link}":                                                               "path escapes",
		"kind: StateTemplate\nname: x\nspec:\n  States: [{ResourceType: File, Properties: {DestinationPath: etc/motd}}]": "z.yaml:4: States[0].Properties.DestinationPath:",
	} {
		writeFile(t, filepath.Join(dir, "z.yaml"), extra)
		wantOutcome(t, validate(), 1, want)
	}
	writeFile(t, filepath.Join(dir, "z.yaml"), "kind: Model\nname: x\nspec:\n  steps: [apply: apps]")
	warning := `z.yaml:4: steps[0].apply: these files have no StateConfiguration "apps": did you mean "app"?`
	wantOutcome(t, validate(), 0, warning)
	wantOutcome(t, validate("--strict"), 1, warning)
}

func TestTheSchemaAgreesWithTheExamples(t *testing.T) {
	t.Parallel()
	compile := func(flags ...string) *jsonschema.Schema {
		compiler := jsonschema.NewCompiler()
		document, err := jsonschema.UnmarshalJSON(strings.NewReader(finish(t, command(nil, append([]string{"schema"}, flags...)...)).stdout))
		if err == nil {
			err = compiler.AddResource("drover.json", document)
		}
		if err != nil {
			t.Fatal(err)
		}
		return compiler.MustCompile("drover.json")
	}
	fleet, template := compile(), compile("--template")
	check := func(name, text string) (faults []error) {
		documents, err := spec.Parse(name, []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		for _, document := range documents {
			if _, err := document.Include(func(string) ([]byte, error) { return nil, nil }); err != nil {
				t.Fatal(err)
			}
			data, _ := json.Marshal(document)
			value, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
			if err != nil {
				t.Fatal(err)
			}
			schema := template
			if value.(map[string]any)["kind"] != nil {
				schema = fleet
			}
			if err := schema.Validate(value); err != nil {
				faults = append(faults, err)
			}
		}
		return faults
	}
	files := []string{"../web/demo.yaml"}
	err := filepath.WalkDir("../examples", func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".yaml" {
			files = append(files, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		if faults := check(file, readFile(t, file)); faults != nil {
			t.Errorf("%s: %v", file, faults)
		}
	}
	const profile = "kind: Profile\nname: app\nspec: {type: drover.container, properties: {image: nginx, ports: [80], pull: never, secret_env: (hidden)}}\n"
	const joins = "kind: Model\nname: m\nspec: {steps: [{join: web}]}\n---\n" +
		"kind: StateConfiguration\nname: c\nspec: {template: t, overrides: [{cluster: web, parameters: {}}]}\n---\n" +
		"kind: Profile\nname: vm\nspec: {type: os.nova.server-1.0, properties: {flavor: 1, networks: [{network: private}]}}\n"
	if faults := check("machines", profile+"---\n"+joins); faults != nil {
		t.Error(faults)
	}
	for _, slip := range []string{
		strings.Replace(profile, "ports", "port", 1), strings.Replace(profile, "image: nginx, ", "", 1), strings.Replace(profile, "never", "rarely", 1),
		strings.Replace(profile, "container", "sandbox", 1), strings.Replace(joins, "{network:", "{net:", 1),
		strings.Replace(gitTemplate, "DestinationPath", "Path", 1), strings.Replace(gitTemplate, "File", "Fil", 1),
		strings.Replace(gitConfiguration, "none", "slow", 1), strings.Replace(gitConfiguration, "targets", "target", 1),
	} {
		if check("slip", slip) == nil {
			t.Errorf("the schema accepts %s", slip)
		}
	}
}
