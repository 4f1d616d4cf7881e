package cloudforet

import (
	"encoding/json"
	"fmt"
	"strconv"

	"google.golang.org/protobuf/types/known/structpb"

	"drover/models/spec"
)

func valueOf(v *structpb.Value) spec.Value {
	switch kind := v.GetKind().(type) {
	case *structpb.Value_StringValue:
		return spec.StringValue(kind.StringValue)
	case *structpb.Value_BoolValue:
		return spec.BoolValue(kind.BoolValue)
	case *structpb.Value_NumberValue:
		digits, _ := json.Marshal(kind.NumberValue) // NaN and the infinities have none, and stay as words
		if number, ok := spec.NumberValue(string(digits)); ok {
			return number
		}
		return spec.StringValue(fmt.Sprint(kind.NumberValue))
	case *structpb.Value_ListValue:
		return spec.ListValue(each(kind.ListValue.GetValues(), valueOf)...)
	case *structpb.Value_StructValue:
		return spec.ObjectValue(valuesOf(kind.StructValue))
	default:
		return spec.Value{}
	}
}

func valuesOf(s *structpb.Struct) spec.Values {
	values := spec.Values{}
	for name, v := range s.GetFields() {
		values[name] = valueOf(v)
	}
	return values
}

func wireValue(v spec.Value) *structpb.Value {
	switch v.Kind() {
	case spec.Null:
		return structpb.NewNullValue()
	case spec.Boolean:
		return structpb.NewBoolValue(v.Text() == "true")
	case spec.List:
		return structpb.NewListValue(&structpb.ListValue{Values: each(v.Items(), wireValue)})
	case spec.Object:
		return structpb.NewStructValue(wireStruct(v.Fields(), wireValue))
	case spec.Number:
		// One that no double holds is sent as text.
		if number, err := strconv.ParseFloat(v.Text(), 64); err == nil {
			return structpb.NewNumberValue(number)
		}
	}
	return structpb.NewStringValue(v.Text())
}

func wireStruct[V any](entries map[string]V, wire func(V) *structpb.Value) *structpb.Struct {
	s := &structpb.Struct{Fields: make(map[string]*structpb.Value, len(entries))}
	for name, v := range entries {
		s.Fields[name] = wire(v)
	}
	return s
}

// labelsOf takes a number or a boolean as the text that it is written with.
func labelsOf(s *structpb.Struct) (spec.Labels, error) {
	var errs spec.Errors
	labels, values := spec.Labels{}, valuesOf(s)
	for _, key := range values.Names() {
		if kind := values[key].Kind(); kind == spec.List || kind == spec.Object {
			errs.Add("labels", "the value of %s must be text, a number or true or false, and is %s", spec.Quote(key), kind)
		}
		labels[key] = values[key].Text()
	}
	return labels, errs.Capped().Err()
}

// listedLabels reads items of the form KEY=VALUE or KEY.
func listedLabels(list *structpb.ListValue) (spec.Labels, error) {
	var entries []string
	for i, item := range each(list.GetValues(), valueOf) {
		if item.Kind() == spec.List || item.Kind() == spec.Object {
			return nil, spec.Invalid(fmt.Sprintf("labels[%d]", i), "a label is text, as in zone=eu, and this is %s", item.Kind())
		}
		entries = append(entries, item.Text())
	}
	return spec.ParseLabels(entries), nil
}

func each[In, Out any](items []In, convert func(In) Out) []Out {
	var converted []Out
	for _, item := range items {
		converted = append(converted, convert(item))
	}
	return converted
}
