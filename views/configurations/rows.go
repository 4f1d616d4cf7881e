package configurations

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"drover/models/spec"
	ui "drover/views/components"
)

// RowList is a part of the form that has any number of rows. A field named as the list
// gives each row's key, in order, and a row's own fields are named LIST.KEY.FIELD.
type RowList string

// The lists. With an "s", each is a key of the spec.
const (
	OverrideRows RowList = "override"
	WindowRows   RowList = "window"
)

// Row is one row of a RowList.
type Row struct {
	List RowList
	Key  string
	// Values has the row's fields by their own names.
	Values url.Values
}

// Field returns the name in the form of one of the row's fields.
func (r Row) Field(name string) string { return string(r.List) + "." + r.Key + "." + name }

// Add appends a row to the fields of a form.
func (l RowList) Add(form url.Values, key string, fields url.Values) {
	form.Add(string(l), key)
	for name, values := range fields {
		form[Row{List: l, Key: key}.Field(name)] = values
	}
}

// All returns the rows that a form has.
func (l RowList) All(form url.Values) []Row {
	var rows []Row
	byKey := map[string]url.Values{}
	for _, key := range form[string(l)] {
		if byKey[key] == nil {
			byKey[key] = url.Values{}
			rows = append(rows, Row{l, key, byKey[key]})
		}
	}
	for name, values := range form {
		rest, inList := strings.CutPrefix(name, string(l)+".")
		if key, field, _ := strings.Cut(rest, "."); inList && byKey[key] != nil {
			byKey[key][field] = values
		}
	}
	return rows
}

// Filled leaves out the rows in which nothing was typed. The rest are the spec's, in its order.
func (l RowList) Filled(form url.Values) []Row {
	return slices.DeleteFunc(l.All(form), func(r Row) bool {
		for name := range r.Values {
			if name != "for" && strings.TrimSpace(r.Values.Get(name)) != "" {
				return false
			}
		}
		return true
	})
}

// Path returns how a fault names the filled row at an index.
func (l RowList) Path(i int) string { return fmt.Sprintf("%ss[%d]", l, i) }

// Windows reads the maintenance windows in a form.
func Windows(form url.Values) (windows []spec.Window, err error) {
	var errs spec.Errors
	for i, row := range WindowRows.Filled(form) {
		var w spec.Window
		errs.Nest(WindowRows.Path(i), spec.DecodeForm(row.Values, &w))
		windows = append(windows, w)
	}
	return windows, errs.Capped().Err()
}

// located gives each fault the name of the field that shows it, where that is not its path in the spec.
func located(f ui.Form) ui.Form {
	rows := map[string]Row{}
	for _, list := range []RowList{OverrideRows, WindowRows} {
		for i, row := range list.Filled(f.Values) {
			rows[list.Path(i)] = row
		}
	}
	f.Errors = slices.Clone(f.Errors)
	for i, fault := range f.Errors {
		path, field, _ := strings.Cut(fault.Path, ".")
		row, inRow := rows[path]
		switch {
		case path == "start_at":
			f.Errors[i].Path = startField
		case !inRow:
		case field == "parameters":
			f.Errors[i].Path = row.Field("values")
		case row.List == OverrideRows && !strings.HasPrefix(field, "parameters."):
			f.Errors[i].Path = row.Field("whom")
		default:
			f.Errors[i].Path = row.Field(field)
		}
	}
	return f
}
