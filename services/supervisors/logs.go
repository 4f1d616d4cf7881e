package supervisors

import (
	"context"
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/events"
	"drover/services/gateway"
	"drover/services/jobs"
	"drover/services/query"
)

const (
	// KeptLines is how many of a plugin's lines the server holds for its readers.
	KeptLines = 5000
	// followLease is how long agents go on sending after the last read.
	followLease = 30 * time.Second
)

func linesTopic(pluginID uuid.UUID) database.Topic {
	return database.Topic("lines/" + pluginID.String())
}

// LogRequest asks for a plugin's output.
type LogRequest struct {
	// After is the Cursor of the last line read. Without one, the answer is the last Limit lines.
	After int64
	Limit int
	// Instance, if set, narrows it to the one with this id or short id.
	Instance string
	Filter   query.Filter
	// Wait is how long to wait for a line if there is none.
	Wait time.Duration
}

// OutputSchema says how a plugin's output is filtered.
var OutputSchema = query.Schema{Fields: query.LogFields([]string{"text"}, []string{"supervisor", "version"}, []string{"supervisor", "version", "copy"})}

// findOutput returns a plugin's id and the log of its output, or of one instance's.
func (s *Service) findOutput(ctx context.Context, actor models.Actor, ref, instance string) (id uuid.UUID, log events.Log, err error) {
	if err := actor.Need(spec.PermitLogs); err != nil {
		return id, log, err
	}
	p, err := findPlugin(s.db.Read(ctx), actor, ref)
	if err != nil {
		return id, log, err
	}
	var only models.Instance
	if instance != "" {
		only, err = readInstance(s.db.Read(ctx), actor, instance)
	}
	return p.ID, events.Log{Schema: OutputSchema, Topic: linesTopic(p.ID), Rows: func(db *gorm.DB) *gorm.DB {
		return db.Table("plugin_output_lines").Where("plugin_id = ? AND ( ? OR instance_id = ?)", p.ID, instance == "", only.ID)
	}}, err
}

// OutputLog is a plugin's output, or one instance's, for an events.Reader. Each call has the agents send it for a while longer.
func (s *Service) OutputLog(ctx context.Context, actor models.Actor, ref, instance string) (events.Log, error) {
	id, log, err := s.findOutput(ctx, actor, ref, instance)
	if err == nil {
		_, err = s.askForLines(ctx, actor, id)
	}
	return log, err
}

// Logs returns lines of a plugin's output, oldest first. Agents send them only while
// someone reads, so the first read waits a moment for them, and each read renews the request.
func (s *Service) Logs(ctx context.Context, actor models.Actor, ref string, in LogRequest) (lines []models.PluginLine, err error) {
	id, log, err := s.findOutput(ctx, actor, ref, in.Instance)
	if err != nil {
		return nil, err
	}
	hints, unsubscribe := s.db.Hints.Subscribe(log.Topic)
	defer unsubscribe()
	late := time.After(in.Wait)
	for {
		began, err := s.askForLines(ctx, actor, id)
		if err != nil {
			return nil, err
		}
		if began && in.After == 0 {
			awaitBacklog(ctx, hints)
		}
		if lines, err = s.readLines(ctx, log, in); err != nil || len(lines) > 0 {
			return lines, err
		}
		select {
		case <-hints:
		case <-time.After(jobs.SweepInterval):
		case <-late:
			return lines, nil
		case <-ctx.Done():
			return lines, nil
		}
	}
}

// awaitBacklog waits for the first lines, and briefly for those of the other instances.
func awaitBacklog(ctx context.Context, hints <-chan struct{}) {
	wait := 3 * time.Second
	for range 2 {
		select {
		case <-hints:
			time.Sleep(100 * time.Millisecond)
			wait = 200 * time.Millisecond
		case <-time.After(wait):
			return
		case <-ctx.Done():
			return
		}
	}
}

