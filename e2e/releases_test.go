package e2e

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"drover/handlers/api"
	"drover/models"
	"drover/models/protocol"
	"drover/services/database/dbtest"
	"drover/services/database/postgres"
)

// What TestMakeBaseline leaves in every release's fleet. Released folders depend on these, so they never change.
const (
	releasesFolder  = "testdata/releases"
	releaseRoot     = "/srv/web-1/root"
	releaseFile     = "/etc/shop/db.conf"
	releaseText     = "password=for tests only\n"
	releasePassword = "a password for tests only"
)

// releaseFlags keep a release's history, however old it has become.
var releaseFlags = []string{"--sandbox", "--retention", "36500 days"}

// releaseRecords are the items of some of the API's lists.
type releaseRecords map[string][]map[string]any

// releaseList reads a list, such as "nodes", or one in another domain, such as "lab:nodes".
func (s *server) releaseList(list string) models.Page[map[string]any] {
	s.t.Helper()
	domain, path, found := strings.Cut(list, ":")
	if !found {
		domain, path = "", list
	}
	got := s.request(s.token, http.MethodGet, api.Prefix+"/"+path+"?limit=1000", "", api.DomainHeader, domain)
	if got.status != http.StatusOK {
		s.t.Fatalf("%s: %d %s", list, got.status, got.body)
	}
	return fromJSON[models.Page[map[string]any]](s.t, got.body)
}

func TestOpensWhatEveryReleaseLeft(t *testing.T) {
	t.Parallel()
	releases, _ := filepath.Glob(releasesFolder + "/[0-9]*")
	if len(releases) == 0 {
		t.Fatal("no release is kept")
	}
	for _, dir := range releases {
		t.Run(filepath.Base(dir)+"/in place", func(t *testing.T) {
			t.Parallel()
			a := startReleasedAgent(t, dir)

			database := dbtest.EmptyURL(t)
			runPostgresProgram(t, "psql", "--no-psqlrc", "--quiet", "--single-transaction", "--set", "ON_ERROR_STOP=1", "--file", dir+"/database.sql", database)
			s := startServerIn(t, copyPrivately(t, dir+"/server"), append([]string{"--database-url", database}, releaseFlags...)...)
			s.wantReleasedFleet(dir)
			s.wantReleasedAgent(a)
		})
		t.Run(filepath.Base(dir)+"/from its backup", func(t *testing.T) {
			t.Parallel()
			data, database := t.TempDir(), dbtest.EmptyURL(t)
			got := finish(t, command(nil, "restore", dir+"/drover.backup", "--data", data, "--database-url", database))
			if err := os.CopyFS(data+"/images", os.DirFS(dir+"/server/images")); err != nil || got.status != 0 {
				t.Fatalf("%v: %+v", err, got)
			}
			s := startServerIn(t, data, append([]string{"--database-url", database}, releaseFlags...)...)
			s.wantReleasedFleet(dir)
			s.cli("resume", "--yes")
			s.startAgent("web-2").awaitFile(releaseFile, releaseText)
		})
	}
}

func runPostgresProgram(t *testing.T, name string, args ...string) string {
	t.Helper()
	cmd, err := postgres.Program(name, args...)
	if err != nil {
		t.Fatal(err)
	}
	got := finish(t, cmd)
	if got.status != 0 {
		t.Fatalf("%s: %s", name, got.stderr)
	}
	return got.stdout
}

// copyPrivately copies a data folder, and gives it back the modes that git does not keep.
func copyPrivately(t *testing.T, from string) string {
	t.Helper()
	to := t.TempDir()
	err := errors.Join(os.CopyFS(to, os.DirFS(from)), filepath.WalkDir(to, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() {
			return os.Chmod(path, 0o700)
		}
		return os.Chmod(path, 0o600)
	}))
	if err != nil {
		t.Fatal(err)
	}
	return to
}

