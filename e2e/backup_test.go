package e2e

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/pressly/goose/v3"

	"drover/models"
	"drover/models/migrations"
	"drover/models/protocol"
	"drover/services/database"
	"drover/services/database/dbtest"
	"drover/services/database/postgres"
	"drover/services/fleettest"
)

const motdFleet = `
kind: StateTemplate
name: motd
spec:
  States: [{ResourceType: File, Properties: {DestinationPath: /etc/motd, Contents: %q}}]
---
kind: StateConfiguration
name: motd
spec: {template: motd, mode: ApplyAndAutoCorrect, targets: {tags: [motd]}, rollout: none}
`

// onFolder runs backup or restore.
func onFolder(t *testing.T, verb, file, data string, flags ...string) outcome {
	t.Helper()
	return finish(t, command(nil, append([]string{verb, file, "--data", data}, flags...)...))
}

func (o outcome) succeeds(t *testing.T) {
	t.Helper()
	if o.status != 0 {
		t.Fatalf("it failed: %+v", o)
	}
}

// backUp returns a new backup of the server, whose flags say where its database is.
func (s *server) backUp(flags ...string) string {
	s.t.Helper()
	file := filepath.Join(s.t.TempDir(), "drover.backup")
	onFolder(s.t, "backup", file, s.data, flags...).succeeds(s.t)
	return file
}

// replaceBy stops the server, and starts one from a backup at the same address, with the old tokens.
func (s *server) replaceBy(file string, flags ...string) {
	s.t.Helper()
	s.stop()
	token := s.token
	s.data = filepath.Join(s.t.TempDir(), "restored")
	onFolder(s.t, "restore", file, s.data, flags...).succeeds(s.t)
	s.flags = slices.DeleteFunc(slices.Clone(flags), func(flag string) bool { return flag == "--move" })
	if s.restart(); s.token != token {
		s.t.Fatal("the restored folder has another admin token")
	}
}

func (s *server) awaitReview(changing, alike, strangers int) (r models.Review) {
	s.t.Helper()
	eventually(s.t, "the review is complete", func() error {
		if r = call[models.Review](s, http.MethodGet, "/review", ""); r.Changing != changing || r.Alike != alike || r.Strangers != strangers || r.Unheard > 0 {
			return fmt.Errorf("it is %+v", r)
		}
		return nil
	})
	return r
}

