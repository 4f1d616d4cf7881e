package agent

import (
	"context"
	"errors"
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"drover/models/protocol"
	"drover/models/spec"
)

var unavailable = refuse(http.StatusServiceUnavailable, "starting")

func (r *rig) wantRefusal(cfg Config, want string) {
	r.t.Helper()
	ctx, cancel := context.WithTimeout(r.t.Context(), 30*time.Second)
	defer cancel()
	if err := Run(ctx, cfg); err == nil || !strings.Contains(err.Error(), want) {
		r.t.Errorf("got %v, want an error with %q", err, want)
	}
}

func TestEnrolment(t *testing.T) {
	r := newRig(t)
	r.cfg.Tags = []string{" Web, eu"}
	wrong := r.cfg
	wrong.JoinToken = "stale"
	r.wantRefusal(wrong, "this join token has expired")
	invented, err := loadIdentity(r.cfg.DataDir)
	r.must(err)

	r.answerWith(unavailable)
	r.start()
	r.awaitServer("a second attempt", func() bool { return r.attempts >= 2 })
	r.answerWith(nil)
	r.awaitStatus("a connection", func(s Status) bool { return s.Running && s.Connected && s.NodeID == r.nodeID })
	r.wantRefusal(r.cfg, "another agent is using")

	r.cfg.Server, r.cfg.JoinToken = "", ""
	r.restart()
	r.awaitServer("a second session", func() bool { return len(r.hellos) == 2 })
	r.stop()
	r.awaitStatus("the stop", func(s Status) bool { return !s.Running && !s.Connected })
	r.locked(func() {
		e := r.enrolments[0]
		if len(r.enrolments) != 1 || e.Credential != invented.Credential || len(e.Credential) < protocol.MinCredential ||
			!slices.Equal(e.Tags, []string{"eu", "web"}) || e.Facts["hostname"].Text() == "" {
			t.Errorf("enrolments: %+v", r.enrolments)
		}
	})
	r.must(filepath.Walk(r.cfg.DataDir, func(path string, info fs.FileInfo, err error) error {
		if data, _ := os.ReadFile(path); strings.Contains(string(data), joinToken) {
			t.Errorf("%s holds the token", path)
		}
		if err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %s", path, info.Mode())
		}
		return err
	}))
}

func TestTheFingerprintIsPinnedAndRemembered(t *testing.T) {
	r := newRig(t)
	secure := httptest.NewUnstartedServer(r.server)
	secure.StartTLS()
	t.Cleanup(secure.Close)
	// The test server's certificate signs itself, so it is its own authority.
	cert := &secure.TLS.Certificates[0]
	cert.Certificate = append(cert.Certificate, cert.Certificate[0])

	r.cfg.Server, r.cfg.JoinToken = secure.URL, joinToken+"."+protocol.Hash(cert.Certificate[0])
	_, err := Enrol(t.Context(), r.cfg)
	r.must(err)
	r.cfg.JoinToken = ""
	r.start()
	r.awaitStatus("a connection", func(s Status) bool { return s.Connected })
}

func TestSettingsOutliveTheirFlags(t *testing.T) {
	r := newRig(t)
	_, err := Enrol(t.Context(), r.cfg)
	r.must(err)
	other := r.cfg
	other.Root = t.TempDir()
	r.wantRefusal(other, "manages "+r.root)

	// Were the root forgotten, this path would still lie in a temporary folder.
	path := filepath.Join(t.TempDir(), "file")
	r.cfg.Root = ""
	r.give("web-1", given{name: "shop", path: path, text: "good", mode: spec.ApplyOnly})
	r.start()
	r.awaitFile(path, "good")
	if _, err := os.Stat(path); err == nil {
		t.Error("the agent wrote outside its root")
	}
}

func TestAMissingRootIsMadeAndWatched(t *testing.T) {
	r := newRig(t)
	r.root = filepath.Join(r.root, "not", "yet")
	r.cfg.Root = r.root
	r.give("web-1", canary)
	r.start()
	r.settle()
}

func TestAFolderWithOtherFilesIsNotTakenOver(t *testing.T) {
	r := newRig(t)
	r.edit("/cache", "somebody else's")
	r.cfg.DataDir = r.root
	r.wantRefusal(r.cfg, "holds other files")

	r.must(os.Rename(r.path("/cache"), r.path("/agent.log")))
	r.must(os.Chmod(r.root, 0o777))
	r.wantRefusal(r.cfg, "anyone can write")

	r.must(os.Chmod(r.root, 0o755))
	_, err := Enrol(t.Context(), r.cfg)
	r.must(err)
	if info, err := os.Stat(r.root); err != nil || info.Mode().Perm() != 0o755 {
		t.Errorf("the folder is now %v, %v", info, err)
	}
}

