// Package expr compiles and evaluates the CEL expressions that people write over a node.
package expr

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
	"cel.dev/cel-go/ext"
	"cel.dev/cel-go/interpreter"
	lru "github.com/hashicorp/golang-lru/v2"

	"drover/models/spec"
)

// Limits on one expression.
const (
	// MaxLength is in characters.
	MaxLength = 16 << 10
	// MaxDepth is how deeply brackets and operators may nest.
	MaxDepth = 100
	// MaxCost is in CEL's units, about one for each step of one evaluation.
	MaxCost = 100_000
)

var errTooCostly = fmt.Errorf("it takes more than the limit of %d steps", MaxCost)

var environment = sync.OnceValues(func() (*cel.Env, error) {
	mapping := cel.MapType(cel.StringType, cel.DynType)
	return cel.NewEnv(
		cel.Variable("facts", mapping), cel.Variable("node", mapping),
		cel.OptionalTypes(), cel.CrossTypeNumericComparisons(true),
		ext.Strings(), ext.Lists(), ext.Sets(), ext.Math(), ext.Regex(), ext.Network(),
		cel.ASTValidators(cel.ValidateRegexLiterals()),
		cel.ParserRecursionLimit(MaxDepth),
		boundGrowth,
	)
})

// compiled is a program with the type that it is known to give.
type compiled struct {
	program cel.Program
	gives   *cel.Type
	// reads lists the variables that it uses.
	reads []string
	// wider says that it may have variables beyond node and facts.
	wider bool
}

// programs spares each batch of nodes the compiling of every rule.
var programs, _ = lru.New[string, compiled](2048) // it fails only for a size below 1

var (
	identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	// typeNames are identifiers that CEL has taken.
	typeNames = []string{"bool", "bytes", "double", "dyn", "int", "list", "map", "null_type", "optional_type", "string", "type", "uint"}
	kindTypes = map[spec.Kind]*cel.Type{
		spec.Null: cel.DynType, spec.Number: cel.DynType, spec.String: cel.StringType, spec.Boolean: cel.BoolType,
		spec.List: cel.ListType(cel.DynType), spec.Object: cel.MapType(cel.StringType, cel.DynType),
	}
)

func compile(text string, variables map[string]spec.Kind) (compiled, error) {
	key := text
	if variables != nil {
		key = fmt.Sprint(variables, "\x00", text)
	}
	if c, ok := programs.Get(key); ok {
		return c, nil
	}
	if length := utf8.RuneCountInString(text); length > MaxLength {
		return compiled{}, fmt.Errorf("it has %d characters, and the limit is %d", length, MaxLength)
	}
	env, err := environment()
	var declarations []cel.EnvOption
	var names []string
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		if identifier.MatchString(name) && !slices.Contains(typeNames, name) {
			declarations, names = append(declarations, cel.Variable(name, kindTypes[variables[name]])), append(names, name)
		}
	}
	if err == nil && len(declarations) > 0 {
		env, err = env.Extend(declarations...)
	}
	if err != nil {
		return compiled{}, err
	}
	ast, issues := env.Parse(text)
	if issues.Err() != nil && strings.Contains(text, noBreakSpace) {
		text = plainSpaces(text)
		ast, issues = env.Parse(text)
	}
	if issues.Err() == nil {
		untypeVariables(ast.NativeRep())
		ast, issues = env.Check(ast)
	}
	if issues.Err() != nil {
		return compiled{}, explain(text, issues.Errors()[0], variables != nil)
	}
	program, err := env.Program(ast, cel.CostLimit(MaxCost), cel.CostTracking(comparing{}), cel.CustomDecoratorV2(weighBuilt), cel.EvalOptions(cel.OptOptimize))
	if err != nil {
		return compiled{}, err
	}
	c := compiled{program: program, gives: ast.OutputType(), wider: variables != nil}
	for _, reference := range ast.NativeRep().ReferenceMap() {
		name := reference.Name
		if (name == "node" || name == "facts" || slices.Contains(names, name)) && !slices.Contains(c.reads, name) {
			c.reads = append(c.reads, name)
		}
	}
	programs.Add(key, c)
	return c, nil
}

