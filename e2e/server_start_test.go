package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"drover/models"
	"drover/models/protocol"
	"drover/services/database/dbtest"
)

// wantNoStart runs a server that must end at once and say why.
func wantNoStart(t *testing.T, why, data string, flags ...string) {
	t.Helper()
	got := finish(t, command(nil, append([]string{"serve", "--data", data, "--listen", "127.0.0.1:0"}, flags...)...))
	if got.status != 1 || !strings.Contains(got.stderr, why) {
		t.Errorf("got %+v, want %q", got, why)
	}
}

// The tests' own user, root or not, runs every other private database. Root also tries another user here.
func TestServeWithoutPrivileges(t *testing.T) {
	t.Parallel()
	home, err := os.MkdirTemp("", "drover-home-")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(home) })
	asUser := func(args ...string) *exec.Cmd {
		cmd := command([]string{"HOME=" + home}, args...)
		if os.Geteuid() == 0 {
			const nobody = 65534
			cmd.Dir, cmd.SysProcAttr = "/", &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
			if err := os.Chown(home, nobody, nobody); err != nil {
				t.Fatal(err)
			}
		}
		return cmd
	}
	s := &server{t: t, data: filepath.Join(home, ".local/share/drover"), process: launch(t, asUser("serve", "--listen", "127.0.0.1:0"))}
	s.await(t, "The first tokens are")
	s.readFolder()
	s.startAgent("web")
	s.awaitOnline("web", true)
	if got := finish(t, asUser("node", "list")); !strings.Contains(got.stdout, "web") {
		t.Errorf("a command with no flags gave %+v", got)
	}
	if status := s.stop(); status != 0 {
		t.Errorf("it ended with %d", status)
	}
}

func TestTheDataFolderIsPrivateAndTakenByOneServer(t *testing.T) {
	t.Parallel()
	s := startServerIn(t, filepath.Join(t.TempDir(), "a new folder"))
	s.await(t, s.url+"/login?token=")
	for name, want := range map[string]os.FileMode{"": 0o700, "postgres": 0o700, "master.key": 0o600, "admin.token": 0o600, "join.token": 0o600} {
		if info, err := os.Stat(filepath.Join(s.data, name)); err != nil || info.Mode().Perm() != want {
			t.Errorf("%q: %v, %v", name, info, err)
		}
	}
	if info, err := os.Stat(s.postmasterFile()); err != nil || info.Sys().(*syscall.Stat_t).Uid == 0 {
		t.Errorf("PostgreSQL runs as root, or not at all: %v", err)
	}
	for _, token := range []string{s.token, s.joinToken} {
		if secret, _ := protocol.SplitToken(token); strings.Contains(s.output(), secret) {
			t.Error("it printed a token")
		}
	}

	before := s.postmaster()
	wantNoStart(t, "another server is using", s.data)
	wantNoStart(t, "choose another address with --listen", t.TempDir(), "--listen", strings.TrimPrefix(s.url, "http://"))
	if items[models.Node](s, "/nodes"); s.postmaster() != before {
		t.Error("the second server disturbed the first one's database")
	}
}

func TestAFolderAndADatabaseMustBelongTogether(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	other := t.TempDir()
	wantNoStart(t, "copy master.key there", other, s.flags...)
	writeFile(t, filepath.Join(other, "master.key"), strings.Repeat("ab", 32))
	wantNoStart(t, "is not the master key of this database", other, s.flags...)

	writeFile(t, filepath.Join(other, "master.key"), readFile(t, filepath.Join(s.data, "master.key")))
	launch(t, command(nil, append([]string{"serve", "--data", other, "--listen", "127.0.0.1:0"}, s.flags...)...)).await(t, "Drover is serving")
	if got := finish(t, command(nil, "status", "--data", other)); got.status != 0 {
		t.Errorf("the second folder's admin token gave %+v", got)
	}

	s.stop()
	wantNoStart(t, "belongs to another database", s.data, "--database-url", dbtest.EmptyURL(t))
	s.restart()
	s.cli("status")
}

func TestBadServerFlagsAreExplained(t *testing.T) {
	t.Parallel()
	database, missing := dbtest.EmptyURL(t), filepath.Join(t.TempDir(), "missing.pem")
	for why, flags := range map[string][]string{
		"at least 1 day":      {"--retention", "1h"},
		"--advertise-url is":  {"--advertise-url", "drover.example.com/path"},
		"tls-key":             {"--tls-cert", missing},
		"missing.pem":         {"--tls-cert", missing, "--tls-key", missing},
		"the database URL is": {"--database-url", "postgres://[bad"},
	} {
		wantNoStart(t, why, t.TempDir(), append([]string{"--database-url", database}, flags...)...)
	}
}
