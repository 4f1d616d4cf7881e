package template

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"drover/models/spec"
)

// cleanConstraints refuses constraints that cannot apply or cannot be met.
func cleanConstraints(p *spec.Parameter) error {
	var errs spec.Errors
	only := func(key string, set bool, types ...spec.ParameterType) {
		if set && !slices.Contains(types, p.Type) {
			errs.Add(key, "does not apply to a parameter of Type %s", p.Type)
		}
	}
	only("AllowedPattern", p.AllowedPattern != "", spec.TypeString, spec.TypeNumber, spec.TypeList)
	only("MinLength", p.MinLength != nil, spec.TypeString, spec.TypeList)
	only("MaxLength", p.MaxLength != nil, spec.TypeString, spec.TypeList)
	only("MinValue", p.MinValue != nil, spec.TypeNumber)
	only("MaxValue", p.MaxValue != nil, spec.TypeNumber)
	if _, err := wholePattern(p.AllowedPattern); err != nil {
		errs.Add("AllowedPattern", "%s", err)
	}
	switch {
	case p.MinLength != nil && *p.MinLength < 0:
		errs.Add("MinLength", "cannot be negative")
	case p.MaxLength != nil && *p.MaxLength < 0:
		errs.Add("MaxLength", "cannot be negative")
	case p.MinLength != nil && p.MaxLength != nil && *p.MinLength > *p.MaxLength:
		errs.Add("MinLength", "is more than MaxLength")
	}
	if p.MinValue != nil && p.MaxValue != nil && *p.MinValue > *p.MaxValue {
		errs.Add("MinValue", "is more than MaxValue")
	}
	// A List's AllowedValues are for its items, which have no declared type.
	for i := 0; i < len(p.AllowedValues) && p.Type != spec.TypeList; i++ {
		if v, err := convert(p.Type, p.AllowedValues[i]); err != nil {
			errs.Add(fmt.Sprintf("AllowedValues[%d]", i), "%s", err)
		} else {
			p.AllowedValues[i] = v
		}
	}
	return errs.Err()
}

// wholePattern returns a test of whether pattern matches all of a text. The empty
// pattern allows anything.
func wholePattern(pattern string) (func(string) bool, error) {
	if pattern == "" {
		return func(string) bool { return true }, nil
	}
	re, err := regexp.Compile(pattern)
	if err != nil {
		return nil, err
	}
	re.Longest()
	return func(text string) bool { return slices.Equal(re.FindStringIndex(text), []int{0, len(text)}) }, nil
}

// constrain checks a value that has p's type, and returns it as AllowedValues spells it.
func constrain(p spec.Parameter, v spec.Value) (spec.Value, error) {
	matches, err := wholePattern(p.AllowedPattern)
	if err != nil {
		return v, err
	}
	items, allowed := []spec.Value{v}, newAllowedSet(p)
	if p.Type == spec.TypeList {
		items = slices.Clone(v.Items())
	}
	for i := range items {
		if items[i], err = allowed.choose(items[i]); err != nil {
			return v, err
		}
		if text := items[i].Text(); !matches(text) {
			return v, fmt.Errorf("%s does not match the pattern %s", spec.Quote(text), p.AllowedPattern)
		}
	}
	if p.Type == spec.TypeList {
		return spec.ListValue(items...), checkLength(p, len(items), "items")
	}
	if v = items[0]; p.Type == spec.TypeNumber {
		return v, checkRange(p, v.Text())
	}
	return v, checkLength(p, utf8.RuneCountInString(v.Text()), "characters")
}

func checkLength(p spec.Parameter, length int, unit string) error {
	switch {
	case p.MinLength != nil && length < *p.MinLength:
		return fmt.Errorf("must have at least %d %s, not %d", *p.MinLength, unit, length)
	case p.MaxLength != nil && length > *p.MaxLength:
		return fmt.Errorf("must have at most %d %s, not %d", *p.MaxLength, unit, length)
	}
	return nil
}

func checkRange(p spec.Parameter, digits string) error {
	n, _ := strconv.ParseFloat(digits, 64) // too large a number reads as infinity, which compares rightly
	switch {
	case p.MinValue != nil && n < *p.MinValue:
		return fmt.Errorf("must be at least %s, not %s", strconv.FormatFloat(*p.MinValue, 'f', -1, 64), digits)
	case p.MaxValue != nil && n > *p.MaxValue:
		return fmt.Errorf("must be at most %s, not %s", strconv.FormatFloat(*p.MaxValue, 'f', -1, 64), digits)
	}
	return nil
}

// allowedSet holds AllowedValues by their text. It also knows each by a loose
// spelling, which leads to null if two of them share it.
type allowedSet struct {
	texts        []string
	exact, loose spec.Values
	numbers      bool
}

func newAllowedSet(p spec.Parameter) allowedSet {
	s := allowedSet{exact: spec.Values{}, loose: spec.Values{}, numbers: p.Type == spec.TypeNumber}
	for _, v := range p.AllowedValues {
		text := v.Text()
		if _, repeated := s.exact[text]; repeated {
			continue
		}
		s.texts, s.exact[text] = append(s.texts, text), v
		if _, shared := s.loose[s.loosen(text)]; shared {
			v = spec.Value{}
		}
		s.loose[s.loosen(text)] = v
	}
	return s
}

// loosen drops letter case, stray spaces, and the zeros that end a number's fraction.
func (s allowedSet) loosen(text string) string {
	text = strings.ToLower(strings.TrimSpace(text))
	if s.numbers && strings.Contains(text, ".") && !strings.Contains(text, "e") {
		return strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	return text
}

func (s allowedSet) choose(v spec.Value) (spec.Value, error) {
	if len(s.texts) == 0 {
		return v, nil
	}
	text := v.Text()
	if allowed, ok := s.exact[text]; ok {
		return allowed, nil
	}
	if allowed := s.loose[s.loosen(text)]; !allowed.IsZero() {
		return allowed, nil
	}
	return v, fmt.Errorf("%s is not one of the AllowedValues: %s", spec.Quote(text), spec.Offer(s.texts))
}