func (c compiled) mayGive(kinds ...types.Kind) bool {
	for _, kind := range kinds {
		if c.gives.Kind() == kind {
			return true
		}
	}
	return c.gives.Kind() == types.DynKind
}

func (c compiled) evaluate(variables interpreter.Activation) (ref.Val, error) {
	result, _, err := c.program.Eval(&weighing{Activation: variables})
	if err == nil {
		return result, nil
	}
	key, missing := strings.CutPrefix(err.Error(), "no such key: ")
	noun := "fact"
	if c.wider {
		noun = "value"
	}
	switch {
	case missing && c.wider:
		return nil, fmt.Errorf("there is no key %s: test for it with has()", spec.Quote(key))
	case missing:
		return nil, fmt.Errorf("there is no fact %s", spec.Quote(key))
	case errors.As(err, &interpreter.EvalCancelledError{}):
		return nil, errTooCostly
	case strings.HasPrefix(err.Error(), "no such overload"):
		return nil, fmt.Errorf("a %s is not of the type that its operator needs; convert it with int(), double() or string()", noun)
	}
	return nil, err
}

// Condition is an expression that is true or false.
type Condition struct{ compiled }

// NewCondition compiles a condition. The error says where its first fault is.
func NewCondition(text string) (*Condition, error) { return NewConditionWith(text, nil) }

// NewConditionWith compiles a condition that has further variables, each of a
// kind, or of any if that is spec.Null. Names that CEL cannot spell are passed over.
func NewConditionWith(text string, variables map[string]spec.Kind) (*Condition, error) {
	c, err := compile(text, variables)
	if err != nil {
		return nil, err
	}
	if !c.mayGive(types.BoolKind) {
		return nil, errNotCondition(c.gives.String())
	}
	return &Condition{c}, nil
}

func errNotCondition(gives string) error {
	return fmt.Errorf("this must be true or false, but gives a value of type %s", gives)
}

// Reads lists the variables that the condition uses, in no order.
func (c *Condition) Reads() []string { return c.reads }

// Holds reports whether the condition is true of a subject.
func (c *Condition) Holds(s *Subject) (bool, error) {
	result, err := c.evaluate(s.forArithmetic())
	if err != nil {
		return false, err
	}
	holds, ok := result.(types.Bool)
	if !ok {
		return false, errNotCondition(result.Type().TypeName())
	}
	return bool(holds), nil
}

// Words is an expression that gives text, a number or a truth value, or a list of those.
type Words struct{ compiled }

// NewWords compiles such an expression. The error says where its first fault is.
func NewWords(text string) (*Words, error) {
	c, err := compile(text, nil)
	if err != nil {
		return nil, err
	}
	if !c.mayGive(types.StringKind, types.IntKind, types.UintKind, types.DoubleKind, types.BoolKind, types.ListKind, types.OpaqueKind) {
		return nil, errNotWords(c.gives.String())
	}
	return &Words{c}, nil
}

func errNotWords(gives string) error {
	return fmt.Errorf("this must be text, a number or a list of those, but gives a value of type %s", gives)
}

// Of returns what the expression gives for a subject, as text. Null and an empty optional give nothing.
func (w *Words) Of(s *Subject) ([]string, error) {
	result, err := w.evaluate(s.forSpelling())
	if err != nil {
		return nil, err
	}
	if sizeOf(result, valueBytes, 0) > MaxResult {
		return nil, fmt.Errorf("it gives more than the limit of %d MiB", MaxResult>>20)
	}
	return appendWords(nil, result)
}

func appendWords(words []string, value ref.Val) (_ []string, err error) {
	switch v := value.(type) {
	case types.Null:
		return words, nil
	case *types.Optional:
		if !v.HasValue() {
			return words, nil
		}
		return appendWords(words, v.GetValue())
	case traits.Lister:
		for items := v.Iterator(); items.HasNext() == types.True && err == nil; {
			words, err = appendWords(words, items.Next())
		}
		return words, err
	}
	text, ok := value.ConvertToType(types.StringType).(types.String)
	if !ok {
		return nil, errNotWords(value.Type().TypeName())
	}
	return append(words, string(text)), nil
}