// startReleasedAgent shows that the kept agent enforces from its cache, on an empty root and with no server. It leaves it stopped.
func startReleasedAgent(t *testing.T, dir string) *agent {
	t.Helper()
	a := &agent{t: t, name: "web-1", data: copyPrivately(t, dir+"/agent"), root: t.TempDir()}
	own, _ := filepath.Glob(a.data + "/*.json")
	for _, path := range own {
		writeFile(t, path, strings.ReplaceAll(readFile(t, path), releaseRoot, a.root))
	}
	away := startAlertSink(t)
	away.down.Store(true)
	a.args = []string{"agent", "--data", a.data, "--server", strings.TrimSuffix(away.url, "/hunter")}
	a.restart()
	a.awaitFile(releaseFile, releaseText)
	writeFile(t, a.path(releaseFile), "drift\n")
	a.awaitFile(releaseFile, releaseText)
	a.stop()
	if _, err := os.Stat(a.path("/etc/first-boot")); err == nil {
		t.Error("the agent has forgotten that it applied an ApplyOnly configuration")
	}
	return a
}

func (s *server) wantReleasedFleet(dir string) {
	t := s.t
	t.Helper()
	for _, name := range []string{"admin.token", "join.token", "ca.pem"} {
		if readFile(t, filepath.Join(s.data, name)) != readFile(t, filepath.Join(dir, "server", name)) {
			t.Errorf("%s has changed", name)
		}
	}
	for list, kept := range fromJSON[releaseRecords](t, readFile(t, dir+"/records.json")) {
		listed := s.releaseList(list).Items
		for _, record := range kept {
			if !slices.ContainsFunc(listed, func(item map[string]any) bool { return holdsAllOf(item, record) }) {
				t.Errorf("%s has lost or changed %v", list, record)
			}
		}
	}
	applied := s.cli("apply", "-f", dir+"/fleet.yaml", "--dry-run", "-o", "json")
	if !strings.Contains(applied, `"unchanged"`) || strings.Contains(applied, `"created"`) || strings.Contains(applied, `"updated"`) {
		t.Errorf("the release's export would change its own fleet: %s", applied)
	}
	image := call[models.Image](s, http.MethodGet, "/images/debian", "")
	if got := s.request(s.token, http.MethodGet, "/api/v1/images/debian/file", ""); fmt.Sprintf("%x", sha256.Sum256([]byte(got.body))) != image.SHA256 {
		t.Errorf("the image's file: %d %.100q", got.status, got.body)
	}

	if got := s.request(readFile(t, dir+"/user.token"), http.MethodGet, "/api/v1/whoami", ""); !strings.Contains(got.body, `"role":"operator"`) {
		t.Errorf("a user's token: %d %s", got.status, got.body)
	}
	form := url.Values{"name": {"on-call"}, "password": {releasePassword}}
	if got := s.request("", http.MethodPost, "/login", form.Encode(), "Content-Type", formType); got.status != http.StatusSeeOther || got.header.Get("Set-Cookie") == "" {
		t.Errorf("a user's password: %d %.300s", got.status, got.body)
	}
}

// holdsAllOf reports whether decoded JSON has all that another has. Its objects may have more keys.
func holdsAllOf(got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		object, ok := got.(map[string]any)
		for key, value := range want {
			ok = ok && holdsAllOf(object[key], value)
		}
		return ok
	case []any:
		list, ok := got.([]any)
		return ok && slices.EqualFunc(list, want, holdsAllOf)
	}
	return reflect.DeepEqual(got, want)
}

// wantReleasedAgent brings the kept agent back, with no join token, and joins another.
func (s *server) wantReleasedAgent(a *agent) {
	s.t.Helper()
	before := s.awaitOnline(a.name, false)
	a.args = []string{"agent", "--data", a.data, "--server", s.url}
	a.restart()
	if after := s.awaitOnline(a.name, true); after.ID != before.ID {
		s.t.Errorf("it came back as node %s, not %s", after.ID, before.ID)
	}
	eventually(s.t, "the report that the release had queued arrives", func() error {
		return holds(slices.ContainsFunc(items[json.RawMessage](s, "/reports?limit=1000&configuration=greeting"), func(report json.RawMessage) bool {
			return strings.Contains(string(report), "while the server was away")
		}))
	})

	// Only the master key can give a new node the secret.
	s.startAgent("web-2").awaitFile(releaseFile, releaseText)
	s.awaitCompliance("web-2", protocol.Compliant)
	s.piping("changed", "secret", "set", "db-password")
	a.awaitFile(releaseFile, "password=changed\n")
}
