package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"drover/models"
	"drover/models/protocol"
)

// startDemo runs `drover demo` until its fleet has settled, then gives it some of a working day's troubles:
// a repaired file, drift that is only reported, and a plugin whose upgrade has halted.
func startDemo(t *testing.T) *server {
	t.Helper()
	// Under root, PostgreSQL runs as another user, who cannot enter a t.TempDir.
	data, err := os.MkdirTemp("", "drover-demo-")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(data) })
	s := &server{t: t, data: data, process: launch(t, command(nil, "demo", "--data", data, "--listen", "127.0.0.1:0"))}
	s.await(t, "Ctrl-C")
	s.readFolder()
	for _, name := range []string{"web-1", "web-3", "build-1", "build-2", "worker-3"} {
		s.awaitCompliance(name, protocol.Compliant)
	}
	eventually(t, "the plugin runs", func() error { return holds(s.try("plugin", "wait", "hello").status == 0) })
	s.cli("plugin", "upgrade", "hello", "2.0-broken")

	const sshd = "root/etc/ssh/sshd_config.d/10-hardening.conf"
	s.awaitModel("web-3", models.ModelComplete)
	writeFile(t, filepath.Join(data, "nodes/web-3", sshd), "PermitRootLogin yes\nPasswordAuthentication no\nMaxAuthTries 3\n")
	writeFile(t, filepath.Join(data, "nodes/web-3/root/etc/motd"), "Back in five minutes.\n")
	s.awaitCompliance("web-3", protocol.NotCompliant)
	return s
}

// firstID returns the id of the first item of one of the API's lists.
func (s *server) firstID(list string) string {
	s.t.Helper()
	found := items[struct{ ID string }](s, list)
	if len(found) == 0 {
		s.t.Fatalf("%s is empty", list)
	}
	return found[0].ID
}

// post sends JSON to the API, and returns the answer's id if it has one.
func (s *server) post(path, body string) string {
	s.t.Helper()
	return call[struct{ ID string }](s, http.MethodPost, path, body).ID
}
