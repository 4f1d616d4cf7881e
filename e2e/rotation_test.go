package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"drover/models"
	"drover/models/protocol"
)

func (c apiClient) walkRotation() {
	c.t.Helper()
	c.startAgent("keyed").await(c.t, "msg=connected")
	c.want(202, "POST /credential-rotations", `{"targets": {"nodes": ["keyed"]}}`, `"asked":1`)
	c.want(422, "POST /credential-rotations", `{"targets": {}}`, "name some nodes")
	c.want(200, "POST /nodes/keyed/revoke", "", "drover agent rejoin")
	c.want(409, "POST /authority/finish", "", "not being rotated")
	c.want(200, "POST /authority/begin", "")
	c.want(200, "GET /authority", "", `"invitations":`)
	c.want(409, "POST /authority/finish", "", "with a one-time token")
	c.want(200, "POST /authority/abort", "")
	c.want(200, "POST /authority/begin", "")
	c.want(200, "POST /authority/finish", `{"force": true}`)
}

// identity is the part of an agent's identity.json that a rotation changes.
type identity struct{ Credential, Fingerprint string }

func identityIn(t *testing.T, data string) identity {
	return fromJSON[identity](t, readFile(t, filepath.Join(data, "identity.json")))
}

func (s *server) wantShutOut(credential string) {
	s.t.Helper()
	if got := s.request(credential, http.MethodGet, protocol.PathConnect, ""); got.status != http.StatusUnauthorized {
		s.t.Errorf("an old credential got %d", got.status)
	}
}

// rejoin stops the agent, gives it a new credential by a token, and starts it.
func (a *agent) rejoin(token string) {
	a.t.Helper()
	a.stop()
	if got := finish(a.t, command(nil, "agent", "rejoin", "--data", a.data, "--name", a.name, "--join-token", token)); got.status != 0 {
		a.t.Fatalf("rejoining gave %+v", got)
	}
	a.restart()
	a.await(a.t, "msg=connected")
}

func TestCredentialsAreRotatedAndRevoked(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	here, away := s.startAgent("here"), s.startAgent("away")
	s.apply(managedFile("base", "ApplyOnly", "one\n"))
	node := s.awaitCompliance("here", protocol.Compliant)
	s.awaitCompliance("away", protocol.Compliant)
	away.stop()
	s.awaitOnline("away", false)
	old := []identity{identityIn(t, here.data), identityIn(t, away.data)}

	shows(t, s.cli("node", "rotate", "--all"), "Asked 2 nodes", "1 offline node")
	here.await(t, "the credential was rotated")
	if waiting := items[models.Node](s, "/nodes?rotating=true"); len(waiting) != 1 || waiting[0].Name != "away" {
		t.Errorf("waiting are %+v", waiting)
	}
	away.restart()
	away.await(t, "the credential was rotated")
	for i, a := range []*agent{here, away} {
		s.wantShutOut(old[i].Credential)
		a.kill()
		a.restart()
		a.await(t, "msg=connected")
	}

	stolen := identityIn(t, here.data).Credential
	token := s.cli("node", "revoke", "here", "--yes")
	here.await(t, "enforces nothing")
	shows(t, finish(t, command(nil, "agent", "rejoin", "--data", here.data, "--join-token", token)).stderr, "stop it first")
	shows(t, s.cli("node", "show", "here"), "revoked")
	here.rejoin(token)
	s.wantShutOut(stolen)
	s.apply(managedFile("base", "ApplyOnly", "two\n"))
	here.awaitFile("base/file", "two\n")
	if again := s.awaitOnline("here", true); again.ID != node.ID {
		t.Errorf("it came back as %s, and was %s", again.ID, node.ID)
	}
}

