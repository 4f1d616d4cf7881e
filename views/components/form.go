package components

import (
	"net/url"
	"slices"
	"strings"

	"github.com/a-h/templ"

	"drover/models/spec"
)

// Form is what a person typed and what is wrong with it. A field's name is the
// path by which a spec.FieldError refers to it. Name none "id" or "action",
// which would hide those properties of the form from scripts.
type Form struct {
	// ID is the form's id, and the start of its fields' ids.
	ID     string
	Values url.Values
	Errors spec.Errors
}

// Field describes one control.
type Field struct {
	Name, Label       string
	Hint, Placeholder string
	// Mono suits text that machines read.
	Mono bool
	// Nested says that it holds YAML, so that a fault names its place inside.
	Nested bool
	// Attrs are further attributes of the control.
	Attrs templ.Attributes
}

// Names returns the names of fields.
func Names(fields []Field) []string {
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Name
	}
	return names
}

// Option is one choice of a select, or of a set of radio buttons or tick boxes.
type Option struct {
	Value, Label, Hint string
	// Destroys marks a radio button or tick box that loses data.
	Destroys bool
}

// Lifetimes are the choices of when a token expires.
var Lifetimes = []Option{
	{Value: "1h", Label: "In an hour"}, {Value: "24h", Label: "In a day"}, {Value: "168h", Label: "In a week"},
	{Value: "720h", Label: "In 30 days"}, {Value: "8760h", Label: "In a year"}, {Value: "", Label: "Never"},
}

// Posts returns the attributes of a form that posts to url and is drawn again in place.
func (f Form) Posts(url string) templ.Attributes {
	return templ.Attributes{
		"id": f.ID, "method": "post", "action": url, "novalidate": true, "autocomplete": "off",
		"hx-post": url, "hx-target": "this", "hx-swap": "morph", "hx-sync": "this:drop", "hx-disinherit": "*",
	}
}

// Editing reports whether the form is of something that has been saved before.
func (f Form) Editing() bool { return f.Values.Get("ref") != "" }

// Home returns the page of what is being edited or, if that is new, its list at path.
func (f Form) Home(path string) string {
	if f.Editing() {
		return path + "/" + url.PathEscape(f.Values.Get("ref"))
	}
	return path
}

// FieldID returns the id of a field's control.
func (f Form) FieldID(name string) string { return f.ID + "-" + strings.ReplaceAll(name, ".", "-") }

// Faults returns the errors of a field and of anything inside it.
func (f Form) Faults(name string) spec.Errors {
	return slices.DeleteFunc(slices.Clone(f.Errors), func(e spec.FieldError) bool { return !within(e.Path, name) })
}

// Others returns the errors that belong to none of the named fields.
func (f Form) Others(names ...string) spec.Errors {
	return slices.DeleteFunc(slices.Clone(f.Errors), func(e spec.FieldError) bool {
		return slices.ContainsFunc(names, func(name string) bool { return within(e.Path, name) })
	})
}

func within(path, name string) bool {
	rest, ok := strings.CutPrefix(path, name)
	return ok && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

// control returns the attributes that tie a control to its label, hint and errors.
func (f Form) control(field Field) templ.Attributes {
	id := f.FieldID(field.Name)
	attrs := templ.Attributes{"id": id, "name": field.Name, "aria-describedby": id + "-notes"}
	if len(f.Faults(field.Name)) > 0 {
		attrs["aria-invalid"] = "true"
	}
	if field.Placeholder != "" {
		attrs["placeholder"] = field.Placeholder
	}
	if field.Label == "" {
		attrs["aria-label"] = field.Placeholder
	}
	return attrs
}
