package models

import (
	"time"

	"github.com/google/uuid"

	"drover/models/spec"
)

// NodeCredential is how the credential of a node's agent stands.
type NodeCredential struct {
	// AskedAt is set while a rotation waits for the agent.
	AskedAt   *time.Time `json:"asked_at"`
	RotatedAt *time.Time `json:"rotated_at"`
	// RevokedAt is set until an agent rejoins.
	RevokedAt *time.Time `json:"revoked_at"`
	// Copies are other machines that have come with it, and are refused.
	Copies []NodeCopy `json:"copies" nullable:"false" gorm:"-"`
}

// NodeCopy is a machine with another's credential, as it describes itself.
type NodeCopy struct {
	Hostname  string    `json:"hostname"`
	Address   string    `json:"address"`
	NoticedAt time.Time `json:"noticed_at"`
}

// Label names it.
func (c NodeCopy) Label() string {
	switch {
	case c.Hostname != "" && c.Address != "":
		return c.Hostname + " at " + c.Address
	case c.Hostname+c.Address != "":
		return c.Hostname + c.Address
	}
	return "a machine without a name"
}

// CredentialRotation counts the nodes of a request to rotate credentials.
type CredentialRotation struct {
	// Asked includes Offline, which rotate when they return.
	Asked   int  `json:"asked"`
	Offline int  `json:"offline"`
	Frozen  bool `json:"frozen"`
	// Cloned and Agentless are left out. The latter have no credential.
	Cloned    []NodeRef `json:"cloned" nullable:"false"`
	Agentless []NodeRef `json:"agentless" nullable:"false"`
}

// Summary says what follows.
func (r CredentialRotation) Summary() string {
	text := "Asked " + Count(r.Asked, "node") + " for a new credential."
	if r.Frozen {
		text += " Nothing happens until Drover resumes."
	} else if r.Offline > 0 {
		text += " That waits for the return of " + Count(r.Offline, "offline node") + "."
	}
	if len(r.Cloned) > 0 {
		text += " Left out " + Count(len(r.Cloned), "cloned node") + "."
	}
	if len(r.Agentless) > 0 {
		text += " Left out " + Count(len(r.Agentless), "node") + " without a credential."
	}
	return text
}

// Authority is Drover's certificate authority.
type Authority struct {
	Fingerprint string    `json:"fingerprint"`
	ExpiresAt   time.Time `json:"expires_at"`
	// TokenEnding is what follows the first dot in a token that is made now.
	TokenEnding string `json:"token_ending"`
	// Certificates are those to trust, as PEM. A rotation adds the next one.
	Certificates string             `json:"certificates"`
	Rotation     *AuthorityRotation `json:"rotation,omitempty"`
}

// AuthorityRotation is one that has begun. Its lists span every domain, and hold the first hundred.
type AuthorityRotation struct {
	Fingerprint string    `json:"fingerprint"`
	BegunAt     time.Time `json:"begun_at"`
	BegunBy     string    `json:"begun_by"`
	// NodesBehind counts the agents that do not know the next authority yet.
	NodesBehind int          `json:"nodes_behind"`
	Nodes       []NodeBehind `json:"nodes" nullable:"false"`
	// Invitations counts the one-time tokens of machines on their way up, which do not know it either.
	Invitations int `json:"invitations"`
	// TokensBehind counts the API and join tokens that were made before it began.
	TokensBehind int           `json:"tokens_behind"`
	Tokens       []TokenBehind `json:"tokens" nullable:"false"`
}

// Obstacle says who would be locked out by finishing now, or nothing.
func (r AuthorityRotation) Obstacle() string {
	nodes, invited := Count(r.NodesBehind, "node"), Count(r.Invitations, "machine")+" with a one-time token"
	switch {
	case r.NodesBehind > 0 && r.Invitations > 0:
		return nodes + " and " + invited
	case r.NodesBehind > 0:
		return nodes
	case r.Invitations > 0:
		return invited
	}
	return ""
}

// NodeBehind is a node that does not know the next authority.
type NodeBehind struct {
	ID     uuid.UUID `json:"id"`
	Name   string    `json:"name"`
	Domain string    `json:"domain"`
	Reason string    `json:"reason"`
}

// TokenBehind is a token that was handed out without the next authority's fingerprint.
type TokenBehind struct {
	Name       string         `json:"name"`
	Domain     string         `json:"domain"`
	Kind       spec.TokenKind `json:"kind"`
	LastUsedAt *time.Time     `json:"last_used_at"`
}
