package models

import (
	"database/sql/driver"
	"fmt"
	"slices"
	"strings"

	"github.com/lib/pq"
)

// Strings is a text[] column. It is never null, in the database or once read.
type Strings []string

// Scan implements sql.Scanner.
func (s *Strings) Scan(src any) error {
	var list pq.StringArray
	err := list.Scan(src)
	*s = append(Strings{}, list...)
	return err
}

// Value implements driver.Valuer.
func (s Strings) Value() (driver.Value, error) { return append(pq.StringArray{}, s...).Value() }

// GormDataType keeps GORM from taking the slice for an association.
func (Strings) GormDataType() string { return "text[]" }

// HasAll reports whether s holds every one of wanted.
func (s Strings) HasAll(wanted []string) bool {
	return !slices.ContainsFunc(wanted, func(one string) bool { return !slices.Contains(s, one) })
}

// HasAny reports whether s holds at least one of wanted.
func (s Strings) HasAny(wanted []string) bool {
	return slices.ContainsFunc(wanted, func(one string) bool { return slices.Contains(s, one) })
}

// Text returns s as PostgreSQL can store it, cut to about limit bytes.
func Text(s string, limit int) string {
	if len(s) > limit {
		s = strings.ToValidUTF8(s[:limit], "") + "…"
	}
	return strings.ReplaceAll(strings.ToValidUTF8(s, "\uFFFD"), "\x00", "\uFFFD")
}

// Description returns a definition's description as it is stored.
func Description(s string) string { return Text(strings.TrimSpace(s), 2000) }

// Count returns n with its noun, as in "1 node" or "2 nodes".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