// askForLines has the agents that run a plugin send its output, and reports whether one that is online was not doing so.
func (s *Service) askForLines(ctx context.Context, actor models.Actor, pluginID uuid.UUID) (began bool, err error) {
	var due struct{ Renew, Begin bool }
	err = s.db.Read(ctx).Raw(`
		SELECT count(*) > 0 AS renew, COALESCE(bool_or(follow_until IS NULL AND s.online), false) AS begin
		FROM plugin_instances i JOIN supervisor_readings s ON s.id = i.supervisor_id
		WHERE plugin_id = ? AND (follow_until IS NULL OR follow_until < now() + make_interval(secs => ?))`, pluginID, (followLease / 2).Seconds()).Scan(&due).Error
	if err != nil || !due.Renew {
		return false, err
	}
	return due.Begin, s.transact(ctx, actor, func(t *txn) error {
		return t.follow("follow_until = now() + make_interval(secs => ?) WHERE plugin_id = ?", followLease.Seconds(), pluginID)
	})
}

// follow sets for how long some instances' output is wanted.
func (t *txn) follow(set string, args ...any) error {
	var supervisors []uuid.UUID
	err := t.Raw("UPDATE plugin_instances SET "+set+" RETURNING supervisor_id", args...).Scan(&supervisors).Error
	for _, id := range supervisors {
		t.touched[id] = true
	}
	return err
}

func (s *Service) readLines(ctx context.Context, log events.Log, in LogRequest) ([]models.PluginLine, error) {
	condition, err := log.Schema.Condition(in.Filter)
	if err != nil {
		return nil, err
	}
	limit, order := in.Limit, "cursor"
	if limit <= 0 || limit > KeptLines {
		limit = KeptLines
	}
	if in.After == 0 {
		order = "cursor DESC"
	}
	return database.Search(ctx, s.db, func(db *gorm.DB) ([]models.PluginLine, error) {
		lines := []models.PluginLine{}
		some := log.Rows(db).Select("cursor, time, instance_id, supervisor, version, copy, text").Where("cursor > ?", in.After).Where(condition).Order(order).Limit(limit)
		err := db.Raw("SELECT * FROM (?) AS lines ORDER BY cursor", some).Scan(&lines).Error
		return lines, err
	})
}

// Print takes output from an agent. Only that of its own instances, while someone reads them, is kept.
func (s *Service) Print(ctx context.Context, session *gateway.Session, in protocol.PluginOutput) error {
	lines := in.Lines[:min(len(in.Lines), protocol.PluginBacklog)]
	for i := range lines {
		lines[i].Copy, lines[i].Text = models.Text(lines[i].Copy, spec.MaxName), models.Text(lines[i].Text, protocol.MaxPluginLine)
	}
	return s.db.Transact(ctx, func(tx *database.Tx) error {
		var from struct {
			PluginID            uuid.UUID
			Supervisor, Version string
		}
		err := tx.Raw(`
			SELECT plugin_id, s.name AS supervisor, run->>'version' AS version FROM plugin_instances i JOIN supervisors s ON s.id = i.supervisor_id
			WHERE i.id = ? AND s.node_id = ? AND follow_until IS NOT NULL`, in.InstanceID, session.Actor.ID).Scan(&from).Error
		if err != nil || from.PluginID == uuid.Nil || len(lines) == 0 {
			return err
		}
		// A plugin's lines commit in the order of their cursors, so no reader skips one.
		topic := linesTopic(from.PluginID)
		if err := tx.Lock(string(topic)); err != nil {
			return err
		}
		tx.Hint(topic)
		return tx.Exec(`
			WITH old AS (
				DELETE FROM plugin_lines WHERE plugin_id = ? AND cursor <= (SELECT cursor FROM plugin_lines WHERE plugin_id = ? ORDER BY cursor DESC OFFSET ? LIMIT 1)
			)
			INSERT INTO plugin_lines (plugin_id, instance_id, supervisor, version, copy, unix_nano, text)
			SELECT ?, ?, ?, ?, * FROM json_to_recordset(?::json) AS l (copy text, unix_nano bigint, text text) ON CONFLICT DO NOTHING`,
			from.PluginID, from.PluginID, KeptLines, from.PluginID, in.InstanceID, from.Supervisor, from.Version, database.JSON(lines)).Error
	})
}

// Tidy drops lines that were stored more than a day ago.
func (s *Service) Tidy(ctx context.Context) error {
	return s.db.Read(ctx).Exec("DELETE FROM plugin_lines WHERE stored_at < now() - interval '1 day'").Error
}
