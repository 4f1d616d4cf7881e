package models

import (
	"time"

	"github.com/google/uuid"

	"drover/models/spec"
)

// UserState says whether a user can sign in.
type UserState string

// The states. An invited user has not chosen a password yet.
const (
	UserActive   UserState = "active"
	UserInvited  UserState = "invited"
	UserDisabled UserState = "disabled"
)

// User is a person, as seen from one domain.
type User struct {
	ID    uuid.UUID `json:"id"`
	Name  string    `json:"name"`
	State UserState `json:"state" enum:"active,invited,disabled"`
	// Role is the highest that the user has in this domain, if any. FromGroup names the group that gives it, unless it was granted.
	Role      spec.Role `json:"role,omitempty"`
	FromGroup string    `json:"from_group"`
	// Granted is the role that was given to the user by name, if any.
	Granted spec.Role `json:"granted,omitempty"`
	// OtherDomains counts the other domains in which the user has a role.
	OtherDomains int `json:"other_domains"`
	// Issuer is the identity provider, and empty for a user with a password.
	Issuer string `json:"issuer"`
	// Manageable says that the caller may reset, disable and delete the user.
	Manageable bool       `json:"manageable"`
	SignedInAt *time.Time `json:"signed_in_at"`
	CreatedBy  string     `json:"created_by"`
	CreatedAt  time.Time  `json:"created_at"`
}

// PasswordLink lets its holder choose a user's password, once.
type PasswordLink struct {
	User      string    `json:"user"`
	URL       string    `json:"url"`
	ExpiresAt time.Time `json:"expires_at"`
}

// GroupRole is one of the identity provider's groups, and the role that it gives in a domain.
type GroupRole struct {
	ID   uuid.UUID `json:"id"`
	Name string    `json:"name"`
	Role spec.Role `json:"role" enum:"viewer,operator,author,admin"`
	// Members counts the users who were in it at their last sign-in.
	Members   int       `json:"members"`
	CreatedAt time.Time `json:"created_at"`
}

// Identity is what an identity provider vouches for.
type Identity struct {
	Issuer, Subject string
	// Name is only a wish for what a new user is called.
	Name   string
	Groups []string
}
