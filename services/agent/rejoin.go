package agent

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"

	"github.com/google/uuid"

	"drover/models/protocol"
)

// Rejoin enrols a stopped agent again, with a new credential and its settings as they are.
// If the token makes it another node, what it knew as the old one is forgotten. If it fails, nothing has changed.
func Rejoin(ctx context.Context, cfg Config) (node protocol.Enrolled, err error) {
	if strings.TrimSpace(cfg.JoinToken) == "" {
		return node, errors.New("give --join-token")
	}
	err = editIdentity(ctx, cfg.DataDir, func(old identity) (id identity, err error) {
		id = old
		id.NodeID, id.Copy, id.Credential, id.Next, id.Removed = uuid.Nil, uuid.Nil, "", "", false
		if id, err = id.with(cfg); err != nil {
			return id, err
		}
		if id, err = id.join(ctx, cfg); err == nil && id.NodeID != old.NodeID {
			err = forgetNode(cfg.DataDir)
		}
		node = protocol.Enrolled{NodeID: id.NodeID, Name: id.Name}
		return id, err
	})
	return node, err
}

// Trust has a stopped agent know its server by other fingerprints, as after a rotation that it has missed.
func Trust(ctx context.Context, dir, fingerprints string) error {
	// openssl prints them in capitals, with colons.
	pinned := protocol.Fingerprints(strings.ToLower(strings.ReplaceAll(strings.TrimSpace(fingerprints), ":", "")))
	valid := len(pinned) > 0 && len(pinned) <= protocol.MaxAuthorities
	for _, fingerprint := range pinned {
		raw, err := hex.DecodeString(fingerprint)
		valid = valid && err == nil && len(raw) == 32
	}
	if !valid {
		return errors.New("a fingerprint is 64 hexadecimal digits, as `drover authority show` prints it")
	}
	return editIdentity(ctx, dir, func(id identity) (identity, error) {
		id.Fingerprint = strings.Join(pinned, ".")
		return id, nil
	})
}

func editIdentity(ctx context.Context, dir string, edit func(identity) (identity, error)) error {
	// The first look keeps a lock file out of a folder that is no agent's.
	if _, err := enrolledIn(dir); err != nil {
		return err
	}
	lock, err := lockData(ctx, dir)
	if err != nil {
		return fmt.Errorf("%w: stop it first", err)
	}
	defer lock.Close()
	id, err := enrolledIn(dir)
	if err == nil {
		id, err = edit(id)
	}
	if err != nil {
		return err
	}
	return id.save(dir)
}
