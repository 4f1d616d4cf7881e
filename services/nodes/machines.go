package nodes

import (
	"time"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/spec"
	"drover/services/auth"
	"drover/services/database"
	"drover/services/events"
)

// Blank is a node that no agent has enrolled for. Its fields are clean.
type Blank struct {
	ID             uuid.UUID
	DomainID       uuid.UUID
	Name           string
	Status         models.NodeStatus
	StatusReason   string
	ProfileID      uuid.UUID
	PhysicalID     string
	BuildKey       string
	ClusterID      *uuid.UUID
	Index          int
	ClusterVouched bool
	Role           string
	BuiltAt        *time.Time
	Metadata       spec.Values `gorm:"serializer:json"`
}

// TableName is for GORM.
func (Blank) TableName() string { return "nodes" }

// Add stores nodes whose agents are yet to come, with tags that the actor vouches for.
func (s *Service) Add(tx *database.Tx, actor models.Actor, blanks []Blank, tags []string) error {
	if len(blanks) == 0 {
		return nil
	}
	ids := make([]uuid.UUID, len(blanks))
	for i := range blanks {
		if ids[i], blanks[i].DomainID = blanks[i].ID, actor.DomainID; blanks[i].Metadata == nil {
			blanks[i].Metadata = spec.Values{}
		}
	}
	if err := tx.Create(&blanks).Error; err != nil {
		return err
	}
	err := tx.Exec(`
		WITH states AS (INSERT INTO node_states (node_id, domain_id) SELECT unnest(?::uuid[]), ?)
		INSERT INTO node_tags (node_id, tag, source, given_by) SELECT id, tag, 'person', ? FROM unnest(?::uuid[]) id, unnest(?::text[]) tag`,
		database.Array(ids), actor.DomainID, actor.Name, database.Array(ids), database.Array(tags)).Error
	if err != nil {
		return err
	}
	return s.TagsChanged(tx, actor.DomainID, ids)
}

// Describe stores the clean facts of a locked node that has no agent, as discovery reports them.
func (s *Service) Describe(tx *database.Tx, id uuid.UUID, facts spec.Values) error {
	states, err := Lock(tx, []uuid.UUID{id})
	if err != nil {
		return err
	}
	if err := s.SetFacts(tx, states, map[uuid.UUID]spec.Values{id: facts}); err != nil {
		return err
	}
	return s.markDue(tx, states[id].DomainID, []uuid.UUID{id})
}

// Credential returns what was stored of the credential with which a node's agent enrolled, or nil if it has none.
func Credential(tx *database.Tx, id uuid.UUID) (hash []byte, err error) {
	err = tx.Raw("SELECT "+FirstHash+" FROM nodes n WHERE id = ?", id).Row().Scan(&hash)
	return hash, err
}

// SetCredential ends the session of a locked node's agent, and lets in only the one with this credential. Nil lets in none.
// A stranger that waited to be this node cannot be admitted afterwards.
func SetCredential(tx *database.Tx, id uuid.UUID, hash []byte) error {
	err := tx.Exec(`
		WITH node AS (UPDATE nodes SET credential_hash = NULLIF( ?::bytea, '') WHERE id = ?),
			rotations AS (DELETE FROM node_credentials WHERE node_id = ?), copies AS (DELETE FROM node_copies WHERE node_id = ?),
			outdated AS (UPDATE strangers SET decided = true WHERE id = ?)
		UPDATE node_states SET session = session + 1, server_id = NULL, presence_at = now(), authorities = NULL, enrolled = ? WHERE node_id = ?`,
		hash, id, id, id, id, len(hash) > 0, id).Error
	if err != nil {
		return err
	}
	return Notify(tx, []uuid.UUID{id})
}

// claim gives a node to the agent that holds its one-time token.
func (s *Service) claim(tx *database.Tx, token models.Token, credential []byte, facts spec.Values) (newNode, error) {
	ids := []uuid.UUID{*token.NodeID}
	states, err := Lock(tx, ids)
	if err != nil {
		return newNode{}, err
	}
	state := states[*token.NodeID] // the locked token keeps it from being deleted
	if err := SetCredential(tx, state.NodeID, credential); err != nil {
		return newNode{}, err
	}
	if err := auth.RevokeNodeTokens(tx, state.NodeID); err != nil {
		return newNode{}, err
	}
	if _, err := writeFacts(tx, map[uuid.UUID]spec.Values{state.NodeID: facts}); err != nil {
		return newNode{}, err
	}
	if err := s.Changed(tx, state.DomainID, ids); err != nil {
		return newNode{}, err
	}
	joined := models.Event{Kind: "node.joined", Message: "Its agent came up, with a one-time token"}
	return newNode{ID: state.NodeID, Name: state.Name, CredentialHash: credential}, events.Record(tx, joined.On(state.Ref()).By(state.Agent()))
}

// Forget deletes a locked node and shuts its agent out, also one that waits as a stranger. Its history stays.
func Forget(tx *database.Tx, id uuid.UUID) error {
	if err := tx.Exec("WITH outdated AS (UPDATE strangers SET decided = true WHERE id = ?) DELETE FROM nodes WHERE id = ?", id, id).Error; err != nil {
		return err
	}
	return Notify(tx, []uuid.UUID{id})
}
