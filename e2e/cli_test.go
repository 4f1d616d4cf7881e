package e2e

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/creack/pty"

	"drover/handlers/api"
	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
)

// shopFleet has a configuration before its template, and one without targets.
const shopFleet = `# The shop.
kind: StateConfiguration
name: login
spec:
  template: issue               # the newest version
  mode: ApplyAndMonitor
  schedule: {cron: "0 15 4 * * ? Europe/Lisbon"}
  targets: {tags: [web]}
---
kind: StateTemplate
name: issue
spec:
  FormatVersion: OOS-2019-06-01-State
  States:
    - ResourceType: File
      Properties:
        DestinationPath: /etc/issue
        Contents: "This is {{ node.name }}.\n"
---
kind: StateTemplate
name: shop
spec:
  FormatVersion: OOS-2019-06-01-State
  Parameters:
    currency: {Type: String, AllowedValues: [eur, usd]}
    workers: {Type: Number, Default: 4}
  States:
    - ResourceType: ACS:File
      Properties:
        DestinationPath: /etc/shop/shop.conf
        Mode: "0640"
        Contents: |
          currency={{ currency }}
          workers={{ workers }}
---
kind: StateConfiguration
name: shop
spec:
  template: shop
  parameters: {currency: eur}
  mode: ApplyAndAutoCorrect
  schedule: {rate: 45 minutes}
`

// prints insists that a command succeeds and prints some texts, and returns its output.
func (s *server) prints(line string, texts ...string) string {
	s.t.Helper()
	out := s.cli(strings.Fields(line)...)
	for _, text := range texts {
		if !strings.Contains(strings.Join(strings.Fields(out), " "), text) {
			s.t.Errorf("drover %s: no %q in:\n%s", line, text, out)
		}
	}
	return out
}

// failsWith insists on status 1, a cause on standard error and nothing on standard output.
func (o outcome) failsWith(t *testing.T, cause string) {
	t.Helper()
	if o.status != 1 || o.stdout != "" || !strings.Contains(o.stderr, cause) {
		t.Errorf("want status 1 and %q, got %+v", cause, o)
	}
}

func (s *server) adminEnv() []string {
	return []string{"DROVER_URL=" + s.url, "DROVER_TOKEN=" + s.token}
}

func TestApplyIsRepeatableAndAllOrNothing(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	web := s.startAgent("web-1", "--tag", "web")
	s.awaitOnline("web-1", true)
	dir := t.TempDir()
	file := writeFile(t, filepath.Join(dir, "fleet.yaml"), shopFleet)

	s.prints("apply --dry-run -f "+file, "created StateConfiguration login, reaches 1 node (web-1)", "+template: issue", "nothing was changed")
	if got := s.cli("export"); got != "" {
		t.Fatalf("the dry run left %s", got)
	}
	s.prints("apply -f "+file, "4 created, 0 updated, 0 unchanged")
	web.awaitFile("/etc/issue", "This is web-1.\n")
	s.awaitCompliance("web-1", protocol.Compliant)
	s.awaitRollout("login", "complete")
	state := func() string { return s.cli("export") + s.cli("logs") + s.cli("template", "list", "-o", "json") }
	before := state()

	s.prints("apply -f "+file, "0 created, 0 updated, 4 unchanged")
	windows := command(s.adminEnv(), "apply", "-f", "-")
	windows.Stdin = strings.NewReader("\ufeff---\r\n" + strings.NewReplacer("\n", "\r\n", "kind:", "Kind:", "ApplyAndMonitor", "applyandmonitor").Replace(shopFleet) + "---\r\n")
	if got := finish(t, windows); !strings.Contains(got.stdout, "0 created, 0 updated, 4 unchanged") {
		t.Errorf("the same file from Windows: %+v", got)
	}

	// A good edit rides with each bad document, and must not be kept.
	writeFile(t, file, strings.Replace(shopFleet, "This is", "Here is", 1))
	bad := filepath.Join(dir, "sites", `zü "rich".yml`)
	for document, cause := range map[string]string{
		"kind: StateConfiguration\nname: z\nspec:\n  template: shop\n  parameters:\n    currency: chf\n": `:6: parameters.currency: "chf"`,
		"kind: StateConfiguration\nname: z\nspec:\n  template: issue\n  shedule: {rate: 1h}\n":           `:5: shedule: unknown key: did you mean "schedule"?`,
		"kind: StateConfiguration\nname: z\nspec:\n  template: absent\n":                                 `:4: template: there is no template "absent"`,
		"kind: StateTemplate\nname: shop\nspec: {States: []}\n":                                          ":2: name: StateTemplate shop is also defined at " + file + ":21",
		"name: z\nkind: StateTempalte\nspec: {}\n":                                                       `:2: kind: "StateTempalte" is not allowed: did you mean "StateTemplate"?`,
		"kind: StateTemplate\nspec:\n\tStates: []\n":                                                     ":3: ",
	} {
		writeFile(t, bad, document)
		s.try("apply", "-f", dir).failsWith(t, bad+cause)
	}
	s.try("apply", "-f", t.TempDir()).failsWith(t, "has no .yaml")
	s.try("apply", "-f", file, "-f", filepath.Join(dir, "absent.yaml")).failsWith(t, "absent.yaml")
	if after := state(); after != before {
		t.Fatalf("something changed:\n%s\nwas:\n%s", after, before)
	}

	writeFile(t, bad, "# Nothing here yet.\n")
	writeFile(t, filepath.Join(dir, ".github", "ci.yml"), "on: push\n")
	writeFile(t, filepath.Join(dir, "README.md"), "Our fleet.\n")
	applied := fromJSON[api.Applied](t, s.cli("apply", "-f", dir, "-o", "json"))
	if c := applied.Changes[0]; len(applied.Changes) != 4 || c.Name != "issue" || c.Action != models.Updated || c.Version != 2 {
		t.Errorf("applied %+v", applied)
	}
	web.awaitFile("/etc/issue", "Here is web-1.\n")
}

