package bench

import (
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"strconv"
	"testing"
	"time"

	"drover/models"
)

var churnTime = flag.Duration("churn", 20*time.Minute, "how long BenchmarkChurn goes on")

// BenchmarkChurn has nodes, sessions, revisions and browsers come and go, and compares the last quarter of the time with the second.
func BenchmarkChurn(b *testing.B) {
	const steady, passing, tabs = 1000, 100, 20
	reader := startServer(b, fleetFile).signIn()
	sim, joined := reader.join(steady)
	var heap, goroutines, connections []float64
	for round, began := 1, time.Now(); time.Since(began) < *churnTime; round++ {
		guests := reader.simulate(passing, "-first", strconv.Itoa(round*10_000), "-tag", "passing")
		guests.awaitStatus("all have reported", func(s Status) bool { return s.Acked >= passing })
		body, err := reader.get("/api/v1/nodes?tag=passing&limit=1000")
		check(b, err)
		var page models.Page[models.Node]
		check(b, json.Unmarshal(body, &page))
		var leave []func() error
		for i, node := range page.Items[:tabs] {
			conn := reader.signIn().watch([]string{"/", "/nodes", "/nodes/" + node.ID.String(), "/configurations/web"}[i%4])
			// Every fifth reads nothing.
			if leave = append(leave, conn.Close); i%5 > 0 {
				go follow(conn, func(sighting) {})
			}
		}
		reader.change(sim, steady)
		acked := sim.status().Acked
		sim.order(Order{Run: Repairs, Times: 1})
		sim.awaitStatus("all are stored", func(s Status) bool { return s.Acked == acked+steady })
		check(b, guests.cmd.Process.Kill())
		for _, node := range page.Items {
			_, err := reader.request(http.MethodDelete, "/api/v1/nodes/"+node.ID.String(), "")
			check(b, err)
		}
		for _, hangUp := range leave {
			_ = hangUp() // the server may have given it up
		}
		// Idle workers end meanwhile.
		time.Sleep(10 * time.Second)
		heap, goroutines = append(heap, reader.heap()/(1<<20)), append(goroutines, reader.metric("go_goroutines"))
		connections = append(connections, float64(reader.number("SELECT count(*) FROM pg_stat_activity WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()")))
	}
	n := len(heap)
	fmt.Printf("%d rounds, with %d retries among the steady agents\nHeap: %.0f\nGoroutines: %.0f\nConnections: %.0f\n", n, sim.status().Retries-joined.Retries, heap, goroutines, connections)
	for name, samples := range map[string][]float64{"heap": heap, "goroutines": goroutines, "connections": connections} {
		if !(figure{name, "", quantile(samples[3*n/4:], 0.5), quantile(samples[n/4:n/2+1], 0.5)}).atMost(b, 1.1) {
			b.Errorf("the %s grew", name)
		}
	}
}