func TestOfflineRestartEnforcesAndReportsOnce(t *testing.T) {
	r := newRig(t)
	r.give("web-1", shop(spec.ApplyAndAutoCorrect))
	r.start()
	r.report("shop", 1, apply, protocol.Compliant)
	r.stop()
	r.answerWith(unavailable)
	r.edit(conf, "while stopped\n")
	r.start()
	s := r.awaitStatus("an offline repair", func(s Status) bool {
		return s.Problem != "" && s.QueuedReports > 0 && s.Configurations[0].NextRun != nil && r.read(conf) == "good\n"
	})
	if c := s.Configurations[0]; s.Connected || c.Name != "shop" || !c.Applied || c.Last.Repaired != 1 {
		t.Errorf("status: %+v", s)
	}
	r.answerWith(nil)
	if got := r.report("shop", 2, apply, protocol.Compliant); !strings.Contains(got.Resources[0].Diff, "-while stopped") {
		t.Errorf("got %+v", got)
	}
	r.awaitStatus("an empty queue", func(s Status) bool { return s.QueuedReports == 0 })
	r.wantShopReports(2)
}

func TestAManifestTakesEffectOnlyWhenWhole(t *testing.T) {
	r := newRig(t)
	g := shop(spec.ApplyAndAutoCorrect)
	old := filepath.Join(r.cfg.DataDir, cacheDir, protocol.Hash([]byte(g.template())))
	r.give("web-1", g, canary)
	r.start()
	r.awaitFile(conf, "good\n")

	g.text = "newer\n"
	hash := protocol.Hash([]byte(g.template()))
	r.locked(func() { r.withheld = hash })
	r.give("web-1", g)
	r.awaitServer("the fetch", func() bool { return slices.Contains(r.fetched, hash) })
	r.restart()
	r.edit(conf, "drift")
	r.settle()
	r.wantFile(conf, "good\n")

	r.locked(func() { r.withheld = "" })
	r.give("web-1", g)
	r.awaitFile(conf, "newer\n")
	if _, err := os.Stat(old); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the old template was not evicted: %v", err)
	}
}

func TestCorruptContentIsFetchedAgain(t *testing.T) {
	r := newRig(t)
	g := shop(spec.ApplyAndAutoCorrect)
	r.give("web-1", g, canary)
	r.start()
	r.awaitFile(canary.path, canary.text)
	r.stop()
	r.answerWith(unavailable)
	cached := filepath.Join(r.cfg.DataDir, cacheDir, protocol.Hash([]byte(g.template())))
	g.text = "corrupt\n"
	r.must(os.WriteFile(cached, []byte(g.template()), 0o600))
	r.edit(conf, "drift")
	r.edit(canary.path, "drift")

	r.start()
	r.awaitFile(canary.path, canary.text)
	r.awaitStatus("the failure", func(s Status) bool { return s.Configurations[1].Last.Status == protocol.Failed })
	r.wantFile(conf, "drift")
	r.answerWith(nil)
	r.awaitFile(conf, "good\n")
}

func TestARemovedNodeIsLeftAlone(t *testing.T) {
	r := newRig(t)
	r.give("web-1", shop(spec.ApplyAndAutoCorrect))
	r.start()
	r.report("shop", 1, apply, protocol.Compliant)

	r.answerWith(refuse(http.StatusUnauthorized, "401 from a proxy"))
	if s := r.awaitStatus("the proxy's answer", func(s Status) bool { return strings.Contains(s.Problem, "401") }); s.Removed {
		t.Fatal("a proxy's 401 removed the node")
	}
	r.answerWith(unknownNode)
	r.awaitStatus("the removal", func(s Status) bool { return s.Removed && strings.Contains(s.Problem, "to enrol again") })
	r.stop()

	r.edit(conf, "mine")
	r.answerWith(unavailable)
	r.start()
	r.awaitServer("a second attempt", func() bool { return r.attempts >= 2 })
	r.wantFile(conf, "mine")

	r.answerWith(nil)
	r.awaitFile(conf, "good\n")
	r.awaitStatus("the return", func(s Status) bool { return !s.Removed && s.QueuedReports == 0 })

	r.locked(func() {
		r.intercept = unavailable
		r.must(r.conn.WriteMessage(websocket.CloseMessage, websocket.FormatCloseMessage(protocol.CloseRemoved, "")))
	})
	r.awaitStatus("the second removal", func(s Status) bool { return s.Removed })
}

func TestWireAnswersPingsAndHangsUpOnSilence(t *testing.T) {
	t.Parallel()
	pong := make(chan string, 1)
	peer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		conn, err := new(websocket.Upgrader).Upgrade(w, r, nil)
		if err != nil {
			return
		}
		defer conn.Close()
		defer close(pong)
		conn.SetPongHandler(func(data string) error { pong <- data; return nil })
		_ = conn.WriteMessage(websocket.PingMessage, []byte("there?"))
		_, _, _ = conn.ReadMessage()
	}))
	defer peer.Close()
	conn, err := (&agent{dir: t.TempDir()}).dial(t.Context(), identity{Server: peer.URL}, "")
	if err != nil {
		t.Fatal(err)
	}
	err = (&wire{conn, 2 * time.Second}).receive(t.Context(), nil)
	if timeout, ok := errors.AsType[net.Error](err); !ok || !timeout.Timeout() {
		t.Errorf("got %v, want a timeout", err)
	}
	if got := <-pong; got != "there?" {
		t.Errorf("the pong was %q", got)
	}
}

func TestReconnectDelayIsBounded(t *testing.T) {
	for attempt := range 200 {
		if d := ReconnectDelay(attempt); d <= 0 || d > 10*time.Second {
			t.Fatalf("attempt %d waits %s", attempt, d)
		}
	}
}