func TestExportIsStableAndAppliesBack(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.apply(shopFleet + `---
kind: StateTemplate
name: awkward
spec:
  Parameters: {version: {Type: Number, Default: 1.10}, answer: {Type: String, Default: "no"}}
  States:
    - {ResourceType: File, Properties: {DestinationPath: /a, Mode: 0644, Contents: "  é\t\r\n---\n\e[0m \u202e\n\n"}}
`)
	export := s.cli("export")
	for _, format := range []string{"yaml", "json"} {
		file := writeFile(t, filepath.Join(t.TempDir(), "export"), s.cli("export", "-o", format))
		s.prints("apply -f "+file, "0 created, 0 updated, 5 unchanged")
		s.cli("domain", "create", format)
		s.prints("apply -f "+file+" --domain "+format, "5 created")
		if again, copied := s.cli("export"), s.cli("export", "--domain", format); again != export || copied != export {
			t.Errorf("by %s, the export\n%s\nbecame\n%s\nand in a new domain\n%s", format, export, again, copied)
		}
	}
}

func TestCommandsOnNodes(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.apply(shopFleet)
	first, second := s.startAgent("one"), s.startAgent("two")
	s.awaitOnline("one", true)
	id := s.awaitOnline("two", true).ID.String()

	s.prints("node tag one web EU", "eu,web")
	s.prints("node rename "+id[:8]+" web-2", "web-2")
	s.prints("tag add web one web-2", "Changed 1 node.")
	second.awaitFile("/etc/issue", "This is web-2.\n")
	s.prints("node metadata one rack=r1 row=2", "rack r1 row 2")
	s.prints("node metadata one room=b --remove row", "rack r1 room b")
	s.awaitCompliance("one", protocol.Compliant)
	s.awaitCompliance("web-2", protocol.Compliant)
	s.prints("node show one", "web person admin", "login 1 one Compliant", "rack r1", "hostname")
	s.prints("tag list --sort -nodes", "web 2 - - - eu 1")
	s.prints("configuration nodes login", "one Compliant", "web-2 Compliant")
	s.prints("status", "2 online, 0 offline", "2 compliant")
	for line, path := range map[string]string{"node list --tag eu": "/nodes?tag=eu", "node show one": "/nodes/one", "status": "/overview"} {
		want := fromJSON[spec.Value](t, s.request(s.token, "GET", api.Prefix+path, "").body)
		for _, format := range []string{"json", "yaml"} {
			var got spec.Value
			if _, err := spec.Decode("", []byte(s.prints(line+" -o "+format)), &got); err != nil || !got.Equal(want) {
				t.Errorf("%s as %s is %s (%v), and the API's is %s", line, format, got.Text(), err, want.Text())
			}
		}
	}

	// What a node reports must not clear the screen, set the title or reverse the line.
	writeFile(t, first.path("/etc/issue"), "\x1b[2J\u009b1m\u202e\a\r\n")
	s.awaitCompliance("one", protocol.NotCompliant)
	var report string
	eventually(t, "the whole edit is reported", func() error {
		report = items[models.Report](s, "/reports?node=one")[0].ID.String()
		if out := s.cli("report", "show", report); !strings.Contains(out, `-\x1b[2J\u009b1m\u202e\a\r`) {
			return fmt.Errorf("the report is %q", out)
		}
		return nil
	})
	s.cli("node", "metadata", "one", "note=\x1b]0;title\a\u009b")
	for _, line := range []string{"report show " + report, "logs --diff", "node show one"} {
		for _, format := range []string{"table", "json", "yaml"} {
			if out := s.prints(line + " -o " + format); strings.ContainsAny(out, "\x1b\u009b\u202e\a\r") {
				t.Errorf("%s as %s acts on the terminal: %q", line, format, out)
			}
		}
	}
	s.prints("report list --status notcompliant", "drift in /etc/issue")

	s.prints("freeze --reason audit", "by admin: audit")
	s.prints("status", "by admin: audit")
	s.prints("resume", "Frozen: no")
	s.prints("tag remove web web-2", "Changed 1 node.")
	s.cli("node", "untag", "one", "web")
	s.cli("tag", "delete", "eu", "--yes")
	if out := s.cli("tag", "list"); out != "NAME  NODES  FAULTS  RULE  VALUE\n" {
		t.Errorf("the tags left are %q", out)
	}
	s.cli("node", "rename", "web-2", "one")
	s.try("node", "delete", "one", "--yes").failsWith(t, `more than one node fits "one"`)
	s.cli("node", "delete", id, id[:8], "--yes")
	s.prints("node list -o json", `"total": 1`)
}

