package nodes_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"drover/models"
	"drover/models/protocol"
	"drover/services/fleettest"
)

// truths pairs each tally with what it counts. No row may be in only one of a pair.
var truths = map[string][2]string{
	"nodes": {
		"SELECT domain_id, tag, compliance, server_id, enrolled, restless, sum(nodes) FROM node_tallies GROUP BY 1, 2, 3, 4, 5, 6 HAVING sum(nodes) <> 0", `
		SELECT n.domain_id, tag, compliance, server_id, credential_hash IS NOT NULL, EXISTS (SELECT FROM assignments WHERE node_id = n.id AND restless <> '{}'), count(*)
		FROM nodes n JOIN node_states ON node_id = id, unnest(CASE WHEN n.tags = '{}' THEN '{"",*}' ELSE n.tags || '{*}' END) tag GROUP BY 1, 2, 3, 4, 5, 6`,
	},
	"unheard nodes": {
		"SELECT node_id FROM node_states WHERE unheard", "SELECT node_id FROM assignments WHERE status = 'Unknown' AND revision IS NOT NULL",
	},
	"assignments": {
		"SELECT configuration_id, status, revision, withheld, sum(nodes) FROM assignment_tallies GROUP BY 1, 2, 3, 4 HAVING sum(nodes) <> 0",
		"SELECT configuration_id, status, revision, withheld, count(*) FROM assignments GROUP BY 1, 2, 3, 4",
	},
	"roll-outs": {
		"SELECT configuration_id, state, sum(nodes) FROM rollout_tallies GROUP BY 1, 2 HAVING sum(nodes) <> 0", "SELECT configuration_id, state, count(*) FROM rollout_nodes GROUP BY 1, 2",
	},
	"active models": {
		"SELECT policy_id, state, sum(nodes) FROM model_tallies GROUP BY 1, 2 HAVING sum(nodes) <> 0", "SELECT policy_id, state, count(*) FROM active_models GROUP BY 1, 2",
	},
}

const tallied = `
kind: StateTemplate
name: motd
spec: {States: [{ResourceType: File, Properties: {DestinationPath: /etc/motd, Contents: "%d"}}]}
---
kind: StateConfiguration
name: base
spec: {template: motd, targets: {tags: [a]}, rollout: %s}
---
kind: Model
name: wait
spec: {steps: [{approve: true}]}
---
kind: Policy
name: b
spec: {tags: [b], model: wait}
`

func TestTalliesEqualTheirTablesWhateverHappens(t *testing.T) {
	t.Parallel()
	f, random := fleettest.New(t), rand.New(rand.NewPCG(9, 9))
	var agents []models.Actor
	links := map[int]*fleettest.Link{}
	tags := func() []string { return [][]string{nil, {"a"}, {"b"}, {"a", "b", "c"}}[random.IntN(4)] }
	filled := map[string]bool{}
	for step := range 250 {
		i := random.IntN(len(agents) + 1)
		if i == len(agents) {
			agents = append(agents, f.Join(fmt.Sprint("n", step), tags()...))
		}
		ref := []string{agents[i].ID.String()}

		switch link, move := links[i], random.IntN(20); {
		case move < 3:
			must(f.Nodes.Retag(t.Context(), f.Admin, ref, tags(), nil))(t)
		case move < 5:
			must(f.Nodes.Retag(t.Context(), f.Admin, ref, nil, tags()))(t)
		case move < 7:
			must(f.Apply(tallied, step, []string{"none", "{batch: 2}"}[random.IntN(2)]))(t)
		case move == 7:
			must(0, f.DB.FoldTallies(t.Context()))(t)
		case move == 8 && link != nil:
			must(0, f.DeleteNode(t.Context(), f.Admin, ref[0]))(t)
			agents[i] = f.Join(fmt.Sprint("n", step), tags()...)
			delete(links, i)
		case link == nil:
			links[i] = f.Connect(agents[i], nil)
		case move == 9:
			link.Session.Close(t.Context())
			delete(links, i)
		default:
			result := []protocol.Result{protocol.ResultUnchanged, protocol.ResultDrifted, protocol.ResultFailed}[random.IntN(3)]
			if report, held := link.RunIfHeld("base", protocol.ResourceResult{Name: "/etc/motd", Result: result}); held {
				report.Restless = []string{"/etc/motd"}[:random.IntN(2)]
				must(link.Send(report))(t)
			}
		}
		// The workers go on meanwhile, and one statement sees one moment.
		for name, pair := range truths {
			var got struct{ Differing, Rows int }
			must(0, f.DB.Read(t.Context()).Raw(fmt.Sprintf(`WITH a AS (%s), b AS (%s)
				SELECT count(*) AS differing, (SELECT count(*) FROM a) AS rows FROM ((TABLE a EXCEPT TABLE b) UNION ALL (TABLE b EXCEPT TABLE a)) d`, pair[0], pair[1])).Scan(&got).Error)(t)
			if got.Differing > 0 {
				t.Fatalf("after step %d, the tally of %s is wrong in %d rows", step, name, got.Differing)
			}
			filled[name] = filled[name] || got.Rows > 0
		}
	}
	if !filled["nodes"] || !filled["assignments"] || !filled["active models"] {
		t.Errorf("the steps filled only %v", filled)
	}
}
