package query

import (
	"fmt"

	"gorm.io/gorm/clause"
)

// Own is a filter that SQL cannot answer. Its service must Take it out of a list before running that.
func Own(name, help string) Field {
	return Field{Name: name, Help: help, whole: true, match: func(string) (clause.Expr, error) {
		return clause.Expr{}, fmt.Errorf("%s cannot be used here", name)
	}}
}

// Take returns the filter without one field's conditions, and their values.
// It leaves those in Any or under Not, which cannot be met apart from the rest.
func (f Filter) Take(field string) (rest Filter, values []string) {
	if f.Not {
		return f, nil
	}
	rest.Is, rest.Term, rest.Any = f.Is, f.Term, f.Any
	if f.Field == field {
		values = f.Values
	} else {
		rest.Field, rest.Values = f.Field, f.Values
	}
	for _, inner := range f.All {
		inner, more := inner.Take(field)
		rest.All, values = append(rest.All, inner), append(values, more...)
	}
	return rest, values
}
