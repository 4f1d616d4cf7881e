package query

import "drover/models/spec"

// Query is Cloudforet's request for a list, as it arrived. Nothing in it has been checked.
type Query struct {
	// Equal holds the request's own non-empty fields, such as name or hostname, by their names.
	Equal     spec.Values
	Filter    []Condition
	FilterOr  []Condition
	Keyword   string
	Sort      []Order
	Page      Window
	Minimal   bool
	CountOnly bool
	Only      []string
	// These say that the request had such a part, which is refused.
	Unwind, Lookup, AddFields bool
}

// Condition compares what a key holds with a value. Dots in a key enter a mapping.
type Condition struct {
	Key      string
	Operator string
	Value    spec.Value
}

// Window is Cloudforet's Page. Start counts rows from 1. With no Limit it takes all rows.
type Window struct{ Start, Limit int }

// Stat is Cloudforet's StatisticsQuery, as it arrived.
type Stat struct {
	Filter    []Condition
	FilterOr  []Condition
	Keyword   string
	Aggregate []Stage
	Distinct  string
	Page      Window
}

// Stage is one step of a Stat. Exactly one of its fields is set.
type Stage struct {
	Unwind *Unwind
	Group  *Group
	// Count is the name under which the number of rows is given.
	Count *string
	// Sort is a list of mappings, each with key and desc.
	Sort    spec.Value
	Project *Project
	Limit   *int
	Skip    *int
}

// Unwind makes a row of each element at Path, and keeps those that meet Filter.
type Unwind struct {
	Path   string
	Filter []Condition
}

// Group makes a row of each combination of Keys.
type Group struct {
	Keys   []GroupKey
	Fields []GroupField
}

// GroupKey is a value that the rows of a group share.
type GroupKey struct{ Key, Name, DateFormat string }

// GroupField is a value that Operator works out from the rows of a group.
type GroupField struct {
	Key, Name, Operator string
	Fields              []SubField
	Conditions          []Condition
}

// SubField is an entry of the mappings that push builds.
type SubField struct{ Key, Name string }

// Project keeps some of each row's values, under new names.
type Project struct {
	Fields      []ProjectField
	ExcludeKeys bool
}

// ProjectField keeps Key as Name, through Operator if there is one.
type ProjectField struct{ Key, Name, Operator string }

// Found is the answer to a Query.
type Found[T any] struct {
	Items []T
	// Total is counted before paging.
	Total int
	// Only names the fields to show, each without dots; nil means all. Where the
	// query named entries of labels or tags, Items hold no other entries.
	Only []string

	shown []path
}

// Stats is the answer to a Stat.
type Stats struct {
	Results []spec.Value
	// Total is counted before paging, and is nil unless the request had a page's limit.
	Total *int
}
