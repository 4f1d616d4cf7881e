package query

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"drover/models"
	"drover/models/spec"
)

// The codes of the refusals of a Query or Stat, which are Cloudforet's names for them.
const (
	CodeQuery       = "ERROR_DB_QUERY"
	CodeRequired    = "ERROR_REQUIRED_PARAMETER"
	CodeValueType   = "ERROR_OPERATOR_VALUE_TYPE"
	CodeListType    = "ERROR_OPERATOR_LIST_VALUE_TYPE"
	CodeMappingType = "ERROR_OPERATOR_DICT_VALUE_TYPE"
	CodeBooleanType = "ERROR_OPERATOR_BOOLEAN_TYPE"
)

const (
	// maxPatterns stays below the 32 that PostgreSQL keeps compiled, or it would compile each for every row.
	maxPatterns = 30
	maxWords    = 50
)

func refuse(code, format string, args ...any) error {
	return &models.Refusal{Reason: models.Invalid, Code: code, Message: fmt.Sprintf(format, args...)}
}

// faultIn returns a fault in a request as a refusal that says in which part it is. Nil stays nil.
func faultIn(err error, format string, args ...any) error {
	if err == nil {
		return nil
	}
	code := CodeQuery
	if refusal, ok := errors.AsType[*models.Refusal](err); ok {
		code = refusal.Code
	}
	return refuse(code, "%s: %s", fmt.Sprintf(format, args...), err)
}

// operand is the kind of value that one of Cloudforet's operators takes.
type operand int

const (
	oneValue operand = iota
	oneScalar
	valueList
	scalarList
	oneBoolean
	oneMapping
	oneTime
	oneTimeDiff
)

// operators gives each of Cloudforet's operators its place in the tree.
var operators = map[string]struct {
	is      Operator
	takes   operand
	negated bool
}{
	"eq":             {Equal, oneValue, false},
	"not":            {Equal, oneValue, true},
	"lt":             {Less, oneScalar, false},
	"lte":            {AtMost, oneScalar, false},
	"gt":             {Greater, oneScalar, false},
	"gte":            {AtLeast, oneScalar, false},
	"in":             {Equal, valueList, false},
	"not_in":         {Equal, valueList, true},
	"exists":         {Exists, oneBoolean, false},
	"match":          {HasItem, oneMapping, false},
	"contain":        {Contains, oneScalar, false},
	"not_contain":    {Contains, oneScalar, true},
	"contain_in":     {Contains, scalarList, false},
	"not_contain_in": {Contains, scalarList, true},
	"regex":          {Matches, oneScalar, false},
	"regex_in":       {Matches, scalarList, false},
	"datetime_lt":    {Less, oneTime, false},
	"datetime_lte":   {AtMost, oneTime, false},
	"datetime_gt":    {Greater, oneTime, false},
	"datetime_gte":   {AtLeast, oneTime, false},
	"timediff_lt":    {Less, oneTimeDiff, false},
	"timediff_lte":   {AtMost, oneTimeDiff, false},
	"timediff_gt":    {Greater, oneTimeDiff, false},
	"timediff_gte":   {AtLeast, oneTimeDiff, false},
}

var operatorNames = slices.Sorted(maps.Keys(operators))

func chooseOperator(name string, allowed []string) (string, error) {
	name, err := spec.Choose(models.Text(name, maxKeyLength), allowed)
	if err != nil {
		return "", fmt.Errorf("the operator %w", err)
	}
	return name, nil
}

// parse checks a condition on the value at a place.
func (c Condition) parse(at place, allowed []string, now time.Time) (Comparison, error) {
	name, err := chooseOperator(c.Operator, allowed)
	if err != nil {
		return Comparison{}, err
	}
	op := operators[name]
	out := Comparison{Key: c.Key, Operator: op.is, Negated: op.negated}
	if out.Operands, err = op.takes.check(name, c.Value); err != nil {
		return out, err
	}
	switch timed := op.takes == oneTime || op.takes == oneTimeDiff; {
	case op.is == Exists:
		out.Operands, out.Negated = nil, c.Value.Text() == "false"
	case timed && at.field.shape != Instant:
		err = fmt.Errorf("%s is for times, and %s holds none", name, spec.Quote(c.Key))
	case op.takes == oneTimeDiff:
		out.Operands[0], err = readTimeDiff(c.Value.Text(), now)
	case at.field.shape == Instant && op.is != Contains && op.is != Matches:
		for i := 0; i < len(out.Operands) && err == nil; i++ {
			if !out.Operands[i].IsZero() {
				out.Operands[i], err = readTime(out.Operands[i].Text())
			}
		}
	}
	return out, err
}

