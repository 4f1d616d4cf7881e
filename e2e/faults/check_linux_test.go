package faults

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"drover/models/protocol"
)

// miscounted finds the keys whose tally differs from a count of the rows.
func miscounted(keys, tallies, rows string) string {
	return fmt.Sprintf(`SELECT concat_ws(' ', %[1]s, 'is off by', sum(nodes))
		FROM (SELECT %[1]s, nodes FROM %[2]s UNION ALL SELECT %[1]s, -1 FROM %[3]s) both_sides GROUP BY %[1]s HAVING sum(nodes) <> 0`, keys, tallies, rows)
}

// invariants hold in every snapshot, and no constraint keeps them. Each query returns a text for each breach.
var invariants = map[string]string{
	"the tally of nodes": miscounted("domain_id, tag, compliance, server_id, enrolled, overdue, restless", "node_tallies",
		`node_states, unnest(COALESCE(NULLIF(tags, '{}'), '{""}') || '{*}') tag`),
	"the tally of assignments":   miscounted("configuration_id, status, revision, withheld", "assignment_tallies", "assignments"),
	"the tally of roll-outs":     miscounted("configuration_id, state", "rollout_tallies", "rollout_nodes"),
	"the tally of active models": miscounted("policy_id, state, domain_id", "model_tallies", "active_models"),
	"a node's copies of its tags and enrolment": `SELECT n.name FROM nodes n LEFT JOIN node_states s ON s.node_id = n.id,
		LATERAL (SELECT ARRAY(SELECT tag FROM node_tags WHERE node_id = n.id) AS tags) given
		WHERE (s.tags, s.enrolled) IS DISTINCT FROM (n.tags, n.credential_hash IS NOT NULL) OR NOT (n.tags @> given.tags AND n.tags <@ given.tags)`,
	"a node's compliance is the worst of its configurations": `SELECT node_id || ' is ' || compliance FROM node_states s WHERE compliance <> COALESCE(
		(SELECT status FROM assignments WHERE node_id = s.node_id ORDER BY array_position('{Failed,NotCompliant,Unknown,Compliant}', status) LIMIT 1), 'Unknown')`,
	"an enrolment makes one node": "SELECT name FROM nodes WHERE cluster_id IS NULL GROUP BY name HAVING count(*) > 1",
	"versions have no gaps": `SELECT name FROM templates WHERE version <> (SELECT count(*) FROM template_versions WHERE template_id = id)
		UNION ALL SELECT name FROM configurations WHERE revision <> (SELECT count(*) FROM revisions WHERE configuration_id = id) OR stable > revision
		UNION ALL SELECT name FROM secrets s WHERE version <> (SELECT count(*) FROM secret_values WHERE secret_id = s.id)`,
	"what a node is given can be fetched": "SELECT hash FROM assignments WHERE revision IS NOT NULL AND hash NOT IN (SELECT hash FROM contents)",
	"a node's last report is stored":      "SELECT report_id::text FROM assignments WHERE report_id IS NOT NULL AND report_id NOT IN (SELECT id FROM reports)",
	"a report has one event":              `SELECT r.id::text FROM reports r LEFT JOIN events e ON e.subject_id = r.id GROUP BY r.id HAVING count(e.id) <> 1`,
	"a policy keeps its maximum and its counter": `SELECT p.name FROM policies p JOIN active_models a ON a.policy_id = p.id
		GROUP BY p.id HAVING count(*) > (p.spec->>'maximum')::int OR max(a.number) > p.counter`,
	"an active model has its whole log": "SELECT id::text FROM active_models a WHERE lines <> (SELECT count(*) FROM active_model_log WHERE active_model_id = a.id)",
	"an action outlasts its parts":      "SELECT part.name FROM actions part JOIN actions a ON a.id = part.parent_id WHERE part.ended_at IS NULL AND a.ended_at IS NOT NULL",
	"a failure has a reason": `SELECT name FROM actions WHERE status = 'FAILED' AND status_reason = ''
		UNION ALL SELECT node_name FROM operation_nodes WHERE state IN ('failed', 'skipped') AND message = ''
		UNION ALL SELECT configuration_id::text FROM rollouts WHERE state = 'halted' AND reason = ''`,
	"no action fails for a fault that passed": "SELECT kind || ': ' || status_reason FROM actions WHERE status = 'FAILED'",
}

func (r *rig) column(query string, args ...any) ([]string, error) {
	rows, _ := r.db.Query(r.t.Context(), query, args...) // the rows carry any error
	return pgx.CollectRows(rows, pgx.RowTo[string])
}

