package protocol

import "github.com/google/uuid"

// CloseCopy refuses a session because another machine has the same credential, and was there first.
const CloseCopy = 4002

// MaxAuthorities is how many fingerprints an agent pins.
const MaxAuthorities = 8

// Bearer is what an agent says of itself, so that it can be told from a copy and be given the next authority.
// One that sends none is older than rotations are.
type Bearer struct {
	// Instance is new each time the agent starts, unless it is a Copy.
	Instance uuid.UUID `json:"instance"`
	// Displaced says that its last session ended with CloseSuperseded.
	Displaced bool `json:"displaced,omitempty"`
	// Copy says that it has had a CloseCopy, and no Welcome since.
	Copy bool `json:"copy,omitempty"`
	// Authorities are the fingerprints that it pins.
	Authorities []string `json:"authorities,omitempty"`
}

// Renewal is one step in replacing a credential.
//
// The agent has the new credential on disk before it sends it, and tries both until it knows which counts.
// So neither side can lock the other out by dying.
type Renewal struct {
	// Asked is from the server.
	Asked bool `json:"asked,omitempty"`
	// Credential is the agent's answer, and has at least MinCredential random characters.
	Credential string `json:"credential,omitempty"`
	// Stored is from the server: the Hash of the credential that alone counts from now on.
	Stored string `json:"stored,omitempty"`
	// Voucher comes with Stored, in place of the one in VoucherHeader.
	Voucher string `json:"voucher,omitempty"`
}
