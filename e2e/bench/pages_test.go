package bench

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"drover/models"
	"drover/services/query"
)

var (
	seededNodes  = flag.Int("nodes", 100_000, "how many nodes BenchmarkPages has")
	seededEvents = flag.Int("events", 10_000_000, "how many events it has")
	seededData   = flag.String("data", "", "a data `folder` in which it keeps them for the next run")
)

// consolePage is an address, in which {id} stands for a node's id and {n} for its number, and the indexes that serve it.
// One that names none may have to read every node, if few match.
type consolePage struct {
	name, path string
	indexes    []string
}

func (b *browser) consolePages(nodes int) []consolePage {
	page := func(name, path string, indexes ...string) consolePage { return consolePage{name, path, indexes} }
	return []consolePage{
		page("overview", "/", "node_tallies_tag", "node_states_away", "active_models_stalled", "domain_id_time_id_idx"),
		page("nodes", "/nodes", "nodes_name"),
		page("nodes with a tag", "/nodes?tag=site:ams", "nodes_name"),
		page("nodes with a rare tag", "/nodes?tag=rack:77", "nodes_tags"),
		page("nodes that failed", "/nodes?compliance=Failed", "node_states_troubled"),
		page("nodes that are offline", "/nodes?online=false&enrolled=true"),
		page("nodes by a typed filter", "/nodes?q="+url.QueryEscape("tag:site:ams tag:role:web os:debian")),
		page("nodes by status", "/nodes?sort=status", "nodes_status"),
		page("nodes by compliance", "/nodes?sort=compliance", "node_states_compliance"),
		page("nodes by agent", "/nodes?sort=online", "node_states_connected"),
		page("nodes by role", "/nodes?sort=role", "nodes_role"),
		page("nodes by age", "/nodes?sort=-created_at", "nodes_created"),
		page("nodes by last edit", "/nodes?sort=-updated_at", "nodes_updated"),
		page("nodes with a tag, by system", "/nodes?tag=site:ams&sort=-os", "nodes_os"),
		page("nodes, nine tenths down", b.deep(nodes, "sort=name"), "nodes_name"),
		page("nodes by compliance, nine tenths down", b.deep(nodes, "sort=compliance"), "node_states_compliance"),
		page("search of the list for one", "/nodes?q={n}", "nodes_words"),
		page("search of the list for three in ten", "/nodes?q=web"),
		page("search of everything for a name", "/palette?q={n}", "nodes_words"),
		page("search of everything for a serial", "/palette?q=SIM0{n}", "node_facts_hardware"),
		page("search of everything for three in ten", "/palette?q=web", "nodes_name"),
		page("a node", "/nodes/{id}", "nodes_pkey"),
		page("its timeline", "/logs/node.{id}", "node_id_time_id_idx"),
	}
}

// BenchmarkPages loads pages of the console over a large database, and compares each with counting the nodes.
func BenchmarkPages(b *testing.B) {
	reader := startServerIn(b, cmp.Or(*seededData, b.TempDir()), fleetFile).signIn()
	if began := time.Now(); reader.number("SELECT count(*) FROM nodes") == 0 {
		check(b, Seed(b.Context(), reader.database(), *seededNodes, *seededEvents))
		check(b, reader.database().Read(b.Context()).Exec("CHECKPOINT").Error)
		// The private database sizes its cache when it starts.
		reader.stop()
		reader.start(strings.TrimPrefix(reader.url, "https://"))
		reader.db.Pool.Reset()
		fmt.Printf("Seeded in %.0f s\n", time.Since(began).Seconds())
	}
	fmt.Printf("%d nodes and %d events take %d MB\n", reader.number("SELECT count(*) FROM nodes"), reader.number("SELECT count(*) FROM events"), reader.number("SELECT pg_database_size(current_database()) >> 20"))
	var ids []string
	check(b, reader.database().Read(b.Context()).Raw("SELECT id::text FROM nodes ORDER BY id LIMIT 100").Scan(&ids).Error)

	baseline := quantile(timings(100, func(int) { reader.number("SELECT count(*) FROM nodes") }), 0.5)
	load := func(times int, path string) float64 {
		return quantile(timings(times, func(i int) {
			_, err := reader.get(strings.NewReplacer("{id}", ids[i], "{n}", fmt.Sprintf("%06d", 1+i*(*seededNodes/100))).Replace(path))
			check(b, err)
		}), 0.95)
	}
	for _, page := range reader.consolePages(*seededNodes) {
		figure{page.name, "ms", load(100, page.path), baseline}.atMost(b, 5)
	}
	// No index serves these, so they read every node.
	for _, path := range []string{"/nodes?q=facts.rack:77", "/nodes?sort=cluster", "/nodes?sort=facts.cpus", "/nodes?group=os", "/tags", "/active-models", "/configurations/base"} {
		fmt.Printf("  %-58s %9.2f ms\n", path, load(2, path))
	}
}

// timings returns the milliseconds of each of some calls, after one that is not counted.
func timings(times int, call func(i int)) (ms []float64) {
	call(0)
	for i := range times {
		began := time.Now()
		call(i)
		ms = append(ms, float64(time.Since(began))/float64(time.Millisecond))
	}
	return ms
}

// deep returns the address of the page that is nine tenths of the way down a list of nodes.
func (b *browser) deep(nodes int, order string) string {
	var page models.Page[json.RawMessage]
	for range nodes * 9 / 10 / query.MaxLimit {
		body, err := b.get(fmt.Sprintf("/api/v1/nodes?%s&limit=%d&marker=%s", order, query.MaxLimit, page.Next))
		check(b.tb, err)
		check(b.tb, json.Unmarshal(body, &page))
	}
	return "/nodes?" + order + "&marker=" + page.Next
}
