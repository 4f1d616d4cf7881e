package bench

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"drover/models/protocol"
	"drover/services/agent"
	"drover/services/database/postgres"
)

var fleetSize = flag.Int("agents", 10_000, "how many agents BenchmarkFleet has")

const (
	// settling lets both servers get over the storm that brought their agents.
	settling = 45 * time.Second
	// idling is as long as Go goes between two collections at most.
	idling = 4 * protocol.PingInterval
	// takes is how often a short case is run. Its figure is the median.
	takes = 3
)

// herd is a server with a fleet that is set up, beside the bare server with as many sockets.
type herd struct {
	*browser
	sim    simulator
	agents int
	joined joinCost
	bare   func() *bareServer
}

// BenchmarkFleet has the cases that share one fleet.
func BenchmarkFleet(b *testing.B) {
	h := &herd{agents: *fleetSize}
	h.browser, h.sim, h.joined = measureJoin(b, h.agents)
	h.bare = sync.OnceValue(func() *bareServer { return h.startBare(h.agents) })
	b.Run("idle", h.idle)
	b.Run("push", h.push)
	b.Run("reports", h.reports)
	b.Run("browsers", h.browsers)
	b.Run("restart", h.restart)
	b.Run("join", func(b *testing.B) {
		h.sim.stop()
		h.stop()
		_, _, tenth := measureJoin(b, h.agents/10)
		figure{"join CPU", "s", h.joined.cpu, tenth.cpu}.atMost(b, 12)
		figure{"join time", "s", h.joined.elapsed.Seconds(), tenth.elapsed.Seconds()}.atMost(b, 12)
	})
}

type joinCost struct {
	elapsed time.Duration
	// cpu is the seconds of the server and PostgreSQL.
	cpu float64
}

// measureJoin takes a fleet from enrolment to Compliant on a new server.
func measureJoin(b *testing.B, agents int) (*browser, simulator, joinCost) {
	reader := startServer(b, fleetFile).signIn()
	defer reader.profile("join-"+strconv.Itoa(agents), "profile?seconds=2")()
	before, began := reader.usage(b), time.Now()
	sim, status := reader.join(agents)
	elapsed, after := time.Since(began), reader.usage(b)
	own, database := reader.memory(b)
	fmt.Printf("%d agents joined in %.1f s, with %d retries. CPU: server %.1f s, PostgreSQL %.1f s, simulator %.1f s. Memory: server %.0f MB, PostgreSQL %.0f MB\n",
		agents, elapsed.Seconds(), status.Retries, after.own-before.own, after.children-before.children, sim.usage(b).own, own, database)
	return reader, sim, joinCost{elapsed, after.cpu() - before.cpu()}
}

func (h *herd) idle(b *testing.B) {
	bare := h.bare()
	time.Sleep(settling)
	// Each transaction that writes takes a number.
	const lastWrite = "SELECT pg_snapshot_xmax(pg_current_snapshot())::text::bigint"
	writes, before, bareBefore := h.number(lastWrite), h.usage(b), bare.usage(b)
	time.Sleep(idling)
	after, bareAfter := h.usage(b), bare.usage(b)
	own, database := h.memory(b)
	baseline, _ := bare.memory(b)
	writes = h.number(lastWrite) - writes
	beats := h.agents * int(idling/protocol.PingInterval)
	fmt.Printf("Idle: server %.0f MB and %.2f s, PostgreSQL %.0f MB and %.2f s; %d writes beside %d heartbeats\n", own, after.own-before.own, database, after.children-before.children, writes, beats)
	h.profile("idle-heap", "heap")()
	h.profile("idle", "profile?seconds=15")()
	percent := 100 / idling.Seconds()
	figure{"idle memory", "MB", own + database, baseline}.atMost(b, 1.5)
	_, err := bare.get("/release")
	check(b, err)
	baseline, _ = bare.memory(b)
	figure{"idle memory, both having released", "MB", own + database, baseline}.atMost(b, 1.5)
	figure{"idle CPU", "% of core", percent * (after.cpu() - before.cpu()), percent * (bareAfter.cpu() - bareBefore.cpu())}.atMost(b, 2)
	if writes > int(idling.Seconds()) {
		b.Error("a quiet fleet writes more than the leases")
	}
}

func (h *herd) push(b *testing.B) {
	var ours, theirs []float64
	for range takes {
		theirs = append(theirs, h.bare().broadcast().Seconds())
		wait, before := h.profile("push", "profile?seconds=3"), h.usage(b)
		saved, stored := h.change(h.sim, h.agents)
		after := h.usage(b)
		fmt.Printf("A change was saved in %.2f s, and reported in %.2f s. CPU: server %.2f s, PostgreSQL %.2f s\n", saved.Seconds(), stored.Seconds(), after.own-before.own, after.children-before.children)
		ours = append(ours, stored.Seconds())
		wait()
	}
	check(b, h.counts("nodes?compliance=Compliant", h.agents))
	figure{"push", "s", quantile(ours, 0.5), quantile(theirs, 0.5)}.atMost(b, 5)
}

