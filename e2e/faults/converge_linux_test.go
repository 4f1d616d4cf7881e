package faults

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"drover/services/agent/queue"
)

// unrest finds what has yet to come to rest. Each query returns a text for each such thing.
var unrest = map[string]string{
	"a node is not well": `SELECT format('%s: %s, online %s, %s', name, status, online, compliance) FROM node_readings
		WHERE NOT online OR status <> 'ACTIVE' OR compliance <> 'Compliant'`,
	"a node lacks a configuration's latest revision": `
		SELECT format('%s has %s of %s, not %s: %s %s', n.name, a.revision, c.name, c.revision, a.status, a.message)
		FROM nodes n CROSS JOIN configurations c LEFT JOIN assignments a ON (a.node_id, a.configuration_id) = (n.id, c.id)
		WHERE (c.name <> 'role' OR n.id IN (SELECT node_id FROM holds)) AND (a.revision, a.status) IS DISTINCT FROM (c.revision, 'Compliant')`,
	"a node has yet to follow a change": "SELECT node_id::text FROM node_states WHERE targets_due_at IS NOT NULL",
	"a roll-out has not ended":          "SELECT state || ': ' || reason FROM rollouts WHERE state <> 'complete'",
	"an action has not ended":           "SELECT format('%s of %s is %s: %s', kind, target, status, status_reason) FROM actions WHERE ended_at IS NULL",
	"an operation has not ended":        "SELECT format('%s is %s: %s', id, state, reason) FROM operations WHERE ended_at IS NULL",
	"an active model has neither ended nor a reason to wait": `SELECT format('%s is %s: %s', name, state, reason) FROM active_model_readings
		WHERE state = 'running' OR state <> 'complete' AND reason = ''`,
	"the policy has a free place": fmt.Sprintf("SELECT bound::text FROM policy_readings WHERE name = 'servers' AND bound <> %d", places),
	"the cluster is not at its size": `SELECT format('%s; %s members; %s', status_reason, members, held) FROM cluster_readings
		WHERE (members, active) <> (desired_capacity, desired_capacity)`,
}

// settle waits until the fleet is at rest and as declared. The only help that it gets is that a halted roll-out is resumed.
func (w *workload) settle() error {
	operator := w.user("operator", 5)
	var last string
	return await(func() error {
		if halted, _ := w.column("SELECT reason FROM rollouts WHERE state = 'halted'"); len(halted) > 0 {
			operator.resumeRollout()
		}
		err := w.atRest()
		if err != nil && err.Error() != last {
			last = err.Error()
			w.history.Printf("not at rest: %v", err)
		}
		return err
	})
}

func (w *workload) atRest() error {
	found, err := w.search(unrest)
	if len(found) > 0 {
		return errors.New(strings.Join(found, "\n"))
	}
	return errors.Join(err, w.servers[0].ready(), w.servers[1].ready(), w.agentsAtRest(), w.filesAsDeclared(), w.sandboxesAsRecorded())
}

func (w *workload) agentsAtRest() (err error) {
	for _, a := range w.fleet() {
		nodes, fault := w.column("SELECT id::text FROM nodes WHERE name = $1", a.name)
		identity, unread := os.ReadFile(filepath.Join(a.data(), "identity.json"))
		waiting, uncounted := queue.Count(filepath.Join(a.data(), "queue"))
		if err = errors.Join(err, fault, unread, uncounted); len(nodes) != 1 || !strings.Contains(string(identity), nodes[0]) || waiting > 0 {
			err = errors.Join(err, fmt.Errorf("%s has the nodes %v, and %d reports to send", a.name, nodes, waiting))
		}
	}
	return err
}

// filesAsDeclared reads the machines themselves, and works out what they should hold from the definitions alone.
func (w *workload) filesAsDeclared() error {
	var site string
	var version int
	err := w.db.QueryRow(w.t.Context(), `SELECT t.description || ' ' || (c.spec->'parameters'->>'release'), s.version
		FROM templates t, configurations c, secrets s WHERE t.name = 'site' AND c.name = 'site'`).Scan(&site, &version)
	nodes, fault := w.column("SELECT concat_ws(',', name, CASE WHEN cluster_id IS NULL THEN '' ELSE physical_id END, id IN (SELECT node_id FROM holds)) FROM nodes")
	err = errors.Join(err, fault)
	// If the last write of the secret got no answer, any one value will do.
	secret, known := w.secrets.Load(version)
	for _, node := range nodes {
		fields := strings.Split(node, ",")
		dir := w.managed(fields[0], "")
		if fields[1] != "" {
			dir = filepath.Join(w.sandboxes(), fields[1], "root", dir)
		}
		if mark, _ := readMark(filepath.Join(dir, "vault.conf")); !known && strings.HasPrefix(mark, "hush-") {
			secret, known = mark, true
		}
		want := map[string]string{"site.conf": site, "vault.conf": fmt.Sprint(secret)}
		if fields[2] == "t" {
			want["role.conf"] = "role"
		}
		for file, mark := range want {
			got, fault := readMark(filepath.Join(dir, file))
			if info, _ := os.Stat(filepath.Join(dir, file)); fault != nil || got != mark || info == nil || info.Mode() != 0o640 {
				err = errors.Join(err, fault, fmt.Errorf("%s on %s has %q, not %q, or the wrong mode", file, fields[0], got, mark))
			}
		}
		if left, _ := filepath.Glob(filepath.Join(dir, ".drover-*")); len(left) > 0 {
			err = errors.Join(err, fmt.Errorf("temporary files are left: %v", left))
		}
	}
	return err
}

func (w *workload) sandboxes() string { return filepath.Join(w.servers[0].data, "sandboxes") }

// sandboxesAsRecorded finds a machine that no node knows of, and a node without its machine.
func (w *workload) sandboxesAsRecorded() error {
	recorded, err := w.column("SELECT physical_id FROM nodes WHERE cluster_id IS NOT NULL ORDER BY 1")
	there, _ := filepath.Glob(filepath.Join(w.sandboxes(), "*", "sandbox.json")) // the pattern is well formed
	for i, record := range there {
		there[i] = filepath.Base(filepath.Dir(record))
	}
	if err == nil && !slices.Equal(recorded, there) {
		err = fmt.Errorf("the nodes have the sandboxes %v, but there are %v", recorded, there)
	}
	return err
}
