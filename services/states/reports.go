package states

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/gateway"
	"drover/services/jobs"
	"drover/services/nodes"
)

// maxReportAge keeps a report from an agent whose clock jumped from claiming a silly time.
const maxReportAge = 90 * 24 * time.Hour

// ageOf returns how long a report has waited. Nothing waits for a year: the agent's clock
// was set meanwhile, as happens soon after a boot with a flat battery, and the report is fresh.
func ageOf(report protocol.Report, sentAt time.Time) time.Duration {
	age := sentAt.Sub(report.Time)
	if age < 0 || age > 365*24*time.Hour {
		return 0
	}
	return min(age, maxReportAge)
}

type delivery struct {
	session *gateway.Session
	reports protocol.Reports
}

// Record stores an agent's reports, each once however often it is sent, and
// returns the number to acknowledge.
func (s *Service) Record(ctx context.Context, session *gateway.Session, reports protocol.Reports) (int64, error) {
	if len(reports.Items) > protocol.MaxBatch {
		return 0, spec.Invalid("reports", "a message holds at most %d reports", protocol.MaxBatch)
	}
	for i := range reports.Items {
		cleanReport(&reports.Items[i])
	}
	return s.reports.Do(ctx, delivery{session, reports})
}

// standing is the part of an assignment that reports move.
type standing struct {
	NodeID, ConfigurationID uuid.UUID
	Revision                int
	Serial                  int64
	Status                  protocol.Status
	Message                 string
	Held                    protocol.Held
	Restless                models.Strings
	Clash                   string
	OverdueAt               *time.Time
	Outcome                 string
	ReportID                *uuid.UUID
	CheckedAt               *time.Time
}

// awaits reports whether a run was of what the node is given now. A node that has left has no standing.
func (s *standing) awaits(report protocol.Report) bool {
	return s != nil && s.Revision != 0 && report.Revision == s.Revision && report.Serial == s.Serial
}

// applied reports whether the node is known to have applied what it is given. One that holds changes back may not have.
func (s *standing) applied() bool {
	return s.Status == protocol.Compliant || s.Status == protocol.NotCompliant && s.Held == ""
}

// intake gathers what a batch of deliveries leads to.
type intake struct {
	now            time.Time
	configurations map[uuid.UUID]models.Configuration
	standings      map[pair]*standing

	reports []models.Report
	events  []models.Event
	moved   map[*standing]bool
	// rerate lists the nodes whose compliance or flags may have changed.
	rerate []uuid.UUID
}

func (s *Service) storeReports(tx *database.Tx, calls []*database.Call[delivery, int64]) error {
	states, calls, err := nodes.LockCalls(tx, calls, func(d delivery) uuid.UUID { return d.session.Actor.ID })
	if err != nil || len(calls) == 0 {
		return err
	}
	configurationIDs := map[uuid.UUID]bool{}
	for _, call := range calls {
		for _, report := range call.In.reports.Items {
			configurationIDs[report.ConfigurationID] = true
		}
	}
	in, err := newIntake(tx, slices.Collect(maps.Keys(states)), slices.Collect(maps.Keys(configurationIDs)))
	if err != nil {
		return err
	}
	var counted []uuid.UUID
	var seqs []int64
	for _, call := range calls {
		state := states[call.In.session.Actor.ID]
		if !call.In.session.Holds(state) {
			call.Err = gateway.ErrSessionEnded
			continue
		}
		for _, report := range call.In.reports.Items {
			if report.Seq > state.ReportSeq {
				state.ReportSeq = report.Seq
				in.take(state, report, in.now.Add(-ageOf(report, call.In.reports.SentAt)))
			}
		}
		call.Out = state.ReportSeq
	}
	for id, state := range states {
		counted, seqs = append(counted, id), append(seqs, state.ReportSeq)
	}
	err = tx.Exec("UPDATE node_states s SET report_seq = c.seq FROM unnest(?::uuid[], ?::bigint[]) c (id, seq) WHERE s.node_id = c.id AND s.report_seq <> c.seq",
		database.Array(counted), database.Array(seqs)).Error
	if err != nil {
		return err
	}
	if err := in.store(tx); err != nil {
		return err
	}
	return s.wakeWaiters(tx, in.rerate)
}