func (h *herd) reports(b *testing.B) {
	const each = 4
	rate := func(kind Run, together int) float64 {
		defer h.profile("reports-"+string(kind), "profile?seconds=2")()
		rows, acked := h.number("SELECT count(*) FROM reports"), h.sim.status().Acked
		before, began := h.usage(b), time.Now()
		h.sim.order(Order{Run: kind, Times: each, Together: together})
		h.sim.awaitStatus("all are stored", func(s Status) bool { return s.Acked == acked+each*h.agents })
		took, after := time.Since(began), h.usage(b)
		fmt.Printf("%d %s reports, %d to a message, in %.2f s. CPU: server %.2f s, PostgreSQL %.2f s\n", each*h.agents, kind, together, took.Seconds(), after.own-before.own, after.children-before.children)
		if rows = h.number("SELECT count(*) FROM reports") - rows; rows != map[Run]int{Repairs: each * h.agents}[kind] {
			b.Errorf("they left %d rows", rows)
		}
		return float64(each*h.agents) / took.Seconds()
	}
	cases := []struct {
		name     string
		kind     Run
		together int
		goal     float64
	}{
		{"reports with a diff, alone", Repairs, 1, 1}, {"unchanged reports, alone", FindsNothing, 1, 2},
		{"reports with a diff, in fours", Repairs, each, 1}, {"unchanged reports, in fours", FindsNothing, each, 2},
	}
	rates, inserts := make([][]float64, len(cases)), []float64{}
	for range takes {
		inserts = append(inserts, h.pgbench())
		for i, c := range cases {
			rates[i] = append(rates[i], rate(c.kind, c.together))
		}
	}
	for i, c := range cases {
		figure{c.name, "a second", quantile(rates[i], 0.5), quantile(inserts, 0.5)}.atLeast(b, c.goal)
	}
}

var pgbenchRate = regexp.MustCompile(`tps = ([0-9.]+)`)

// pgbench returns how many single rows of 200 bytes 16 clients commit in a second, on the server's PostgreSQL.
func (h *herd) pgbench() float64 {
	check(h.tb, h.database().Read(h.tb.Context()).Exec("CREATE TABLE IF NOT EXISTS baseline (id bigserial PRIMARY KEY, body text)").Error)
	script := filepath.Join(h.tb.TempDir(), "insert.sql")
	check(h.tb, os.WriteFile(script, []byte("INSERT INTO baseline (body) VALUES ('"+strings.Repeat("x", 200)+"');\n"), 0o600))
	cmd, err := postgres.Program("pgbench", "--no-vacuum", "--client", "16", "--jobs", "2", "--time", "4", "--file", script, h.databaseURL())
	check(h.tb, err)
	out, err := cmd.CombinedOutput()
	found := pgbenchRate.FindSubmatch(out)
	if err != nil || found == nil {
		h.tb.Fatalf("pgbench: %v\n%s", err, out)
	}
	rate, err := strconv.ParseFloat(string(found[1]), 64)
	check(h.tb, err)
	return rate
}

// restart times how long after a server serves again all its sockets are back. Both stay down alike, so their agents have backed off alike.
func (h *herd) restart(b *testing.B) {
	bare := h.bare()
	// Only a session that has lasted starts its back-off afresh.
	time.Sleep(agent.MaxReconnectDelay)
	var down time.Duration
	back := func(sim simulator, stop, start func()) time.Duration {
		sessions, stopped := sim.status().Sessions, time.Now()
		stop()
		time.Sleep(down - time.Since(stopped))
		start()
		began := time.Now()
		down = began.Sub(stopped)
		sim.awaitStatus("all are back", func(s Status) bool { return s.Connected == h.agents && s.Sessions >= sessions+h.agents })
		fmt.Printf("Down for %.1f s, and all back %.1f s later\n", down.Seconds(), time.Since(began).Seconds())
		return time.Since(began)
	}
	var leave func() visit
	ours := back(h.sim, h.stop, func() {
		h.start(strings.TrimPrefix(h.url, "https://"))
		leave = h.browse()
	})
	fmt.Printf("  %s\n", leave())
	check(b, h.counts("nodes?online=true", h.agents))
	figure{"restart", "s", ours.Seconds(), back(bare.sim, bare.stop, bare.start).Seconds()}.atMost(b, 2)
}
