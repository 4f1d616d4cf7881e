package states

import (
	"github.com/google/uuid"
	"gorm.io/gorm"

	"drover/models"
	"drover/models/protocol"
	"drover/services/database"
	"drover/services/nodes"
)

// Hold makes a bound node one more target of a configuration. It ends with the node's active model.
type Hold struct {
	NodeID          uuid.UUID `json:"node_id"`
	ConfigurationID uuid.UUID `json:"configuration_id"`
	// Reason tells people why the node has the configuration.
	Reason string `json:"reason"`
	// Approved says that a person let the node go this far. Failing that, it is
	// trusted as far as the tags of its policy are: all of them, or any.
	Approved bool           `json:"approved"`
	Tags     models.Strings `json:"tags"`
	AnyTag   bool           `json:"any_tag"`
}

func (h *Hold) trusts(node candidate) bool {
	return h.Approved || node.Vouched.HasAll(h.Tags) || h.AnyTag && node.Vouched.HasAny(h.Tags)
}

// Give places holds on locked nodes, each of which then applies its configuration
// afresh, even if it had it before. The caller follows or edits the definitions.
func Give(tx *database.Tx, actor models.Actor, holds []Hold) error {
	ids := make([]uuid.UUID, len(holds))
	for i, hold := range holds {
		ids[i] = hold.NodeID
	}
	err := tx.Exec(`
		WITH given AS (
			SELECT * FROM json_populate_recordset(NULL::holds, ?::json)
		), renewed AS (
			UPDATE assignments a SET serial = nextval('assignment_serials'), status = 'Unknown', message = ''
			FROM given g WHERE (a.node_id, a.configuration_id) = (g.node_id, g.configuration_id) AND a.revision IS NOT NULL
		)
		INSERT INTO holds TABLE given ON CONFLICT (node_id, configuration_id) DO UPDATE SET approved = excluded.approved`, database.JSON(holds)).Error
	if err != nil {
		return err
	}
	if err := Retarget(tx, actor, ids); err != nil {
		return err
	}
	if err := rateNodes(tx, ids); err != nil {
		return err
	}
	return nodes.Notify(tx, ids)
}

// Trusted reports whether more than a node's own word stands behind a hold.
func Trusted(db *gorm.DB, hold Hold) (bool, error) {
	found, err := readCandidates(db, []uuid.UUID{hold.NodeID})
	return len(found) > 0 && hold.trusts(found[0]), err
}

// Reset forgets what a locked node has reported, because its machine has lost what was on it.
func Reset(tx *database.Tx, id uuid.UUID) error {
	err := tx.Exec(`
		UPDATE assignments SET serial = nextval('assignment_serials'), status = 'Unknown', message = '', held = '', outcome = '', clash = '', restless = '{}', overdue_at = NULL
		WHERE node_id = ? AND revision IS NOT NULL`, id).Error
	if err != nil {
		return err
	}
	if err := rateNodes(tx, []uuid.UUID{id}); err != nil {
		return err
	}
	return nodes.Notify(tx, []uuid.UUID{id})
}

// Outcome is how a node stands with a configuration that it holds.
type Outcome struct {
	// Status is Unknown until the node reports on the latest giving, and empty if the targets exclude it.
	Status protocol.Status
	// Message says what is wrong or, with Unknown, why it is not given the configuration yet.
	Message         string
	Online, Observe bool
}

// Outcomes returns the outcome of each hold.
func Outcomes(tx *database.Tx, holds []Hold) (outcomes []Outcome, err error) {
	err = tx.Raw(`
		SELECT COALESCE(a.status, '') AS status, COALESCE(a.message, '') AS message, n.online, n.observe
		FROM ROWS FROM (json_to_recordset(?::json) AS (node_id uuid, configuration_id uuid)) WITH ORDINALITY h
		JOIN node_readings n ON n.id = h.node_id
		LEFT JOIN assignments a ON (a.node_id, a.configuration_id) = (h.node_id, h.configuration_id)
		ORDER BY h.ordinality`, database.JSON(holds)).Scan(&outcomes).Error
	return outcomes, err
}

func holdsOn(db *gorm.DB, ids []uuid.UUID) (map[pair]*Hold, error) {
	holds := map[pair]*Hold{}
	return holds, database.Each(db.Raw("SELECT node_id, configuration_id, reason, approved, tags, any_tag FROM holds WHERE node_id = ANY (?::uuid[])", database.Array(ids)),
		func(scan func(...any) error) error {
			h := &Hold{}
			err := scan(&h.NodeID, &h.ConfigurationID, &h.Reason, &h.Approved, &h.Tags, &h.AnyTag)
			holds[pair{h.NodeID, h.ConfigurationID}] = h
			return err
		})
}