// wakeWaiters has active models and roll-outs look at the locked nodes whose status has changed.
func (s *Service) wakeWaiters(tx *database.Tx, ids []uuid.UUID) error {
	if len(ids) == 0 {
		return nil
	}
	var due []struct {
		Task     jobs.Task
		DomainID uuid.UUID
	}
	err := tx.Raw(`
		WITH woken AS (
			UPDATE active_models SET due_at = now() WHERE due_at > now() AND awaited_id IS NOT NULL AND node_id = ANY (?::uuid[]) RETURNING domain_id
		)
		SELECT ? AS task, domain_id FROM woken
		UNION
		SELECT ?, domain_id FROM rollouts r WHERE due_at IS NOT NULL
			AND EXISTS (SELECT FROM rollout_nodes WHERE configuration_id = r.configuration_id AND node_id = ANY (?::uuid[]) AND state = 'working')`,
		database.Array(ids), jobs.Advance, jobs.RollOut, database.Array(ids)).Scan(&due).Error
	for i := 0; i < len(due) && err == nil; i++ {
		err = s.jobs.Enqueue(tx, due[i].Task, due[i].DomainID)
	}
	return err
}

func newIntake(tx *database.Tx, nodeIDs, configurationIDs []uuid.UUID) (*intake, error) {
	in := &intake{configurations: map[uuid.UUID]models.Configuration{}, standings: map[pair]*standing{}, moved: map[*standing]bool{}}
	if err := tx.Raw("SELECT clock_timestamp()").Scan(&in.now).Error; err != nil {
		return nil, err
	}
	var configurations []models.Configuration
	if err := tx.Select("id, domain_id, name").Find(&configurations, "id = ANY (?::uuid[])", database.Array(configurationIDs)).Error; err != nil {
		return nil, err
	}
	known := make([]uuid.UUID, len(configurations))
	for i, c := range configurations {
		in.configurations[c.ID], known[i] = c, c.ID
	}
	return in, database.Each(tx.Raw(`
		SELECT node_id, configuration_id, COALESCE(revision, 0), serial, status, message, held, restless, clash, overdue_at, outcome, report_id, checked_at
		FROM assignments WHERE node_id = ANY (?::uuid[]) AND configuration_id = ANY (?::uuid[])`, database.Array(nodeIDs), database.Array(known)), func(scan func(...any) error) error {
		s := &standing{}
		err := scan(&s.NodeID, &s.ConfigurationID, &s.Revision, &s.Serial, &s.Status, &s.Message, &s.Held, &s.Restless, &s.Clash, &s.OverdueAt, &s.Outcome, &s.ReportID, &s.CheckedAt)
		in.standings[pair{s.NodeID, s.ConfigurationID}] = s
		return err
	})
}

// take decides what one new report leads to. A run that tells nothing new only moves a timestamp.
func (in *intake) take(node *nodes.State, report protocol.Report, at time.Time) {
	s := in.standings[pair{node.NodeID, report.ConfigurationID}]
	c, exists := in.configurations[report.ConfigurationID]
	if !exists || c.DomainID != node.DomainID {
		c.Name = "a deleted configuration"
	}
	summary := summarise(report, s.awaits(report) && s.applied())
	if s == nil {
		// The node had not yet heard that it left. What it changed meanwhile is still history.
		if summary.repaired {
			in.add(node, c.Name, report, summary, at)
		}
		return
	}
	// The delay of one message must not put it before the one that it followed.
	if s.CheckedAt != nil && !at.After(*s.CheckedAt) {
		at = s.CheckedAt.Add(time.Microsecond)
	}
	s.CheckedAt, s.OverdueAt, in.moved[s] = &at, overdueAt(report, at), true
	if summary.repaired || summary.outcome != s.Outcome {
		s.Outcome, s.ReportID = summary.outcome, new(in.add(node, c.Name, report, summary, at))
	}
	late := s.OverdueAt != nil && s.OverdueAt.Before(in.now)
	if late != node.Overdue || s.awaits(report) && (s.Status != report.Status || len(s.Restless) != len(report.Restless)) {
		in.rerate = append(in.rerate, node.NodeID)
	}
	if s.awaits(report) {
		in.flag(s, node, c, report)
		s.Status, s.Held, s.Message = report.Status, report.Held, ""
		if s.Status != protocol.Compliant {
			s.Message = summary.message
		}
	}
}

func (in *intake) add(node *nodes.State, configuration string, report protocol.Report, summary summary, at time.Time) uuid.UUID {
	id := uuid.Must(uuid.NewV7())
	in.reports = append(in.reports, models.Report{
		ID: id, DomainID: node.DomainID, Time: at, NodeID: node.NodeID, NodeName: node.Name, ConfigurationID: report.ConfigurationID, Configuration: configuration,
		Revision: report.Revision, Mode: report.Mode, Status: report.Status, Message: summary.message,
		DurationMS: report.DurationMS, Resources: report.Resources, Held: report.Held, Restless: report.Restless, Clash: report.Clash,
	})
	in.events = append(in.events, summary.event(configuration, report, in.now.Sub(at)).On(node.Ref()).About(id, configuration).By(node.Agent()))
	return id
}
