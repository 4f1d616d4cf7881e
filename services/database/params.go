package database

import (
	"database/sql/driver"
	"encoding/json"
	"strings"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/lib/pq"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// Array passes a slice as one array parameter, where GORM would spread it out.
func Array[T any](items []T) driver.Valuer { return arrayParam[T]{items} }

// arrayParam is a driver.Valuer for GORM's sake, and a pgtype.ArrayGetter so that pgx sends it in binary.
type arrayParam[T any] struct{ items []T }

func (p arrayParam[T]) Value() (driver.Value, error) {
	return pq.Array(append([]T{}, p.items...)).Value()
}

func (p arrayParam[T]) Dimensions() []pgtype.ArrayDimension {
	if len(p.items) == 0 {
		return []pgtype.ArrayDimension{}
	}
	return []pgtype.ArrayDimension{{Length: int32(len(p.items)), LowerBound: 1}}
}

func (p arrayParam[T]) IndexType() any { return nil }

func (p arrayParam[T]) Index(i int) any {
	// By itself, pgx would take an id by way of its text.
	switch item := any(p.items[i]).(type) {
	case uuid.UUID:
		return pgtype.UUID{Bytes: item, Valid: true}
	case *uuid.UUID:
		if item == nil {
			return nil
		}
		return pgtype.UUID{Bytes: *item, Valid: true}
	default:
		return item
	}
}

// JSON passes a value as one JSON parameter. With json_to_recordset, that writes
// any number of rows by one statement.
func JSON[T any](value T) driver.Valuer { return jsonParam[T]{value} }

type jsonParam[T any] struct{ value T }

func (p jsonParam[T]) Value() (driver.Value, error) {
	text, err := json.Marshal(p.value)
	return string(text), err
}

// Rows passes rows as an array for each column. It is wordier than JSON and a fraction of the
// cost, and so is for the statements that run for every report and every node of a push.
type Rows struct {
	names, casts []string
	columns      [][]any
}

// NewRows takes columns as "name type, name type", and the number of rows to make room for.
func NewRows(columns string, room int) *Rows {
	r := &Rows{}
	for column := range strings.SplitSeq(columns, ",") {
		name, sqlType, _ := strings.Cut(strings.TrimSpace(column), " ")
		r.names, r.casts, r.columns = append(r.names, name), append(r.casts, " ?::"+sqlType+"[]"), append(r.columns, make([]any, 0, room))
	}
	return r
}

// Add takes a value for each column.
func (r *Rows) Add(values ...any) {
	for i := range r.columns {
		r.columns[i] = append(r.columns[i], values[i])
	}
}

// As returns the rows as an item of a FROM list.
func (r *Rows) As(alias string) clause.Expr {
	arrays := make([]any, len(r.columns))
	for i, column := range r.columns {
		arrays[i] = Array(column)
	}
	return gorm.Expr("unnest("+strings.Join(r.casts, ",")+") AS "+alias+" ("+strings.Join(r.names, ", ")+")", arrays...)
}

// Each calls scan for each row that a query finds. That spares thousands of rows GORM's reflection.
func Each(query *gorm.DB, scan func(into func(...any) error) error) error {
	rows, err := query.Rows()
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows.Scan); err != nil {
			return err
		}
	}
	return rows.Err()
}
