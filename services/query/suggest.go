package query

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"gorm.io/gorm"

	"drover/models"
	"drover/models/spec"
)

const (
	maxSuggestions = 100
	// sampledRows is how many of the newest rows the names of entries come from, however many there are.
	sampledRows = 500
	// longestSuggested keeps a note or a certificate out of a menu.
	longestSuggested = 120
)

// Suggest returns ways to go on with the start of a filter: fields, their entries, or values that the rows of from have.
func (l *Language) Suggest(from *gorm.DB, text string) ([]models.Suggestion, error) {
	p := &parser{language: l, text: []rune(text)}
	if p.whole(); p.open == nil {
		if len(text) > maxPhrase || strings.TrimRight(text, " (-!|") == text && text != "" {
			return []models.Suggestion{}, nil
		}
		p.open = &Term{Values: []Literal{{At: len(p.text)}}}
	}
	typed := p.open.Values[0]
	before := string(p.text[:typed.At])
	if len(p.open.Key) == 0 {
		return l.suggestKeys(from, before, typed.Text, ":")
	}
	found := []models.Suggestion{}
	s, err := l.spot(p.open.Key)
	if err != nil {
		return found, nil //nolint:nilerr // the list says what is wrong with a field; here it only has no values
	}
	values, err := s.suggestValues(from, l.Noun, typed.Text)
	for _, v := range values {
		v.Text = before + Exactly(v.Label).String()
		if s.Holds == HoldsTime {
			v.Text = before + v.Label
		}
		found = append(found, v)
	}
	return found, err
}

// SuggestColumns is Suggest for a list of keys with commas between them.
func (l *Language) SuggestColumns(from *gorm.DB, text string) ([]models.Suggestion, error) {
	start := strings.LastIndexAny(text, ", ") + 1
	return l.suggestKeys(from, text[:start], text[start:], "")
}

// suggestKeys offers the keys that have typed in them, those that start with it first. Sign follows one that has no entries.
func (l *Language) suggestKeys(from *gorm.DB, before, typed, sign string) ([]models.Suggestion, error) {
	found, typed := []models.Suggestion{}, strings.ToLower(typed)
	offer := func(key, help string, nested bool) {
		if strings.Contains(unquoted(key), unquoted(typed)) {
			if nested {
				key += "."
			} else {
				key += sign
			}
			found = append(found, models.Suggestion{Text: before + key, Label: key, Help: help, Partial: nested || sign != ""})
		}
	}
	var parents []spot
	if dot := strings.LastIndex(typed, "."); dot >= 0 {
		if s, err := l.named(typed[:dot]); err == nil && s.Holds == HoldsJSON {
			parents, typed = []spot{s}, strings.ToLower(spell(s.key()))+typed[dot:]
		}
	} else {
		for i, t := range l.Traits {
			if offer(t.Name, t.Help, t.Holds == HoldsJSON); t.Holds == HoldsJSON && len(typed) > 1 && !strings.Contains(t.Name, typed) {
				parents = append(parents, spot{Trait: &l.Traits[i]})
			}
		}
	}
	for _, parent := range parents {
		entries, err := parent.entries(from)
		if err != nil {
			return nil, err
		}
		for _, e := range entries {
			offer(spell(append(parent.key(), e.Name)), e.Example, e.Nested)
		}
	}
	late := func(s models.Suggestion) int { return min(strings.Index(unquoted(s.Label), unquoted(typed)), 1) }
	slices.SortStableFunc(found, func(a, b models.Suggestion) int { return cmp.Compare(late(a), late(b)) })
	return found[:min(len(found), maxSuggestions)], nil
}

func unquoted(key string) string { return strings.ToLower(strings.ReplaceAll(key, `"`, "")) }

type entry struct {
	Name, Example string
	Nested        bool
}

// entries returns the names that the newest rows have at the spot.
func (s spot) entries(from *gorm.DB) (found []entry, err error) {
	from = from.Session(&gorm.Session{})
	err = from.Session(&gorm.Session{NewDB: true}).Raw(`
		SELECT min(e.key) AS name, bool_or(jsonb_typeof(e.value) = 'object' OR COALESCE(jsonb_typeof(e.value -> 0) = 'object', false)) AS nested,
			COALESCE(mode() WITHIN GROUP (ORDER BY left(e.value #>> '{}', 60)) FILTER (WHERE jsonb_typeof(e.value) NOT IN ('object', 'array')), '') AS example
		FROM (?) sample, LATERAL (SELECT v FROM `+s.elements()+`) held, jsonb_each(CASE WHEN jsonb_typeof(v) = 'object' THEN v END) e
		WHERE length(e.key) BETWEEN 1 AND ? GROUP BY lower(e.key) ORDER BY count(*) DESC, 1 LIMIT ?`,
		from.Order("created_at DESC").Limit(sampledRows), longestSuggested, MaxLimit).Scan(&found).Error
	return found, err
}

func (s spot) suggestValues(from *gorm.DB, noun, typed string) (found []models.Suggestion, err error) {
	fixed := map[Holding][]string{HoldsChoice: s.Choices, HoldsFlag: {"true", "false"}, HoldsTime: {"1h", "24h", "7d", "30d"}}[s.Holds]
	for _, value := range fixed {
		if strings.Contains(strings.ToLower(value), strings.ToLower(typed)) {
			found = append(found, models.Suggestion{Label: value})
		}
	}
	if fixed != nil {
		return found, nil
	}
	var rows []struct {
		Value string
		Count int
	}
	typed = models.Text(typed, spec.MaxName)
	err = s.spread(from).Where("strpos(group_key, lower(?)) > 0 AND length(group_key) <= ?", typed, longestSuggested).
		Select("min(group_value) AS value, count(*) AS count, starts_with(group_key, lower(?)) AS early", typed).
		Group("group_key").Order("early DESC, count DESC, group_key").Limit(maxSuggestions).Scan(&rows).Error
	for _, row := range rows {
		found = append(found, models.Suggestion{Label: row.Value, Help: english.Plural(row.Count, noun, "")})
	}
	return found, err
}
