package protocol

// InventoryKind names one part of a node's inventory.
type InventoryKind string

// The kinds of inventory.
const (
	Applications InventoryKind = "applications"
	Network      InventoryKind = "network"
	Hardware     InventoryKind = "hardware"
	Files        InventoryKind = "files"
	Services     InventoryKind = "services"
)

// Choices lists the kinds of inventory.
func (InventoryKind) Choices() []string {
	return []string{"applications", "network", "hardware", "files", "services"}
}

// The package managers, by whose rules versions are compared.
const (
	Dpkg = "dpkg"
	RPM  = "rpm"
)

// Limits on one kind of one node's inventory.
const (
	MaxInventoryItems = 20_000
	// MaxInventory bounds its items as JSON, in bytes.
	MaxInventory = 7 << 20
)

// InventoryOffer has the hash of each kind that a node has; any other is gone. An agent that has
// ever had one sends it on connecting and after a change, and then waits for the InventoryWant.
type InventoryOffer struct {
	Hashes map[InventoryKind]string `json:"hashes"`
}

// InventoryWant answers an offer with the kinds whose hash the server lacks, if any.
type InventoryWant struct {
	Kinds []InventoryKind `json:"kinds"`
	// AfterMS is how long to wait before sending them, so that a fleet takes turns.
	AfterMS int64 `json:"after_ms,omitempty"`
}

// Inventory is all that a node has of one kind.
type Inventory struct {
	Kind InventoryKind `json:"kind"`
	Hash string        `json:"hash"`
	// Note says why Items are not all that there is.
	Note  string `json:"note,omitempty"`
	Items []Item `json:"items"`
}

// Item is one package, interface, device, file or service.
type Item struct {
	Name string `json:"name"`
	// Version is whole, as in 1:2.3-4. Only a package has it, and a Manager.
	Version string            `json:"version,omitempty"`
	Manager string            `json:"manager,omitempty"`
	Details map[string]string `json:"details,omitempty"`
}
