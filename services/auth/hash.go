package auth

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/crypto/argon2"
	"golang.org/x/text/unicode/norm"

	"drover/models/spec"
)

const (
	// maxHashes is how many passwords a server hashes at once, so that sign-ins cannot take its memory or all its processors.
	maxHashes = 2
	// hashWait is how long one waits for its turn.
	hashWait = 10 * time.Second

	hashFormat = "argon2id m=%d t=%d p=%d %x %x"
	keyBytes   = 32
)

// passwordHash is a stored password. It names its own costs, so that they can be raised.
type passwordHash struct {
	memoryKiB, passes uint32
	lanes             uint8
	salt, key         []byte
}

func newPasswordHash() passwordHash {
	return passwordHash{memoryKiB: 19 << 10, passes: 2, lanes: 1, salt: []byte(rand.Text())}
}

func (s *Service) derive(ctx context.Context, h passwordHash, password string) ([]byte, error) {
	select {
	case s.hashing <- struct{}{}:
		defer func() { <-s.hashing }()
	case <-time.After(hashWait):
		return nil, Throttle(ctx, time.Second, "too many people are signing in at once; try again in a moment")
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	// Keyboards compose the same letter in different ways.
	return argon2.IDKey([]byte(norm.NFKC.String(password)), h.salt, h.passes, h.memoryKiB, h.lanes, keyBytes), nil
}

// hashPassword returns what is stored of a new password, or why it will not do.
func (s *Service) hashPassword(ctx context.Context, field, user, password string) (string, error) {
	switch length := utf8.RuneCountInString(password); {
	case length < spec.MinPassword || length > spec.MaxPassword:
		return "", spec.Invalid(field, "a password has %d to %d characters", spec.MinPassword, spec.MaxPassword)
	case strings.ContainsAny(password, "\r\n"):
		return "", spec.Invalid(field, "a password has no line break, since none can be typed when signing in")
	case strings.EqualFold(strings.TrimSpace(password), user):
		return "", spec.Invalid(field, "a password cannot be the user's name")
	}
	h := newPasswordHash()
	key, err := s.derive(ctx, h, password)
	return fmt.Sprintf(hashFormat, h.memoryKiB, h.passes, h.lanes, h.salt, key), err
}

// matches takes as long if nothing is stored, so that the time tells nothing.
func (s *Service) matches(ctx context.Context, stored, password string) (bool, error) {
	h := newPasswordHash()
	if stored != "" {
		if _, err := fmt.Sscanf(stored, hashFormat, &h.memoryKiB, &h.passes, &h.lanes, &h.salt, &h.key); err != nil {
			return false, fmt.Errorf("read a stored password: %w", err)
		}
	}
	key, err := s.derive(ctx, h, password)
	return err == nil && subtle.ConstantTimeCompare(key, h.key) == 1, err
}
