package expr

import (
	"maps"
	"slices"
	"strings"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/decls"
	"cel.dev/cel-go/common/functions"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
)

// MaxResult is how many bytes one function may make. A value counts as valueBytes, beside its text.
const (
	MaxResult  = 4 << 20
	valueBytes = 16
)

// growing are the functions whose result can be far larger than their arguments, each with a bound on it.
// CEL charges for a call only once it has returned.
var growing = map[string]func(args []ref.Val) int{
	"replace": func(args []ref.Val) int {
		return len(textOf(args[0])) + strings.Count(textOf(args[0]), textOf(args[1]))*len(textOf(args[2]))
	},
	"regex.replace": func(args []ref.Val) int { return (len(textOf(args[0])) + 1) * (len(textOf(args[2])) + 1) },
	"join":          func(args []ref.Val) int { return sizeOf(args[0], valueBytes+len(textOf(args[len(args)-1])), 0) },
	"format":        func(args []ref.Val) int { return sizeOf(args[1], valueBytes, 0) },
	"flatten":       func(args []ref.Val) int { return sizeOf(args[0], valueBytes, 0) },
}

func textOf(v ref.Val) string {
	text, _ := v.(types.String)
	return string(text)
}

// sizeOf adds v's size to a total, until that passes MaxResult. A list may hold the same large value many times.
func sizeOf(v ref.Val, each, total int) int {
	total += each + len(textOf(v))
	switch v := v.(type) {
	case types.Bytes:
		total += len(v)
	case *types.Optional:
		if v.HasValue() {
			total = sizeOf(v.GetValue(), each, total)
		}
	case traits.Iterable:
		for items := v.Iterator(); total <= MaxResult && items.HasNext() == types.True; {
			item := items.Next()
			total = sizeOf(item, each, total)
			if mapping, ok := v.(traits.Mapper); ok {
				total = sizeOf(mapping.Get(item), each, total)
			}
		}
	}
	return total
}

// boundGrowth has each growing function refuse a result that is too large, and each pairwise one too much work, before it begins.
func boundGrowth(env *cel.Env) (*cel.Env, error) {
	var bounded []cel.EnvOption
	for _, name := range slices.AppendSeq(slices.Clone(pairwise), maps.Keys(growing)) {
		function, bound := env.Functions()[name], growing[name]
		bindings, err := function.Bindings()
		if err != nil {
			return nil, err
		}
		for _, overload := range function.OverloadDecls() {
			original := bindings[slices.IndexFunc(bindings, func(b *functions.Overload) bool { return b.Operator == overload.ID() })]
			// The library's flatten checks its own arguments, since it takes lists of any depth.
			declare, unguarded := cel.Overload, decls.DisableTypeGuards(name == "flatten")
			if overload.IsMemberFunction() {
				declare = cel.MemberOverload
			}
			bounded = append(bounded, cel.Function(name, unguarded, declare(overload.ID(), overload.ArgTypes(), overload.ResultType(), cel.FunctionBinding(func(args ...ref.Val) ref.Val {
				switch {
				case bound == nil && tooManyPairs(args):
					return types.WrapErr(errTooCostly)
				case bound != nil && bound(args) > MaxResult:
					return types.NewErr("%s could make more than the limit of %d MiB", name, MaxResult>>20)
				case original.Function != nil:
					return original.Function(args...)
				case len(args) == 1:
					return original.Unary(args[0])
				}
				return original.Binary(args[0], args[1])
			}))))
		}
	}
	return env.Extend(bounded...)
}