func TestABackupUnderLoadRestoresWhole(t *testing.T) {
	t.Parallel()
	s := startServerIn(t, t.TempDir())
	s.piping("correct horse", "secret", "set", "word").succeeds(t)
	s.apply(fmt.Sprintf(motdFleet, "{{ secret.word }}"))
	s.cli("image", "add", "base", writeFile(t, filepath.Join(t.TempDir(), "f"), bootSector))
	vouched := call[models.IssuedToken](s, http.MethodPost, "/tokens", `{"name": "racks", "kind": "join", "tags": ["motd"]}`).Secret
	reader := call[models.IssuedToken](s, http.MethodPost, "/tokens", `{"name": "reader", "permissions": ["read"]}`).Secret
	web := s.startAgent("web", "--join-token", vouched)
	web.awaitFile("/etc/motd", "correct horse")
	before := s.awaitCompliance("web", protocol.Compliant)
	report := items[models.Report](s, "/reports")[0]
	s.prints("status", "Last backup: never")

	// Each write is a definition with its event, and the agent keeps repairing and reporting.
	ctx, calm := context.WithCancel(t.Context())
	var written atomic.Int64
	var load sync.WaitGroup
	defer load.Wait()
	defer calm()
	load.Go(func() {
		for n := int64(1); ctx.Err() == nil; n++ {
			if got := s.request(s.token, http.MethodPut, fmt.Sprintf("/api/v1/templates/load-%d", n), bannerTemplate); got.status/100 != 2 {
				t.Errorf("a write during the backup: %d %s", got.status, got.body)
				return
			}
			written.Store(n)
			if n%20 == 1 {
				_ = os.Remove(web.path("/etc/motd"))
			}
		}
	})
	eventually(t, "there is load", func() error { return holds(written.Load() >= 5) })
	least := written.Load()
	file := s.backUp()
	calm()
	load.Wait()
	if info, err := os.Stat(file); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the backup is %v, %v", info, err)
	}
	s.prints("status", file)
	if shown := s.request(reader, http.MethodGet, "/api/v1/backup", "").body; !strings.Contains(shown, "made_at") || strings.Contains(shown, file) {
		t.Errorf("a reader is shown %s", shown)
	}
	template := s.cli("template", "show", "motd", "-o", "json")

	s.replaceBy(file)
	if after := s.awaitOnline("web", true); after.ID != before.ID {
		t.Errorf("the agent is now node %s", after.ID)
	}
	if r := s.awaitReview(0, 1, 0); r.Epoch != 2 || !r.Restore.Open {
		t.Errorf("the review is %+v", r)
	}
	templates := call[models.Page[struct{}]](s, http.MethodGet, "/templates", "").Total
	if events := call[models.Page[struct{}]](s, http.MethodGet, "/events?kind=template", "").Total; templates <= least || events != templates {
		t.Errorf("%d writes came before the backup, which has %d templates and %d events of them", least, templates, events)
	}
	if got := s.cli("template", "show", "motd", "-o", "json"); got != template {
		t.Errorf("the template is %s, and was %s", got, template)
	}
	call[models.Report](s, http.MethodGet, "/reports/"+report.ID.String(), "")
	if got := s.request(reader, http.MethodGet, "/api/v1/nodes", ""); got.status != http.StatusOK {
		t.Errorf("an old token gets %d", got.status)
	}
	s.prints("image list --state missing", "base")
	s.prints("image add base "+writeFile(t, filepath.Join(t.TempDir(), "f"), bootSector), "ready")

	s.try("resume").failsWith(t, "--yes")
	finish(t, command(nil, "resume", "--yes", "--data", s.data)).succeeds(t)
	// Only the restored database and key can give a new node the secret.
	s.startAgent("new", "--join-token", vouched).awaitFile("/etc/motd", "correct horse")
	s.awaitCompliance("new", protocol.Compliant)
}

