package database

import (
	"database/sql/driver"
	"encoding/json"

	"github.com/lib/pq"
)

// Array passes a slice as one array parameter, where GORM would spread it out.
func Array[T any](items []T) driver.Valuer {
	if items == nil {
		items = []T{}
	}
	return pq.Array(items)
}

// JSON passes a value as one JSON parameter. With json_to_recordset, that writes
// any number of rows by one statement.
func JSON[T any](value T) driver.Valuer { return jsonParam[T]{value} }

type jsonParam[T any] struct{ value T }

func (p jsonParam[T]) Value() (driver.Value, error) {
	text, err := json.Marshal(p.value)
	return string(text), err
}
