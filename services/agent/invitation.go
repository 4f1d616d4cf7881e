package agent

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/uuid"

	"drover/services/agent/durable"
)

// InvitationFile is the name of an Invitation, as JSON, in a data folder.
const InvitationFile = "invitation.json"

// Invitation tells an agent which node to come up as. Whoever makes its machine leaves it in
// the data folder, where the token is out of sight of other users, and the agent removes it once enrolled.
type Invitation struct {
	Server string    `json:"server"`
	Token  string    `json:"token"`
	NodeID uuid.UUID `json:"node_id"`
	Name   string    `json:"name"`
}

// OwnFacts returns the folder of custom facts inside a data folder.
func OwnFacts(dataDir string) string { return filepath.Join(dataDir, factsDir) }

// accept returns cfg with the invitation in the locked data folder, if there is one.
// What the agent knew as another node is forgotten.
func accept(cfg Config) (Config, error) {
	var invited Invitation
	if err := durable.ReadJSON(filepath.Join(cfg.DataDir, InvitationFile), &invited); err != nil || invited.Token == "" {
		return cfg, err
	}
	cfg.Server, cfg.JoinToken, cfg.Name = invited.Server, invited.Token, invited.Name
	id, err := loadIdentity(cfg.DataDir)
	if err != nil || !id.enrolled() || id.NodeID == invited.NodeID {
		return cfg, err
	}
	// The identity goes last, so that this is done again after a crash.
	if err := forgetNode(cfg.DataDir); err != nil {
		return cfg, err
	}
	return cfg, os.Remove(filepath.Join(cfg.DataDir, identityFile))
}

// forgetNode removes what an agent knew as one node, but for its identity.
func forgetNode(dir string) error {
	for _, name := range []string{cacheDir, queueDir, ledgerFile, statusFile, inventoryFile, pauseFile, voucherFile} {
		if err := os.RemoveAll(filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	return nil
}

func removeInvitation(dir string) error {
	if err := os.Remove(filepath.Join(dir, InvitationFile)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
