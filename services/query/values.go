package query

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"drover/models/spec"
)

// read returns the value at the path. Passing through a list gives a list of what its mappings have.
func (p path) read(v spec.Value) (_ spec.Value, found bool) {
	if len(p) == 0 {
		return v, true
	}
	if v.Kind() == spec.List {
		var all []spec.Value
		for _, item := range v.Items() {
			if inner, found := p.read(item); found && item.Kind() == spec.Object {
				all = append(all, inner)
			}
		}
		return spec.ListValue(all...), true
	}
	if v, found = v.Fields()[p[0]]; !found {
		return v, false
	}
	return p[1:].read(v)
}

// elements returns the values at the path as site.elements does, and whether the path exists.
func (p path) elements(v spec.Value) (all []spec.Value, found bool) {
	if len(p) == 0 {
		return spread(v), true
	}
	for _, item := range spread(v) {
		if inner, has := item.Fields()[p[0]]; has {
			more, exists := p[1:].elements(inner)
			all, found = append(all, more...), found || exists
		}
	}
	return all, found
}

// spread returns a list's elements, or any other value alone.
func spread(v spec.Value) []spec.Value {
	if v.Kind() == spec.List {
		return v.Items()
	}
	return []spec.Value{v}
}

// replace returns a copy of v with another value at the path, which leads through mappings only.
func (p path) replace(v, with spec.Value) spec.Value {
	if len(p) == 0 {
		return with
	}
	fields := maps.Clone(v.Fields())
	fields[p[0]] = p[1:].replace(fields[p[0]], with)
	return spec.ObjectValue(fields)
}

// keep returns a mapping, or a list of mappings, with only what lies on the paths.
func keep(v spec.Value, paths []path) spec.Value {
	if v.Kind() == spec.List {
		var items []spec.Value
		for _, item := range v.Items() {
			if item.Kind() == spec.Object {
				items = append(items, keep(item, paths))
			}
		}
		return spec.ListValue(items...)
	}
	rests := map[string][]path{}
	for _, p := range paths {
		rests[p[0]] = append(rests[p[0]], p[1:])
	}
	kept := spec.Values{}
	for name, rest := range rests {
		switch inner, has := v.Fields()[name]; {
		case has && slices.ContainsFunc(rest, func(p path) bool { return len(p) == 0 }):
			kept[name] = inner
		case inner.Kind() == spec.Object || inner.Kind() == spec.List:
			kept[name] = keep(inner, rest)
		}
	}
	return spec.ObjectValue(kept)
}

var kindOrder = [...]int{spec.Null: 0, spec.Number: 1, spec.String: 2, spec.Object: 3, spec.List: 4, spec.Boolean: 5}

// order compares by kind, then numbers by size and text by its bytes. Mappings tie, and so do lists.
func order(a, b spec.Value) int {
	switch {
	case a.Kind() != b.Kind():
		return cmp.Compare(kindOrder[a.Kind()], kindOrder[b.Kind()])
	case a.Kind() == spec.Number:
		return cmp.Compare(float(a), float(b))
	case a.Kind() == spec.Object || a.Kind() == spec.List:
		return 0
	}
	return strings.Compare(a.Text(), b.Text())
}

// float returns a number, or 0 for any other kind.
func float(v spec.Value) (f float64) {
	if v.Kind() == spec.Number {
		f, _ = strconv.ParseFloat(v.Text(), 64) // too large a number becomes infinite, which number refuses
	}
	return f
}

func number(f float64) (spec.Value, error) {
	v, ok := spec.NumberValue(strconv.FormatFloat(f, 'f', -1, 64))
	if !ok {
		return v, errors.New("a number is too large")
	}
	return v, nil
}

// identity returns a text that equal values share, so 1 and 1.0 too.
func identity(v spec.Value) string { return string(appendIdentity(nil, v)) }

func appendIdentity(b []byte, v spec.Value) []byte {
	b = append(b, byte(v.Kind()))
	switch v.Kind() {
	case spec.Number:
		b = strconv.AppendFloat(b, float(v), 'g', -1, 64)
	case spec.List:
		for _, item := range v.Items() {
			b = appendIdentity(b, item)
		}
	case spec.Object:
		for _, name := range v.Fields().Names() {
			b = appendIdentity(strconv.AppendQuote(b, name), v.Fields()[name])
		}
	default:
		b = strconv.AppendQuote(b, v.Text())
	}
	return append(b, ';')
}

// different returns the first of each set of equal values.
func different(values []spec.Value) (firsts []spec.Value) {
	seen := map[string]bool{}
	for _, v := range values {
		if id := identity(v); !seen[id] {
			seen[id], firsts = true, append(firsts, v)
		}
	}
	return firsts
}
