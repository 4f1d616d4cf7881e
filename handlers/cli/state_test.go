package cli

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"drover/models/protocol"
)

const stateSite = `Parameters:
  note: {Type: String}
  port: {Type: Number, Default: 80}
States:
  - ResourceType: File
    Properties:
      DestinationPath: /etc/site.conf
      Mode: 0640
      Contents: "{{ note }}:{{ port }}\n"
`

// runState returns the exit status, and the output or else the error.
func runState(stdin string, args ...string) (int, string) {
	var out strings.Builder
	cmd := newStateCommand()
	cmd.SilenceErrors, cmd.SilenceUsage = true, true
	cmd.SetArgs(args)
	cmd.SetIn(strings.NewReader(stdin))
	cmd.SetOut(&out)
	err := cmd.Execute()
	if status, ok := errors.AsType[exitStatus](err); ok || err == nil {
		return int(status), out.String()
	}
	return 1, err.Error()
}

func TestStateChecksThenApplies(t *testing.T) {
	root := filepath.Join(t.TempDir(), "root")
	expect := func(verb string, status int, want string, more ...string) string {
		t.Helper()
		got, out := runState(stateSite, append([]string{verb, "-", "--root", root, "--param", "note=a=b,c"}, more...)...)
		if got != status || !strings.Contains(out, want) {
			t.Fatalf("%s: status %d, want %d with %q:\n%s", verb, got, status, want, out)
		}
		return out
	}
	expect("check", 2, "    +a=b,c:80\nNotCompliant: 1 drifted\n")
	if _, err := os.Stat(root); err == nil {
		t.Fatal("check made the root")
	}
	expect("apply", 0, "repaired  /etc/site.conf: created\n")
	expect("check", 0, "Compliant: 1 unchanged\n")
	expect("check", 0, "result: unchanged", "-o", "YAML")

	var report stateReport
	if err := json.Unmarshal([]byte(expect("check", 2, "", "--param", "port=81", "-o", "json")), &report); err != nil {
		t.Fatal(err)
	}
	if report.Status != protocol.NotCompliant || !strings.Contains(report.Resources[0].Diff, "-a=b,c:80\n+a=b,c:81\n") {
		t.Errorf("report = %+v", report)
	}

	conf := filepath.Join(root, "etc/site.conf")
	if err := os.WriteFile(conf, []byte("\x1b[2J\r\n"), 0o640); err != nil {
		t.Fatal(err)
	}
	expect("check", 2, `-\x1b[2J\r`+"\n")
	if err := errors.Join(os.Remove(conf), os.MkdirAll(conf+"/full", 0o755)); err != nil {
		t.Fatal(err)
	}
	expect("check", 1, "Failed: 1 failed\n")
	expect("apply", 1, "not empty")
}

func TestStateTakesAFleetDocumentWithFacts(t *testing.T) {
	root := t.TempDir()
	file := filepath.Join(t.TempDir(), "motd.yaml")
	text := "Kind: statetemplate\r\nname: motd\r\nspec:\r\n  States:\r\n    - resourcetype: acs:file\r\n" +
		"      properties: {destinationpath: /motd, contents: '{{ node.name }} {{ facts.arch }}'}\r\n"
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	if status, out := runState("", "apply", file, "--root", root); status != 0 {
		t.Fatal(out)
	}
	host, _ := os.Hostname()
	if got, _ := os.ReadFile(filepath.Join(root, "motd")); string(got) != host+" "+runtime.GOARCH {
		t.Errorf("motd = %q", got)
	}
}

func TestStateRefusesBadInputBeforeWriting(t *testing.T) {
	wrapped := "kind: StateTemplate\nname: x\nspec:\n  States:\n    - ResourceType: File\n      Properties:\n        DestinationPath: etc\n"
	for _, c := range []struct{ stdin, args, want string }{
		{strings.Replace(stateSite, "Mode", "Mdoe", 1), "--param note=x", "stdin:8: States[0].Properties.Mdoe"},
		{wrapped, "", "stdin:7: States[0].Properties.DestinationPath"},
		{"kind: StateConfiguration\nname: x\nspec: {}\n", "", "stdin:1: kind: only a StateTemplate"},
		{"kind: StateTemplate\nname: x\n", "", "spec: is required"},
		{stateSite + "---\n" + stateSite, "", "a second document"},
		{"", "", "empty"},
		{stateSite, "", "--param note: a value is required"},
		{stateSite, "--param note", "NAME=VALUE"},
		{stateSite, "--param note=x --param note=y", "twice"},
		{stateSite, "--param note=x --param port=http", "--param port:"},
		{stateSite, "--param note=x -o xml", "--output"},
	} {
		root := filepath.Join(t.TempDir(), "root")
		status, out := runState(c.stdin, append([]string{"apply", "-", "--root", root}, strings.Fields(c.args)...)...)
		if _, err := os.Stat(root); status != 1 || !strings.Contains(out, c.want) || err == nil {
			t.Errorf("status %d, root made %t, want %q in: %s", status, err == nil, c.want, out)
		}
	}
	if status, out := runState("", "check", "-", "--root="); status != 1 || !strings.Contains(out, "--root is empty") {
		t.Errorf("an empty root: status %d: %s", status, out)
	}
}

func TestStateUsesSecretsAndShowsNone(t *testing.T) {
	root, file := t.TempDir(), filepath.Join(t.TempDir(), "value")
	if err := os.WriteFile(file, []byte("first-value\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	expect := func(contents, verb string, status int, want string, more ...string) {
		t.Helper()
		text := "States: [{ResourceType: File, Properties: {DestinationPath: /conf, Contents: '" + contents + "'}}]"
		got, out := runState(text, append([]string{verb, "-", "--root", root}, more...)...)
		if got != status || !strings.Contains(out, want) || strings.Contains(out, "-value") {
			t.Fatalf("%s: status %d, want %d with %q:\n%s", verb, got, status, want, out)
		}
	}
	const secret = "<{{ secret.db-pass }}>"
	expect(secret, "apply", 1, "give --secret db-pass=@FILE, or set DROVER_SECRET_DB_PASS")
	expect(secret, "apply", 1, "--secret takes NAME=@FILE", "--secret", "db-pass=first-value")
	expect(secret, "check", 2, "missing, details withheld", "--secret", "DB-pass=@"+file)
	if made, _ := os.ReadDir(root); len(made) > 0 {
		t.Errorf("check made %v", made)
	}
	expect(secret, "apply", 0, "1 repaired", "--secret", "db-pass=@"+file)
	if got, _ := os.ReadFile(filepath.Join(root, "conf")); string(got) != "<first-value>" {
		t.Errorf("the file holds %q", got)
	}
	t.Setenv("DROVER_SECRET_DB_PASS", "second-value")
	expect(secret, "apply", 0, `"repaired"`, "-o", "json")
	expect("plain", "check", 2, "contents, details withheld")
}
