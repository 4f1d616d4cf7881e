package spec

import (
	"encoding"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
)

// chooser is a string type with a fixed set of values.
type chooser interface{ Choices() []string }

// loose is a struct that can be written in shorter ways, which it spells out.
type loose interface{ loosen(*node) *node }

// worded is a struct that can also be written as one word.
type worded interface{ setWord(string) error }

var (
	valueType    = reflect.TypeFor[Value]()
	documentType = reflect.TypeFor[Document]()
)

// Decode fills what into points to, by its json tags. Keys match in any letter
// case; an unknown or doubled one is a fault. Faults come back together, as Errors.
func (d Document) Decode(into any) error {
	target, err := pointee(into)
	if err != nil || d.root == nil {
		return err
	}
	dec := decoder{file: d.file}
	dec.decode(d.root, target)
	return dec.errs.Capped().inFile(d.file).Err()
}

func pointee(into any) (reflect.Value, error) {
	v := reflect.ValueOf(into)
	if v.Kind() != reflect.Pointer || v.IsNil() {
		return v, fmt.Errorf("decode into %T: a pointer is needed", into)
	}
	return v.Elem(), nil
}

type decoder struct {
	file string
	path []step // spelt out only for a fault
	errs Errors
}

// step is a key, or an index if that is not negative.
type step struct {
	key   string
	index int
}

func (d *decoder) enterKey(key string) { d.path = append(d.path, step{key: key, index: -1}) }
func (d *decoder) enterIndex(i int)    { d.path = append(d.path, step{index: i}) }
func (d *decoder) leave()              { d.path = d.path[:len(d.path)-1] }

func (d *decoder) fail(at position, format string, args ...any) {
	if d.errs.Full() {
		return
	}
	fault := at.fault(format, args...)[0]
	for _, s := range d.path {
		if s.index >= 0 {
			fault.Path += fmt.Sprintf("[%d]", s.index)
		} else {
			fault.Path = JoinPath(fault.Path, clip(s.key))
		}
	}
	d.errs = append(d.errs, fault)
}

func (d *decoder) decode(n *node, v reflect.Value) {
	if short, ok := v.Addr().Interface().(loose); ok {
		n = short.loosen(n)
	}
	word, isWorded := v.Addr().Interface().(worded)
	switch {
	case v.Type() == documentType:
		v.Set(reflect.ValueOf(Document{file: d.file, root: n}))
	case v.Type() == valueType:
		v.Set(reflect.ValueOf(d.value(n)))
	case n.kind == Null || d.errs.Full():
	case isWorded && n.kind != Object && n.kind != List:
		if err := word.setWord(n.text); err != nil {
			d.fail(n.position, "%s", err)
		}
	case v.Kind() == reflect.Pointer:
		d.decode(n, allocate(v))
	case isScalar(v):
		if n.kind == List || n.kind == Object {
			d.fail(n.position, "must be a single value, not %s", n.kind)
		} else if err := setScalar(v, n.text); err != nil {
			d.fail(n.position, "%s", err)
		}
	case v.Kind() == reflect.Slice:
		d.list(n, v)
	case n.kind == String && strings.Contains(n.text, ":\u00a0"):
		d.fail(n.position, "this has a no-break space after a colon: type a plain one")
	case n.kind != Object:
		d.fail(n.position, "must be a mapping of keys to values, not %s", n.kind)
	case v.Kind() == reflect.Struct:
		d.structure(n, v)
	default:
		d.mapping(n, v)
	}
}

// allocate returns what a pointer points to, making it if need be.
func allocate(pointer reflect.Value) reflect.Value {
	if pointer.IsNil() {
		pointer.Set(reflect.New(pointer.Type().Elem()))
	}
	return pointer.Elem()
}

func (d *decoder) list(n *node, v reflect.Value) {
	items, element := n.items, reflect.New(v.Type().Elem()).Elem()
	if n.kind != List {
		if n.kind == Object || !isScalar(element) && element.Type() != valueType {
			d.fail(n.position, `must be a list, not %s: start each item with "- "`, n.kind)
			return
		}
		items = []*node{n}
	}
	v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
	for i, item := range items {
		d.enterIndex(i)
		if item.kind == Null && element.Type() != valueType {
			d.fail(item.position, "the item is empty")
		}
		d.decode(item, v.Index(i))
		d.leave()
	}
}

