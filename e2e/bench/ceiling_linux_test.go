package bench

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"drover/models/protocol"
)

var mostServers = flag.Int("servers", 3, "how many servers BenchmarkCeiling goes up to")

// BenchmarkCeiling fills one server after another with agents, on one database, until a change costs some their sessions.
func BenchmarkCeiling(b *testing.B) {
	first := startServer(b, fleetFile).signIn()
	// A simulator has the same limit on open files as a server.
	each := min(int(first.metric("drover_agents_limit")), 19_000)
	var sims []simulator
	var servers []*server
	total := func(count func(Status) int) (n int) {
		for _, sim := range sims {
			n += count(sim.status())
		}
		return n
	}
	acked, sessions := func(s Status) int { return s.Acked }, func(s Status) int { return s.Sessions }
	for s := first.server; ; {
		began := time.Now()
		// In lots, as a real fleet grows.
		for lot := range 4 {
			sim := s.simulate(each/4, "-first", strconv.Itoa(1+len(servers)*each+lot*each/4))
			sim.awaitStatus("all have reported", func(s Status) bool { return s.Acked >= each/4 })
			sims = append(sims, sim)
		}
		servers = append(servers, s)
		agents, joined := total(func(s Status) int { return s.Connected }), time.Since(began)

		before, had, leave := total(acked), total(sessions), first.browse()
		began = time.Now()
		first.save()
		first.await(b, "all have reported", func() error {
			if n := total(acked) - before; n < agents {
				return fmt.Errorf("%d have", n)
			}
			return nil
		})
		pushed, visit := time.Since(began), leave()
		time.Sleep(protocol.PingInterval)
		var memory, database float64
		for _, s := range servers {
			own, children := s.memory(b)
			memory, database = memory+own, database+children
		}
		lost := total(sessions) - had
		fmt.Printf("%d agents on %d servers: the last joined in %.0f s; a change took %.1f s and cost %d sessions; then %.0f MB in the servers and %.0f MB in PostgreSQL\n  %s\n",
			agents, len(servers), joined.Seconds(), pushed.Seconds(), lost, memory, database, visit)
		if len(servers) == 1 && each == int(first.metric("drover_agents_limit")) {
			extra := s.simulate(4, "-first", "900000")
			fmt.Printf("  More are told: %s\n", strings.TrimSpace(extra.awaitStatus("they are turned away", func(s Status) bool { return s.Retries > 0 || s.Connected == 4 }).Problem))
			extra.stop()
		}
		if lost > 0 || len(servers) == *mostServers {
			b.ReportMetric(float64(agents), "agents")
			return
		}
		s = &server{tb: b, data: first.twin(), certificate: first.certificate, fingerprint: first.fingerprint, flags: []string{"--database-url", first.databaseURL()}}
		s.start("127.0.0.1:0")
	}
}

// twin returns a data folder for another server of the same database.
func (s *server) twin() string {
	dir := s.tb.TempDir()
	for _, name := range []string{"master.key", "admin.token", "join.token"} {
		text, err := os.ReadFile(filepath.Join(s.data, name))
		check(s.tb, err)
		check(s.tb, os.WriteFile(filepath.Join(dir, name), text, 0o600))
	}
	return dir
}