func TestRestoringAnOldBackupChangesNoMachine(t *testing.T) {
	t.Parallel()
	s, port := startBootPort(t, "{install: debian}")
	s.apply(fmt.Sprintf(motdFleet, "old"))
	web, gone := s.startAgent("web", "--tag", "motd"), s.startAgent("gone", "--tag", "motd")
	web.awaitFile("/etc/motd", "old")
	gone.awaitFile("/etc/motd", "old")
	const blank = bootPath + "mac_id=525400000001"
	port.register(`"mac_id": "525400000001"`, "Acme")
	waits := func() error { return holds(len(items[models.Machine](s, "/machines?install=waiting")) == 1) }
	eventually(t, "the install waits", waits)
	file := s.backUp(s.flags[:2]...)

	s.cli("node", "delete", "gone", "--yes")
	gone.await(t, "this node was deleted")
	writeFile(t, gone.path("/etc/motd"), "its own")
	s.apply(fmt.Sprintf(motdFleet, "new"))
	late, unwanted := s.startAgent("late", "--tag", "motd"), s.startAgent("unwanted", "--tag", "motd")
	for _, a := range []*agent{web, late, unwanted} {
		a.awaitFile("/etc/motd", "new")
	}
	callbacks, seed := port.begin()
	port.wants(200, callbacks+protocol.CallEnd, "{}")
	installed := s.startAgent("installed", "--join-token", joinTokenForm.FindString(seed))
	machine := s.awaitOnline("web-1", true)
	s.awaitModel("web-1", models.ModelComplete)

	s.stop()
	url := dbtest.EmptyURL(t)
	s.data, s.flags = filepath.Join(t.TempDir(), "restored"), []string{"--database-url", url, "--boot-listen", "0"}
	onFolder(t, "restore", file, s.data, "--database-url", url).succeeds(t)
	s.restart()
	port = s.bootPort()
	first := s.awaitReview(2, 0, 3)
	s.prints("review", "web motd is turned back from revision 2 to 1", "gone - was deleted or revoked after the backup", "its install is called off", "late default", "was installed, or got a new credential")

	// Agents enforce what they hold, strangers too, and the deleted one nothing.
	for _, a := range []*agent{web, late} {
		writeFile(t, a.path("/etc/motd"), "drift")
		a.awaitFile("/etc/motd", "new")
	}
	port.wants(200, blank, "", "Drover is frozen")
	port.wants(200, bootPath+"mac_id=525400000099", "", "may have been installed after the backup")
	if got := s.request(s.token, http.MethodDelete, "/api/v1/freeze", ""); got.status != http.StatusConflict {
		t.Errorf("a resume without the review gets %d %s", got.status, got.body)
	}

	b := s.browse(s.token)
	b.open("/settings/backup")
	b.awaitText("#findings", "Is turned back from revision 2 to 1")
	b.click("#admit-" + items[models.Stranger](s, "/strangers?name=late")[0].ID.String())
	b.awaitCount("#strangers-rows tr", 2)
	s.cli("stranger", "dismiss", "unwanted", "--yes")
	unwanted.await(t, "this node was deleted")
	b.awaitText("#findings", "Is no longer tagged motd")
	if got := readFile(t, gone.path("/etc/motd")); got != "its own" {
		t.Errorf("the deleted node's file holds %q", got)
	}
	if got := s.request(s.token, http.MethodDelete, "/api/v1/freeze?seen="+first.Digest, ""); !strings.Contains(got.body, "has changed") {
		t.Errorf("a resume with a stale review gets %d %s", got.status, got.body)
	}

	// What the admin mends leaves the difference.
	s.cli("node", "delete", "gone", "--yes")
	s.apply(fmt.Sprintf(motdFleet, "new"))
	call[models.Node](s, http.MethodPatch, "/nodes/late", `{"add_tags": ["motd"]}`)
	s.awaitReview(0, 2, 1)
	b.click("#resume")
	b.awaitText("#review", "Resuming changes 0 nodes. It leaves 1 stranger waiting: admit first")
	b.click("#review-yes")
	b.awaitCount("#frozen", 0)

	eventually(t, "the model tries its install again", waits)
	port.wants(200, blank, "", "may have been installed after the backup")
	// No review would now hold a stranger back, so admitting one asks.
	s.prints("status", "1 agent that a restore has forgotten")
	b.open("/")
	b.click("#strangers a")
	if got := s.try("stranger", "admit", "--all"); got.status == 0 || !strings.Contains(got.stderr, "--yes") {
		t.Errorf("admitting after the resume, unasked: %+v", got)
	}
	b.click("#admit-all")
	b.awaitText("#confirm", "with no review")
	b.click("#confirm [value=yes]")
	b.awaitCount("#admit-all", 0)
	s.plantStranger("lost")
	s.prints("stranger admit --all --yes", "Admitted lost")
	eventually(t, "the installed machine is back", func() error {
		return holds(call[models.Node](s, http.MethodGet, "/nodes/"+machine.ID.String(), "").Online)
	})
	port.wants(200, blank, "", "it is installed")
	s.awaitModel("web-1", models.ModelComplete)
	if began := items[models.Event](s, "/events?kind=install.began"); len(began) > 0 || strings.Contains(installed.output()+late.output(), "was deleted") {
		t.Errorf("installs: %+v\n%s%s", began, installed.output(), late.output())
	}
	s.awaitCompliance("late", protocol.Compliant)
	web.awaitFile("/etc/motd", "new")
}

