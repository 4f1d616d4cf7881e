// Package migrations holds the schema. A released file is never edited.
package migrations

import (
	"embed"
	"strconv"
	"strings"
)

// Files are the migrations, in goose's format.
//
//go:embed *.sql
var Files embed.FS

// Latest returns the number of the last migration, which is the schema that this build knows.
func Latest() (number int64) {
	entries, _ := Files.ReadDir(".") // they are embedded
	digits, _, _ := strings.Cut(entries[len(entries)-1].Name(), "_")
	number, _ = strconv.ParseInt(digits, 10, 64) // goose refuses any other name
	return number
}
