package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/gorilla/websocket"

	"drover/models/protocol"
	"drover/models/spec"
)

const joinToken = "join-secret"

// server speaks the protocol to one agent.
type server struct {
	*httptest.Server
	nodeID uuid.UUID

	mu sync.Mutex
	// intercept, if set, answers every request in the server's place.
	intercept  http.HandlerFunc
	enrolments []protocol.Enrolment
	hellos     []protocol.Hello
	conn       *websocket.Conn
	manifest   protocol.Manifest
	content    map[string][]byte
	withheld   string
	fetched    []string
	reports    []protocol.Report
	answers    []protocol.Answer
	acked      int64
	attempts   int
	// renewed is the last new credential that the agent sent.
	renewed string
	// skew is how far its clock is ahead of the agent's.
	skew time.Duration
}

func newServer(t *testing.T) *server {
	s := &server{nodeID: uuid.New(), content: map[string][]byte{}, manifest: protocol.NewManifest(nil)}
	s.Server = httptest.NewServer(s)
	t.Cleanup(s.Close)
	return s
}

func (s *server) locked(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
}

func refuse(status int, detail string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/problem+json")
		w.WriteHeader(status)
		_, _ = fmt.Fprintf(w, `{"status": %d, "detail": %q}`, status, detail)
	}
}

// answerWith cuts the agent off and answers it with h, or as usual again if h is nil.
func (s *server) answerWith(h http.HandlerFunc) {
	s.locked(func() {
		if s.intercept, s.attempts = h, 0; h != nil && s.conn != nil {
			_ = s.conn.Close()
		}
	})
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var intercept http.HandlerFunc
	var known bool
	s.locked(func() {
		s.attempts++
		intercept = s.intercept
		known = len(s.enrolments) > 0 && r.Header.Get("Authorization") == "Bearer "+s.enrolments[0].Credential
	})
	switch {
	case intercept != nil:
		intercept(w, r)
	case r.URL.Path == protocol.PathEnrol:
		var e protocol.Enrolment
		if json.NewDecoder(r.Body).Decode(&e) != nil || e.Token != joinToken {
			refuse(http.StatusForbidden, "this join token has expired")(w, r)
			return
		}
		s.locked(func() { s.enrolments = append(s.enrolments, e) })
		_ = json.NewEncoder(w).Encode(protocol.Enrolled{NodeID: s.nodeID, Name: e.Name})
	case r.URL.Path == protocol.PathConnect && known:
		conn, err := new(websocket.Upgrader).Upgrade(w, r, nil)
		if err != nil {
			return
		}
		defer conn.Close()
		conn.SetReadLimit(protocol.MaxAgentMessage)
		for {
			var m protocol.Message
			if conn.ReadJSON(&m) != nil {
				return
			}
			s.locked(func() { s.handle(conn, m) })
		}
	default:
		unknownNode(w, r)
	}
}

func unknownNode(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(http.StatusUnauthorized)
	_ = json.NewEncoder(w).Encode(map[string]string{"type": protocol.ProblemUnknownNode, "detail": "no such node"})
}

func (s *server) handle(conn *websocket.Conn, m protocol.Message) {
	switch {
	case m.Hello != nil:
		s.conn, s.hellos = conn, append(s.hellos, *m.Hello)
		_ = conn.WriteJSON(protocol.Message{Welcome: &protocol.Welcome{Session: int64(len(s.hellos)), Acked: s.acked, Time: time.Now().Add(s.skew)}})
		_ = conn.WriteJSON(protocol.Message{Manifest: &s.manifest})
	case m.Fetch != nil:
		for _, hash := range m.Fetch.Hashes {
			if s.fetched = append(s.fetched, hash); hash != s.withheld {
				_ = conn.WriteJSON(protocol.Message{Content: &protocol.Content{Hash: hash, Body: s.content[hash]}})
			}
		}
	case m.Renewal != nil:
		s.renewed = m.Renewal.Credential
	case m.Answer != nil:
		s.answers = append(s.answers, *m.Answer)
	case m.Reports != nil:
		// Nothing is filtered, so a report that is sent twice shows.
		s.reports = append(s.reports, m.Reports.Items...)
		s.acked = s.reports[len(s.reports)-1].Seq
		_ = conn.WriteJSON(protocol.Message{Ack: &protocol.Ack{Seq: s.acked}})
	}
}

// given is a configuration that keeps text in one file.
type given struct {
	name, path, text string
	mode             spec.Mode
	serial           int64
	rate             string
	// secret, if set, is the value of the secret "token".
	secret string
	// extraConfig and extraState are JSON fields, each followed by a comma.
	extraConfig, extraState string
}

func idOf(name string) uuid.UUID { return uuid.NewSHA1(uuid.Nil, []byte(name)) }

func (g given) template() string {
	return fmt.Sprintf(`{"States": [{%s "ResourceType": "File", "Properties": {"DestinationPath": %q, "Contents": %q, "Mode": "640"}}]}`,
		g.extraState, g.path, g.text)
}

