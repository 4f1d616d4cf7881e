package models

import (
	"time"

	"github.com/google/uuid"

	"drover/models/spec"
)

// The kinds of definition that set nodes up, as a fleet file spells them.
const (
	KindModel  = "Model"
	KindPolicy = "Policy"
)

// Model is the steps that set a node up once.
type Model struct {
	ID       uuid.UUID  `json:"id"`
	DomainID uuid.UUID  `json:"-"`
	Name     string     `json:"name"`
	Spec     spec.Model `json:"spec" gorm:"serializer:json"`
	// Steps are those of Spec, with their defaults.
	Steps   []Step `json:"steps" gorm:"serializer:json" nullable:"false"`
	Version int    `json:"version"`
	// UsedBy names the policies that use it.
	UsedBy    Strings   `json:"used_by" gorm:"->" nullable:"false"`
	CreatedAt time.Time `json:"created_at"`
	UpdatedAt time.Time `json:"updated_at"`
}

// StepKind says what a step does.
type StepKind string

// The kinds of step.
const (
	StepApprove   StepKind = "approve"
	StepApply     StepKind = "apply"
	StepJoin      StepKind = "join"
	StepSupervise StepKind = "supervise"
	StepInstall   StepKind = "install"
	StepBoot      StepKind = "boot"
	StepReboot    StepKind = "reboot"
)

// Step is a step of a model as it runs.
type Step struct {
	Kind StepKind `json:"kind"`
	// Name is the kind and its object, as in "apply site".
	Name string `json:"name"`
	// Note tells whoever approves what to check.
	Note            string          `json:"note,omitempty"`
	ConfigurationID *uuid.UUID      `json:"configuration_id,omitempty"`
	ClusterID       *uuid.UUID      `json:"cluster_id,omitempty"`
	Supervise       *spec.Supervise `json:"supervise,omitempty"`
	Install         *InstallPlan    `json:"install,omitempty"`
	ImageIDs        []uuid.UUID     `json:"image_ids,omitempty"`
	Boot            spec.BootMode   `json:"boot,omitempty"`
	// Timeout is for each attempt. A step without one waits for ever.
	Timeout  spec.Duration `json:"timeout,omitzero"`
	Attempts int           `json:"attempts"`
}

// Policy is a row of the policy table.
type Policy struct {
	ID       uuid.UUID   `json:"id"`
	DomainID uuid.UUID   `json:"-"`
	Name     string      `json:"name"`
	Spec     spec.Policy `json:"spec" gorm:"serializer:json"`
	ModelID  uuid.UUID   `json:"model_id"`
	Version  int         `json:"version"`
	// Position is its place in the table, from 1.
	Position int `json:"position"`
	// Bound counts its active models, and Counter is the number of the last that it made.
	Bound     int       `json:"bound"`
	Counter   int       `json:"counter"`
	CreatedAt time.Time `json:"created_at"`
	UpdatedAt time.Time `json:"updated_at"`
}

// Enabled reports whether the policy takes nodes.
func (p Policy) Enabled() bool { return p.Spec.Enabled == nil || *p.Spec.Enabled }

// Full reports whether the policy has reached its maximum.
func (p Policy) Full() bool { return p.Spec.Maximum > 0 && p.Bound >= p.Spec.Maximum }

// Fit is how a node stands with one policy.
type Fit string

// The fits.
const (
	// FitBound is the policy that bound the node.
	FitBound Fit = "bound"
	// FitFirst is the one that takes it, or would if it were unbound.
	FitFirst Fit = "first"
	// FitLater would take it but for an earlier one.
	FitLater    Fit = "later"
	FitFull     Fit = "full"
	FitDisabled Fit = "disabled"
	FitMisses   Fit = "misses"
)

// Why explains what the policy table makes of one node.
type Why struct {
	Node NodeRef `json:"node"`
	// Summary is the outcome in one sentence.
	Summary     string       `json:"summary"`
	ActiveModel *ActiveModel `json:"active_model"`
	// Policies come in the table's order.
	Policies []PolicyFit `json:"policies" nullable:"false"`
}

// PolicyFit is one line of a Why.
type PolicyFit struct {
	PolicyID uuid.UUID `json:"policy_id"`
	Policy   string    `json:"policy"`
	Model    string    `json:"model"`
	Fit      Fit       `json:"fit" enum:"bound,first,later,full,disabled,misses"`
	// Has and Lacks divide the policy's tags.
	Has    []string `json:"has" nullable:"false"`
	Lacks  []string `json:"lacks" nullable:"false"`
	Reason string   `json:"reason"`
}
