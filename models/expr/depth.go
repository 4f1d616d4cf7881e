package expr

import (
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
	"cel.dev/cel-go/interpreter"
)

// CEL charges for a list by its length, but one that holds another many times is far larger than it took steps to make.
// So what an evaluation builds is weighed, and comparing is charged by depth.

// madeName is one that no expression can spell.
const madeName = "#made"

// weighing is one evaluation's variables, with the bytes of the lists and mappings that it has built.
type weighing struct {
	interpreter.Activation
	made int
}

func (w *weighing) ResolveName(name string) (any, bool) {
	if name == madeName {
		return &w.made, true
	}
	return w.Activation.ResolveName(name)
}

func weigh(frame *interpreter.ExecutionFrame, v ref.Val) ref.Val {
	_, collection := v.(traits.Iterable)
	// What a macro gathers is weighed an item at a time.
	if _, gathering := v.(traits.MutableLister); gathering || !collection {
		return v
	}
	found, _ := frame.ResolveName(madeName)
	made, running := found.(*int) // constants are built as the program is
	if !running {
		return v
	}
	if *made = sizeOf(v, valueBytes, *made); *made > MaxResult {
		return types.NewErr("its lists and mappings come to more than the limit of %d MiB", MaxResult>>20)
	}
	return v
}

type weighedLiteral struct {
	interpreter.InterpretableConstructor
}

func (l weighedLiteral) Exec(frame *interpreter.ExecutionFrame) ref.Val {
	return weigh(frame, l.InterpretableConstructor.Exec(frame))
}

type weighedSum struct{ interpreter.InterpretableCall }

func (s weighedSum) Exec(frame *interpreter.ExecutionFrame) ref.Val {
	return weigh(frame, s.InterpretableCall.Exec(frame))
}

// weighBuilt decorates the steps that can hold a value twice.
func weighBuilt(step interpreter.InterpretableV2) (interpreter.InterpretableV2, error) {
	switch step := step.(type) {
	case interpreter.InterpretableConstructor:
		return weighedLiteral{step}, nil
	case interpreter.InterpretableCall:
		if step.Function() == operators.Add {
			return weighedSum{step}, nil
		}
	}
	return step, nil
}

// comparing charges a step for each ten values that a comparison of lists or mappings may visit.
type comparing struct{}

func (comparing) CallCost(function, _ string, args []ref.Val, _ ref.Val) *uint64 {
	if function != operators.Equals && function != operators.NotEquals && function != operators.In {
		return nil
	}
	switch args[0].(type) {
	case traits.Iterable, *types.Optional:
		return new(uint64(1 + (sizeOf(args[0], valueBytes, 0)+sizeOf(args[1], valueBytes, 0))/(10*valueBytes)))
	}
	return nil
}

// pairwise are the functions that compare each item of their first list with each of their last.
var pairwise = []string{"sets.contains", "sets.equivalent", "sets.intersects", "distinct"}

// tooManyPairs is known before the call, which CEL would charge for only afterwards.
func tooManyPairs(args []ref.Val) bool {
	others, _ := args[len(args)-1].(traits.Sizer)
	return others != nil && int(others.Size().(types.Int))*sizeOf(args[0], valueBytes, 0)/valueBytes > 10*MaxCost
}
