package protocol

// VoucherHeader carries a note, signed by the server, of which node an agent is. The server sends one as it accepts
// a connection, and the agent shows its latest as it asks for the next. A restored database that lacks the agent's
// credential can thus tell that agent from a deleted one.
const VoucherHeader = "Drover-Voucher"

// Holding is what an agent enforces. It answers a Welcome that says Restored.
type Holding struct {
	// Removed says that the agent was told of its node's deletion, and enforces nothing.
	Removed bool `json:"removed,omitempty"`
	// Node is nil for an agent that has never had a manifest.
	Node           *Node               `json:"node,omitempty"`
	Configurations []HeldConfiguration `json:"configurations,omitempty"`
	// Supervision is the hash of that section, and Plugins names each instance in it with its version.
	Supervision string   `json:"supervision,omitempty"`
	Plugins     []string `json:"plugins,omitempty"`
}

// HeldConfiguration is one configuration of a Holding.
type HeldConfiguration struct {
	Name     string `json:"name"`
	Revision int    `json:"revision"`
	Hash     string `json:"hash"`
}
