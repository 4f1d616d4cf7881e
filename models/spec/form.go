package spec

import (
	"errors"
	"maps"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"
)

// DecodeForm fills the struct that into points to from a web form. A field's name
// is a path, such as "targets.tags" or "parameters.region", and so is a fault's.
//
// A blank field is not set. A list comes from a repeated field, or from text with
// commas, semicolons or line breaks. Text for a whole mapping, struct or Value is
// read as YAML; one entry of a Values is taken as typed. Fields that the struct
// has no key for belong to the page, and are passed over.
func DecodeForm(form url.Values, into any) error {
	target, err := pointee(into)
	if err != nil {
		return err
	}
	var errs Errors
	// In sorted order "parameters.region" comes after, and adds to, "parameters".
	for _, name := range slices.Sorted(maps.Keys(form)) {
		key, _, _ := strings.Cut(name, ".")
		if _, _, known := fieldsOf(target.Type()).find(target, key); !known || errs.Full() {
			continue
		}
		texts, err := formTexts(form[name])
		if len(texts) > 0 {
			err = setFormField(target, name, texts)
		}
		errs.Nest(name, err)
	}
	return errs.Capped().Err()
}

// formTexts drops blanks, and undoes the CRLF that browsers put in a text area.
func formTexts(sent []string) ([]string, error) {
	var texts []string
	for _, text := range sent {
		if !utf8.ValidString(text) {
			return nil, errors.New("this is not UTF-8 text")
		}
		if strings.TrimSpace(text) != "" {
			texts = append(texts, strings.ReplaceAll(text, "\r\n", "\n"))
		}
	}
	return texts, nil
}

// setFormField sets what path leads to from v.
func setFormField(v reflect.Value, path string, texts []string) error {
	switch {
	case v.Kind() == reflect.Pointer:
		return setFormField(allocate(v), path, texts)
	case path == "":
		return setFormValue(v, texts)
	case v.Kind() == reflect.Map:
		return setFormEntry(v, path, texts)
	case v.Kind() != reflect.Struct:
		return errors.New("unknown field")
	}
	key, rest, _ := strings.Cut(path, ".")
	fields := fieldsOf(v.Type())
	field, _, known := fields.find(v, key)
	if !known {
		return errors.New("unknown field: " + Suggest(key, fields.names))
	}
	return setFormField(field, rest, texts)
}

func setFormEntry(v reflect.Value, key string, texts []string) error {
	element := reflect.New(v.Type().Elem()).Elem()
	if element.Type() == valueType {
		element.Set(reflect.ValueOf(typedValue(texts)))
	} else if err := setFormField(element, "", texts); err != nil {
		return err
	}
	if v.IsNil() {
		v.Set(reflect.MakeMap(v.Type()))
	}
	v.SetMapIndex(reflect.ValueOf(key).Convert(v.Type().Key()), element)
	return nil
}

// typedValue is not YAML, which would take "#fff" for a comment and "a: b" for a mapping.
func typedValue(texts []string) Value {
	items := make([]Value, len(texts))
	for i, text := range texts {
		text = strings.TrimSpace(text)
		if items[i] = StringValue(text); plainKind(text) != Null {
			items[i].kind = plainKind(text)
		}
	}
	if len(items) == 1 {
		return items[0]
	}
	return ListValue(items...)
}

func setFormValue(v reflect.Value, texts []string) error {
	// The last one counts, so that a ticked box overrides a hidden field before it.
	last := texts[len(texts)-1]
	switch {
	case isScalar(v):
		return setScalar(v, strings.TrimSpace(last))
	case v.Kind() == reflect.Slice && isScalar(reflect.New(v.Type().Elem()).Elem()):
		entries := SplitList(strings.Join(texts, "\n"))
		v.Set(reflect.MakeSlice(v.Type(), len(entries), len(entries)))
		for i, entry := range entries {
			if err := setScalar(v.Index(i), entry); err != nil {
				return err
			}
		}
		return nil
	}
	docs, err := Parse("", []byte(last))
	switch {
	case len(docs) == 1:
		err = docs[0].Decode(v.Addr().Interface())
	case len(docs) > 1:
		err = docs[1].root.fault(secondDocument)
	}
	// The form has one field for the whole text, so each fault's place goes in its message.
	var inner, errs Errors
	if !errors.As(err, &inner) {
		return err
	}
	for _, e := range inner {
		errs.Add("", "%s", e)
	}
	return errs
}
