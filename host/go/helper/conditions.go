package main

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"unicode"
)

const longestCondition = 48

// A condition says in words why a function has returned or panicked at once, for the title of a test.
type condition struct {
	Text string `json:"text"`
	// Function is the counter of the function that it is in.
	Function int `json:"function"`
}

// noteConditions is for a function that has been walked.
func (in *instrumenter) noteConditions(d *ast.FuncDecl) {
	note := func(counter int, body []ast.Stmt, say func(*wording) string) {
		w := wording{instrumenter: in, function: d}
		if text := say(&w); in.leaves(body) && !w.isObscure && len(text) <= longestCondition && !strings.ContainsAny(text, "\n\\") {
			in.Conditions[counter] = condition{text, in.entries[d]}
		}
	}
	test := func(whole ast.Expr, body []ast.Stmt) {
		for _, either := range operands(whole, token.LOR) {
			all := operands(either, token.LAND)
			if counter, ok := in.arms[all[len(all)-1]]; ok {
				note(counter, body, func(w *wording) string { return w.join(all, " and ", w.truth) })
			}
		}
	}
	ast.Inspect(d.Body, func(node ast.Node) bool {
		var clauses []ast.Stmt
		var subject ast.Expr
		switch n := node.(type) {
		case *ast.FuncLit:
			return false
		case *ast.IfStmt:
			test(n.Cond, n.Body.List)
		case *ast.SwitchStmt:
			clauses, subject = n.Body.List, n.Tag
		case *ast.TypeSwitchStmt:
			ast.Inspect(n.Assign, func(node ast.Node) bool {
				if assertion, ok := node.(*ast.TypeAssertExpr); ok && assertion.Type == nil {
					clauses, subject = n.Body.List, assertion.X
				}
				return true
			})
		}
		for _, one := range clauses {
			if clause := one.(*ast.CaseClause); subject == nil {
				for _, expression := range clause.List {
					test(expression, clause.Body)
				}
			} else if clause.List != nil {
				note(in.arms[clause], clause.Body, func(w *wording) string { return w.code(subject) + " is " + w.join(clause.List, " or ", w.value) })
			}
		}
		return true
	})
}

func (in *instrumenter) leaves(body []ast.Stmt) bool {
	if len(body) == 0 || slices.ContainsFunc(body[:len(body)-1], in.endsBlock) {
		return false
	}
	switch last := body[len(body)-1].(type) {
	case *ast.ReturnStmt:
		return true
	case *ast.ExprStmt:
		return in.endsBlock(last)
	}
	return false
}

func operands(expression ast.Expr, operator token.Token) []ast.Expr {
	if binary, ok := ast.Unparen(expression).(*ast.BinaryExpr); ok && binary.Op == operator {
		return append(operands(binary.X, operator), operands(binary.Y, operator)...)
	}
	return []ast.Expr{expression}
}

// A wording is one condition on its way to words.
type wording struct {
	*instrumenter
	function *ast.FuncDecl
	// isObscure is set by a variable that no longer holds what the caller gave, or never did.
	isObscure bool
}

func (w *wording) join(all []ast.Expr, between string, say func(ast.Expr) string) string {
	var parts []string
	for _, one := range all {
		parts = append(parts, say(one))
	}
	return strings.Join(parts, between)
}

func (w *wording) truth(expression ast.Expr) string {
	is, truth := " is ", "true"
	expression = ast.Unparen(expression)
	if not, ok := expression.(*ast.UnaryExpr); ok && not.Op == token.NOT {
		expression, is, truth = ast.Unparen(not.X), " is not ", "false"
	}
	switch n := w.setter(expression).(type) {
	case *ast.TypeAssertExpr:
		return w.code(n.X) + is + w.value(n.Type)
	case *ast.IndexExpr:
		return w.code(n.Index) + is + "in " + w.code(n.X)
	}
	switch binary, ok := expression.(*ast.BinaryExpr); {
	case !ok:
		return w.code(expression) + " is " + truth
	case truth == "true":
		return w.comparison(binary)
	}
	return "not (" + w.code(expression) + ")"
}

