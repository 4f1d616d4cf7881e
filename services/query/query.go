// Package query is the one way in which Drover filters, sorts and pages a list.
// Every filter syntax becomes a Filter, and only this package turns one into SQL.
package query

import (
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"drover/models/spec"
)

// Limits on one request for a list.
const (
	DefaultLimit = 100
	MaxLimit     = 1000
	// Together these stay below the 65,535 parameters that a statement can have.
	maxFilters = 50
	maxValues  = 1000
)

// Filter is a tree of conditions. A leaf holds when its Field has one of its Values, or when Is or Term holds.
// A branch holds when all of All do, and one of Any if it has any. The zero Filter holds for everything.
type Filter struct {
	Field  string
	Values []string
	Is     *Comparison
	Term   *Term
	All    []Filter
	Any    []Filter
	// Not turns the whole of it round.
	Not bool
}

// Replace returns the filter with each value of one field passed through fn.
func (f Filter) Replace(field string, fn func(string) (string, error)) (_ Filter, err error) {
	f.Values, f.All, f.Any = slices.Clone(f.Values), slices.Clone(f.All), slices.Clone(f.Any)
	for i := 0; f.Field == field && i < len(f.Values) && err == nil; i++ {
		f.Values[i], err = fn(f.Values[i])
	}
	for _, branch := range [][]Filter{f.All, f.Any} {
		for i := 0; i < len(branch) && err == nil; i++ {
			branch[i], err = branch[i].Replace(field, fn)
		}
	}
	return f, err
}

// Typed reports whether any part of the filter is a Term or a Comparison.
func (f Filter) Typed() bool {
	return f.Term != nil || f.Is != nil || slices.ContainsFunc(f.All, Filter.Typed) || slices.ContainsFunc(f.Any, Filter.Typed)
}

// Order is one sort key.
type Order struct {
	Field      string
	Descending bool
}

// List asks for one page.
type List struct {
	Filter Filter
	Sort   []Order
	// Limit is the size of the page; zero means DefaultLimit.
	Limit int
	// Marker is the Next of the page before.
	Marker string
	// Uncounted is for a caller that shows no total. The page's is then only its own length.
	Uncounted bool
}

// Where returns the list narrowed to rows whose field has one of the values.
func (l List) Where(field string, values ...string) List {
	l.Filter = Filter{All: []Filter{l.Filter, {Field: field, Values: values}}}
	return l
}

// Parse reads a list from a query string: limit, marker, sort, and a filter for
// every other key. A key that repeats must hold each time. Blank values are ignored.
func Parse(params url.Values) (List, error) {
	var list List
	var errs spec.Errors
	for _, key := range slices.Sorted(maps.Keys(params)) {
		for _, value := range params[key] {
			if value = strings.TrimSpace(value); value == "" {
				continue
			}
			switch name := strings.ToLower(strings.TrimSpace(key)); name {
			case "limit":
				var err error
				if list.Limit, err = strconv.Atoi(value); err != nil || list.Limit < 1 || list.Limit > MaxLimit {
					errs.Add("limit", "%q is not a whole number from 1 to %d", value, MaxLimit)
				}
			case "marker":
				list.Marker = value
			case "sort":
				orders, err := parseSort(value)
				errs.Nest("sort", err)
				list.Sort = append(list.Sort, orders...)
			default:
				list.Filter.All = append(list.Filter.All, Filter{Field: name, Values: []string{value}})
			}
		}
	}
	if len(list.Filter.All) > maxFilters {
		errs.Add("", "a list takes at most %d filters", maxFilters)
	}
	return list, errs.Err()
}

// parseSort reads keys such as "name", "-name" and "name:desc", with commas between.
func parseSort(text string) ([]Order, error) {
	var orders []Order
	for _, part := range splitList(text) {
		field, direction, _ := strings.Cut(part, ":")
		field, descending := strings.CutPrefix(strings.TrimSpace(field), "-")
		if direction != "" {
			direction, err := spec.Choose(direction, []string{"asc", "desc"})
			if err != nil {
				return nil, err
			}
			descending = direction == "desc"
		}
		orders = append(orders, Order{Field: field, Descending: descending})
	}
	return orders, nil
}

func splitList(text string) []string {
	var parts []string
	for part := range strings.SplitSeq(text, ",") {
		if part = strings.TrimSpace(part); part != "" {
			parts = append(parts, part)
		}
	}
	return parts
}