func TestCommandsOnDefinitions(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	const source = "# Why we have it.\nStates:\n  - ResourceType: File\n    Properties: {DestinationPath: /a, Contents: one}\n"
	file := writeFile(t, filepath.Join(t.TempDir(), "t.yaml"), source)
	s.prints("template save a -f "+file, "created StateTemplate a")
	if got := s.cli("template", "show", "a", "--spec"); got != source {
		t.Errorf("the source came back as %q", got)
	}
	writeFile(t, file, strings.Replace(source, "one", "two", 1))
	s.prints("template save a --if-version 1 --diff -f "+file, "updated", "+ Contents: two")
	s.try("template", "save", "a", "--if-version", "1", "-f", file).failsWith(t, "someone else has saved")
	s.prints("template show a@1", "Version: 1 of 2", "Contents: one")
	s.prints("template versions a", "VERSION SAVED AUTHOR 2")
	s.try("template", "save", "a", "-f", writeFile(t, file, strings.Replace(source, "/a", "a", 1))).failsWith(t, file+":4: States[0].Properties.DestinationPath")
	s.try("template", "save", "a", "-f", writeFile(t, file, "kind: StateTemplate\nname: a\n")).failsWith(t, "drover apply")

	s.prints("configuration save c -f "+writeFile(t, file, "template: a@1\ntargets: {nodes: [later]}\n"), `Warning: There is no node "later" yet`)
	s.prints("configuration save c -f "+writeFile(t, file, s.cli("configuration", "show", "c", "--spec")), "unchanged")
	s.prints("configuration list", "c 1 a@1 ApplyAndMonitor 0/0")
	s.prints("configuration show c", "with version 1 of its template", "rate: 30 minutes")
	s.prints("configuration revisions c", "1 a@1")
	s.try("template", "delete", "a", "--yes").failsWith(t, "in use")

	s.try("configuration", "delete", "c").failsWith(t, "add --yes")
	s.try("configuration", "delete", "c", "absent", "--yes").failsWith(t, `there is no configuration "absent"`)
	for _, reply := range []struct {
		typed        string
		status, left int
	}{{"\n", 1, 1}, {"no\n", 1, 1}, {" Y\n", 0, 0}} {
		keyboard, terminal, err := pty.Open()
		if err != nil {
			t.Fatal(err)
		}
		cmd := command(s.adminEnv(), "configuration", "delete", "c")
		cmd.Stdin = terminal
		_, _ = io.WriteString(keyboard, reply.typed)
		got := finish(t, cmd)
		_, _ = keyboard.Close(), terminal.Close()
		if left := len(items[models.Configuration](s, "/configurations")); got.status != reply.status || left != reply.left || !strings.Contains(got.stderr, "Delete configuration c? [y/N]") {
			t.Errorf("after %q, %d are left: %+v", reply.typed, left, got)
		}
	}
	s.try("template", "delete", "a@1", "--yes").failsWith(t, "only a whole template")
	s.cli("template", "delete", "a", "--yes")
	s.try("template", "show", "a").failsWith(t, `there is no template "a"`)
}

