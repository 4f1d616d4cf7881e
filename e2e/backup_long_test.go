//go:build long

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"drover/services/database/dbtest"
	"drover/services/fleettest"
)

func TestAPrivateDatabaseMovesToANewerMajorVersion(t *testing.T) {
	t.Parallel()
	// PostgreSQL's account may have no way into the tools' folder, and the programs cannot be moved. So they are unpacked again.
	open := fleettest.Must(os.MkdirTemp("", "drover-postgresql-"))(t)
	t.Cleanup(func() { _ = os.RemoveAll(open) })
	fleettest.Must(0, os.Chmod(open, 0o755))(t)
	unpack := exec.Command("micromamba", "create", "-q", "-y", "--offline", "-p", open+"/17", "--override-channels", "-c", "conda-forge", "postgresql=17")
	if out, err := unpack.CombinedOutput(); err != nil {
		t.Fatalf("run this by make test-all: %v: %s", err, out)
	}
	newer := func(args ...string) *exec.Cmd {
		cmd := command(nil, args...)
		cmd.Env = append(cmd.Env, "DROVER_POSTGRES_BIN="+open+"/17/bin")
		return cmd
	}
	version := func(data string) string {
		return strings.TrimSpace(readFile(t, filepath.Join(data, "postgres/data/PG_VERSION")))
	}

	s := startServerIn(t, t.TempDir())
	if was := version(s.data); was >= "17" {
		t.Skipf("the installed PostgreSQL is %s already", was)
	}
	s.apply(fmt.Sprintf(motdFleet, "before"))
	web := s.startAgent("web", "--tag", "motd")
	web.awaitFile("/etc/motd", "before")
	// What the newer programs dump of an older server must go back into that version too.
	crossed := filepath.Join(t.TempDir(), "crossed")
	finish(t, newer("backup", crossed, "--data", s.data)).succeeds(t)
	finish(t, newer("restore", crossed, "--data", t.TempDir(), "--database-url", dbtest.EmptyURL(t))).succeeds(t)
	s.stop()
	finish(t, newer("serve", "--data", s.data, "--listen", "127.0.0.1:0")).failsWith(t, "drover restore --move")

	file := s.backUp()
	s.data = t.TempDir()
	finish(t, newer("restore", file, "--move", "--data", s.data)).succeeds(t)
	s.process = launch(t, newer("serve", "--data", s.data, "--listen", strings.TrimPrefix(s.url, "http://")))
	if s.await(t, "Drover is serving"); version(s.data) != "17" {
		t.Fatalf("the data is of PostgreSQL %s", version(s.data))
	}
	s.awaitReview(0, 1, 0)
	s.cli("resume")
	s.apply(fmt.Sprintf(motdFleet, "after"))
	web.awaitFile("/etc/motd", "after")

	finish(t, newer("backup", file, "--data", s.data)).succeeds(t)
	finish(t, newer("restore", file, "--data", t.TempDir(), "--database-url", dbtest.EmptyURL(t))).failsWith(t, "cannot go into the older")
}

func TestAMoveToAnOutsideDatabaseResumesWithoutQuestion(t *testing.T) {
	t.Parallel()
	s := startServerIn(t, t.TempDir())
	s.apply(fmt.Sprintf(motdFleet, "before"))
	web := s.startAgent("web", "--tag", "motd")
	web.awaitFile("/etc/motd", "before")
	s.stop()
	// The owner of an outside database is seldom a superuser.
	url := dbtest.EmptyURL(t)
	s.sql(url, `CREATE ROLE mover LOGIN; DO $$ BEGIN EXECUTE format('ALTER DATABASE %I OWNER TO mover', current_database()); END $$`)
	s.replaceBy(s.backUp(), "--move", "--database-url", strings.Replace(url, "user=drover", "user=mover&pool_max_conns=9", 1))
	s.awaitReview(0, 1, 0)
	s.prints("resume", "Frozen: no")
	s.apply(fmt.Sprintf(motdFleet, "after"))
	web.awaitFile("/etc/motd", "after")
}
