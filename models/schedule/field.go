package schedule

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"drover/models/spec"
)

// The fields of a full cron line, in order.
const (
	second = iota
	minute
	hour
	day
	month
	weekday
	year
)

// sunday is the weekday's second number, after Saturday.
const sunday = 7

type field struct {
	kind     int
	name     string
	min, max int
	names    []string // of the values from min up
}

var fields = [...]field{
	{kind: second, name: "second", max: 59},
	{kind: minute, name: "minute", max: 59},
	{kind: hour, name: "hour", max: 23},
	{kind: day, name: "day of month", min: 1, max: 31},
	{kind: month, name: "month", min: 1, max: 12, names: strings.Fields(
		"january february march april may june july august september october november december")},
	{kind: weekday, name: "day of week", max: sunday, names: strings.Fields(
		"sunday monday tuesday wednesday thursday friday saturday")},
	{kind: year, name: "year", min: 1970, max: 2099},
}

// expand rewrites a field as a list without ranges, steps or names. It also
// returns the plain numbers in that list, sorted.
func (f field) expand(text string) (string, []int, error) {
	var terms []string
	var values []int
	unrestricted := false
	for term := range strings.SplitSeq(strings.ToLower(text), ",") {
		if relative, ok := f.relativeDay(term); ok {
			terms = append(terms, relative)
			continue
		}
		span, err := f.span(term)
		if err != nil {
			return "", nil, err
		}
		values = append(values, span...)
		unrestricted = unrestricted || term == "*" || term == "?"
	}
	slices.Sort(values)
	values = slices.Compact(values)
	if unrestricted {
		return "*", values, nil
	}
	for _, v := range values {
		terms = append(terms, strconv.Itoa(v))
	}
	return strings.Join(terms, ","), values, nil
}

// relativeDay reads the days that depend on the month: L, LW, 15W, 5L and 4#2.
func (f field) relativeDay(term string) (string, bool) {
	var suffixes []string
	switch f.kind {
	case day:
		if term == "l" || term == "lw" {
			return term, true
		}
		suffixes = []string{"w"}
	case weekday:
		suffixes = []string{"l", "#1", "#2", "#3", "#4", "#5"}
	}
	for _, suffix := range suffixes {
		if text, ok := strings.CutSuffix(term, suffix); ok {
			v, err := f.value(text)
			return strconv.Itoa(v) + suffix, err == nil
		}
	}
	return "", false
}

// span lists the values of *, a or a-b, each with or without /step.
func (f field) span(term string) ([]int, error) {
	bounds, stepText, stepped := strings.Cut(term, "/")
	first, last, err := f.bounds(bounds, stepped)
	if err != nil {
		return nil, err
	}
	step := 1
	if stepped {
		if step, err = strconv.Atoi(stepText); err != nil || step < 1 || step > f.max {
			return nil, fmt.Errorf("the step in %s must be from 1 to %d", spec.Quote(term), f.max)
		}
	}
	var values []int
	for v := first; v <= last; v += step {
		if f.kind == weekday {
			values = append(values, v%sunday)
		} else {
			values = append(values, v)
		}
	}
	return values, nil
}

func (f field) bounds(text string, stepped bool) (first, last int, err error) {
	if text == "*" || text == "?" {
		return f.min, f.max, nil
	}
	from, to, ranged := strings.Cut(text, "-")
	if first, err = f.value(from); err != nil {
		return 0, 0, err
	}
	switch {
	case ranged:
		last, err = f.value(to)
	case stepped && f.kind == weekday:
		last = sunday - 1
	case stepped:
		last = f.max
	default:
		last = first
	}
	// Sunday may open a range or close it, by either number.
	if f.kind == weekday && first > last {
		if first == sunday {
			first = 0
		} else if last == 0 {
			last = sunday
		}
	}
	if err == nil && first > last {
		err = fmt.Errorf("the range %s runs backwards: write it as two ranges with a comma between", spec.Quote(text))
	}
	return first, last, err
}

func (f field) value(text string) (int, error) {
	for i, name := range f.names {
		if len(text) >= 3 && strings.HasPrefix(name, text) {
			return f.min + i, nil
		}
	}
	v, err := strconv.ParseUint(text, 10, 16)
	switch {
	case err == nil && f.min <= int(v) && int(v) <= f.max:
		return int(v), nil
	case f.names != nil:
		return 0, fmt.Errorf("%s is not a number from %d to %d, or a name such as %s", spec.Quote(text), f.min, f.max, strings.ToUpper(f.names[1][:3]))
	}
	return 0, fmt.Errorf("%s is not a number from %d to %d", spec.Quote(text), f.min, f.max)
}