// check returns the values that the operator of this name was given.
func (o operand) check(name string, given spec.Value) ([]spec.Value, error) {
	kind, values := given.Kind(), []spec.Value{given}
	if o == valueList || o == scalarList {
		values = slices.Clone(given.Items())
	}
	switch {
	case (o == valueList || o == scalarList) && kind != spec.List:
		return nil, refuse(CodeListType, "%s takes a list, not %s", name, kind)
	case o == scalarList && len(values) == 0:
		return nil, refuse(CodeListType, "%s takes a list that is not empty", name)
	case o == oneBoolean && kind != spec.Boolean:
		return nil, refuse(CodeBooleanType, "%s takes true or false, not %s", name, kind)
	case o == oneMapping && kind != spec.Object:
		return nil, refuse(CodeMappingType, "%s takes a mapping, not %s", name, kind)
	case len(values) > maxValues:
		return nil, fmt.Errorf("a filter takes at most %d values", maxValues)
	}
	for _, value := range values {
		switch kind := value.Kind(); {
		case kind == spec.List, (kind == spec.Null || kind == spec.Object) && o != oneValue && o != valueList && o != oneMapping:
			return nil, refuse(CodeValueType, "%s cannot compare with %s", name, kind)
		case len(value.Text()) > maxValueLength:
			return nil, fmt.Errorf("a value has at most %d bytes", maxValueLength)
		}
	}
	for key, value := range given.Fields() {
		if o == oneMapping && (isMongoOperator(key) || value.Kind() == spec.List || slices.ContainsFunc(value.Fields().Names(), isMongoOperator)) {
			return nil, refuse(CodeValueType, "%s takes one value for each key, and no operators", name)
		}
	}
	return values, nil
}

func isMongoOperator(name string) bool { return strings.HasPrefix(name, "$") }

// filter parses the parts of a request that choose rows.
func (c Catalogue) filter(q Query, now time.Time) (tree Filter, err error) {
	if len(q.Filter)+len(q.FilterOr) > maxFilters {
		return tree, refuse(CodeQuery, "a query takes at most %d filters", maxFilters)
	}
	patterns := 0
	leaf := func(condition Condition) (Filter, error) {
		at, err := c.locate(condition.Key)
		if err != nil {
			return Filter{}, err
		}
		is, err := condition.parse(at, operatorNames, now)
		if err != nil {
			return Filter{}, err
		}
		if is.Operator == Matches {
			if patterns += len(is.Operands); patterns > maxPatterns {
				return Filter{}, fmt.Errorf("a query takes at most %d patterns", maxPatterns)
			}
		}
		// Building it here lets a fault name its filter.
		_, err = c.comparison(is)
		return Filter{Is: &is}, err
	}
	var allErr, anyErr error
	tree.All, allErr = parseEach("filter", q.Filter, leaf)
	tree.Any, anyErr = parseEach("filter_or", q.FilterOr, leaf)
	if err := cmp.Or(allErr, anyErr); err != nil {
		return tree, err
	}
	for _, name := range q.Equal.Names() {
		if value := q.Equal[name]; value.Text() != "" && !value.Equal(spec.BoolValue(false)) {
			equal, err := leaf(Condition{name, "eq", value})
			if err != nil {
				return tree, faultIn(err, "%s", name)
			}
			tree.All = append(tree.All, equal)
		}
	}
	keyword, err := c.keyword(q.Keyword)
	tree.All = append(tree.All, keyword)
	return tree, faultIn(err, "keyword")
}

// parseEach parses the items of a list in a request, up to the first that has a fault.
func parseEach[In, Out any](list string, items []In, parse func(In) (Out, error)) (all []Out, err error) {
	if len(items) > maxFilters {
		return nil, refuse(CodeQuery, "%s takes at most %d items", list, maxFilters)
	}
	for i, item := range items {
		parsed, err := parse(item)
		if err != nil {
			return nil, faultIn(err, "%s[%d]", list, i)
		}
		all = append(all, parsed)
	}
	return all, nil
}

// keyword holds for rows with any of its words in any of the Keywords fields.
func (c Catalogue) keyword(text string) (tree Filter, err error) {
	var words []spec.Value
	for word := range strings.FieldsSeq(text) {
		if words = append(words, spec.StringValue(word)); len(words) > maxWords || len(text) > maxValueLength {
			return tree, fmt.Errorf("it has at most %d words and %d bytes", maxWords, maxValueLength)
		}
	}
	for i := 0; i < len(c.Keywords) && len(words) > 0; i++ {
		tree.Any = append(tree.Any, Filter{Is: &Comparison{Key: c.Keywords[i], Operator: Contains, Operands: words}})
	}
	return tree, nil
}
