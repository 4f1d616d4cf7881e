package nodes

import (
	"bytes"
	"crypto/rand"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/auth"
	"drover/services/database"
	"drover/services/events"
)

// maxCopies is how many of a node's are listed. Any more are refused all the same.
const maxCopies = 20

// FirstHash is the SQL for the hash with which the agent of the row n of nodes enrolled. A rotation leaves it as it is.
const FirstHash = "COALESCE((SELECT first_hash FROM node_credentials WHERE node_id = n.id), n.credential_hash)"

func credentialOf(db *gorm.DB, id uuid.UUID) (c models.NodeCredential, err error) {
	if err := db.Raw("SELECT asked_at, rotated_at, revoked_at FROM node_credentials WHERE node_id = ?", id).Scan(&c).Error; err != nil {
		return c, err
	}
	c.Copies = []models.NodeCopy{}
	err = db.Raw("SELECT hostname, address, noticed_at FROM node_copies WHERE node_id = ? ORDER BY noticed_at", id).Scan(&c.Copies).Error
	return c, err
}

// AskRenewal has the agents of locked nodes asked for new credentials, and returns those that have one to replace.
func AskRenewal(tx *database.Tx, ids []uuid.UUID) (asked []uuid.UUID, err error) {
	err = tx.Raw(`
		INSERT INTO node_credentials AS c (node_id, first_hash, asked_at)
		SELECT id, credential_hash, now() FROM nodes WHERE id = ANY (?::uuid[]) AND credential_hash IS NOT NULL
		ON CONFLICT (node_id) DO UPDATE SET asked_at = COALESCE(c.asked_at, now()) WHERE c.revoked_at IS NULL RETURNING node_id`, database.Array(ids)).Scan(&asked).Error
	if err != nil {
		return nil, err
	}
	return asked, Notify(tx, asked)
}

// Renew replaces the credential of a locked node that was asked for one, which shuts out every copy.
// It reports whether the node has that credential now.
func Renew(tx *database.Tx, node *State, credential string) (stored bool, err error) {
	hash := auth.Hash(credential)
	var present []byte
	var asked, taken bool
	err = tx.Raw(`SELECT credential_hash, `+isRotating+`, EXISTS (SELECT FROM nodes WHERE credential_hash = ?) FROM nodes WHERE id = ?`, hash, node.NodeID).
		Row().Scan(&present, &asked, &taken)
	if err != nil || !asked || taken || len(credential) < protocol.MinCredential {
		return bytes.Equal(present, hash), err
	}
	var copies int
	err = tx.Raw(`
		WITH node AS (UPDATE nodes SET credential_hash = ? WHERE id = ?),
			done AS (UPDATE node_credentials SET asked_at = NULL, rotated_at = now() WHERE node_id = ?),
			copies AS (DELETE FROM node_copies WHERE node_id = ? RETURNING 1)
		SELECT count(*) FROM copies`, hash, node.NodeID, node.NodeID, node.NodeID).Row().Scan(&copies)
	if err != nil {
		return false, err
	}
	line := models.Event{Kind: "node.credential_rotated", Message: "Has a new credential"}
	if copies > 0 {
		line.Message += ", which shuts out " + models.Count(copies, "other machine")
	}
	return true, events.Record(tx, line.On(node.Ref()).By(node.Agent()))
}

// Revoke shuts out whoever has the credential of a locked node.
func Revoke(tx *database.Tx, node *State) error {
	first, err := Credential(tx, node.NodeID)
	if err != nil {
		return err
	} else if first == nil {
		return models.Refuse(models.Conflict, "node %s has no agent, and so no credential", node.Name)
	}
	// It gets one that nobody has. With none, it would pass for a machine that is free to be installed.
	if err := SetCredential(tx, node.NodeID, auth.Hash(rand.Text())); err != nil {
		return err
	}
	return tx.Exec("INSERT INTO node_credentials (node_id, first_hash, revoked_at) VALUES (?, ?, now())", node.NodeID, first).Error
}

// NoteCopy lists another machine that has come with the credential of a locked node.
func NoteCopy(tx *database.Tx, node *State, instance uuid.UUID, facts spec.Values) error {
	c := models.NodeCopy{Hostname: models.Text(facts["hostname"].Text(), maxSummary)}
	c.Address, _ = summary(facts)
	noted := tx.Exec(`
		INSERT INTO node_copies (node_id, instance, hostname, address) SELECT ?, ?, ?, ?
		WHERE (SELECT count(*) FROM node_copies WHERE node_id = ?) < ? ON CONFLICT DO NOTHING`, node.NodeID, instance, c.Hostname, c.Address, node.NodeID, maxCopies)
	if noted.Error != nil || noted.RowsAffected == 0 {
		return noted.Error
	}
	// A rotation would settle which machine keeps the node, and whoever asked for it knew of no other.
	err := tx.Exec("UPDATE node_credentials SET asked_at = NULL WHERE node_id = ? AND (SELECT count(*) FROM node_copies WHERE node_id = ?) = 1", node.NodeID, node.NodeID).Error
	if err != nil {
		return err
	}
	line := models.Event{Level: models.Warning, Kind: "node.cloned", Message: "Another machine has its credential, and is refused: " + c.Label()}
	return events.Record(tx, line.On(node.Ref()).By(models.System(node.DomainID)))
}
