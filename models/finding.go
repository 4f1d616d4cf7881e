package models

import (
	"github.com/google/uuid"

	"drover/models/spec"
)

// NodeRow is a node in a list, with its values in the columns that were asked for.
type NodeRow struct {
	Node
	Chosen spec.Values `json:"columns,omitempty" gorm:"serializer:json"`
}

// Grouping counts the items of a list that share a value.
type Grouping struct {
	Value  string `json:"value" doc:"Empty for those that have none"`
	Count  int64  `json:"count"`
	Filter string `json:"filter" doc:"Selects the group when it is added to the list's filters"`
	// First are its first few items, in the list's order.
	First uuid.UUIDs `json:"-"`
}

// Suggestion is a way to go on with what someone is typing.
type Suggestion struct {
	Text    string `json:"text" doc:"All that was typed, completed"`
	Label   string `json:"label" doc:"The field or value that it adds"`
	Help    string `json:"help"`
	Partial bool   `json:"partial" doc:"More is to follow, with no space between"`
}

// Hit is an object of any kind that a search has found.
type Hit struct {
	Kind   string `json:"kind"`
	ID     string `json:"id" doc:"Empty for a tag"`
	Name   string `json:"name"`
	Detail string `json:"detail"`
	Path   string `json:"path" doc:"Its page in the console"`
}
