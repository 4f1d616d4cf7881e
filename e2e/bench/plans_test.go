//go:build long

package bench

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"drover/models"
	"drover/models/spec"
)

// planNode is a step of a query's plan, as auto_explain logs it.
type planNode struct {
	Table   string     `json:"Relation Name"`
	Index   string     `json:"Index Name"`
	Rows    float64    `json:"Actual Rows"`
	Removed float64    `json:"Rows Removed by Filter"`
	Loops   float64    `json:"Actual Loops"`
	Plans   []planNode `json:"Plans"`
}

func (p planNode) walk(visit func(planNode)) {
	visit(p)
	for _, inner := range p.Plans {
		inner.walk(visit)
	}
}

type loggedPlan struct {
	Query string `json:"Query Text"`
	Plan  planNode
}

var planEntry = regexp.MustCompile(`(?s)plan:\n(\t\{\n.*?\n\t\})\n`)

// plans returns those of the queries that PostgreSQL runs meanwhile.
func (s *server) plans(meanwhile func()) (plans []loggedPlan) {
	path := filepath.Join(s.data, "postgres", "postgres.log")
	before, err := os.Stat(path)
	check(s.tb, err)
	meanwhile()
	log, err := os.ReadFile(path)
	check(s.tb, err)
	for _, entry := range planEntry.FindAllSubmatch(log[before.Size():], -1) {
		var plan loggedPlan
		check(s.tb, json.Unmarshal(entry[1], &plan))
		plans = append(plans, plan)
	}
	return plans
}

func TestALargeFleetIsReadByItsIndexes(t *testing.T) {
	t.Parallel()
	const nodes = spec.MaxSelected + 1000
	b := startServer(t, fleetFile).signIn()
	check(t, Seed(t.Context(), b.database(), nodes, 2*nodes))

	t.Run("every page of a list has the right nodes", func(t *testing.T) {
		for params, truth := range map[string]string{
			"tag=role:web&sort=name":             "'role:web' = ANY (tags) ORDER BY name",
			"q=web+tag:site:ams&sort=-name":      "tags @> '{role:web,site:ams}' ORDER BY name DESC",
			"compliance=Failed&sort=os":          "compliance = 'Failed' ORDER BY os, id",
			"tag=site:fra&sort=-online":          "'site:fra' = ANY (tags) ORDER BY online DESC, id DESC",
			"q=tag:role:app&sort=os,-created_at": "'role:app' = ANY (tags) ORDER BY os, created_at DESC",
		} {
			var want, got []string
			check(t, b.database().Read(t.Context()).Raw("SELECT name FROM node_readings WHERE "+truth).Scan(&want).Error)
			for page := (models.Page[models.Node]{}); got == nil || page.Next != ""; {
				body, err := b.get("/api/v1/nodes?limit=1000&" + params + "&marker=" + page.Next)
				check(t, err)
				check(t, json.Unmarshal(body, &page))
				for _, node := range page.Items {
					got = append(got, node.Name)
				}
				if off := float64(page.Total) / float64(len(want)); page.Estimated && (off < 0.5 || off > 2) || !page.Estimated && off != 1 || len(got) == 0 {
					t.Fatalf("%s counts %d, estimated: %t, and there are %d", params, page.Total, page.Estimated, len(want))
				}
			}
			if !slices.Equal(got, want) {
				t.Errorf("%s lists %d nodes of %d, or in another order", params, len(got), len(want))
			}
		}
	})

	pages := b.consolePages(nodes)
	for _, flag := range []string{"cloned", "rotating"} {
		pages = append(pages, consolePage{"nodes that are " + flag, "/api/v1/nodes?" + flag + "=true", []string{"nodes_"}})
	}
	var id string
	check(t, b.database().Read(t.Context()).Raw("SELECT id FROM nodes LIMIT 1").Scan(&id).Error)
	for _, setting := range []string{"session_preload_libraries = auto_explain", "auto_explain.log_min_duration = 0", "auto_explain.log_analyze = on", "auto_explain.log_timing = off", "auto_explain.log_format = json"} {
		check(t, b.database().Read(t.Context()).Exec("ALTER DATABASE postgres SET "+setting).Error)
	}
	b.stop()
	b.start(strings.TrimPrefix(b.url, "https://"))
	for _, page := range pages {
		var used []string
		path := strings.NewReplacer("{id}", id, "{n}", "012345").Replace(page.path)
		for _, p := range b.plans(func() { _, err := b.get(path); check(t, err) }) {
			// The sweeps run meanwhile. The one for overdue checks has no index, on purpose.
			if strings.Contains(p.Query, "overdue_at < now())") || !strings.HasPrefix(strings.TrimLeft(p.Query, "( \t\n"), "SELECT") {
				continue
			}
			p.Plan.walk(func(step planNode) {
				used = append(used, step.Index)
				if read := (step.Rows + step.Removed) * step.Loops; len(page.indexes) > 0 && step.Table != "" && read > nodes/2 {
					t.Errorf("%s reads %.0f rows of %s in: %s", page.name, read, step.Table, p.Query)
				}
			})
		}
		for _, index := range page.indexes {
			if !slices.ContainsFunc(used, func(name string) bool { return strings.Contains(name, index) }) {
				t.Errorf("%s does not use %s, but %s", page.name, index, fmt.Sprint(slices.Compact(slices.Sorted(slices.Values(used)))))
			}
		}
	}
}
