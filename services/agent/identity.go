package agent

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"path/filepath"

	"github.com/google/uuid"

	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/agent/durable"
	"drover/services/agent/supervisor"
)

// identity is who the agent is, and the settings that must outlive its flags.
type identity struct {
	Server      string `json:"server"`
	Fingerprint string `json:"fingerprint,omitempty"`
	Credential  string `json:"credential"`
	// Next is a new credential, until it is known whether the server has stored it.
	Next string `json:"next_credential,omitempty"`
	// Copy is the instance as which the server refused this agent for a clone, until it lets it in.
	Copy uuid.UUID `json:"copy,omitzero"`
	// NodeID is zero until the server has answered the enrolment.
	NodeID   uuid.UUID `json:"node_id"`
	Name     string    `json:"name"`
	Root     string    `json:"root"`
	FactsDir string    `json:"facts_dir,omitempty"`
	Observe  bool      `json:"observe"`
	Removed  bool      `json:"removed,omitempty"`

	Supervisor  spec.Runtime        `json:"supervisor,omitempty"`
	Supervision supervisor.Settings `json:"supervision,omitzero"`
}

func loadIdentity(dir string) (identity, error) {
	var id identity
	err := durable.ReadJSON(filepath.Join(dir, identityFile), &id)
	return id, err
}

func (id identity) save(dir string) error {
	return durable.WriteJSON(filepath.Join(dir, identityFile), id)
}

func (id identity) enrolled() bool { return id.NodeID != uuid.Nil }

// with returns id as cfg changes it. What cfg leaves out stays.
func (id identity) with(cfg Config) (identity, error) {
	if cfg.Server != "" {
		server, err := protocol.ServerURL(cfg.Server)
		if err != nil {
			return id, fmt.Errorf("--server: %w", err)
		}
		if server != id.Server && !id.enrolled() {
			id.Credential = "" // another server may have seen it
		}
		id.Server = server
	}
	if cfg.Root != "" {
		root, err := filepath.Abs(cfg.Root)
		if err != nil {
			return id, err
		}
		if id.enrolled() && root != id.Root {
			return id, fmt.Errorf("the agent in %s manages %s, not %s: leave out --root, or enrol another agent with its own --data", cfg.DataDir, id.Root, root)
		}
		id.Root = root
	}
	if cfg.FactsDir != "" {
		var err error
		if id.FactsDir, err = filepath.Abs(cfg.FactsDir); err != nil {
			return id, err
		}
	}
	var err error
	if cfg.Supervisor != "" {
		if id.Supervisor, err = supervisor.ParseRuntime(string(cfg.Supervisor)); err != nil {
			return id, err
		}
	}
	if id.Supervision, err = id.Supervision.With(cfg.Supervision); err != nil {
		return id, err
	}
	id.Observe = cfg.Observe || (id.Observe && !cfg.StopObserving)
	if id.enrolled() {
		return id, nil
	}

	secret, fingerprint := protocol.SplitToken(cfg.JoinToken)
	if id.Server == "" || secret == "" {
		return id, fmt.Errorf("no agent is enrolled in %s: give --server and --join-token", cfg.DataDir)
	}
	id.Fingerprint = fingerprint
	id.Root = cmp.Or(id.Root, "/")
	id.Credential = cmp.Or(id.Credential, rand.Text())
	return id, nil
}
