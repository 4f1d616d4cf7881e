package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"drover/models"
	"drover/models/protocol"
)

// image is a machine to install on, made of temporary folders.
type image struct{ prefix, root, temporary string }

func newImage(t *testing.T) image { return image{t.TempDir(), t.TempDir(), t.TempDir()} }

// shell returns a shell that runs the installer's line, and can change only the image.
func (m image) shell(line string) *exec.Cmd {
	cmd := exec.Command("sh", "-c", line)
	cmd.Env = command([]string{"DROVER_PREFIX=" + m.prefix, "DROVER_ROOT=" + m.root, "DROVER_NAME=fresh", "TMPDIR=" + m.temporary}).Env
	return cmd
}

// service returns what the installed unit would run.
func (m image) service() *exec.Cmd {
	cmd := exec.Command(filepath.Join(m.prefix, "usr/local/bin/drover"), "agent", "--data", filepath.Join(m.prefix, "var/lib/drover-agent"))
	cmd.Env = command(nil).Env
	return cmd
}

func TestTheInstallerJoinsAMachine(t *testing.T) {
	t.Parallel()
	s, m := startServer(t), newImage(t)
	s.apply(managedFile("base", "ApplyAndAutoCorrect", "{{ node.name }}\n"))
	token := call[models.IssuedToken](s, http.MethodPost, "/tokens", `{"name": "rack", "kind": "join", "max_uses": 1, "tags": ["eu"]}`)
	for range 2 {
		if got := finish(t, m.shell(token.Command)); got.status != 0 || !strings.Contains(got.stdout, "Enrolled as fresh") {
			t.Fatalf("got %+v", got)
		}
	}
	if _, err := os.Lstat(filepath.Join(m.prefix, "etc/systemd/system/multi-user.target.wants/drover-agent.service")); err != nil {
		t.Errorf("the service is not enabled: %v", err)
	}
	secret, _ := protocol.SplitToken(token.Secret)
	if got := finish(t, exec.Command("grep", "-rlF", secret, m.prefix)); got.status != 1 {
		t.Errorf("the token is in %+v", got)
	}
	if left, _ := os.ReadDir(m.temporary); len(left) != 0 {
		t.Errorf("the download was left behind: %v", left)
	}

	launch(t, m.service())
	awaitFile(t, filepath.Join(m.root, "base/file"), "fresh\n")
	if node := s.awaitOnline("fresh", true); fmt.Sprint(node.Tags) != "[eu]" {
		t.Errorf("got %+v", node)
	}
	if got := finish(t, newImage(t).shell(token.Command)); got.status == 0 || !strings.Contains(got.stderr, "used up") {
		t.Errorf("a second machine got %+v", got)
	}
}

func TestTheInstallerRunsNoDownloadWithAnotherChecksum(t *testing.T) {
	t.Parallel()
	m := newImage(t)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "#!/bin/sh\ntouch \"$DROVER_PREFIX/ran\"\n")
	}))
	defer proxy.Close()
	s := startServer(t, "--advertise-url", proxy.URL)
	got := finish(t, m.shell(s.cli("token", "create", "rack", "--installer")))
	installed, _ := os.ReadDir(m.prefix)
	left, _ := os.ReadDir(m.temporary)
	if got.status == 0 || !strings.Contains(got.stderr, "did NOT match") || len(installed)+len(left) != 0 {
		t.Errorf("got %+v, leaving %v and %v", got, installed, left)
	}
}
