package cli

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/uuid"

	"drover/models/protocol"
	"drover/services/agent/systemd"
)

func runAgentCommand(t *testing.T, args ...string) (string, error) {
	var out bytes.Buffer
	cmd := newAgentCommand()
	cmd.SetOut(&out)
	cmd.SetErr(t.Output())
	cmd.SetArgs(args)
	cmd.SilenceUsage = true
	err := cmd.ExecuteContext(t.Context())
	return out.String(), err
}

func TestAgentInstallIntoAnImage(t *testing.T) {
	if _, err := exec.LookPath("systemctl"); err != nil {
		t.Fatal("this test needs systemctl, from Debian's systemd package")
	}
	var enrolments atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var e protocol.Enrolment
		if json.NewDecoder(r.Body).Decode(&e) != nil || e.Token != "right-token" {
			w.Header().Set("Content-Type", "application/problem+json")
			w.WriteHeader(http.StatusForbidden)
			_, _ = w.Write([]byte(`{"detail": "the token was revoked"}`))
			return
		}
		enrolments.Add(1)
		_ = json.NewEncoder(w).Encode(protocol.Enrolled{NodeID: uuid.New(), Name: e.Name})
	}))
	defer server.Close()
	image := t.TempDir()
	install := func(token string) (string, error) {
		return runAgentCommand(t, "install", "--prefix", image, "--server", server.URL, "--join-token", token,
			"--name", "web-1", "--root", "/srv/100% mine", "--observe")
	}

	if _, err := install("wrong-token"); err == nil || !strings.Contains(err.Error(), "the token was revoked") {
		t.Errorf("a bad token gave %v", err)
	}
	if _, err := os.Stat(filepath.Join(image, systemd.UnitPath)); err == nil {
		t.Error("a bad token left a unit behind")
	}
	for range 2 {
		if out, err := install("right-token"); err != nil || !strings.Contains(out, "Enrolled as web-1") {
			t.Fatalf("got %q, %v", out, err)
		}
	}
	if n := enrolments.Load(); n != 1 {
		t.Errorf("enrolled %d times", n)
	}
	unit, _ := os.ReadFile(filepath.Join(image, systemd.UnitPath))
	want := `ExecStart=/usr/local/bin/drover agent "--data=/var/lib/drover-agent" "--server=` + server.URL + `" "--root=/srv/100%% mine" "--observe=true"` + "\n"
	if !strings.Contains(string(unit), want) || strings.Contains(string(unit), "right-token") {
		t.Errorf("the unit is:\n%s", unit)
	}
	if _, err := os.Lstat(filepath.Join(image, "etc/systemd/system/multi-user.target.wants", systemd.Name)); err != nil {
		t.Errorf("not enabled: %v", err)
	}
	if info, err := os.Stat(filepath.Join(image, systemd.BinaryPath)); err != nil || info.Mode().Perm() != 0o755 || info.Size() == 0 {
		t.Errorf("the binary is %v, %v", info, err)
	}

	for format, want := range map[string]string{"table": "stopped, observing only", "JSON": `"configurations": []`, "yaml": "name: web-1"} {
		out, err := runAgentCommand(t, "status", "--data", filepath.Join(image, systemAgentData), "-o", format)
		if err != nil || !strings.Contains(out, want) {
			t.Errorf("status as %s: got %q, %v; want %q in it", format, out, err, want)
		}
	}
}

func TestAgentStatusOfAnEmptyFolder(t *testing.T) {
	if _, err := runAgentCommand(t, "status", "--data", t.TempDir()); err == nil || !strings.Contains(err.Error(), "no agent is enrolled") {
		t.Errorf("got %v", err)
	}
}