// give sends a manifest and returns its checkpoint.
func (s *server) give(nodeName string, configs ...given) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	sections := []protocol.Section{{Kind: "from-a-newer-server", Name: "x", Hash: "../x"}}
	add := func(kind protocol.SectionKind, name, body string, serial int64) string {
		hash := protocol.Hash([]byte(body))
		s.content[hash] = []byte(body)
		sections = append(sections, protocol.Section{Kind: kind, Name: name, Hash: hash, Serial: serial})
		return hash
	}
	add(protocol.SectionNode, "node", fmt.Sprintf(`{"id": %q, "name": %q}`, s.nodeID, nodeName), 0)
	for _, g := range configs {
		if g.rate == "" {
			g.rate = "3000 days"
		}
		if g.secret != "" {
			hash := add(protocol.SectionSecret, "token", fmt.Sprintf(`{"value": %q, "salt": "s"}`, g.secret), 0)
			g.extraConfig += fmt.Sprintf(`"secrets": {"token": %q},`, hash)
		}
		template := add(protocol.SectionTemplate, g.name, g.template(), 0)
		add(protocol.SectionConfiguration, g.name, fmt.Sprintf(
			`{%s "id": %q, "name": %q, "revision": 1, "template": %q, "mode": %q, "schedule": {"rate": %q}}`,
			g.extraConfig, idOf(g.name), g.name, template, g.mode, g.rate), g.serial)
	}
	s.manifest = protocol.NewManifest(sections)
	if s.conn != nil {
		_ = s.conn.WriteJSON(protocol.Message{Manifest: &s.manifest})
	}
	return s.manifest.Checkpoint
}

// rig is one machine with its agent and its server.
type rig struct {
	*server
	t    *testing.T
	cfg  Config
	root string
	stop func()
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	r := &rig{server: newServer(t), t: t, root: t.TempDir()}
	r.cfg = Config{
		Server: r.URL, JoinToken: joinToken, Name: "web-1", Root: r.root, DataDir: filepath.Join(t.TempDir(), "data"),
		Log: slog.New(slog.NewTextHandler(t.Output(), nil)),
	}
	return r
}

func (r *rig) start() {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error, 1)
	cfg := r.cfg
	go func() { done <- Run(ctx, cfg) }()
	r.stop = sync.OnceFunc(func() {
		cancel()
		if err := <-done; err != nil {
			r.t.Errorf("Run: %v", err)
		}
	})
	r.t.Cleanup(r.stop)
}

func (r *rig) restart() {
	r.stop()
	r.start()
}

func (r *rig) eventually(what string, holds func() bool) {
	r.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func (r *rig) awaitServer(what string, holds func() bool) {
	r.t.Helper()
	r.eventually(what, func() (ok bool) {
		r.locked(func() { ok = holds() })
		return ok
	})
}

func (r *rig) awaitStatus(what string, holds func(Status) bool) (s Status) {
	r.t.Helper()
	r.eventually(what, func() bool {
		var err error
		s, err = ReadStatus(r.cfg.DataDir)
		return err == nil && holds(s)
	})
	return s
}

func (r *rig) reportsOf(name string) (reports []protocol.Report) {
	r.locked(func() {
		reports = slices.DeleteFunc(slices.Clone(r.reports), func(p protocol.Report) bool { return p.ConfigurationID != idOf(name) })
	})
	return reports
}

// report waits for a configuration's nth report, and checks how it ran.
func (r *rig) report(name string, n int, mode protocol.RunMode, status protocol.Status) protocol.Report {
	r.t.Helper()
	r.eventually(fmt.Sprintf("report %d of %s", n, name), func() bool { return len(r.reportsOf(name)) >= n })
	report := r.reportsOf(name)[n-1]
	if report.Mode != mode || report.Status != status {
		r.t.Fatalf("report %d of %s is %+v, want %s %s", n, name, report, mode, status)
	}
	return report
}

// awaitLatest waits until a configuration's latest report has this status.
func (r *rig) awaitLatest(name string, status protocol.Status) {
	r.t.Helper()
	r.eventually(name+" to be "+string(status), func() bool {
		reports := r.reportsOf(name)
		return len(reports) > 0 && reports[len(reports)-1].Status == status
	})
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) path(path string) string { return filepath.Join(r.root, path) }

// edit replaces a file in one step, so that it is one drift.
func (r *rig) edit(path, text string) {
	r.t.Helper()
	r.must(os.WriteFile(r.path(path)+".swp", []byte(text), 0o640))
	r.must(os.Rename(r.path(path)+".swp", r.path(path)))
}

func (r *rig) read(path string) string {
	data, _ := os.ReadFile(r.path(path))
	return string(data)
}

func (r *rig) awaitFile(path, text string) {
	r.t.Helper()
	r.eventually(fmt.Sprintf("%s to hold %q", path, text), func() bool { return r.read(path) == text })
}

func (r *rig) wantFile(path, text string) {
	r.t.Helper()
	if got := r.read(path); got != text {
		r.t.Errorf("%s holds %q, want %q", path, got, text)
	}
}

// canary lets a test see that something does not happen, without waiting for a set time.
var canary = given{name: "canary", path: "/canary", text: "alive", mode: spec.ApplyAndAutoCorrect}

// settle returns once the agent has dealt with, and reported, all that happened before.
func (r *rig) settle() {
	r.t.Helper()
	r.awaitLatest(canary.name, protocol.Compliant)
	for range 2 {
		mark := uuid.NewString()
		r.edit(canary.path, mark)
		r.eventually("the canary's repair", func() bool {
			return slices.ContainsFunc(r.reportsOf(canary.name), func(p protocol.Report) bool {
				return len(p.Resources) > 0 && strings.Contains(p.Resources[0].Diff, mark)
			})
		})
	}
}

func (r *rig) wantShopReports(want int) {
	r.t.Helper()
	if got := r.reportsOf("shop"); len(got) != want {
		r.t.Errorf("shop has %d reports, want %d: %+v", len(got), want, got)
	}
}
