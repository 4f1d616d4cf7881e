package models

import (
	"time"

	"github.com/google/uuid"

	"drover/models/protocol"
	"drover/models/spec"
)

// The kinds of definition, as a fleet file spells them.
const (
	KindTemplate      = "StateTemplate"
	KindConfiguration = "StateConfiguration"
)

// Template is a state template as lists show it.
type Template struct {
	ID          uuid.UUID `json:"id"`
	DomainID    uuid.UUID `json:"-"`
	Name        string    `json:"name"`
	Description string    `json:"description"`
	// Version is the newest.
	Version int `json:"version"`
	// UsedBy names the configurations that use it.
	UsedBy    Strings   `json:"used_by" gorm:"->" nullable:"false"`
	CreatedAt time.Time `json:"created_at" gorm:"default:now()"`
	UpdatedAt time.Time `json:"updated_at" gorm:"default:now()"`
}

// TemplateVersion is one line of a template's history.
type TemplateVersion struct {
	TemplateID uuid.UUID `json:"-"`
	Version    int       `json:"version"`
	Hash       string    `json:"hash"`
	Source     string    `json:"-"`
	Author     string    `json:"author"`
	CreatedAt  time.Time `json:"created_at" gorm:"default:now()"`
}

// TemplateDetail is a template with the content of one version.
type TemplateDetail struct {
	Template
	// SpecVersion is the version that Spec and Source belong to.
	SpecVersion int           `json:"spec_version"`
	Spec        spec.Template `json:"spec"`
	// Source is the text as it was typed or, if it came as data, the spec as YAML.
	Source string `json:"source"`
	// Versions lists the history, newest first.
	Versions []TemplateVersion `json:"versions" nullable:"false"`
}

// Configuration is a state configuration with how its nodes are doing.
type Configuration struct {
	ID       uuid.UUID          `json:"id"`
	DomainID uuid.UUID          `json:"-"`
	Name     string             `json:"name"`
	Spec     spec.Configuration `json:"spec" gorm:"serializer:json"`
	// Revision is the latest, and Stable the one that a target has until the roll-out reaches it, or 0.
	Revision int `json:"revision"`
	Stable   int `json:"stable"`
	// TemplateID and TemplateVersion are what Spec.Template means at present.
	TemplateID      uuid.UUID `json:"template_id"`
	TemplateVersion int       `json:"template_version"`
	// NextRuns are the next five, before a node's offset. A cron line without a
	// zone is read in UTC here, and in each node's own zone there.
	NextRuns []time.Time `json:"next_runs" gorm:"-" nullable:"false"`
	Nodes    Tally       `json:"nodes" gorm:"-"`
	Rollout  Rollout     `json:"rollout" gorm:"-"`
	// Withheld counts the targets that are given nothing, because it has secrets and they are targets only by their own word.
	Withheld  int       `json:"withheld" gorm:"-"`
	CreatedAt time.Time `json:"created_at" gorm:"default:now()"`
	UpdatedAt time.Time `json:"updated_at" gorm:"default:now()"`
}

// Revision is a configuration as it stood after one change. It never changes.
type Revision struct {
	ConfigurationID uuid.UUID          `json:"-"`
	Number          int                `json:"number"`
	Spec            spec.Configuration `json:"spec" gorm:"serializer:json"`
	TemplateID      uuid.UUID          `json:"-"`
	TemplateName    string             `json:"template"`
	TemplateVersion int                `json:"template_version"`
	TemplateHash    string             `json:"-"`
	// Secrets gives the hash of each one's value, and Vouched the node that each name among the targets meant.
	Secrets   map[string]string    `json:"-" gorm:"serializer:json"`
	Vouched   map[string]uuid.UUID `json:"-" gorm:"serializer:json"`
	Author    string               `json:"author"`
	CreatedAt time.Time            `json:"created_at" gorm:"default:now()"`
}

// Assignment is one configuration on one node.
type Assignment struct {
	NodeID          uuid.UUID `json:"node_id"`
	NodeName        string    `json:"node"`
	Online          bool      `json:"online"`
	ConfigurationID uuid.UUID `json:"configuration_id"`
	Configuration   string    `json:"configuration"`
	Mode            spec.Mode `json:"mode"`
	// Revision is 0 while the node is given none, and Message then says why.
	Revision int `json:"revision"`
	// LatestRevision differs from Revision until the roll-out reaches the node.
	LatestRevision int `json:"latest_revision"`
	// Reason says why the node has it.
	Reason string `json:"reason"`
	// Status is Unknown until the node reports on this revision.
	Status  protocol.Status `json:"status" enum:"Compliant,NotCompliant,Failed,Unknown"`
	Message string          `json:"message"`
	// Withheld says that it is given none because the configuration has secrets, and nobody vouches for the node.
	Withheld bool `json:"withheld"`
	// Held says why the node holds changes back, if it does.
	Held protocol.Held `json:"held"`
	// Restless names the paths that something keeps rewriting.
	Restless Strings `json:"restless" nullable:"false"`
	// Clash names the configuration that holds something which this one claims.
	Clash string `json:"clash"`
	// Overdue says that the next check is well past its schedule.
	Overdue bool `json:"overdue"`
	// ReportID is the last stored report, and CheckedAt the last run, stored or not.
	ReportID  *uuid.UUID `json:"report_id"`
	CheckedAt *time.Time `json:"checked_at"`
}

// Report is a run that changed something, or whose outcome differed from the one before.
type Report struct {
	ID              uuid.UUID        `json:"id"`
	DomainID        uuid.UUID        `json:"-"`
	Time            time.Time        `json:"time"`
	NodeID          uuid.UUID        `json:"node_id"`
	NodeName        string           `json:"node"`
	ConfigurationID uuid.UUID        `json:"configuration_id"`
	Configuration   string           `json:"configuration"`
	Revision        int              `json:"revision"`
	Mode            protocol.RunMode `json:"mode" enum:"Apply,Monitor"`
	Status          protocol.Status  `json:"status" enum:"Compliant,NotCompliant,Failed"`
	// Held, Restless and Clash are as in an Assignment.
	Held     protocol.Held `json:"held"`
	Restless Strings       `json:"restless" nullable:"false"`
	Clash    string        `json:"clash"`
	// Message sums the run up in one line.
	Message    string                    `json:"message"`
	DurationMS int64                     `json:"duration_ms"`
	Resources  []protocol.ResourceResult `json:"resources" gorm:"serializer:json" nullable:"false"`
}

// Sample is a domain's compliance from Time until the next sample.
type Sample struct {
	Time time.Time `json:"time"`
	Tally
}
