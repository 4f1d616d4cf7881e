package integrations

import (
	"bytes"
	"context"
	"database/sql"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/common/expfmt"
	"gorm.io/gorm"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/nodes"
)

// gauge is a figure of a domain. No gauge has a series for each node.
type gauge struct {
	name, help string
	labels     []string
	// always lists values of the one label that are shown even at zero, so that a graph or a rule sees a count fall to it.
	always []string
	// query returns the value of each label, and then the figure.
	query string
}

func countBy(name, help, label, column, from string, always ...string) gauge {
	return gauge{name, help, []string{label}, always, "SELECT " + column + ", count(*) FROM " + from + " GROUP BY 1"}
}

func gauges() []gauge {
	const mine = " WHERE domain_id = @domain"
	return []gauge{
		countBy("nodes", "Nodes by their place in the life cycle.", "status", "status", "nodes"+mine, models.NodeActive.Choices()...),
		countBy("nodes_by_presence", "Nodes by whether their agent is connected.", "presence",
			"CASE WHEN online THEN 'online' WHEN enrolled THEN 'offline' ELSE 'no_agent' END", "node_readings"+mine, "online", "offline", "no_agent"),
		countBy("nodes_by_compliance", "Nodes by the worst of their configurations.", "compliance", "compliance", "node_states"+mine, nodes.Statuses...),
		{"configuration_nodes", "The targets of each configuration, by their last result.", []string{"configuration", "compliance"}, nil, `
			SELECT c.name, s.status, COALESCE(a.nodes, 0) FROM configurations c CROSS JOIN unnest('{Compliant,NotCompliant,Failed,Unknown}'::text[]) s (status)
			LEFT JOIN (SELECT configuration_id, status, count(*) AS nodes FROM assignments
				WHERE configuration_id IN (SELECT id FROM configurations` + mine + `) GROUP BY 1, 2) a ON (a.configuration_id, a.status) = (c.id, s.status)` + mine},
		countBy("rollouts", "Configurations by the state of their latest roll-out.", "state", "state", "rollouts"+mine, "running", "halted", "complete"),
		countBy("active_models", "Active models by state.", "state", "state", "active_models"+mine, "running", "waiting", "complete", "failed"),
		countBy("clusters", "Clusters by status.", "status", "status", "cluster_readings"+mine, "ACTIVE", "WARNING", "ERROR"),
		{"cluster_members", "The members that each cluster should have, has, and has in service.", []string{"cluster", "state"}, nil,
			"SELECT name, v.* FROM cluster_readings, LATERAL (VALUES ('desired', desired_capacity), ('present', members), ('active', active)) v" + mine},
		countBy("actions", "Actions that have not ended, by status.", "status", "status", "actions"+mine+" AND ended_at IS NULL", "INIT", "READY", "RUNNING", "WAITING"),
		countBy("supervisors", "Supervisors by state.", "state", "state", "supervisors"+mine, "PENDING", "ENABLED", "DISABLED", "DISCONNECTED"),
		countBy("plugin_instances", "Instances of plugins by state.", "state", "state", "plugin_instances"+mine, "ACTIVE", "ERROR"),
		{"plugin_copies", "The copies of each plugin that are wanted, and that are healthy.", []string{"plugin", "state"}, nil,
			"SELECT name, v.* FROM plugin_readings, LATERAL (VALUES ('wanted', wanted), ('ready', ready)) v" + mine},
		countBy("troubles", "What is wrong now, by the kind of alert that tells of it.", "kind", "kind", "troubles"+mine+" AND NOT excused", spec.AlertDrift.Choices()...),
		countBy("alert_deliveries", "Deliveries in the log, by state.", "state", "state", "deliveries"+mine, "pending", "delivered", "failed"),
		{"backlog", "Rows whose work is due and not yet done, by kind.", []string{"kind"}, nil, `
			SELECT 'nodes', count(*) FROM node_states` + mine + ` AND targets_due_at IS NOT NULL
			UNION ALL SELECT 'active_models', count(*) FROM active_models` + mine + ` AND due_at <= now()
			UNION ALL SELECT 'rollouts', count(*) FROM rollouts` + mine + ` AND due_at <= now()
			UNION ALL SELECT 'plugins', count(*) FROM plugins` + mine + ` AND due_at <= now()
			UNION ALL SELECT 'actions', count(*) FROM actions` + mine + ` AND due_at <= now()`},
		{"last_backup_timestamp_seconds", "When the last backup was made, or 0.", nil, nil, "SELECT COALESCE((SELECT extract(epoch FROM made_at) FROM last_backup), 0)::bigint FROM domains WHERE id = @domain"},
		{"frozen", "1 while Drover is frozen.", nil, nil, "SELECT count(frozen_at) FROM installation, domains WHERE id = @domain"},
	}
}

// Metrics returns the figures of the actor's domain, all of one moment, in Prometheus's text format.
func (s *Service) Metrics(ctx context.Context, actor models.Actor) ([]byte, error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return nil, err
	}
	return database.View(ctx, s.db, func(db *gorm.DB) ([]byte, error) {
		registry := prometheus.NewRegistry()
		for _, g := range gauges() {
			vec := prometheus.NewGaugeVec(prometheus.GaugeOpts{Name: "drover_" + g.name, Help: g.help, ConstLabels: prometheus.Labels{"domain": actor.Domain}}, g.labels)
			if err := g.read(db, actor, vec); err != nil {
				return nil, err
			}
			registry.MustRegister(vec)
		}
		families, err := registry.Gather()
		var text bytes.Buffer
		for i := 0; i < len(families) && err == nil; i++ {
			_, err = expfmt.MetricFamilyToText(&text, families[i])
		}
		return text.Bytes(), err
	})
}

func (g gauge) read(db *gorm.DB, actor models.Actor, into *prometheus.GaugeVec) error {
	for _, value := range g.always {
		into.WithLabelValues(value)
	}
	rows, err := db.Raw(g.query, sql.Named("domain", actor.DomainID)).Rows()
	if err != nil {
		return err
	}
	defer rows.Close()
	var figure float64
	var columns []any
	values := make([]string, len(g.labels))
	for i := range values {
		columns = append(columns, &values[i])
	}
	columns = append(columns, &figure)
	for rows.Next() {
		if err := rows.Scan(columns...); err != nil {
			return err
		}
		into.WithLabelValues(values...).Set(figure)
	}
	return rows.Err()
}
