// Package protocol is what an agent and a server say to each other.
//
// An agent enrols once over HTTP and then holds one websocket, on which each
// text frame is one Message in JSON. Either side ignores a message or a field
// of a message that it does not know, so both can grow.
package protocol

import (
	"time"

	"github.com/google/uuid"

	"drover/models/spec"
)

// Version is the protocol that this build speaks.
const Version = 1

// The routes that an agent uses. PathConnect takes its credential as a bearer token.
const (
	PathEnrol   = "/agent/v1/enrol"
	PathConnect = "/agent/v1/connect"
	// PathDownload is followed by a platform, as in "linux-amd64".
	PathDownload = "/agent/v1/download/"
)

// The server pings every PingInterval. Either side hangs up after SilenceLimit without a frame.
const (
	PingInterval = 30 * time.Second
	SilenceLimit = 75 * time.Second
)

// Limits, in bytes unless they count things.
const (
	// MaxAgentMessage bounds a frame from an agent, and so a batch of reports.
	MaxAgentMessage = 8 << 20
	// MaxServerMessage leaves room for the largest template after JSON and base64.
	MaxServerMessage = 64 << 20
	// MaxBatch is how many reports one message holds.
	MaxBatch = 100
	// MaxFacts bounds a node's facts as JSON.
	MaxFacts = 256 << 10
	// MaxDiff bounds one resource's diff.
	MaxDiff = 64 << 10
	// MaxOutput bounds what one resource's programs printed.
	MaxOutput = 32 << 10
	// MaxRestless is how many restless paths one report names.
	MaxRestless = 20
	// MaxReport bounds one report as JSON. An agent drops diffs, then results, to fit.
	MaxReport = 4 << 20
)

// Close codes beyond the standard ones.
const (
	// CloseSuperseded ends a session because a newer one has the same credential.
	CloseSuperseded = 4000
	// CloseRemoved ends a session because its node was deleted.
	CloseRemoved = 4001
)

// ProblemUnknownNode is the type of the RFC 9457 problem with which PathConnect refuses
// a credential that no node has. Only this, and not any 401, makes an agent stop enforcing.
const ProblemUnknownNode = "urn:drover:problem:unknown-node"

// Enrolment asks for a node. The agent invents and stores its credential before
// asking, so that asking again after a lost answer yields the same node.
type Enrolment struct {
	Token string `json:"token"`
	// Credential has at least MinCredential random characters.
	Credential string      `json:"credential"`
	Name       string      `json:"name"`
	Tags       []string    `json:"tags,omitempty"`
	Facts      spec.Values `json:"facts"`
}

// MinCredential is the length of the shortest credential: 128 bits in base32.
const MinCredential = 26

// Enrolled answers an Enrolment. A refusal is an RFC 9457 problem with a 4xx status.
type Enrolled struct {
	NodeID uuid.UUID `json:"node_id"`
	Name   string    `json:"name"`
}

// Message is one frame. Exactly one field is set.
type Message struct {
	// From the agent. Hello comes first, and nothing follows until Welcome.
	Hello   *Hello      `json:"hello,omitempty"`
	Facts   spec.Values `json:"facts,omitempty"`
	Fetch   *Fetch      `json:"fetch,omitempty"`
	Reports *Reports    `json:"reports,omitempty"`
	Answer  *Answer     `json:"answer,omitempty"`
	Output  []Output    `json:"output,omitempty"`
	Outcome *Outcome    `json:"outcome,omitempty"`
	Holding *Holding    `json:"holding,omitempty"`

	InventoryOffer *InventoryOffer `json:"inventory_offer,omitempty"`
	Inventory      *Inventory      `json:"inventory,omitempty"`

	Supervisor   *Supervisor   `json:"supervisor,omitempty"`
	PluginOutput *PluginOutput `json:"plugin_output,omitempty"`

	// From either.
	Pauses *Pauses `json:"pauses,omitempty"`
	// Authorities are the fingerprints to pin from now on. The agent repeats them once they are on its disk.
	Authorities []string `json:"authorities,omitempty"`
	Renewal     *Renewal `json:"renewal,omitempty"`

	// From the server.
	Welcome  *Welcome  `json:"welcome,omitempty"`
	Manifest *Manifest `json:"manifest,omitempty"`
	Content  *Content  `json:"content,omitempty"`
	Ack      *Ack      `json:"ack,omitempty"`
	Request  *Request  `json:"request,omitempty"`

	InventoryWant *InventoryWant `json:"inventory_want,omitempty"`
}

// Hello opens a session.
type Hello struct {
	Protocol int `json:"protocol"`
	// Observe says that this agent changes nothing, whatever it is sent.
	Observe bool        `json:"observe,omitempty"`
	Facts   spec.Values `json:"facts"`
	// Stream names the agent's numbering of reports. It is made with the queue,
	// so an agent that lost its queue starts again from 1 under a new name.
	Stream uuid.UUID `json:"stream"`

	Abilities *Abilities `json:"abilities,omitempty"`
	Bearer    *Bearer    `json:"bearer,omitempty"`
}

// Welcome accepts a session. A Manifest follows unless Drover is frozen.
type Welcome struct {
	Session int64 `json:"session"`
	// Time is the server's, for an agent whose own clock is wrong.
	Time time.Time `json:"time,omitzero"`
	// Acked is the last report stored from the agent's stream. A number that the
	// agent never issued means that its disk went back in time: it then numbers
	// its queue afresh, above Acked.
	Acked int64 `json:"acked"`
	// Restored says that the database may be older than what the agent holds. The agent
	// answers with its Holding, and one that was deleted stays so until it gets a manifest.
	Restored bool `json:"restored,omitempty"`
}