func TestTheMasterKeyIsRotatedUnderARunningServer(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.piping("hunter2", "secret", "set", "pass")
	s.apply(managedFile("base", "ApplyAndAutoCorrect", "{{ secret.pass }}"))
	a := s.startAgent("before")
	s.awaitCompliance("before", protocol.Compliant)
	manifest, stale := filepath.Join(a.data, "cache", "manifest.json"), t.TempDir()
	held := readFile(t, manifest)
	writeFile(t, filepath.Join(stale, "master.key"), readFile(t, filepath.Join(s.data, "master.key")))
	rotate := func(data string) outcome {
		return finish(t, command(nil, append([]string{"master-key", "rotate", "--data", data, "--timeout", "1m"}, s.flags...)...))
	}

	shows(t, rotate(s.data).stdout, "Sealed 2 values")
	s.startAgent("after").awaitFile("base/file", "hunter2")
	wantNoStart(t, "is not the master key of this database", stale, s.flags...)
	shows(t, rotate(stale).stderr, "is not the master key of this database")
	s.stop()
	shows(t, rotate(s.data).stdout, "Sealed 2 values")
	s.restart()
	s.startAgent("last").awaitFile("base/file", "hunter2")
	if s.awaitOnline("before", true); readFile(t, manifest) != held {
		t.Error("a node was given another manifest")
	}
}

// clone copies a running agent's identity to another folder, and starts an agent there that changes nothing.
func (a *agent) clone(name string) *agent {
	a.t.Helper()
	twin := &agent{t: a.t, name: name, data: a.t.TempDir(), root: a.root}
	if err := os.Chmod(twin.data, 0o700); err != nil {
		a.t.Fatal(err)
	}
	writeFile(a.t, filepath.Join(twin.data, "identity.json"), readFile(a.t, filepath.Join(a.data, "identity.json")))
	twin.args = []string{"agent", "--data", twin.data, "--observe"}
	twin.restart()
	return twin
}

func TestClonesAreNoticedAndDoNotFlap(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	first := s.startAgent("web")
	first.await(t, "msg=connected")
	twin := first.clone("twin")
	const refused = "another machine has this node's credential"
	twin.await(t, refused)
	shows(t, s.cli("status"), "1 cloned node")
	shows(t, s.cli("node", "show", "web"), "REFUSED COPY", "--settle")
	shows(t, s.cli("node", "rotate", "--all"), "Left out 1 cloned node")

	// The copy does not get in even while the first is away, or by starting again.
	first.stop()
	twin.stop()
	twin.restart()
	twin.await(t, refused)
	first.restart()
	first.await(t, "msg=connected")
	var sessions []string
	for _, e := range items[models.Event](s, "/events?kind=node.online") {
		sessions = append(sessions, e.Message)
	}
	if got := strings.Join(sessions, "; "); got != "Online; Online; Online, observing only; Online" {
		t.Errorf("the sessions were: %s", got)
	}

	b := s.browse(s.token)
	b.open("/")
	b.awaitText("#attention", "has been cloned")
	b.open("/nodes/web")
	b.click("#settle")
	b.awaitText("#review", "shuts out 1 other machine")
	b.click("#review-yes")
	b.awaitText("#credential-state", "Rotated")
	b.awaitCount("#cloned", 0)
	twin.await(t, "enforces nothing")
	twin.rejoin(s.joinToken)
	if s.awaitOnline("twin", true).ID == s.awaitOnline("web", true).ID {
		t.Error("they are still one node")
	}
}

func TestTheConsoleRotatesAndRevokes(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	a := s.startAgent("web")
	a.await(t, "msg=connected")
	b := s.browse(s.token)
	b.open("/nodes")
	b.click("[data-select-all]")
	b.click("#bulk-rotate")
	b.click("#review-yes")
	a.await(t, "the credential was rotated")
	a.stop()
	s.awaitOnline("web", false)

	b.open("/settings/authority")
	b.click("#begin")
	b.click("#abort")
	b.click("#begin")
	b.awaitText("#behind", "It is offline")
	b.click("#finish")
	b.click("#review-yes")
	b.awaitText("#review .notice", "would lock out 1 node")
	b.click("#review-force-true")
	b.click("#review-yes")
	b.awaitCount("#no-rotation", 1)
	fingerprint := call[models.Authority](s, http.MethodGet, "/authority", "").Fingerprint
	eventually(t, "the folder's token has the new ending", func() error {
		if s.readFolder(); !strings.HasSuffix(s.token, "."+fingerprint) || strings.Count(s.token, ".") > 1 {
			return fmt.Errorf("it is %s", s.token)
		}
		return nil
	})

	b.open("/nodes/web")
	b.click("#revoke")
	b.click("#review-yes")
	b.awaitText("#rejoin-command", "drover agent rejoin --join-token drj_")
	b.awaitCount("#revoked", 1)
}
