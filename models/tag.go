package models

import (
	"time"

	"github.com/google/uuid"

	"drover/models/spec"
)

// KindTag is a tag rule, as a fleet file spells it.
const KindTag = "Tag"

// TagSource says who gave a node a tag.
type TagSource string

// The sources. A tag from the agent or from a rule rests only on the node's own word.
const (
	TagByPerson TagSource = "person"
	TagByToken  TagSource = "token"
	TagByAgent  TagSource = "agent"
	TagByRule   TagSource = "rule"
)

// NodeTag is one reason why a node has a tag.
type NodeTag struct {
	NodeID uuid.UUID `json:"-"`
	Tag    string    `json:"tag"`
	Source TagSource `json:"source"`
	// GivenBy names the person, the join token or the rule.
	GivenBy   string    `json:"given_by"`
	CreatedAt time.Time `json:"created_at" gorm:"default:now()"`
}

// TagCount is a tag in use.
type TagCount struct {
	Name  string `json:"name"`
	Nodes int    `json:"nodes"`
}

// Tag is a tag that nodes have, a rule, or both.
type Tag struct {
	// TagCount of a rule with a value counts the nodes that have any of its tags.
	TagCount
	// ID, Spec and Version are those of the rule with this name, if there is one.
	ID      *uuid.UUID `json:"id"`
	Spec    *spec.Tag  `json:"spec" gorm:"serializer:json"`
	Version int        `json:"version"`
	// Faults counts the nodes for which the rule cannot be evaluated.
	Faults int `json:"faults"`
}

// RuleFault says why a rule cannot be evaluated for a node, which therefore lacks its tag.
type RuleFault struct {
	Rule    string `json:"rule"`
	Message string `json:"message"`
}

// RuleTrial is what a rule would make of the nodes as they are.
type RuleTrial struct {
	// Nodes is how many were tried.
	Nodes   int   `json:"nodes"`
	Matches Reach `json:"matches"`
	// Tags are the MaxReach most common of those that it would give.
	Tags   []TagCount   `json:"tags" nullable:"false"`
	Faults []FaultGroup `json:"faults" nullable:"false"`
}

// FaultGroup is the nodes on which a rule fails in the same way.
type FaultGroup struct {
	Message string `json:"message"`
	Nodes   Reach  `json:"nodes"`
}

// FactName is a fact that a rule can use.
type FactName struct {
	Name string
	// Example is the start of its most common value, as JSON.
	Example string
}
