package models

// Hardware is a machine's facts at a glance. They are its own claims, so even the numbers are text.
type Hardware struct {
	Vendor, Product, Arch string
	CPUs                  string `gorm:"column:cpus"`
	MemoryBytes           string
	// BMCAddress is only ever shown.
	BMCAddress string
}

// Rival is a candidate of a conflict, with the identity by which its node is known now.
type Rival struct {
	Lookalike
	UUID, Serial string
	MACs         Strings
}
