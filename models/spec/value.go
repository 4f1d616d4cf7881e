package spec

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Kind is the type of a Value.
type Kind uint8

// The kinds are JSON's.
const (
	Null Kind = iota
	String
	Number
	Boolean
	List
	Object
)

func (k Kind) String() string {
	return [...]string{"nothing", "text", "a number", "true or false", "a list", "a mapping"}[k]
}

// Value is data whose shape its author chooses: a parameter, a property, a fact.
// A number keeps the digits it was written with, so version 1.10 never becomes 1.1.
// The zero Value is null. Values are not changed after they are made.
type Value struct {
	kind   Kind
	text   string
	items  []Value
	fields Values
}

// Values is a set of named values.
type Values map[string]Value

// StringValue returns s as a Value.
func StringValue(s string) Value { return Value{kind: String, text: s} }

// IntValue returns n as a Value.
func IntValue(n int64) Value { return Value{kind: Number, text: strconv.FormatInt(n, 10)} }

// NumberValue returns the number spelt by digits, if JSON allows that spelling.
func NumberValue(digits string) (Value, bool) {
	// Of all JSON, only a number starts with a sign or digit and ends with a digit.
	if digits == "" || digits[0] != '-' && !isDigits(digits[:1]) || !isDigits(digits[len(digits)-1:]) || !json.Valid([]byte(digits)) {
		return Value{}, false
	}
	return Value{kind: Number, text: digits}, true
}

func isDigits(text string) bool { return strings.Trim(text, "0123456789") == "" }

// BoolValue returns b as a Value.
func BoolValue(b bool) Value { return Value{kind: Boolean, text: strconv.FormatBool(b)} }

// ListValue returns a list of items.
func ListValue(items ...Value) Value { return Value{kind: List, items: items} }

// ObjectValue returns a mapping of fields.
func ObjectValue(fields Values) Value { return Value{kind: Object, fields: fields} }

// Kind reports what v holds.
func (v Value) Kind() Kind { return v.kind }

// IsZero reports whether v is null.
func (v Value) IsZero() bool { return v.kind == Null }

// Items returns the elements of a list, and nil for any other kind.
func (v Value) Items() []Value { return v.items }

// Fields returns the entries of a mapping, and nil for any other kind.
func (v Value) Fields() Values { return v.fields }

// Text returns v as it reads inside a string: a scalar as written, a list or
// mapping as compact JSON, and null as nothing.
func (v Value) Text() string {
	if v.kind == List || v.kind == Object {
		return string(v.appendJSON(nil))
	}
	return v.text
}

// Equal reports whether two values are written alike.
func (v Value) Equal(w Value) bool {
	return v.kind == w.kind && v.text == w.text &&
		slices.EqualFunc(v.items, w.items, Value.Equal) && v.fields.Equal(w.fields)
}

// Equal reports whether two sets hold the same values.
func (vs Values) Equal(other Values) bool { return maps.EqualFunc(vs, other, Value.Equal) }

// Names returns the names in order.
func (vs Values) Names() []string { return slices.Sorted(maps.Keys(vs)) }

// MarshalJSON writes v with its keys in order.
func (v Value) MarshalJSON() ([]byte, error) { return v.appendJSON(nil), nil }

func (v Value) appendJSON(b []byte) []byte {
	switch v.kind {
	case String:
		return appendQuoted(b, v.text)
	case Number, Boolean:
		return append(b, v.text...)
	case List:
		b = append(b, '[')
		for i, item := range v.items {
			if i > 0 {
				b = append(b, ',')
			}
			b = item.appendJSON(b)
		}
		return append(b, ']')
	case Object:
		b = append(b, '{')
		for i, name := range v.fields.Names() {
			if i > 0 {
				b = append(b, ',')
			}
			b = v.fields[name].appendJSON(append(appendQuoted(b, name), ':'))
		}
		return append(b, '}')
	default:
		return append(b, "null"...)
	}
}

// appendQuoted leaves <, > and & alone, because the result may land in a managed file.
func appendQuoted(b []byte, s string) []byte {
	// Most text needs no escape, and an encoder for each string is much of what an agent's hello costs.
	if !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }) {
		return append(append(append(b, '"'), s...), '"')
	}
	buf := bytes.NewBuffer(b)
	enc := json.NewEncoder(buf)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(s) // a string always encodes
	return bytes.TrimSuffix(buf.Bytes(), []byte("\n"))
}

// UnmarshalJSON reads JSON that Drover wrote. What people write goes through Decode.
func (v *Value) UnmarshalJSON(data []byte) error {
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.UseNumber()
	var raw any
	if err := dec.Decode(&raw); err != nil {
		return err
	}
	*v = fromJSON(raw)
	return nil
}

func fromJSON(raw any) Value {
	switch x := raw.(type) {
	case string:
		return StringValue(x)
	case json.Number:
		return Value{kind: Number, text: string(x)}
	case bool:
		return BoolValue(x)
	case []any:
		items := make([]Value, len(x))
		for i, item := range x {
			items[i] = fromJSON(item)
		}
		return ListValue(items...)
	case map[string]any:
		fields := make(Values, len(x))
		for name, field := range x {
			fields[name] = fromJSON(field)
		}
		return ObjectValue(fields)
	default:
		return Value{}
	}
}
