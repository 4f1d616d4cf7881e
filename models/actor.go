// Package models holds the records that Drover stores and shows.
package models

import (
	"slices"

	"github.com/google/uuid"

	"drover/models/spec"
)

// ActorKind says how an actor came in.
type ActorKind string

// The kinds of actor.
const (
	ActorToken   ActorKind = "token"
	ActorSession ActorKind = "session"
	// ActorUser is a user, by their session or by one of their tokens.
	ActorUser ActorKind = "user"
	// ActorStranger is whoever fails to sign in.
	ActorStranger ActorKind = "stranger"
	ActorNode     ActorKind = "node"
	ActorSystem   ActorKind = "system"
)

// Actor is whoever a service call is made for, and the one domain that it acts in.
type Actor struct {
	Kind ActorKind `json:"kind"`
	// ID is that of the token, session or node.
	ID          uuid.UUID         `json:"id"`
	Name        string            `json:"name"`
	DomainID    uuid.UUID         `json:"domain_id"`
	Domain      string            `json:"domain"`
	Permissions []spec.Permission `json:"permissions"`
	// UserID and Role are set for a user. A token's Permissions may be less than its user's role.
	UserID uuid.UUID `json:"user_id,omitzero" required:"false"`
	Role   spec.Role `json:"role,omitempty"`
	// Roams marks a user's own session, which can enter each domain where they have a role.
	Roams bool `json:"-"`
	// Credential names the API token that the actor came in with, if any.
	Credential string  `json:"-"`
	Origin     Arrival `json:"-"`
	// Proof is the hash of the credential that an agent came in with.
	Proof string `json:"-"`
}

// Via is the way by which a person or their script came in.
type Via string

// The ways in. Senlin's, Hanlon's and Cloudforet's APIs are ViaAPI too.
const (
	ViaConsole Via = "console"
	ViaAPI     Via = "api"
	ViaCLI     Via = "cli"
)

// Arrival is where a request came from. Drover itself and agents have none.
type Arrival struct {
	Via     Via
	Address string
}

// System returns Drover itself, acting in a domain.
func System(domainID uuid.UUID) Actor {
	return Actor{Kind: ActorSystem, Name: "drover", DomainID: domainID, Permissions: []spec.Permission{spec.PermitSystem}}
}

// Agent returns the actor of a node's agent. It has no permissions: the calls
// made for agents touch only the node that the actor names.
func Agent(domainID, nodeID uuid.UUID, name string) Actor {
	return Actor{Kind: ActorNode, ID: nodeID, Name: name, DomainID: domainID}
}

// Can reports whether the actor has a permission, or one that includes it.
func (a Actor) Can(want spec.Permission) bool {
	return slices.ContainsFunc(a.Permissions, func(has spec.Permission) bool {
		return has == want || want == spec.PermitRead || has == spec.PermitSystem ||
			has == spec.PermitAdmin && want != spec.PermitSystem && want != spec.PermitManaged
	})
}

// Need returns a refusal unless the actor has the permission.
func (a Actor) Need(want spec.Permission) error {
	if !a.Can(want) {
		return Refuse(Forbidden, "this needs the %q permission", want)
	}
	return nil
}
