package e2e

import (
	"errors"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"drover/models"
	"drover/models/protocol"
	"drover/services/database/dbtest"
)

func (s *server) postmasterFile() string {
	return filepath.Join(s.data, "postgres/data/postmaster.pid")
}

// postmaster returns the process id of the server's private PostgreSQL.
func (s *server) postmaster() int {
	s.t.Helper()
	first, _, _ := strings.Cut(readFile(s.t, s.postmasterFile()), "\n")
	id, err := strconv.Atoi(first)
	if err != nil || id <= 1 {
		s.t.Fatalf("postmaster.pid starts with %q", first)
	}
	return id
}

func (s *server) killPostgres() {
	s.t.Helper()
	if err := syscall.Kill(s.postmaster(), syscall.SIGKILL); err != nil {
		s.t.Fatal(err)
	}
}

func (s *server) awaitReadiness(status int) {
	s.t.Helper()
	eventually(s.t, "/readyz answers "+http.StatusText(status), func() error { return holds(s.request("", http.MethodGet, "/readyz", "").status == status) })
}

func TestKillingTheServerAndTheAgentLosesNoReport(t *testing.T) {
	t.Parallel()
	s := startServerIn(t, t.TempDir())
	a := s.startAgent("web")
	s.apply(managedFile("base", "ApplyAndAutoCorrect", "managed\n"))
	node := s.awaitCompliance("web", protocol.Compliant)

	for _, withDatabase := range []bool{false, true} {
		edit := "edit " + strconv.FormatBool(withDatabase) + "\n"
		if withDatabase {
			// A stopped server cannot start its database again.
			_ = s.cmd.Process.Signal(syscall.SIGSTOP)
			s.killPostgres()
		}
		s.kill()
		a.kill()
		a.overwrite("base/file", edit)
		a.restart()
		a.awaitFile("base/file", "managed\n")
		queued := func() bool {
			return !strings.Contains(finish(t, command(nil, "agent", "status", "--data", a.data, "-o", "json")).stdout, `"queued_reports": 0`)
		}
		// The file is written before its report, which is next to be on disk.
		eventually(t, "the agent has run", func() error { return holds(strings.Contains(a.output(), "agent started") && queued()) })

		s.restart()
		if strings.Contains(s.output(), "login?token=") {
			t.Error("the restarted server set itself up again")
		}
		s.awaitReportShowing("node=web", "-"+edit)
		eventually(t, "the agent's queue is empty", func() error { return holds(!queued()) })
		if n := s.reportsShowing("node=web", "-"+edit); n != 1 || s.awaitOnline("web", true).ID != node.ID {
			t.Errorf("the repair was stored %d times, or the node is another", n)
		}
	}
}

// An agent whose sent reports are put back in its queue is like one that never got their acknowledgement.
func TestAReportSentTwiceIsStoredOnce(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	a := s.startAgent("web")
	s.apply(managedFile("base", "ApplyAndAutoCorrect", "managed\n"))
	s.awaitCompliance("web", protocol.Compliant)
	s.stop()
	a.overwrite("base/file", "first\n")
	a.awaitFile("base/file", "managed\n")
	a.stop()
	queue, saved := filepath.Join(a.data, "queue"), filepath.Join(t.TempDir(), "queue")
	if err := os.CopyFS(saved, os.DirFS(queue)); err != nil {
		t.Fatal(err)
	}
	s.restart()
	a.restart()
	s.awaitReportShowing("node=web", "-first\n")
	a.kill()
	if err := errors.Join(os.Rename(filepath.Join(queue, "head"), filepath.Join(saved, "head")), os.RemoveAll(queue), os.Rename(saved, queue)); err != nil {
		t.Fatal(err)
	}
	a.restart()
	a.await(t, "msg=connected")
	a.overwrite("base/file", "second\n")
	s.awaitReportShowing("node=web", "-second\n")
	if n := s.reportsShowing("node=web", "-first\n"); n != 1 {
		t.Errorf("the repair was stored %d times", n)
	}
}

func TestThePrivateDatabaseIsStartedAgainWhenItDies(t *testing.T) {
	t.Parallel()
	s := startServerIn(t, t.TempDir())
	a := s.startAgent("web")
	s.apply(managedFile("base", "ApplyAndAutoCorrect", "before\n"))
	s.awaitCompliance("web", protocol.Compliant)
	s.killPostgres()
	a.overwrite("base/file", "mine\n")
	s.await(t, "PostgreSQL stopped; starting it again")
	// A connection from before may fail one request each.
	eventually(t, "a change is taken", func() error {
		return holds(s.try("apply", "-f", writeFile(t, filepath.Join(t.TempDir(), "f.yaml"), managedFile("more", "ApplyOnly", "after\n"))).status == 0)
	})
	a.awaitFile("more/file", "after\n")
	s.awaitReadiness(http.StatusOK)
	s.awaitReportShowing("node=web", "-mine\n")
	// A new node gets its configurations only by a job.
	s.startAgent("new").awaitFile("more/file", "after\n")
	if n, status := s.reportsShowing("node=web", "-mine\n"), s.stop(); n != 1 || status != 0 {
		t.Errorf("the repair was stored %d times, and the server ended with %d", n, status)
	}
}

