package spec

import "strings"

// Hidden stands in for a secret that is stored. Saving it back keeps what is stored.
const Hidden = "(hidden)"

// ConnectionKind says what a connection speaks.
type ConnectionKind string

// The kinds of connection.
const (
	ConnectDocker    ConnectionKind = "docker"
	ConnectOpenStack ConnectionKind = "openstack"
)

// Choices lists the kinds of connection.
func (ConnectionKind) Choices() []string { return []string{"docker", "openstack"} }

// Connection says how Drover reaches a container engine or a cloud.
type Connection struct {
	Description string         `json:"description,omitempty"`
	Kind        ConnectionKind `json:"kind"`
	// Endpoint is the engine's address, or that of the cloud's identity service.
	Endpoint string `json:"endpoint"`
	// Secret is a client certificate with its key for an engine, and a password or
	// an application credential's secret for a cloud. Left out, the stored one stays.
	Secret string `json:"secret,omitempty"`
	// CA is the certificate, as PEM, of an authority to trust in place of the system's.
	CA string `json:"ca,omitempty"`
	// ServerURL is where the machines made through it reach Drover, if not at the usual URL.
	ServerURL string `json:"server_url,omitempty"`

	// A cloud takes either User, Project and Domain, or ApplicationCredential, which is an id.
	User                  string `json:"user,omitempty"`
	Project               string `json:"project,omitempty"`
	Domain                string `json:"domain,omitempty"`
	ApplicationCredential string `json:"application_credential,omitempty"`
	Region                string `json:"region,omitempty"`
}

// Profile says how a node's machine is made, checked and recovered.
type Profile struct {
	Description string `json:"description,omitempty"`
	// Type picks the driver, as in drover.container-1.0. The version may be left out.
	Type string `json:"type"`
	// Connection may be left out where the domain has only one of the kind that Type needs.
	Connection string `json:"connection,omitempty"`
	Properties Values `json:"properties,omitempty"`
	Metadata   Values `json:"metadata,omitempty"`
}

// SplitType separates a profile type's name from its version.
func SplitType(full string) (name, version string) {
	if at := strings.LastIndex(full, "-"); at >= 0 {
		return full[:at], full[at+1:]
	}
	return full, ""
}

// ProfileUpdate edits what of a profile can change while it is in use. What it leaves out stays.
type ProfileUpdate struct {
	Name     *string `json:"name,omitempty"`
	Metadata *Values `json:"metadata,omitempty"`
}
