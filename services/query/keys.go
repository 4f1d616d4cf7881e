package query

import (
	"fmt"
	"slices"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"drover/models/spec"
)

// Shape says what a field that takes comparisons holds.
type Shape int

// The shapes.
const (
	// Plain is text, a number, true or false, or a list of those.
	Plain Shape = iota
	// Instant is a time. It is compared as text, in the layout that the API shows.
	Instant
	// Labelled is a flat mapping with names in lower case. All that follows a key's first dot is one name.
	Labelled
	// Nested is JSON of any depth, which each dot of a key enters.
	Nested
)

const (
	maxKeyLength = 512
	maxKeyDepth  = 16
)

// Compared is a field that takes a Comparison. Its column is never null.
func Compared(name, column string, shape Shape) Field {
	if shape == Instant {
		column = "to_char(" + column + ` AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')`
	}
	return Field{Name: name, json: "to_jsonb(" + column + ")", shape: shape}
}

func (f Field) isCompared() bool { return f.json != "" }

// path is a key that has been checked: a field's name, then the names that lead into its value.
type path []string

// place is where a key points.
type place struct {
	path  path
	field Field
}

// locator checks a key against what the rows at hand can have.
type locator func(key string) (place, error)

func splitKey(key string) (path, error) {
	if len(key) > maxKeyLength {
		return nil, fmt.Errorf("a key has at most %d bytes", maxKeyLength)
	}
	names := strings.Split(strings.TrimSpace(key), ".")
	switch {
	case len(names) == 1 && names[0] == "":
		return nil, fmt.Errorf("a key is required")
	case slices.Contains(names, ""):
		return nil, fmt.Errorf("the key %s needs a name on each side of a dot", spec.Quote(key))
	case len(names) > maxKeyDepth:
		return nil, fmt.Errorf("a key has at most %d parts", maxKeyDepth)
	}
	return names, nil
}

func (s Schema) locate(key string) (place, error) {
	names, err := splitKey(key)
	if err != nil {
		return place{}, err
	}
	if names[0], err = spec.Choose(names[0], s.names(Field.isCompared)); err != nil {
		return place{}, fmt.Errorf("the key %w", err)
	}
	field := s.Fields[slices.IndexFunc(s.Fields, func(f Field) bool { return f.isCompared() && f.Name == names[0] })]
	switch {
	case len(names) == 1 || field.shape == Nested:
		return place{names, field}, nil
	case field.shape == Labelled:
		return place{path{names[0], strings.ToLower(strings.Join(names[1:], "."))}, field}, nil
	}
	return place{}, fmt.Errorf("the key %s is not allowed: %s has no entries", spec.Quote(key), field.Name)
}

// site is a path into a jsonb expression. PostgreSQL's lax paths pass through
// lists and find nothing where a name is missing, which is what keys mean.
type site struct {
	json  string
	names []string
}

func (p place) site() site { return site{p.field.json, p.path[1:]} }

// call is one of the jsonb_path functions on the site.
func (s site) call(function, suffix string) clause.Expr {
	text := "lax $"
	for _, name := range s.names {
		quoted, _ := spec.StringValue(name).MarshalJSON() // a string always encodes
		text += "." + string(quoted)
	}
	return gorm.Expr(function+"("+s.json+", ?::text::jsonpath)", text+suffix)
}

func (s site) exists() clause.Expr { return s.call("jsonb_path_exists", "") }

// elements is the set of values at the site, with each list giving its elements.
func (s site) elements() clause.Expr { return s.call("jsonb_path_query", "[*]") }
