package hanlon

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"drover/models"
	"drover/models/spec"
)

// maxFilter is the longest filter_str, in bytes.
const maxFilter = 4096

// filter is a filter_str. It can name any key of the full object, and so is applied to that and not in SQL.
type filter []term

// term is one name=value. It has a pattern, or words of which the field needs one or all.
type term struct {
	path    []string
	pattern *regexp.Regexp
	words   []string
	all     bool
}

// nextTerm finds where a term starts. A space counts, since that is what a bare + in a URL means;
// one without a name after it is part of a value, as in regex:a+.
var nextTerm = regexp.MustCompile(`(?:^|[+ ] *)([@\w][@\w.-]*) *=`)

func parseFilter(text string) (terms filter, err error) {
	text = strings.TrimSpace(text)
	if len(text) > maxFilter {
		return nil, spec.Invalid(filterParam, "it is longer than the limit of %d bytes", maxFilter)
	}
	starts := nextTerm.FindAllStringSubmatchIndex(text, -1)
	if text != "" && (len(starts) == 0 || starts[0][0] != 0) {
		return nil, spec.Invalid(filterParam, "write name=value, with + between terms")
	}
	blank, err := tree(objectOf(models.ActiveModelDetail{}))
	if err != nil {
		return nil, err
	}
	for i, at := range starts {
		name, end := text[at[2]:at[3]], len(text)
		if i+1 < len(starts) {
			end = starts[i+1][0]
		}
		t, err := parseTerm(blank, name, strings.TrimSpace(text[at[1]:end]))
		if err != nil {
			return nil, spec.Invalid(filterParam, "%s: %s", name, err)
		}
		terms = append(terms, t)
	}
	return terms, nil
}

// parseTerm checks the name against a blank object, so that a slip is an error whatever the list holds.
func parseTerm(blank spec.Value, name, value string) (t term, err error) {
	field, isFact := blank, false
	for key := range strings.SplitSeq(name, ".") {
		if !isFact {
			if field.Kind() != spec.Object {
				return t, fmt.Errorf("%s has no fields", t.path[len(t.path)-1])
			}
			if key, err = spec.Choose("@"+strings.TrimPrefix(key, "@"), field.Fields().Names()); err != nil {
				return t, err
			}
			field, isFact = field.Fields()[key], key == "@attributes_hash"
		}
		t.path = append(t.path, key)
	}
	if pattern, ok := strings.CutPrefix(value, "regex:"); ok {
		t.pattern, err = regexp.Compile(pattern)
		return t, err
	}
	separator := "|"
	if t.all = strings.Contains(value, "&"); t.all {
		separator = "&"
	}
	switch {
	case t.all && strings.Contains(value, "|"):
		return t, errors.New("a value takes & or |, not both")
	case t.all && !isFact && field.Kind() != spec.List:
		return t, errors.New("& goes only with a list")
	}
	for word := range strings.SplitSeq(value, separator) {
		t.words = append(t.words, strings.TrimSpace(word))
	}
	return t, nil
}

// tree returns the object as a client sees it.
func tree(a ActiveModel) (whole spec.Value, err error) {
	text, err := json.Marshal(a)
	if err == nil {
		err = json.Unmarshal(text, &whole)
	}
	return whole, err
}

func (f filter) passes(a ActiveModel) (bool, error) {
	whole, err := tree(a)
	return err == nil && !slices.ContainsFunc(f, func(t term) bool { return !t.holds(whole) }), err
}

func (t term) holds(field spec.Value) bool {
	for _, key := range t.path {
		field = field.Fields()[key]
	}
	items := field.Items()
	if field.Kind() != spec.List && !field.IsZero() {
		items = []spec.Value{field}
	}
	has := func(word string) bool {
		return slices.ContainsFunc(items, func(item spec.Value) bool { return item.Text() == word })
	}
	switch {
	case t.pattern != nil:
		return slices.ContainsFunc(items, func(item spec.Value) bool { return t.pattern.MatchString(item.Text()) })
	case t.all:
		return !slices.ContainsFunc(t.words, func(word string) bool { return !has(word) })
	default:
		return slices.ContainsFunc(t.words, has)
	}
}
