package query

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"drover/models"
	"drover/models/spec"
)

// Limits on how a list is laid out.
const (
	MaxColumns = 40
	// firstOfGroup is how many of its rows a group names.
	firstOfGroup = 50
)

// Columns reads lists of keys with commas between them, and returns each key once, as the language spells it.
func (l *Language) Columns(lists []string) ([]string, error) {
	spots, err := l.columns(lists)
	return keysOf(spots), err
}

func keysOf(spots []spot) (keys []string) {
	for _, s := range spots {
		keys = append(keys, spell(s.key()))
	}
	return keys
}

func (l *Language) columns(lists []string) (spots []spot, _ error) {
	for _, list := range lists {
		p := &parser{text: []rune(list)}
		for p.while(separates); !p.ended(); p.while(separates) {
			start := p.at
			p.key()
			p.while(func(r rune) bool { return !separates(r) })
			s, err := l.named(string(p.text[start:p.at]))
			if err != nil {
				return nil, spec.Invalid("columns", "%s", err)
			}
			if !slices.ContainsFunc(spots, func(had spot) bool { return strings.EqualFold(spell(had.key()), spell(s.key())) }) {
				spots = append(spots, s)
			}
			if len(spots) > MaxColumns {
				return nil, spec.Invalid("columns", "a list has at most %d columns", MaxColumns)
			}
		}
	}
	return spots, nil
}

func separates(r rune) bool { return isBlank(r) || r == ',' || r == ';' }

// Showing returns the schema with one more column, "chosen": a JSON object of the values at some keys.
func (s Schema) Showing(columns []string) (Schema, error) {
	spots, err := s.Language.columns(columns)
	var entries []string
	for _, at := range spots {
		entries = append(entries, constant(spell(at.key())), at.value())
	}
	s.Columns = cmp.Or(s.Columns, "*") + ", jsonb_build_object(" + strings.Join(entries, ", ") + ") AS chosen"
	return s, err
}

func (l *Language) grouping(by string) (spot, error) {
	s, err := l.named(by)
	switch {
	case strings.TrimSpace(by) == "":
		return s, spec.Invalid("group", "name a field to group by, such as %s", l.Usual[0])
	case err != nil:
		return s, spec.Invalid("group", "%s", err)
	case s.Holds == HoldsTime:
		return s, spec.Invalid("group", "%s is a time, which makes no groups", s.Name)
	}
	return s, nil
}

// spread gives each row of from once for each group that it is in, as group_key and group_value. Both are null for a row with no value.
// Values that differ only in letter case share a group, as a filter cannot tell them apart.
func (s spot) spread(from *gorm.DB) *gorm.DB {
	return from.Joins("LEFT JOIN LATERAL (SELECT lower" + asText + " AS group_key, min" + asText + " AS group_value FROM " + s.elements() +
		" WHERE " + asText + " <> '' GROUP BY 1) grouped ON true")
}

// groupOrder puts choices in their own order, numbers by size and the rest by their text.
func (s spot) groupOrder() string {
	if s.Holds == HoldsChoice {
		return "array_position('{" + strings.ToLower(strings.Join(s.Choices, ",")) + "}'::text[], group_key)"
	}
	return strings.ReplaceAll(asDecimal, asText, "group_key") + ", group_key"
}

// matching narrows from to a list's rows, and returns their order.
func (s Schema) matching(from *gorm.DB, list List) (*gorm.DB, string, error) {
	condition, err := s.Condition(list.Filter)
	if err != nil {
		return nil, "", err
	}
	keys, err := s.sortKeys(list.Sort)
	return from.Where(condition), orderOf(keys), err
}

// Groups counts a list's rows by their values at a key. A row with several values is in several groups.
// The list's limit is on the groups.
func Groups(from *gorm.DB, schema Schema, list List, by string) (page models.Page[models.Grouping], _ error) {
	s, err := schema.Language.grouping(by)
	if err != nil {
		return page, err
	}
	matching, order, err := schema.matching(from, list)
	if err != nil {
		return page, err
	}
	var rows []struct {
		Value         string
		Count, Groups int64
		Members       models.Strings
	}
	err = s.spread(matching).
		Select(fmt.Sprintf("COALESCE(min(group_value), '') AS value, count(*) AS count, count(*) OVER () AS groups, (array_agg(id::text ORDER BY %s))[1:%d] AS members", order, firstOfGroup)).
		Group("group_key").Order(s.groupOrder()).Limit(min(cmp.Or(list.Limit, MaxLimit), MaxLimit)).Scan(&rows).Error
	page.Items = make([]models.Grouping, len(rows))
	for i, row := range rows {
		page.Total, page.Items[i] = row.Groups, models.Grouping{Value: row.Value, Count: row.Count, Filter: s.filterFor(row.Value)}
		for _, id := range row.Members {
			page.Items[i].First = append(page.Items[i].First, uuid.MustParse(id))
		}
	}
	return page, err
}

// filterFor returns the text that selects the rows of one group.
func (s spot) filterFor(value string) string {
	term := Term{Key: s.key(), Operator: Equal, Values: []Literal{Exactly(value)}}
	if value == "" {
		term.Values = []Literal{{Text: "*"}}
	}
	return Filter{Term: &term, Not: value == ""}.Phrase()
}

// Export returns all of a list's rows as CSV. With a key to group by, that comes first and orders them;
// with that and no columns, each line counts a group. The caller closes it.
func Export(from *gorm.DB, schema Schema, list List, columns []string, by string) (io.ReadCloser, error) {
	spots, err := schema.Language.columns(columns)
	if err != nil {
		return nil, err
	}
	matching, order, err := schema.matching(from, list)
	if err != nil {
		return nil, err
	}
	var header, cells []string
	if by != "" {
		group, err := schema.Language.grouping(by)
		if err != nil {
			return nil, err
		}
		matching, header, cells = group.spread(matching), keysOf([]spot{group}), []string{"COALESCE(group_value, '')"}
		if len(spots) == 0 {
			return CSV(append(header, "count"), matching.Select("COALESCE(min(group_value), ''), count(*)").Group("group_key").Order(group.groupOrder()))
		}
		order = group.groupOrder() + ", " + order
		if spots = slices.DeleteFunc(spots, func(s spot) bool { return spell(s.key()) == header[0] }); len(spots) == 0 {
			return CSV(header, matching.Select(cells[0]+" AS cell").Order(order))
		}
	}
	for i, s := range spots {
		cells = append(cells, fmt.Sprintf("%s AS cell%d", s.text(), i))
	}
	return CSV(append(header, keysOf(spots)...), matching.Select(strings.Join(cells, ", ")).Order(order))
}