// search returns all that some queries find, each under its name.
func (r *rig) search(queries map[string]string) (found []string, err error) {
	for _, name := range slices.Sorted(maps.Keys(queries)) {
		rows, err := r.column(queries[name])
		if err != nil {
			return found, fmt.Errorf("%s: %w", name, err)
		}
		for _, row := range rows {
			found = append(found, name+": "+row)
		}
	}
	return found, nil
}

func (r *rig) checkInvariants() error {
	found, err := r.search(invariants)
	for _, breach := range found {
		r.history.violate(invariantBroke, "%s", breach)
	}
	return err
}

// watchInvariants checks them in the midst of the faults, whenever the database answers.
func (r *rig) watchInvariants(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(3 * time.Second):
			_ = r.checkInvariants() // the last check does not excuse an error
		}
	}
}

// check compares the history with what is there now.
func (w *workload) check() {
	err := errors.Join(w.checkInvariants(), w.checkWrites(), w.checkCommands())
	for _, a := range w.fleet() {
		err = errors.Join(err, w.checkReports(a))
	}
	if err != nil {
		w.history.violate(harnessFailed, "%v", err)
	}
}

func (r *rig) checkWrites() error {
	for _, p := range r.history.proofs {
		var holds bool
		if err := r.db.QueryRow(r.t.Context(), "SELECT "+p.condition, p.args...).Scan(&holds); err != nil {
			return fmt.Errorf("%s: %w", p.what, err)
		}
		if !holds {
			r.history.violate(writeLost, "%s %v", p.what, p.args)
		}
	}
	return nil
}

// repairs counts the agent's reports of repairs by their keys: all that it has sent, and those acknowledged.
func (w *wiretap) repairs() (sent, acked map[string]int, last int64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	sent, acked = map[string]int{}, map[string]int{}
	for seq, report := range w.sent {
		if key := repairKey(report); key != "" {
			if sent[key]++; seq <= w.acked {
				acked[key]++
			}
		}
	}
	return sent, acked, w.acked
}

// checkReports reads the tap on both sides of the database, so that a report on its way is neither lost nor extra.
func (r *rig) checkReports(a *agent) error {
	_, acked, last := a.tap.repairs()
	behind, err := r.column("SELECT report_seq::text FROM node_states JOIN nodes ON id = node_id WHERE name = $1 AND report_seq < $2", a.name, last)
	if err != nil {
		return err
	}
	if len(behind) > 0 {
		r.history.violate(reportLost, "%s was acknowledged up to %d, and is stored up to %s", a.name, last, behind[0])
	}
	stored := map[string]int{}
	var report protocol.Report
	rows, _ := r.db.Query(r.t.Context(), "SELECT configuration_id, revision, duration_ms, resources FROM reports WHERE node_name = $1", a.name)
	_, err = pgx.ForEachRow(rows, []any{&report.ConfigurationID, &report.Revision, &report.DurationMS, &report.Resources}, func() error {
		stored[repairKey(report)]++
		report = protocol.Report{}
		return nil
	})
	if err != nil {
		return err
	}
	delete(stored, "")
	for key, n := range acked {
		if r.history.count(&r.history.repairs, n); stored[key] < n {
			r.history.violate(reportLost, "from %s: %s", a.name, key)
		}
	}
	sent, _, _ := a.tap.repairs()
	for key, n := range stored {
		if n > sent[key] {
			r.history.violate(doneTwice, "%s sent %d reports, and %d are stored: %s", a.name, sent[key], n, key)
		}
	}
	return nil
}

// checkCommands insists that none ran twice, and that each ran if it is said to have.
func (w *workload) checkCommands() error {
	succeeded, err := w.column("SELECT split_part(spec->>'command', ' ', 2) FROM operations o JOIN operation_nodes n ON n.operation_id = o.id WHERE n.state = 'succeeded'")
	text, unread := os.ReadFile(w.commandLog())
	if !errors.Is(unread, fs.ErrNotExist) {
		err = errors.Join(err, unread)
	}
	ran := map[string]bool{}
	for _, mark := range strings.Fields(string(text)) {
		if ran[mark] {
			w.history.violate(doneTwice, "the command %s ran again", mark)
		}
		ran[mark] = true
	}
	for _, mark := range succeeded {
		if !ran[mark] {
			w.history.violate(writeLost, "the command %s is said to have succeeded, and never ran", mark)
		}
	}
	return err
}
