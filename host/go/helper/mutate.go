package main

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"strings"
)

type mutant struct {
	Path        string `json:"path"`
	Range       span   `json:"range"`
	Mutator     string `json:"mutator"`
	Original    string `json:"original"`
	Replacement string `json:"replacement"`
}

// operators has, for each, its function in package trace and what its mutant uses instead.
var operators = map[token.Token]struct{ function, other string }{
	token.LSS: {"Less", "<="}, token.LEQ: {"AtMost", "<"}, token.GTR: {"More", ">="}, token.GEQ: {"AtLeast", ">"},
	token.ADD: {"Add", "-"}, token.SUB: {"Subtract", "+"}, token.MUL: {"Multiply", "/"}, token.QUO: {"Divide", "*"},
	token.REM: {"Remainder", "*"},
}

var opposites = map[token.Token]string{
	token.ADD_ASSIGN: "-=", token.SUB_ASSIGN: "+=", token.MUL_ASSIGN: "/=", token.QUO_ASSIGN: "*=", token.INC: "--", token.DEC: "++",
}

const realNumber = types.IsInteger | types.IsFloat

// mutant gives its number. One that can act only while the package loads has no mutator, and does not count.
func (in *instrumenter) mutant(node ast.Node, mutator, replacement string) int {
	if !in.mutates || in.results == nil {
		mutator = ""
	}
	in.Mutants = append(in.Mutants, mutant{in.source.name, in.span(node), mutator, in.text(in.source, node), replacement})
	return len(in.Mutants) - 1
}

// with is a node's text with another operator.
func (in *instrumenter) with(node ast.Node, at token.Pos, operator token.Token, other string) string {
	text, start := in.text(in.source, node), int(at-node.Pos())
	return text[:start] + other + text[start+len(operator.String()):]
}

// condition counts both arms of each operand of && and ||.
func (in *instrumenter) condition(expression ast.Expr) {
	if binary, ok := ast.Unparen(expression).(*ast.BinaryExpr); ok && (binary.Op == token.LAND || binary.Op == token.LOR) {
		in.condition(binary.X)
		in.condition(binary.Y)
		return
	}
	if in.isConstant(expression) || !in.canWrap(expression) {
		in.walk(expression)
		return
	}
	counter, first := in.reserve(2), in.mutant(expression, "ConditionalExpression", "true")
	in.mutant(expression, "ConditionalExpression", "false")
	in.arms[expression] = counter
	in.file.Branches = append(in.file.Branches, []counted{{in.span(expression), counter}, {in.span(expression), counter + 1}})
	in.wrap(expression, func() { in.walk(expression) }, "If(%d, %d, ", counter, first)
}

func (in *instrumenter) loopCondition(expression ast.Expr) {
	if expression == nil || in.isConstant(expression) || !in.canWrap(expression) {
		in.walk(expression)
		return
	}
	in.wrap(expression, func() { in.walk(expression) }, "While(%d, ", in.mutant(expression, "ConditionalExpression", "false"))
}

// expression says whether what is inside it has yet to be walked.
func (in *instrumenter) expression(expression ast.Expr) bool {
	if in.isConstant(expression) || in.info.Types[expression].IsType() {
		return false
	}
	if !in.canWrap(expression) {
		return true
	}
	switch n := expression.(type) {
	case *ast.SelectorExpr:
		if wrapper := wrapperOf(in.qualified(n)); wrapper != "" {
			in.wrap(n, func() {}, "%s(", wrapper)
			return false
		}
	case *ast.CallExpr:
		if in.qualified(n.Fun) == "panic" {
			in.wrap(n.Args[0], func() { in.walk(n.Args[0]) }, "Raise(")
			return false
		}
	case *ast.BinaryExpr:
		return !in.binary(n)
	}
	return true
}

func (in *instrumenter) binary(n *ast.BinaryExpr) (isDone bool) {
	operands := func() {
		in.walk(n.X)
		// The comma goes where the operator was, so that a line may still end there.
		in.edits = append(in.edits, edit{in.offset(n.OpPos), in.offset(n.OpPos) + len(n.Op.String()), ","})
		in.walk(n.Y)
	}
	operator, isKnown := operators[n.Op]
	switch areOrdered := in.is(n.X, types.IsOrdered) && in.is(n.Y, types.IsOrdered); {
	case n.Op == token.LAND || n.Op == token.LOR:
		in.condition(n)
	case !areOrdered:
		return false
	case n.Op == token.EQL:
		in.wrap(n, operands, "Equal(")
	case n.Op == token.NEQ:
		in.insert(n.Pos(), " !")
		in.wrap(n, operands, "Equal(")
	case isKnown && in.is(n, types.IsBoolean):
		in.wrap(n, operands, "%s(%d, ", operator.function, in.mutant(n, "EqualityOperator", in.with(n, n.OpPos, n.Op, operator.other)))
	case isKnown && in.is(n, realNumber) && !in.hasLooseShift(n):
		in.wrap(n, operands, "%s(%d, ", operator.function, in.mutant(n, "ArithmeticOperator", in.with(n, n.OpPos, n.Op, operator.other)))
	default:
		return false
	}
	return true
}

