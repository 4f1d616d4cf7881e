package spec

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Role is what a user may do in one domain.
type Role string

// The roles. Each includes the one before.
const (
	RoleViewer   Role = "viewer"
	RoleOperator Role = "operator"
	RoleAuthor   Role = "author"
	RoleAdmin    Role = "admin"
)

// Choices lists the roles, from the least to the most.
func (Role) Choices() []string { return []string{"viewer", "operator", "author", "admin"} }

// Permissions returns what the role allows, which for no role is nothing.
func (r Role) Permissions() []Permission {
	return []Permission{PermitLogs, PermitOperate, PermitAuthor, PermitAdmin}[:slices.Index(r.Choices(), string(r))+1]
}

// User describes someone to be invited.
type User struct {
	Name string `json:"name"`
	Role Role   `json:"role" enum:"viewer,operator,author,admin"`
}

// Grant gives a role to a user who exists.
type Grant struct {
	User string `json:"user"`
	Role Role   `json:"role" enum:"viewer,operator,author,admin"`
}

// Group gives a role to the members of one of the identity provider's groups.
type Group struct {
	// Name is as the provider spells it, letter case included.
	Name string `json:"name"`
	Role Role   `json:"role" enum:"viewer,operator,author,admin"`
}

// PasswordChange is a user's new password, and the proof that they know the present one.
type PasswordChange struct {
	Current string `json:"current"`
	New     string `json:"new"`
}

// Limits on a password, in characters.
const (
	MinPassword = 12
	MaxPassword = 256
)

// Only ASCII, so that no name can pass for another.
var userPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-z0-9][a-z0-9_.@+-]*$`) })

// CleanUserName returns a user's name as it is stored: trimmed and in lower case.
func CleanUserName(name string) (string, error) {
	switch name = strings.ToLower(strings.TrimSpace(name)); {
	case name == "":
		return "", errors.New("a name is required")
	case len(name) > MaxName:
		return "", fmt.Errorf("a name has at most %d characters", MaxName)
	case !userPattern().MatchString(name):
		return "", fmt.Errorf("%s is not a user's name: start with a letter or digit, then use a to z, digits and _ . @ + -", Quote(name))
	}
	return name, nil
}