func TestListsFollowTheirPages(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	var fleet strings.Builder
	var want []string
	for i := range 1003 {
		want = append(want, fmt.Sprintf("t%04d", i))
		fmt.Fprintf(&fleet, "---\n{kind: StateTemplate, name: %s, spec: %s}\n", want[i], bannerTemplate)
	}
	s.apply(fleet.String())
	list := func(flags ...string) (names []string, next string) {
		page := fromJSON[models.Page[models.Template]](t, s.cli(append([]string{"template", "list", "-o", "json"}, flags...)...))
		for _, template := range page.Items {
			names = append(names, template.Name)
		}
		return names, page.Next
	}
	if all, next := list(); !slices.Equal(all, want) || next != "" {
		t.Errorf("the whole list has %d, and next %q", len(all), next)
	}
	head, next := list("--limit", "1001")
	if tail, _ := list("--marker", next); len(head) != 1001 || !slices.Equal(append(head, tail...), want) {
		t.Errorf("the parts have %d and %d", len(head), len(tail))
	}
	if lines := strings.Count(s.cli("logs", "--kind", "template", "-n", "0"), "\n"); lines != len(want) {
		t.Errorf("the log has %d lines", lines)
	}
}

func TestClientFindsItsServer(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	run := func(env []string, args ...string) outcome { return finish(t, command(env, args...)) }
	local := []string{"DROVER_DATA=" + s.data}
	if got := run(local, "login-link"); !strings.HasPrefix(got.stdout, s.url+"/login?token=") {
		t.Errorf("from the data folder: %+v", got)
	}
	reader := s.cli("token", "create", "ci", "--permission", "Read,logs", "--expires", "30 days")
	if got := run([]string{"DROVER_URL=" + s.url + "/ ", "DROVER_TOKEN=" + reader}, "logs"); !strings.Contains(got.stdout, "Made API token ci, allowing logs, read") {
		t.Errorf("with a pasted token: %+v", got)
	}
	run(local, "freeze", "--token", reader).failsWith(t, `needs the "system" permission`)
	s.cli("token", "revoke", "ci", "-y")
	large := writeFile(t, filepath.Join(t.TempDir(), "large.yaml"), strings.Repeat("#\n", 8<<20))
	run(local, "apply", "-f", large, "--token", reader).failsWith(t, "revoked")
	s.prints("token create racks --installer --tag web --max-uses 2", "sha256sum -c", "--join-token drj_")
	s.prints("token show racks", "Kind: join", "Tags: web", "Uses: 0/2")
	s.prints("token list --kind join", "racks join - web 0/2 never")

	run(nil, "status", "--data", t.TempDir()).failsWith(t, "set DROVER_URL and DROVER_TOKEN")
	run(local, "status", "--url", s.url+"/elsewhere").failsWith(t, "there is no token for")
	run(local, "status", "--url", strings.TrimPrefix(s.url, "http://")).failsWith(t, "must be a URL")
	s.try("status", "--url", s.url+"/elsewhere").failsWith(t, "Drover")
	s.try("status", "--domain", "absent").failsWith(t, `there is no domain "absent"`)
	s.try("node", "lsit").failsWith(t, `did you mean "list"?`)
	s.try("node", "show", " ").failsWith(t, "an argument is empty")
	s.try("node", "list", "--tag", "").failsWith(t, "give it a value")
	s.try("node", "list", "-o", "wide").failsWith(t, "use table, json, yaml or csv")

	if err := os.Remove(filepath.Join(s.data, "admin.token")); err != nil {
		t.Fatal(err)
	}
	run(local, "status").failsWith(t, "admin.token")
	s.stop()
	s.try("status").failsWith(t, "no answer from "+s.url)
	s.prints("version", "drover "+protocol.Release)
}

func TestLogsFollowAcrossARestart(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.cli("domain", "create", "past")
	logs := launch(t, command(s.adminEnv(), "logs", "-f", "--kind", "domain", "-o", "json"))
	logs.await(t, "Made domain past")
	s.cli("domain", "create", "live")
	logs.await(t, "Made domain live")
	s.kill()
	logs.await(t, "Lost the server")
	s.restart()
	s.cli("domain", "delete", "live", "--yes")
	logs.await(t, "Deleted domain live")
	if status := logs.stop(); status != 0 {
		t.Errorf("an interrupt gave status %d", status)
	}
	var got []string
	for line := range strings.Lines(logs.output()) {
		if !strings.HasPrefix(line, "Lost the server") {
			got = append(got, fromJSON[models.Event](t, line).Message)
		}
	}
	if want := []string{"Made domain past", "Made domain live", "Deleted domain live"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRevokingATokenEndsItsFollow(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	logs := launch(t, command(s.adminEnv(), "logs", "-f", "--token", s.cli("token", "create", "tail", "--permission", "logs")))
	logs.await(t, "Made API token tail")
	s.cli("token", "delete", "tail", "--yes")
	// The words depend on whether a request was under way.
	logs.await(t, "revoked")
	if logs.stop(); strings.Contains(logs.output(), "Revoked API token") {
		t.Errorf("it was sent an event from after its end:\n%s", logs.output())
	}
}