func (w *wording) comparison(n *ast.BinaryExpr) string {
	is, right := map[token.Token]string{token.EQL: " is ", token.NEQ: " is not "}[n.Op], types.ExprString(n.Y)
	length, isLength := n.X.(*ast.CallExpr)
	switch call, isResult := w.setter(n.X).(*ast.CallExpr); {
	case isResult && n.Op == token.NEQ && right == "nil":
		name := types.ExprString(call.Fun)
		return name[strings.LastIndex(name, ".")+1:] + " fails"
	case isLength && w.qualified(length.Fun) == "len" && right == "0" && n.Op == token.EQL:
		return w.code(length.Args[0]) + " is empty"
	case isLength && w.qualified(length.Fun) == "len" && right == "0" && (n.Op == token.NEQ || n.Op == token.GTR):
		return w.code(length.Args[0]) + " is not empty"
	case is != "" && right == `""`:
		return w.code(n.X) + is + "empty"
	case is != "":
		return w.code(n.X) + is + w.code(n.Y)
	case n.Op == token.LSS && right == "0":
		return w.code(n.X) + " is negative"
	}
	return w.code(n)
}

// setter is what has last set an `err` or an `ok`: the last result of an expression with several, or an error.
func (w *wording) setter(expression ast.Expr) (found ast.Expr) {
	name, ok := expression.(*ast.Ident)
	if !ok {
		return nil
	}
	ast.Inspect(w.function.Body, func(node ast.Node) bool {
		if set, ok := node.(*ast.AssignStmt); ok && set.End() <= name.Pos() && len(set.Rhs) == 1 {
			last, _ := set.Lhs[len(set.Lhs)-1].(*ast.Ident)
			if last != nil && w.info.ObjectOf(last) == w.info.Uses[name] && (len(set.Lhs) > 1 || w.info.TypeOf(name).String() == "error") {
				found = set.Rhs[0]
			}
		}
		return true
	})
	return found
}

func (w *wording) value(expression ast.Expr) string {
	text := w.code(expression)
	if !w.info.Types[expression].IsType() {
		return text
	} else if strings.ContainsRune("aeio", unicode.ToLower(rune(text[0]))) {
		return "an " + text
	}
	return "a " + text
}

func (w *wording) isAssigned(variable types.Object) (found bool) {
	ast.Inspect(w.function.Body, func(node ast.Node) bool {
		var targets []ast.Expr
		switch n := node.(type) {
		case *ast.AssignStmt:
			targets = n.Lhs
		case *ast.IncDecStmt:
			targets = []ast.Expr{n.X}
		}
		found = found || slices.ContainsFunc(targets, func(target ast.Expr) bool {
			name, ok := target.(*ast.Ident)
			return ok && w.info.Uses[name] == variable
		})
		return !found
	})
	return found
}

// code is an expression as it is written, less its receiver.
func (w *wording) code(expression ast.Expr) string {
	var edits []edit
	signature := w.info.Defs[w.function.Name].(*types.Func).Signature()
	isReceiver := func(one ast.Expr) bool {
		name, ok := one.(*ast.Ident)
		return ok && signature.Recv() != nil && w.info.Uses[name] == types.Object(signature.Recv())
	}
	ast.Inspect(expression, func(node ast.Node) bool {
		at := func(place token.Pos) int { return int(place - expression.Pos()) }
		switch n := node.(type) {
		case *ast.SelectorExpr:
			if isReceiver(n.X) {
				edits = append(edits, edit{at(n.Pos()), at(n.Sel.Pos()), ""})
				return false
			}
		case *ast.Ident:
			if v, ok := w.info.Uses[n].(*types.Var); ok && !v.IsField() && v.Parent() != v.Pkg().Scope() {
				w.isObscure = w.isObscure || v.Pos() > w.function.Type.Params.End() || w.isAssigned(v)
			}
		}
		return true
	})
	if isReceiver(expression) {
		return "the receiver"
	}
	return apply(w.text(w.source, expression), edits)
}
