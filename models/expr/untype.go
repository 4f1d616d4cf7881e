package expr

import (
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/overloads"
)

// untypeVariables puts dyn() around what each macro binds. Otherwise a type can double from
// one macro to the next, as in .map(a, {a: a}), and checking twenty of those takes minutes.
func untypeVariables(tree *ast.AST) {
	factory, id := ast.NewExprFactory(), ast.MaxID(tree)
	ast.PostOrderVisit(tree.Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		if e.Kind() != ast.ComprehensionKind {
			return
		}
		bound := e.AsComprehension().IterRange()
		// A macro that binds one value, such as optMap, loops over nothing.
		if e.AsComprehension().IterVar() == "#unused" {
			bound = e.AsComprehension().AccuInit()
		}
		id++
		moved := factory.NewUnspecifiedExpr(id)
		moved.SetKindCase(bound)
		if place, known := tree.SourceInfo().GetOffsetRange(bound.ID()); known {
			tree.SourceInfo().SetOffsetRange(id, place)
		}
		bound.SetKindCase(factory.NewCall(bound.ID(), overloads.TypeConvertDyn, moved))
	}))
}
