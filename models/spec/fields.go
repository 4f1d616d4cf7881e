package spec

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"sync"
)

// structFields are the keys that a struct takes, from its json tags.
type structFields struct {
	names   []string
	indexes [][]int
	byName  map[string]int // folded name to its place in the two lists
}

var fieldCache sync.Map // reflect.Type to *structFields

func fieldsOf(t reflect.Type) *structFields {
	if cached, ok := fieldCache.Load(t); ok {
		return cached.(*structFields)
	}
	fields := &structFields{byName: map[string]int{}}
	fields.collect(t, nil)
	fieldCache.Store(t, fields)
	return fields
}

func (fs *structFields) collect(t reflect.Type, outer []int) {
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		index := slices.Concat(outer, field.Index)
		switch {
		case field.Anonymous && name == "" && field.Type.Kind() == reflect.Struct:
			fs.collect(field.Type, index)
		case field.IsExported() && name != "-":
			fs.add(cmp.Or(name, field.Name), index)
		}
	}
}

// add lets a struct's own field hide an embedded one of the same name.
func (fs *structFields) add(name string, index []int) {
	i, taken := fs.byName[fold(name)]
	switch {
	case !taken:
		fs.byName[fold(name)] = len(fs.names)
		fs.names, fs.indexes = append(fs.names, name), append(fs.indexes, index)
	case len(index) < len(fs.indexes[i]):
		fs.names[i], fs.indexes[i] = name, index
	}
}

// find returns the field of v that key names in any letter case, and its right spelling.
func (fs *structFields) find(v reflect.Value, key string) (reflect.Value, string, bool) {
	i, ok := fs.byName[fold(key)]
	if !ok {
		return reflect.Value{}, "", false
	}
	return v.FieldByIndex(fs.indexes[i]), fs.names[i], true
}
