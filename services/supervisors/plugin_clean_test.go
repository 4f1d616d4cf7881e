package supervisors_test

import (
	"os"
	"strings"
	"testing"

	"drover/models"
	"drover/services/fleetfile"
)

func TestAPluginAsPeopleWriteItIsStoredCleanAndExportsAsItLoads(t *testing.T) {
	r := newRig(t)
	must(r.Apply("%s", must(os.ReadFile("../../examples/plugin.yaml"))(t)))(t)
	sum := strings.Repeat("ab", 32)
	must(r.Apply("kind: plugin\r\nname: hello\r\nspec:\r\n  Version: 1.10\r\n  LABELS: {' Zone ': 7}\r\n  protocol: HTTP\r\n  env: {DEBUG: true}\r\n  limits: {memory: 0.5 gib}\r\n"+
		"  versions:\r\n  - {version: 1.10, binary: {url: ' /opt/my tool ', sha256: 'SHA256:%s  tool'}}\r\n", strings.ToUpper(sum)))(t)
	exported := must(r.Files.Export(r.ctx, r.Admin))(t)
	for _, want := range []string{`version: "1.10"`, `zone: "7"`, "protocol: http", `DEBUG: "true"`, "memory: 512MiB", "url: file:///opt/my%20tool", "sha256: " + sum} {
		if !strings.Contains(string(exported), want) {
			t.Errorf("the export lacks %s:\n%s", want, exported)
		}
	}
	for _, change := range must(r.Apply("%s", exported))(t) {
		if change.Action != models.Unchanged {
			t.Errorf("loading the export: %+v", change)
		}
	}
}

func TestAPluginsFaultsAreNamedWithTheirPlaces(t *testing.T) {
	const one = "versions: [{version: 1, image: a}]"
	for text, want := range map[string]string{
		"":                                       "versions: a plugin has from 1",
		"versions: [{version: 1}]":               "versions[0]: a version needs an image",
		"version: 2, " + one:                     `version: "2" is not among the versions`,
		"replicas: 101, " + one:                  "replicas: this must be from 0 to 100",
		"env: {PORT: 80}, " + one:                "env.PORT: the supervisor sets PORT",
		"env: {'A B': 1}, " + one:                "env.A B: a variable is named once",
		"limits: {memory: 256}, " + one:          "limits.memory: 256B is too little",
		"limits: {memory: '1,5 GB'}, " + one:     `limits.memory: "1,5 GB" is not a size`,
		"health: {path: up}, " + one:             "health.path: this must be a path",
		"env: {A: 1}, secrets: {A: key}, " + one: "secrets.A: this variable is in env too",
		"versions: [{version: 1, image: a}, {version: 1, image: b}]":             `versions[1].version: "1" is listed twice`,
		"versions: [{version: 1, image: '--privileged'}]":                        "is not the name of an image",
		"versions: [{version: 1, binary: {url: 'https://u:p@h/x', sha256: 12}}]": "binary.url: leave the user and password out",
	} {
		_, err := fleetfile.Validate(fleetfile.Bundle{Files: []fleetfile.File{{Name: "f.yaml", Content: []byte("{kind: Plugin, name: p, spec: {description: d, " + text + "}}")}}})
		if err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), "f.yaml:1: ") {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}
