package protocol

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"github.com/google/uuid"

	"drover/models/spec"
)

// Manifest lists everything that a node should hold. It replaces the one before,
// and takes effect only once the agent has the content of every section.
type Manifest struct {
	// Checkpoint changes whenever a section does.
	Checkpoint string    `json:"checkpoint"`
	Sections   []Section `json:"sections"`
	// Contents are some that the agent is likely to lack. It fetches any others.
	Contents []Content `json:"contents,omitempty"`
}

// NewManifest returns the manifest of sections, which must come in a stable order.
func NewManifest(sections []Section) Manifest {
	sum := sha256.New()
	for _, s := range sections {
		_, _ = fmt.Fprintf(sum, "%s %s %s %d\n", s.Kind, s.Name, s.Hash, s.Serial)
	}
	return Manifest{Checkpoint: hex.EncodeToString(sum.Sum(nil)[:8]), Sections: sections}
}

// SectionKind says what a section's content is. An agent skips kinds that it does not know.
type SectionKind string

// The kinds of section, each with the type of its content.
const (
	SectionNode          SectionKind = "node"          // Node
	SectionConfiguration SectionKind = "configuration" // Configuration
	SectionTemplate      SectionKind = "template"      // spec.Template
	SectionSecret        SectionKind = "secret"        // Secret
	SectionSupervision   SectionKind = "supervision"   // Supervision
)

// Section names one piece of content.
type Section struct {
	Kind SectionKind `json:"kind"`
	Name string      `json:"name"`
	Hash string      `json:"hash"`
	// Serial numbers the giving of a configuration to this node. A new serial
	// makes the agent treat even a revision that it knows as not yet applied.
	Serial int64 `json:"serial,omitempty"`
}

// Hash returns the name of a piece of content.
func Hash(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}

// Fetch asks for content that the latest manifest names. Each hash is answered
// by one Content, unless a newer manifest has dropped it.
type Fetch struct {
	Hashes []string `json:"hashes"`
}

// Content is the JSON whose Hash a section names.
type Content struct {
	Hash string `json:"hash"`
	Body []byte `json:"body"`
}

// Node is what templates see as node.*.
type Node struct {
	ID       uuid.UUID   `json:"id"`
	Name     string      `json:"name"`
	Tags     []string    `json:"tags"`
	Metadata spec.Values `json:"metadata"`
}

// Configuration is one revision of a state configuration, with the parameter values of this node.
type Configuration struct {
	ID       uuid.UUID `json:"id"`
	Name     string    `json:"name"`
	Revision int       `json:"revision"`
	// Template is the hash of a template section in the same manifest.
	Template   string        `json:"template"`
	Parameters spec.Values   `json:"parameters,omitempty"`
	Mode       spec.Mode     `json:"mode"`
	Schedule   spec.Schedule `json:"schedule"`
	// Windows, if there are any, are the only times at which it may apply. At others it monitors.
	Windows []spec.Window `json:"windows,omitempty"`
	// Secrets gives, for each name in lower case, the hash of a secret section in the same manifest.
	Secrets map[string]string `json:"secrets,omitempty"`
}

// Secret is one value of a secret.
type Secret struct {
	Value string `json:"value"`
	// Salt keeps the section's hash from confirming a guess at the value.
	Salt string `json:"salt"`
}
