package e2e

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"html"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"drover/models"
	"drover/models/protocol"
)

const secretFleet = `
kind: StateTemplate
name: db
spec:
  States:
    - {ResourceType: File, Properties: {DestinationPath: /etc/db.conf, Contents: "%s\n"}}
    %s
---
kind: StateConfiguration
name: db
spec: {template: db, mode: ApplyAndAutoCorrect, targets: {tags: [db]}, rollout: {pause: 0}}
`

// spellings returns a value as it is and in base64, wherever in a longer text it starts, and each of those in hex.
func spellings(value string) []string {
	all := []string{value}
	for shift := range 3 {
		encoded := base64.StdEncoding.EncodeToString([]byte(strings.Repeat(" ", shift) + value))
		all = append(all, encoded[4:len(encoded)-4])
	}
	for _, text := range all {
		all = append(all, hex.EncodeToString([]byte(text)), fmt.Sprintf("%X", text))
	}
	return all
}

// search holds texts by the place that they came from.
type search map[string]string

func (s search) find(value string) (places []string) {
	for place, text := range s {
		if slices.ContainsFunc(spellings(value), func(spelling string) bool { return strings.Contains(text, spelling) }) {
			places = append(places, place)
		}
	}
	return places
}

func (s search) addFolder(t *testing.T, top string) {
	t.Helper()
	err := filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			text, _ := os.ReadFile(path) // a temporary file may have gone
			s[path] += string(text)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

// addAPI adds the answer of every documented GET, for every item that there is.
func (s search) addAPI(c apiClient, runs []string) {
	c.t.Helper()
	for target := range c.operations {
		collection := strings.Split(target, "/")[1]
		refs, query := []string{""}, ""
		switch {
		case !strings.HasPrefix(target, "GET "):
			continue
		case collection == "runs":
			refs = runs
		case strings.Contains(target, "{ref}"):
			refs = nil
			for _, item := range items[struct{ ID, Name string }](c.server, "/"+collection) {
				if refs = append(refs, item.ID); item.ID == "" {
					refs[len(refs)-1] = item.Name
				}
			}
		case collection == "events", collection == "reports":
			query = "?limit=1000"
		}
		if strings.HasSuffix(target, "/resolution") {
			query = "?node=honest"
		}
		for _, ref := range refs {
			s[target] += c.send(strings.Replace(target, "{ref}", ref, 1)+query, "").body
		}
	}
}

var linkPattern = regexp.MustCompile(`(?:href|hx-get)="(/[^"#]*)`)

// addConsole adds every page that links lead to, and of those that differ only in the values of their query, one.
func (s search) addConsole(server *server) {
	server.t.Helper()
	cookie, seen := cookieHeader(server.session(server.token)), map[string]bool{}
	for queue := []string{"/"}; len(queue) > 0; queue = queue[1:] {
		page := server.request("", http.MethodGet, queue[0], "", "Cookie", cookie).body
		s["page "+queue[0]] += page
		for _, match := range linkPattern.FindAllStringSubmatch(page, -1) {
			link, err := url.Parse(html.UnescapeString(match[1]))
			if err != nil {
				server.t.Fatal(err)
			}
			if key := fmt.Sprint(link.Path, slices.Sorted(maps.Keys(link.Query()))); !seen[key] && !strings.HasPrefix(link.Path, "/static/") {
				seen[key], queue = true, append(queue, link.String())
			}
		}
	}
}

func TestASecretAppearsOnlyInItsFile(t *testing.T) {
	t.Parallel()
	c := startAPI(t)
	old, current, remark := "old-"+rand.Text(), "new-"+rand.Text(), "remark-"+rand.Text()
	seen := search{}
	drover := func(status int, input, line string) string {
		t.Helper()
		got := c.piping(input, strings.Fields(line)...)
		if seen["drover "+line] += got.stdout + got.stderr; got.status != status {
			t.Fatalf("drover %s: %+v", line, got)
		}
		return got.stdout
	}
	var runs []string
	preview := func(status int, fleet string) {
		t.Helper()
		run := fromJSON[struct{ Run models.Run }](t, drover(status, fleet, "apply -f - --preview -o json")).Run
		if runs = append(runs, run.ID.String()); run.Asked != 1 || run.Answered != 1 || run.Groups[0].Status == protocol.Compliant {
			t.Errorf("the preview is %+v", run)
		}
	}
	honest, claimer := c.startAgent("honest"), c.startAgent("claimer", "--tag", "db")
	c.awaitOnline("honest", true)
	c.awaitOnline("claimer", true)
	c.cli("node", "tag", "honest", "db")
	look := func() {
		t.Helper()
		seen.addAPI(c, runs)
		seen.addConsole(c.server)
		seen.addFolder(t, claimer.data)
		seen.addFolder(t, claimer.root)
		seen.addFolder(t, filepath.Join(honest.data, "queue"))
		dump, err := exec.Command("pg_dump", c.flags[1]).CombinedOutput()
		if err != nil {
			t.Fatalf("pg_dump: %v\n%s", err, dump)
		}
		seen["pg_dump"] += string(dump)
		seen["logs"] += c.output() + honest.output() + claimer.output()
		for _, line := range []string{"export", "logs --diff -n 0", "configuration resolve db honest", "agent status -o json --data " + honest.data} {
			drover(0, "", line)
		}
	}

	drover(0, old+"\n", "secret set password --description "+remark)
	using := fmt.Sprintf(secretFleet, "password={{ secret.password }}", "")
	preview(0, using)
	drover(0, using, "apply -f - --wait")
	honest.awaitFile("/etc/db.conf", "password="+old+"\n")
	c.prints("status", "db, withheld from 1 node")
	c.prints("configuration show db", "Withheld: from 1 node")
	c.prints("configuration nodes db", "only claims its tags")

	drover(0, current, "secret set password")
	drover(0, "", "configuration rollout db --watch")
	honest.awaitFile("/etc/db.conf", "password="+current+"\n")
	writeFile(t, honest.path("/etc/db.conf"), "was "+old+", is "+current)
	honest.awaitFile("/etc/db.conf", "password="+current+"\n")
	runs = append(runs, fromJSON[models.Run](t, drover(0, "", "configuration run db --repair -o json")).ID.String())

	// A check's failure would name its URL.
	failing := fmt.Sprintf(secretFleet, "key={{ secret.password }}",
		`- {ResourceType: Verify, Name: login, Timeout: 1s, Properties: {URL: "`+c.url+`/api/v1/whoami?key={{ secret.password }}"}}`)
	drover(1, failing, "apply -f - --wait")
	drover(0, "", "configuration rollback db --yes")
	honest.awaitFile("/etc/db.conf", "password="+current+"\n")
	drover(0, using, "apply -f - --wait")
	drover(0, old, "secret set password")
	honest.awaitFile("/etc/db.conf", "password="+old+"\n")
	drover(0, "", "configuration rollback db --yes")
	honest.awaitFile("/etc/db.conf", "password="+current+"\n")
	drover(1, "", "secret delete password --yes")
	look()

	// Without the secret, a diff would show its value as a removed line.
	dropped := fmt.Sprintf(secretFleet, "no password", "")
	writeFile(t, claimer.path("/etc/db.conf"), "none\n")
	c.cli("node", "untag", "claimer", "db")
	preview(0, dropped)
	drover(0, dropped, "apply -f - --wait")
	honest.awaitFile("/etc/db.conf", "no password\n")
	drover(0, "", "secret delete password --yes")
	seen.addFolder(t, filepath.Join(honest.data, "cache"))
	look()

	for _, value := range []string{old, current} {
		if places := seen.find(value); len(places) > 0 {
			t.Errorf("%s is in %q", value, places)
		}
	}
	// The search does find what is there: as text, in the dump's hex, and on pages that only links lead to.
	for text, places := range map[string][]string{
		remark:                      {"pg_dump", "GET /secrets", "GET /secrets/{ref}"},
		`"Contents":"no password\n`: {"pg_dump", "GET /templates/{ref}"},
		"/etc/db.conf":              {"GET /runs/{ref}", "GET /reports/{ref}", "GET /export", "page /reports/" + items[models.Report](c.server, "/reports?status=Failed")[0].ID.String()},
	} {
		for _, place := range places {
			if !slices.Contains(seen.find(text), place) {
				t.Errorf("%s is not found in %s", text, place)
			}
		}
	}
}

// typing runs a command at a terminal, types a line at each of its prompts for a secret, and returns what the terminal showed.
func (s *server) typing(status int, first, second string, args ...string) string {
	s.t.Helper()
	keyboard, terminal, err := pty.Open()
	if err != nil {
		s.t.Fatal(err)
	}
	defer keyboard.Close()
	cmd := command(s.adminEnv(), args...)
	cmd.Stdin = terminal
	p := launch(s.t, cmd)
	for _, step := range [][2]string{{"Value (hidden)", first}, {"The same again", second}} {
		p.await(s.t, step[0])
		eventually(s.t, "the echo is off", func() error { return holds(!echoes(terminal)) })
		_, _ = io.WriteString(keyboard, step[1]+"\n")
	}
	if p.awaitExit(s.t, status); !echoes(terminal) {
		s.t.Error("the echo stays off")
	}
	_ = terminal.Close()
	echoed, _ := io.ReadAll(keyboard) // it ends in an error, now that the terminal is closed
	return string(echoed) + p.output()
}

func echoes(terminal *os.File) bool {
	state, err := unix.IoctlGetTermios(int(terminal.Fd()), unix.TCGETS)
	return err == nil && state.Lflag&unix.ECHO != 0
}

func TestSecretSetTakesTheValueAsMeant(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	a := s.startAgent("web-1")
	s.piping("first", "secret", "set", "key", "--description", "For the shop")
	s.apply(`{kind: StateTemplate, name: key, spec: {States: [{ResourceType: File, Properties: {DestinationPath: /key, Contents: "<{{ secret.key }}>"}}]}}
---
{kind: StateConfiguration, name: key, spec: {template: key, targets: {all: true}, rollout: none}}`)
	for _, c := range []struct{ input, flag, want string }{
		{" one line \r\n", "--raw=false", " one line "},
		{"kept\n", "--raw", "kept\n"},
		{"two\nlines\n", "--file=-", "two\nlines\n"},
		{"unread", "--file=" + writeFile(t, filepath.Join(t.TempDir(), "value"), "a: \"é\" #{{ b }}\n"), `a: "é" #{{ b }}`},
	} {
		if got := s.piping(c.input, "secret", "set", "key", c.flag); got.status != 0 {
			t.Fatalf("%+v", got)
		}
		a.awaitFile("/key", "<"+c.want+">")
	}
	shown := s.typing(1, "HUSH-1", "HUSH-2", "secret", "set", "key") + s.typing(0, "HUSH", "HUSH", "secret", "set", "key")
	a.awaitFile("/key", "<HUSH>")
	for cause, got := range map[string]outcome{
		"give only the secret's name": s.try("secret", "set", "key", "HUSH"),
		"could be seen by any user":   s.try("secret", "set", "key=HUSH"),
		"the value is empty":          s.piping("\n", "secret", "set", "key"),
		"not UTF-8":                   s.piping("HUSH\xff", "secret", "set", "key"),
		"--file is empty":             s.piping("HUSH", "secret", "set", "key", "-f", ""),
		"name: a secret's name is":    s.piping("HUSH", "secret", "set", "a.b"),
		"in use by configuration key": s.try("secret", "delete", "key", "--yes"),
	} {
		got.failsWith(t, cause)
		shown += got.stderr
	}
	if strings.Contains(shown, "HUSH") {
		t.Errorf("the value was shown: %s", shown)
	}
	s.prints("secret list", "key 6 key", "For the shop")
	s.prints("secret set key --keep-value --description Renamed", "updated Secret key")
	s.prints("secret show key", "Description: Renamed Version: 6 Used by: key")
}
