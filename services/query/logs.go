package query

import (
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// LogFields are the filters that every log has. Words and patterns are sought in texts, without their
// escape sequences; words also in labels. A line's source is any of sources.
func LogFields(texts, labels, sources []string) []Field {
	var plain []string
	for _, column := range texts {
		plain = append(plain, "plain_text("+column+")")
	}
	return []Field{
		Search(append(plain[:len(plain):len(plain)], labels...)...),
		Pattern(plain...),
		Choice("level", "level", "info", "warning", "error"),
		{Name: "source", Help: "Only the lines of one or more sources, by name", match: func(value string) (clause.Expr, error) {
			return gorm.Expr("lower(?) IN (lower("+strings.Join(sources, "), lower(")+"))", value), nil
		}},
		Moment("since", "time", ">="),
		Moment("until", "time", "<"),
		Sorted("time", "time", "timestamptz"),
	}
}

// Split takes out of a filter the leaves that pick chooses. Together, the two results hold when it does.
func (f Filter) Split(pick func(leaf Filter) bool) (picked, rest []Filter) {
	if f.Field != "" && len(f.All) == 0 && pick(f) {
		return []Filter{f}, nil
	}
	if f.Field != "" || f.Is != nil || len(f.Any) > 0 {
		return nil, []Filter{f}
	}
	for _, inner := range f.All {
		p, r := inner.Split(pick)
		picked, rest = append(picked, p...), append(rest, r...)
	}
	return picked, rest
}
