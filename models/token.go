package models

import (
	"time"

	"github.com/google/uuid"

	"drover/models/spec"
)

// DefaultDomain exists from the start.
const DefaultDomain = "default"

// Domain is a tenant.
type Domain struct {
	ID        uuid.UUID `json:"id"`
	Name      string    `json:"name"`
	CreatedAt time.Time `json:"created_at" gorm:"default:now()"`
}

// Token is an API token, a join token, a sign-in link or a session. Only its hash is kept.
type Token struct {
	ID       uuid.UUID  `json:"id"`
	DomainID uuid.UUID  `json:"-"`
	ParentID *uuid.UUID `json:"-"`
	NodeID   *uuid.UUID `json:"-"`
	UserID   *uuid.UUID `json:"user_id"`
	// User names the user whose it is, if any.
	User        string         `json:"user" gorm:"->"`
	Kind        spec.TokenKind `json:"kind" enum:"api,join,link,session"`
	Name        string         `json:"name"`
	Hash        []byte         `json:"-"`
	Permissions Strings        `json:"permissions" nullable:"false"`
	Tags        Strings        `json:"tags" nullable:"false"`
	AllowedTags Strings        `json:"allowed_tags" nullable:"false"`
	MaxUses     int            `json:"max_uses"`
	Uses        int            `json:"uses"`
	ExpiresAt   *time.Time     `json:"expires_at"`
	Expired     bool           `json:"expired" gorm:"->"`
	LastUsedAt  *time.Time     `json:"last_used_at"`
	// Address is where it was last used from.
	Address   string    `json:"address"`
	CreatedBy string    `json:"created_by"`
	CreatedAt time.Time `json:"created_at" gorm:"default:now()"`
}

// Roams reports whether it is a user's own session, which has no permissions but those of their roles.
func (t Token) Roams() bool {
	return t.Kind == spec.TokenSession && t.UserID != nil && t.ParentID == nil
}

// IssuedToken is a token just made: the only time that its secret is shown.
type IssuedToken struct {
	Token
	Secret string `json:"token"`
	// Command is, for a join token, the line that joins a machine.
	Command string `json:"command,omitempty"`
}

// LoginLink signs one browser in, once.
type LoginLink struct {
	URL       string    `json:"url"`
	ExpiresAt time.Time `json:"expires_at"`
}
