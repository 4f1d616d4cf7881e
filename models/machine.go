package models

import (
	"time"

	"github.com/google/uuid"

	"drover/models/protocol"
	"drover/models/spec"
)

// KindNode declares a machine, as a fleet file spells it.
const KindNode = "Node"

// InstallOutputEvent is the kind of event that holds lines from a machine that is being installed.
const InstallOutputEvent = "install.output"

// Stage is where a machine was last known to be.
type Stage string

// The stages.
const (
	// StageUnseen has not booted from the network yet, and StageAway was in discovery and has gone quiet.
	StageUnseen    Stage = "unseen"
	StageAway      Stage = "away"
	StageDiscovery Stage = "discovery"
	StageInstaller Stage = "installer"
	// StageDisk was sent to its disk, and StageRunning has its agent online.
	StageDisk    Stage = "disk"
	StageRunning Stage = "running"
)

// Choices lists the stages.
func (Stage) Choices() []string {
	return []string{"unseen", "away", "discovery", "installer", "disk", "running"}
}

// Machine is the hardware behind a node that boots from the network. Its id and name are the node's.
type Machine struct {
	ID       uuid.UUID `json:"id"`
	Name     string    `json:"name"`
	Tags     Strings   `json:"tags" nullable:"false"`
	Online   bool      `json:"online"`
	Enrolled bool      `json:"enrolled"`
	// UUID, Serial and MACs identify it. A placeholder is left out.
	UUID   string  `json:"uuid"`
	Serial string  `json:"serial"`
	MACs   Strings `json:"macs" gorm:"column:macs" nullable:"false"`
	// Declared is what a person has said of it.
	Declared *spec.Node `json:"declared,omitempty" gorm:"serializer:json"`
	// Disks are as discovery last read them or, for a machine that it has not seen, as its agent reports them.
	Disks    []protocol.Disk `json:"disks" gorm:"serializer:json" nullable:"false"`
	Stage    Stage           `json:"stage"`
	SeenAt   *time.Time      `json:"seen_at"`
	BootMode spec.BootMode   `json:"boot_mode" enum:",disk,inventory"`
	// Hostname and InstalledAt are of its last install.
	Hostname    string     `json:"hostname"`
	InstalledAt *time.Time `json:"installed_at"`
	// Locked forbids installing, erasing and cutting its power.
	Locked bool `json:"locked"`
	// Granted are the disks that one install may overwrite, until GrantedUntil.
	Granted      Strings    `json:"granted" nullable:"false"`
	GrantedBy    string     `json:"granted_by"`
	GrantedUntil *time.Time `json:"granted_until"`
	// Power is on or off as its BMC last said, or empty.
	Power   string           `json:"power"`
	Install *InstallProgress `json:"install,omitempty" gorm:"serializer:json"`
	// Version counts the edits of Declared.
	Version   int       `json:"version"`
	CreatedAt time.Time `json:"created_at"`
}

// InstallState is where an install stands.
type InstallState string

// The states.
const (
	// InstallWaiting waits for the machine to be in discovery.
	InstallWaiting InstallState = "waiting"
	// InstallCleared has passed the guard, and waits for the machine to boot its installer. InstallBooted has done so.
	InstallCleared InstallState = "cleared"
	InstallBooted  InstallState = "booted"
	InstallWriting InstallState = "writing"
	// InstallWritten waits for the new system's agent.
	InstallWritten InstallState = "written"
	InstallDone    InstallState = "done"
	// InstallSkipped found a system there already.
	InstallSkipped InstallState = "skipped"
	// InstallFailed ends one attempt. InstallRefused ends them all, and needs a person.
	InstallFailed  InstallState = "failed"
	InstallRefused InstallState = "refused"
)

// Choices lists the states.
func (InstallState) Choices() []string {
	return []string{"refused", "failed", "waiting", "cleared", "booted", "writing", "written", "done", "skipped"}
}

// InstallProgress is how a machine's latest install or erasure stands.
type InstallProgress struct {
	Kind   protocol.OrderKind `json:"kind"`
	State  InstallState       `json:"state"`
	Reason string             `json:"reason"`
	Disks  []string           `json:"disks" nullable:"false"`
	// Done of Total bytes have been handled.
	Done  int64 `json:"done"`
	Total int64 `json:"total"`
	// Revocable says that it has used a grant and is not known to be writing, so that the reinstall can still be cancelled.
	Revocable bool `json:"revocable"`
}

// InstallPlan is an install step as it runs, with the files that its names meant when it was saved.
type InstallPlan struct {
	spec.Install
	// ImageSum and ImageBytes, or KernelSum and InitrdSum, are set.
	ImageSum   string `json:"image_sha256,omitempty"`
	ImageBytes int64  `json:"image_bytes,omitempty"`
	KernelSum  string `json:"kernel_sha256,omitempty"`
	InitrdSum  string `json:"initrd_sha256,omitempty"`
}

// IdentityConflict is a machine that may or may not be one of some nodes. It boots from its disk until a person settles that.
type IdentityConflict struct {
	ID         uuid.UUID   `json:"id"`
	UUID       string      `json:"uuid"`
	Serial     string      `json:"serial"`
	MACs       Strings     `json:"macs" gorm:"column:macs" nullable:"false"`
	Candidates []Lookalike `json:"candidates" gorm:"serializer:json" nullable:"false"`
	CreatedAt  time.Time   `json:"created_at"`
}

// Lookalike is a node that a machine partly fits.
type Lookalike struct {
	NodeRef
	// Why says what they share, and what differs.
	Why string `json:"why"`
}

// Granted is what a reinstall allows on one machine.
type Granted struct {
	Node  NodeRef         `json:"node"`
	Disks []protocol.Disk `json:"disks" nullable:"false"`
	// Next says what happens now.
	Next string `json:"next"`
}

// PowerState is a BMC's answer.
type PowerState struct {
	Power string `json:"power" enum:"on,off"`
}
