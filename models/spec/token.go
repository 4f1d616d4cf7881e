package spec

// Permission is something that a token allows.
type Permission string

// The permissions. Each includes PermitRead.
const (
	// PermitRead shows nodes, definitions and reports.
	PermitRead Permission = "read"
	// PermitLogs shows the timeline and other logs.
	PermitLogs Permission = "logs"
	// PermitOperate edits nodes and runs what is already defined.
	PermitOperate Permission = "operate"
	// PermitAuthor edits definitions, and so is root on their targets.
	PermitAuthor Permission = "author"
	// PermitManaged runs supervisors, and makes them public: they then run every domain's plugins.
	PermitManaged Permission = "managed"
	// PermitAdmin allows everything that stays within one domain, tokens included.
	PermitAdmin Permission = "admin"
	// PermitSystem allows everything in every domain, and manages domains.
	PermitSystem Permission = "system"
)

// Choices lists the permissions.
func (Permission) Choices() []string {
	return []string{"read", "logs", "operate", "author", "managed", "admin", "system"}
}

// TokenKind says what a token is for.
type TokenKind string

// The kinds of token. People make the first two; signing in makes the others.
const (
	TokenAPI     TokenKind = "api"
	TokenJoin    TokenKind = "join"
	TokenLink    TokenKind = "link"
	TokenSession TokenKind = "session"
)

// Choices lists the kinds of token.
func (TokenKind) Choices() []string { return []string{"api", "join", "link", "session"} }

// Token describes an API token or a join token to be made.
type Token struct {
	Name string    `json:"name"`
	Kind TokenKind `json:"kind,omitempty" enum:"api,join"`
	// Expires is how long the token lasts. Zero is for ever.
	Expires Duration `json:"expires,omitzero"`
	// Permissions are what an API token allows.
	Permissions []Permission `json:"permissions,omitempty"`
	// MaxUses is how many nodes a join token admits. Zero is no limit.
	MaxUses int `json:"max_uses,omitempty"`
	// Tags are given to every node that joins.
	Tags []string `json:"tags,omitempty"`
	// AllowedTags are those that an agent may ask for. "*" allows any.
	AllowedTags []string `json:"allowed_tags,omitempty"`
}