func (d *decoder) structure(n *node, v reflect.Value) {
	fields, seen := fieldsOf(v.Type()), map[string]entry{}
	for _, e := range n.entries {
		if d.errs.Full() {
			return
		}
		field, name, known := fields.find(v, e.key)
		if !known {
			d.enterKey(e.key)
			d.fail(e.position, "unknown key: %s", Suggest(e.key, fields.names))
		} else if d.enterKey(name); d.wins(seen, name, e) {
			d.decode(e.value, field)
		}
		d.leave()
	}
}

func (d *decoder) mapping(n *node, v reflect.Value) {
	v.Set(reflect.MakeMapWithSize(v.Type(), len(n.entries)))
	d.eachEntry(n, func(e entry) {
		element := reflect.New(v.Type().Elem()).Elem()
		d.decode(e.value, element)
		v.SetMapIndex(reflect.ValueOf(e.key).Convert(v.Type().Key()), element)
	})
}

func (d *decoder) value(n *node) Value {
	switch n.kind {
	case Null:
		return Value{}
	case List:
		items := make([]Value, len(n.items))
		for i, item := range n.items {
			d.enterIndex(i)
			items[i] = d.value(item)
			d.leave()
		}
		return ListValue(items...)
	case Object:
		if e, ok := n.reference(); ok {
			d.fail(e.position, "%s works only where drover reads the file itself, as in `drover apply`: put the text here instead", e.key)
		}
		fields := make(Values, len(n.entries))
		d.eachEntry(n, func(e entry) { fields[e.key] = d.value(e.value) })
		return ObjectValue(fields)
	default:
		return Value{kind: n.kind, text: n.text}
	}
}

// eachEntry visits the entries that count in a mapping whose keys keep their case.
func (d *decoder) eachEntry(n *node, visit func(entry)) {
	seen := map[string]entry{}
	for _, e := range n.entries {
		if d.enterKey(e.key); d.wins(seen, e.key, e) {
			visit(e)
		}
		d.leave()
	}
}

// wins reports whether e is the first with its key. A merged key gives way
// silently; one written twice in the same mapping is a fault.
func (d *decoder) wins(seen map[string]entry, key string, e entry) bool {
	first, doubled := seen[key]
	if !doubled {
		seen[key] = e
	} else if first.layer == e.layer {
		d.fail(e.position, "the key is given twice; the first is on line %d", first.line)
	}
	return !doubled
}

// isScalar reports whether v is read from one piece of text.
func isScalar(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Struct, reflect.Slice, reflect.Map:
		_, ok := v.Addr().Interface().(encoding.TextUnmarshaler)
		return ok
	}
	return true
}

func setScalar(v reflect.Value, text string) error {
	trimmed := strings.TrimSpace(text)
	switch target := v.Addr().Interface().(type) {
	case encoding.TextUnmarshaler:
		if trimmed == "" {
			return nil
		}
		return target.UnmarshalText([]byte(trimmed))
	case chooser:
		if trimmed == "" {
			return nil
		}
		choice, err := Choose(text, target.Choices())
		v.SetString(choice)
		return err
	}
	// Programs that know only one kind of number write 10.0. More zeros could be thousands, as in 1.000.
	whole := strings.TrimSuffix(trimmed, ".0")
	switch {
	case v.Kind() == reflect.String:
		v.SetString(text)
	case v.Kind() == reflect.Bool:
		b, err := ParseBool(text)
		v.SetBool(b)
		return err
	case v.CanInt():
		n, err := strconv.ParseInt(whole, 10, v.Type().Bits())
		v.SetInt(n)
		return numberFault(err, text, "a whole number")
	case v.CanUint():
		n, err := strconv.ParseUint(whole, 10, v.Type().Bits())
		v.SetUint(n)
		return numberFault(err, text, "a whole number from 0 up")
	case v.CanFloat():
		n, err := strconv.ParseFloat(trimmed, v.Type().Bits())
		if err == nil && (math.IsNaN(n) || math.IsInf(n, 0)) {
			err = strconv.ErrSyntax
		}
		v.SetFloat(n)
		return numberFault(err, text, "a number")
	default:
		return fmt.Errorf("a field of type %s cannot be decoded", v.Type())
	}
	return nil
}

func numberFault(err error, text, wanted string) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, strconv.ErrRange):
		return fmt.Errorf("%s is out of range", Quote(text))
	}
	return fmt.Errorf("%s is not %s", Quote(text), wanted)
}
