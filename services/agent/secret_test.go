package agent

import (
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"drover/models/protocol"
	"drover/models/spec"
)

func TestNoSecretOldOrNewLeavesTheFile(t *testing.T) {
	r := newRig(t)
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	r.cfg.Log = slog.New(slog.NewTextHandler(log, nil))
	g := given{name: "app", path: "/app.conf", text: "token={{ secret.Token }}\n", mode: spec.ApplyAndAutoCorrect, secret: "VALUE-old"}
	r.give("web-1", g)
	r.start()
	r.report("app", 1, protocol.Apply, protocol.Compliant)
	g.secret = "VALUE-new"
	r.give("web-1", g)
	r.report("app", 2, protocol.Apply, protocol.Compliant)
	if got, _ := os.ReadFile(filepath.Join(r.root, g.path)); string(got) != "token=VALUE-new\n" {
		t.Errorf("the file holds %q", got)
	}

	// The next process never holds either value, so it cannot be masking them.
	checkpoint := r.give("web-1")
	r.awaitStatus("the configuration to go", func(s Status) bool { return s.Checkpoint == checkpoint })
	r.restart()
	r.give("web-1", given{name: "audit", path: g.path, text: "plain\n", mode: spec.MonitorOnly})
	r.report("audit", 1, protocol.Monitor, protocol.NotCompliant)
	r.stop()

	seen := map[string]string{"reports": fmt.Sprint(r.reportsOf("app"), r.reportsOf("audit"))}
	for _, top := range []string{r.cfg.DataDir, log.Name()} {
		err := filepath.WalkDir(top, func(path string, _ fs.DirEntry, err error) error {
			if path == filepath.Join(top, stateDir, "kept") {
				return fs.SkipDir // as private as the file whose copies it holds
			}
			text, _ := os.ReadFile(path) // a folder has none
			seen[path] = string(text)
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	for place, text := range seen {
		if strings.Contains(text, "VALUE") {
			t.Errorf("a secret is in %s: %s", place, text)
		}
	}
}
