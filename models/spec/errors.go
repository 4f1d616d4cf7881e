package spec

import (
	"errors"
	"fmt"
	"strings"
)

// FieldError is one fault in something a person wrote.
type FieldError struct {
	// Path names the field from the top of its spec, as in "States[0].Properties.Mode".
	// It is also the name of the form field. Empty means the whole.
	Path    string `json:"path,omitempty"`
	Message string `json:"message"`
	// File, Line and Column are set once the path is located in a Document.
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
	Column int    `json:"column,omitempty"`
}

func (e FieldError) Error() string {
	var parts []string
	switch {
	case e.File != "" && e.Line > 0:
		parts = append(parts, fmt.Sprintf("%s:%d", e.File, e.Line))
	case e.File != "":
		parts = append(parts, e.File)
	case e.Line > 0:
		parts = append(parts, fmt.Sprintf("line %d", e.Line))
	}
	if e.Path != "" {
		parts = append(parts, e.Path)
	}
	return strings.Join(append(parts, e.Message), ": ")
}

// Errors holds every fault found, so that a person can fix them in one pass.
type Errors []FieldError

func (es Errors) Error() string {
	lines := make([]string, len(es))
	for i, e := range es {
		lines[i] = e.Error()
	}
	return strings.Join(lines, "\n")
}

// Invalid returns a single fault as Errors.
func Invalid(path, format string, args ...any) error {
	return Errors{{Path: path, Message: fmt.Sprintf(format, args...)}}
}

// Add records a fault.
func (es *Errors) Add(path, format string, args ...any) {
	*es = append(*es, FieldError{Path: path, Message: fmt.Sprintf(format, args...)})
}

// Nest records the faults of err, if any, as lying under path.
func (es *Errors) Nest(path string, err error) {
	if err == nil {
		return
	}
	var inner Errors
	if !errors.As(err, &inner) {
		es.Add(path, "%s", err)
		return
	}
	for _, e := range inner {
		e.Path = JoinPath(path, e.Path)
		*es = append(*es, e)
	}
}

// Full reports whether es holds more than MaxFaults, so that looking for more is pointless.
func (es Errors) Full() bool { return len(es) > MaxFaults }

// Capped returns the first MaxFaults faults, and a note if there were more.
func (es Errors) Capped() Errors {
	if !es.Full() {
		return es
	}
	return append(es[:MaxFaults:MaxFaults], FieldError{Message: fmt.Sprintf("only the first %d faults are listed", MaxFaults)})
}

// Err returns es as an error, or nil if it is empty.
func (es Errors) Err() error {
	if len(es) == 0 {
		return nil
	}
	return es
}

// JoinPath returns the path of inner within outer.
func JoinPath(outer, inner string) string {
	if outer == "" || inner == "" || inner[0] == '[' {
		return outer + inner
	}
	return outer + "." + inner
}
