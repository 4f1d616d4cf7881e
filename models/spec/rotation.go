package spec

// CredentialRotation asks agents to replace their credentials.
type CredentialRotation struct {
	Targets Selection `json:"targets"`
	// Settle includes cloned nodes. The machine that holds each one keeps it, and the others are shut out.
	Settle bool `json:"settle,omitempty"`
}

// AuthoritySwitch finishes the rotation of the certificate authority.
type AuthoritySwitch struct {
	// Force locks out whoever does not know the next authority yet.
	Force bool `json:"force,omitempty"`
}
