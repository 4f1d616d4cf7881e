package states

import (
	"encoding/json"

	"drover/services/database"
	"drover/services/events"
)

// store writes what the intake has gathered.
func (in *intake) store(tx *database.Tx) error {
	if err := in.storeHistory(tx); err != nil {
		return err
	}
	if err := in.storeStandings(tx); err != nil {
		return err
	}
	if len(in.rerate) > 0 {
		if err := rateNodes(tx, in.rerate); err != nil {
			return err
		}
	}
	return events.Record(tx, in.events...)
}

func (in *intake) storeHistory(tx *database.Tx) error {
	if len(in.reports) == 0 {
		return nil
	}
	rows := database.NewRows(`id uuid, time timestamptz, domain_id uuid, node_id uuid, node text, configuration_id uuid, configuration text,
		revision int, mode text, status text, message text, duration_ms bigint, resources text, held text, restless text, clash text`, len(in.reports))
	for _, r := range in.reports {
		resources, err := json.Marshal(r.Resources)
		if err != nil {
			return err
		}
		rows.Add(r.ID, r.Time, r.DomainID, r.NodeID, r.NodeName, r.ConfigurationID, r.Configuration,
			r.Revision, string(r.Mode), string(r.Status), r.Message, r.DurationMS, resources, string(r.Held), literal(r.Restless), r.Clash)
	}
	return tx.Exec(`
		INSERT INTO reports (id, time, domain_id, node_id, node_name, configuration_id, configuration, revision, mode, status, message, duration_ms, resources, held, restless, clash)
		SELECT id, time, domain_id, node_id, node, configuration_id, configuration, revision, mode, status, message, duration_ms, resources::json, held, restless::text[], clash
		FROM ?`, rows.As("r")).Error
}

func (in *intake) storeStandings(tx *database.Tx) error {
	if len(in.moved) == 0 {
		return nil
	}
	rows := database.NewRows(`node_id uuid, configuration_id uuid, status text, held text, message text, outcome text, report_id uuid, checked_at timestamptz,
		restless text, clash text, overdue_at timestamptz`, len(in.moved))
	for s := range in.moved {
		rows.Add(s.NodeID, s.ConfigurationID, string(s.Status), string(s.Held), s.Message, s.Outcome, s.ReportID, s.CheckedAt, literal(s.Restless), s.Clash, s.OverdueAt)
	}
	return tx.Exec(`
		UPDATE assignments a SET status = s.status, held = s.held, message = s.message, outcome = s.outcome, report_id = s.report_id, checked_at = s.checked_at,
			restless = s.restless::text[], clash = s.clash, overdue_at = s.overdue_at
		FROM ? WHERE (a.node_id, a.configuration_id) = (s.node_id, s.configuration_id)`, rows.As("s")).Error
}

// literal spells a list as text, since an array cannot hold arrays of different lengths.
func literal(list []string) any {
	text, _ := database.Array(list).Value() // any strings can be spelled
	return text
}
