package expr

import (
	"strconv"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/interpreter"

	"drover/models/spec"
)

// Subject is the node that expressions are evaluated for. It is not safe for concurrent use.
type Subject struct {
	variables            spec.Values
	arithmetic, spelling activation
}

// NewSubject returns a subject with these as node.* and facts.*.
func NewSubject(node, facts spec.Values) *Subject {
	return &Subject{variables: spec.Values{"node": spec.ObjectValue(node), "facts": spec.ObjectValue(facts)}}
}

// Described reports whether it has any facts.
func (s *Subject) Described() bool { return len(s.variables["facts"].Fields()) > 0 }

// Set gives a value to one of the further variables of NewConditionWith.
func (s *Subject) Set(name string, value spec.Value) {
	s.variables[name] = value
	delete(s.arithmetic.converted, name)
	delete(s.spelling.converted, name)
}

func (s *Subject) forArithmetic() interpreter.Activation {
	if s.arithmetic.converted == nil {
		s.arithmetic = activation{s.variables, false, map[string]ref.Val{}}
	}
	return s.arithmetic
}

func (s *Subject) forSpelling() interpreter.Activation {
	if s.spelling.converted == nil {
		s.spelling = activation{s.variables, true, map[string]ref.Val{}}
	}
	return s.spelling
}

type activation struct {
	variables spec.Values
	// keepDigits makes text of a number that would be printed differently, so that version 1.10 is never tagged 1.1.
	keepDigits bool
	converted  map[string]ref.Val
}

func (activation) Parent() interpreter.Activation { return nil }

func (a activation) ResolveName(name string) (any, bool) {
	value, ok := a.variables[name]
	if ok && a.converted[name] == nil {
		a.converted[name] = a.convert(value)
	}
	return a.converted[name], ok
}

func (a activation) convert(v spec.Value) ref.Val {
	switch v.Kind() {
	case spec.String:
		return types.String(v.Text())
	case spec.Boolean:
		return types.Bool(v.Text() == "true")
	case spec.Number:
		if whole, err := strconv.ParseInt(v.Text(), 10, 64); err == nil {
			return types.Int(whole)
		}
		number, _ := strconv.ParseFloat(v.Text(), 64) // out of range is infinity
		if a.keepDigits && strconv.FormatFloat(number, 'g', -1, 64) != v.Text() {
			return types.String(v.Text())
		}
		return types.Double(number)
	case spec.List:
		items := make([]ref.Val, len(v.Items()))
		for i, item := range v.Items() {
			items[i] = a.convert(item)
		}
		return types.NewRefValList(types.DefaultTypeAdapter, items)
	case spec.Object:
		fields := make(map[ref.Val]ref.Val, len(v.Fields()))
		for name, field := range v.Fields() {
			fields[types.String(name)] = a.convert(field)
		}
		return types.NewRefValMap(types.DefaultTypeAdapter, fields)
	default:
		return types.NullValue
	}
}