// hasLooseShift finds the like of 1<<n, which takes its type from its place and would get another in a call.
func (in *instrumenter) hasLooseShift(root ast.Expr) (found bool) {
	ast.Inspect(root, func(node ast.Node) bool {
		if n, ok := node.(*ast.BinaryExpr); ok && (n.Op == token.SHL || n.Op == token.SHR) && in.isConstant(n.X) && !in.isConstant(n) {
			found = true
		}
		return !found
	})
	return found
}

// statement is for one that stands in a list, where an if may take its place.
func (in *instrumenter) statement(statement ast.Stmt) {
	var target ast.Expr
	var at token.Pos
	var operator token.Token
	switch s := statement.(type) {
	case *ast.AssignStmt:
		target, at, operator = s.Lhs[0], s.TokPos, s.Tok
	case *ast.IncDecStmt:
		target, at, operator = s.X, s.TokPos, s.Tok
	}
	other, text := opposites[operator], in.text(in.source, statement)
	if other == "" || !in.is(target, realNumber) || strings.Contains(text, "\n") || !in.canWrap(statement) {
		in.walk(statement)
		return
	}
	changed := in.with(statement, at, operator, other)
	in.insert(statement.Pos(), "if %s.On(%d, true) { %s } else { ", traceName, in.mutant(statement, "AssignmentOperator", changed), changed)
	in.walk(statement)
	in.insert(statement.End(), " }")
}

func (in *instrumenter) returned(n *ast.ReturnStmt) {
	for i, result := range n.Results {
		// Go may read a variable after the calls that follow it, and would not once it is an argument.
		if len(n.Results) != in.results.Len() || in.info.Types[result].IsNil() || !in.canWrap(result) || hasCall(n.Results[i+1:]) && !in.isConstant(result) {
			in.walk(result)
			continue
		}
		t, text, function, replacement := in.results.At(i).Type(), in.text(in.source, result), "Zero", "nil"
		if _, isBinary := result.(*ast.BinaryExpr); isBinary {
			text = "(" + text + ")"
		}
		_, isParameter := t.(*types.TypeParam)
		switch _, isStruct := t.Underlying().(*types.Struct); {
		case hasInfo(t, types.IsBoolean):
			function, replacement = "Truth", "!"+text
		case hasInfo(t, realNumber) && !isParameter:
			function, replacement = "Number", text+" + 1"
		case hasInfo(t, types.IsString) && !isParameter:
			function, replacement = "Text", text+` + "?"`
		case isZero(result):
			in.walk(result)
			continue
		case isStruct || isArray(t):
			replacement = in.spellHere(t) + "{}"
		case isParameter || hasInfo(t, types.IsComplex):
			replacement = fmt.Sprintf("*new(%s)", in.spellHere(t))
		}
		// What comes with an error is not for a caller to use.
		if last := n.Results[len(n.Results)-1]; last != result && in.results.At(len(n.Results)-1).Type().String() == "error" && !in.info.Types[last].IsNil() && in.isConstant(result) {
			continue
		}
		in.wrap(result, func() { in.walk(result) }, "%s[%s](%d, ", function, in.spellHere(t), in.mutant(result, "ReturnValue", replacement))
	}
}

func isArray(t types.Type) bool {
	_, ok := t.Underlying().(*types.Array)
	return ok
}

func isZero(expression ast.Expr) bool {
	literal, ok := expression.(*ast.CompositeLit)
	return ok && len(literal.Elts) == 0
}

func hasCall(expressions []ast.Expr) (found bool) {
	for _, expression := range expressions {
		ast.Inspect(expression, func(node ast.Node) bool {
			_, isCall := node.(*ast.CallExpr)
			found = found || isCall
			return !found
		})
	}
	return found
}

// spellHere names packages as the file does.
func (in *instrumenter) spellHere(t types.Type) string {
	return types.TypeString(t, func(p *types.Package) string {
		for _, spec := range in.source.tree.Imports {
			if spec.Name != nil && spec.Path.Value == fmt.Sprintf("%q", p.Path()) {
				return strings.Trim(spec.Name.Name, ".")
			}
		}
		if p == in.types {
			return ""
		}
		return p.Name()
	})
}
