package models

import (
	"slices"
	"time"

	"github.com/google/uuid"

	"drover/models/spec"
)

// The kinds of definition that supply machines.
const (
	KindConnection = "Connection"
	KindProfile    = "Profile"
	KindCluster    = "Cluster"
)

// Machines that join by themselves get the profile HostProfile, of type HostType. Its id is its domain's.
const (
	HostProfile = "host"
	HostType    = "drover.host-1.0"
)

// MetalType is the type of profile whose machines are claimed from the discovered nodes.
const MetalType = "drover.metal-1.0"

// Connection is a way to a container engine or a cloud. Its secret reads as spec.Hidden.
type Connection struct {
	ID      uuid.UUID       `json:"id"`
	Name    string          `json:"name"`
	Spec    spec.Connection `json:"spec" gorm:"serializer:json"`
	Version int             `json:"version"`
	// UsedBy names the profiles that use it.
	UsedBy    Strings   `json:"used_by" nullable:"false"`
	CreatedAt time.Time `json:"created_at"`
	UpdatedAt time.Time `json:"updated_at"`
}

// Profile is a stored profile. Its secret properties read as spec.Hidden.
type Profile struct {
	ID           uuid.UUID    `json:"id"`
	DomainID     uuid.UUID    `json:"-"`
	Name         string       `json:"name"`
	Spec         spec.Profile `json:"spec" gorm:"serializer:json"`
	ConnectionID *uuid.UUID   `json:"connection_id"`
	BuiltIn      bool         `json:"built_in"`
	// Nodes counts the nodes that have it, and Clusters names the clusters.
	Nodes     int       `json:"nodes"`
	Clusters  Strings   `json:"clusters" nullable:"false"`
	Version   int       `json:"version"`
	CreatedBy string    `json:"created_by"`
	CreatedAt time.Time `json:"created_at"`
	UpdatedAt time.Time `json:"updated_at"`
}

// InUse reports whether its type, connection and properties are fixed.
func (p Profile) InUse() bool { return p.BuiltIn || p.Nodes > 0 || len(p.Clusters) > 0 }

// ProfileType describes a driver. Validation, forms and the reference all come from it.
type ProfileType struct {
	// Name has the version, as in "drover.container-1.0".
	Name string `json:"name"`
	Help string `json:"help"`
	// Connection is the kind that it needs, if any.
	Connection spec.ConnectionKind `json:"connection" enum:",docker,openstack"`
	// Makes says that Drover can create, adopt and destroy its machines.
	Makes bool `json:"makes"`
	// Snapshots says that adopting can make an image.
	Snapshots  bool            `json:"snapshots"`
	Properties []Property      `json:"properties" nullable:"false"`
	Recoveries []spec.Recovery `json:"recoveries" nullable:"false"`
	Operations []Operation     `json:"operations" nullable:"false"`
}

// Recovers reports whether the type has a way of recovery.
func (t ProfileType) Recovers(how spec.Recovery) bool { return slices.Contains(t.Recoveries, how) }

// Operation is something that a type can do to a machine on request.
type Operation struct {
	Name       string     `json:"name"`
	Help       string     `json:"help"`
	Parameters []Property `json:"parameters,omitempty"`
}

// Property is one setting of a profile type, or one parameter of an operation.
type Property struct {
	Name     string       `json:"name"`
	Kind     PropertyKind `json:"kind" enum:"line,text,integer,boolean,list,map"`
	Help     string       `json:"help"`
	Required bool         `json:"required"`
	Default  spec.Value   `json:"default,omitzero"`
	Choices  []string     `json:"choices,omitempty"`
	// Secret says that the value is stored sealed, and never shown.
	Secret bool `json:"secret"`
	// Change is what it takes to give a machine another value.
	Change PropertyChange `json:"change,omitempty" enum:"fixed,in place,rebuild,recreate"`
	// Item is the kind of a list's items or a map's values. Without it, they may have any shape.
	Item PropertyKind `json:"item,omitempty"`
	// Fields are the keys of a map, or of each map in a list. Without them, any keys go.
	Fields []Property `json:"fields,omitempty"`
}

// PropertyKind says which values a property takes.
type PropertyKind string

// The kinds of property. A line loses the spaces around it, and text keeps every byte.
const (
	PropertyLine    PropertyKind = "line"
	PropertyText    PropertyKind = "text"
	PropertyInteger PropertyKind = "integer"
	PropertyBoolean PropertyKind = "boolean"
	PropertyList    PropertyKind = "list"
	PropertyMap     PropertyKind = "map"
)

// PropertyChange is what it takes to change a property.
type PropertyChange string

// The ways to change. The last two lose what is on the machine.
const (
	ChangeNever    PropertyChange = "fixed"
	ChangeInPlace  PropertyChange = "in place"
	ChangeRebuild  PropertyChange = "rebuild"
	ChangeRecreate PropertyChange = "recreate"
)

// AdoptionPreview is what adopting a machine would make.
type AdoptionPreview struct {
	PhysicalID string       `json:"physical_id"`
	Profile    spec.Profile `json:"profile"`
	// Warnings name what of the machine the profile does not hold.
	Warnings []string `json:"warnings" nullable:"false"`
}

// MachineDetails is what a driver says of a node's machine.
type MachineDetails struct {
	Details spec.Values `json:"details"`
	// Error says why the driver could not tell.
	Error string `json:"error"`
}