func TestProbesThroughAnOutageOfTheDatabase(t *testing.T) {
	t.Parallel()
	database := dbtest.EmptyURL(t)
	s := startServerIn(t, t.TempDir(), "--database-url", database)
	s.startAgent("web")
	s.awaitReadiness(http.StatusOK)
	eventually(t, "the agent is counted", func() error {
		return holds(strings.Contains(s.request("", http.MethodGet, "/metrics", "").body, "\ndrover_agents_connected 1\n"))
	})

	operator, err := pgx.Connect(t.Context(), dbtest.EmptyURL(t))
	if err != nil {
		t.Fatal(err)
	}
	defer operator.Close(t.Context())
	parsed, _ := url.Parse(database)
	name := strings.TrimPrefix(parsed.Path, "/")
	allow := func(allowed bool) {
		_, err := operator.Exec(t.Context(), "ALTER DATABASE "+name+" ALLOW_CONNECTIONS "+strconv.FormatBool(allowed))
		if err == nil && !allowed {
			_, err = operator.Exec(t.Context(), "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE datname = $1", name)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	allow(false)
	s.awaitReadiness(http.StatusServiceUnavailable)
	if got := s.request("", http.MethodGet, "/healthz", ""); got.status != http.StatusOK {
		t.Errorf("/healthz gave %+v", got)
	}
	// An outage must not read as a bad token, or as a deleted node.
	for _, path := range []string{"/api/v1/nodes", protocol.PathConnect} {
		if got := s.request(s.token, http.MethodGet, path, ""); got.status/100 != 5 {
			t.Errorf("%s gave %+v", path, got)
		}
	}
	allow(true)
	s.awaitReadiness(http.StatusOK)
	s.awaitOnline("web", true)

	allow(false)
	if status := s.stop(); status != 0 {
		t.Errorf("stopping without a database ended with %d", status)
	}
}

func TestTwoServersShareOneFleet(t *testing.T) {
	t.Parallel()
	one := startServer(t)
	two := startServerIn(t, one.data, one.flags...)
	near, far := one.startAgent("near"), two.startAgent("far")
	one.awaitOnline("far", true)
	one.apply(managedFile("base", "ApplyAndAutoCorrect", "from one\n"))
	far.awaitFile("base/file", "from one\n")
	one.awaitCompliance("far", protocol.Compliant)

	two.kill()
	one.awaitOnline("far", false)
	eventually(t, "the timeline says why", func() error {
		got := items[models.Event](one, "/events?kind=node.offline")
		return holds(len(got) == 1 && got[0].NodeName == "far" && strings.Contains(got[0].Message, "server was lost"))
	})
	one.awaitOnline("near", true)
	one.apply(managedFile("base", "ApplyAndAutoCorrect", "meanwhile\n"))
	near.awaitFile("base/file", "meanwhile\n")

	far.stop()
	far.args = append(far.args, "--server", one.url)
	far.restart()
	far.awaitFile("base/file", "meanwhile\n")
	one.awaitOnline("far", true)
}

func TestAStopFinishesRequestsAndSaysGoodbye(t *testing.T) {
	t.Parallel()
	s := startServerIn(t, t.TempDir())
	a := s.startAgent("web")
	s.awaitOnline("web", true)

	// The client sends the body only once the handler has asked for it, so the request is under way when the stop comes.
	body, rest := io.Pipe()
	req, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, s.url+"/api/v1/domains", body)
	req.Header = http.Header{"Authorization": {"Bearer " + s.token}, "Content-Type": {"application/json"}, "Expect": {"100-continue"}}
	go func() {
		defer rest.Close()
		_, _ = io.WriteString(rest, `{"name": `)
		_ = s.cmd.Process.Signal(syscall.SIGTERM)
		for !strings.Contains(s.output(), "stopping") && !s.exited() {
			time.Sleep(time.Millisecond)
		}
		_, _ = io.WriteString(rest, `"last"}`)
	}()
	resp, err := (&http.Transport{ExpectContinueTimeout: patience, DisableKeepAlives: true}).RoundTrip(req)
	if err != nil {
		t.Fatal(err)
	}
	if _ = resp.Body.Close(); resp.StatusCode/100 != 2 {
		t.Errorf("the last request gave %s", resp.Status)
	}
	eventually(t, "it exits", func() error { return holds(s.exited()) })
	if _, err := os.Stat(s.postmasterFile()); s.stop() != 0 || !os.IsNotExist(err) || strings.Contains(s.output(), "level=ERROR") {
		t.Errorf("it ended with %d; its database's lock: %v", s.stop(), err)
	}
	a.await(t, "the server is stopping")
	a.stop()

	s.restart()
	got := items[models.Event](s, "/events?kind=node.offline")
	if len(got) != 1 || !strings.Contains(got[0].Message, "server stopped") || items[models.Node](s, "/nodes")[0].Online {
		t.Errorf("the timeline has %+v", got)
	}
}