func TestBackupAndRestoreRefuseAndLeaveNothing(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	file, scratch := s.backUp(s.flags...), t.TempDir()
	other := writeFile(t, filepath.Join(t.TempDir(), "master.key"), strings.Repeat("ab", 32))
	onFolder(t, "backup", scratch+"/b", filepath.Dir(other), s.flags...).failsWith(t, "is not the master key of this database")
	onFolder(t, "backup", scratch+"/b", s.data).failsWith(t, "--database-url")
	onFolder(t, "backup", other, s.data, s.flags...).failsWith(t, "is not a backup")
	onFolder(t, "backup", scratch, s.data, s.flags...).failsWith(t, "is a folder")

	whole, data := readFile(t, file), filepath.Join(scratch, "data")
	half := len(whole) / 2
	// This one is whole by its checksum, and ends in the middle of its dump.
	hollow := whole[:len(whole)-2000]
	hollow += fmt.Sprintf("\nsha256 %s\n", protocol.Hash([]byte(hollow)))
	empty := dbtest.EmptyURL(t)
	for why, text := range map[string]string{
		"is cut short": whole[:half], "checksum does not match": whole[:half] + "\x00\x01\x02" + whole[half:], "is not a backup": "",
		"format of a newer Drover": strings.Replace(whole, "backup 1", "backup 2", 1), "pg_restore": hollow,
	} {
		onFolder(t, "restore", writeFile(t, filepath.Join(t.TempDir(), "b"), text), data, "--database-url", empty).failsWith(t, why)
	}
	onFolder(t, "restore", file, data, s.flags...).failsWith(t, "the database is not empty")
	onFolder(t, "restore", file, data, "--move").failsWith(t, "one was running")
	onFolder(t, "restore", file, s.data).failsWith(t, "is not empty")
	if left, _ := os.ReadDir(scratch); len(left) > 0 {
		t.Errorf("%v is left", left)
	}

	// A restore that was killed is not served, and can be run again. The database is still empty.
	writeFile(t, filepath.Join(data, "restore.unfinished"), "")
	writeFile(t, filepath.Join(data, "master.key"), "half")
	wantNoStart(t, "has not finished", data, "--database-url", empty)
	onFolder(t, "restore", file, data, "--database-url", empty).succeeds(t)

	s.stop()
	s.sql(s.flags[1], "INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, true)")
	wantNoStart(t, "from a newer Drover", s.data, s.flags...)
	onFolder(t, "backup", scratch+"/b", s.data, s.flags...).failsWith(t, "from a newer Drover")
}

func TestAPrivateDatabaseIsBackedUpBeforeItIsMigrated(t *testing.T) {
	t.Parallel()
	// The folder gets the schema before the last, with the authority of a real server.
	donor, data := startServer(t), t.TempDir()
	var certificate, sealed []byte
	if err := dbtest.Connect(t, donor.flags[1]).Pool.QueryRow(t.Context(), "SELECT ca_certificate, ca_sealed_key FROM installation").Scan(&certificate, &sealed); err != nil {
		t.Fatal(err)
	}
	writeFile(t, filepath.Join(data, "master.key"), readFile(t, filepath.Join(donor.data, "master.key")))
	writeFile(t, filepath.Join(data, "join.token"), donor.joinToken)
	old := fleettest.Must(postgres.Start(t.Context(), postgres.Options{Dir: filepath.Join(data, "postgres"), Disposable: true, Log: dbtest.Quiet}))(t)
	db := fleettest.Must(database.Open(t.Context(), old.URL("postgres"), dbtest.Quiet))(t)
	_, err := fleettest.Must(goose.NewProvider(goose.DialectPostgres, db.SQL, migrations.Files))(t).UpTo(t.Context(), migrations.Latest()-1)
	if err == nil {
		_, err = db.Pool.Exec(t.Context(), "UPDATE installation SET set_up_at = now(), ca_certificate = $1, ca_sealed_key = $2", certificate, sealed)
	}
	db.Close()
	if old.Stop(); err != nil {
		t.Fatal(err)
	}

	backups := writeFile(t, filepath.Join(data, "backups"), "in the way")
	wantNoStart(t, "not migrated, because it could not be backed up", data)
	fleettest.Must(0, os.Remove(backups))(t)
	for _, name := range []string{"schema-0001.backup", "schema-0002.backup", "schema-0003.backup", "mine"} {
		writeFile(t, filepath.Join(backups, name), "")
	}
	s := startServerIn(t, data)
	kept, _ := filepath.Glob(backups + "/*")
	if len(kept) != 4 || filepath.Base(kept[1]) != "schema-0002.backup" {
		t.Fatalf("the folder has %q", kept)
	}
	// A backup of an older schema is migrated, and then frozen like any other.
	s.stop()
	restored, url := t.TempDir(), dbtest.EmptyURL(t)
	onFolder(t, "restore", kept[3], restored, "--database-url", url).succeeds(t)
	startServerIn(t, restored, "--database-url", url).prints("status", "restored from a backup")
}
