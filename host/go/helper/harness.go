package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"
)

// A harnessed file hands its tests to a guest. Its lines are where they were.
type harnessed struct {
	// Head goes up to the end of its imports.
	Head  string     `json:"head"`
	Rest  string     `json:"rest"`
	Cases []testCase `json:"cases"`
}

type testCase struct {
	Name string `json:"name"`
	// CanFail is whether anything in it could report a failure.
	CanFail bool `json:"canFail"`
}

var failing = regexp.MustCompile(`^(Error|Errorf|Fatal|Fatalf|Fail|FailNow)$`)

func (s *subject) harness(text string, first int, apart bool) (*harnessed, error) {
	f, err := parseTests(token.NewFileSet(), text)
	if err != nil {
		return nil, err
	}
	result, suffix, entries := &harnessed{Cases: []testCase{}}, "", ""
	if apart {
		suffix = fmt.Sprint("_", first)
	}
	renames := f.renamed(func(name string) bool { return name != "_" }, suffix)
	edits := slices.Clone(renames)
	for _, declaration := range f.tree.Decls {
		if test := asTest(declaration); test != nil {
			name := test.Name.Name
			entries += fmt.Sprintf("%s.Cases[%d] = %[1]s.Case{Name: %[3]q, Run: %[3]s%[4]s}\n", guestName, first+len(result.Cases), name, suffix)
			result.Cases = append(result.Cases, testCase{name, canFail(test)})
			edits = append(edits, f.pins(test, renames)...)
		} else if fuzz := asFuzz(declaration); fuzz != nil {
			name := fuzz.Name.Name
			entries += fmt.Sprintf("%s.Cases[%d] = %[1]s.Case{Name: %[3]q, Run: %[1]s.Seeded(seeded%[3]s%[4]s)}\n", guestName, first+len(result.Cases), name, suffix)
			result.Cases = append(result.Cases, testCase{name, canFail(fuzz)})
			// The go command takes no other parameter for a function of that name.
			edits = append(edits, f.insert(fuzz.Name.Pos(), "seeded"), f.replace(fuzz.Type.Params.List[0].Type, "*"+guestName+".Fuzzer"))
		}
	}
	ast.Inspect(f.tree, func(node ast.Node) bool {
		function, body := (*ast.FuncType)(nil), (*ast.BlockStmt)(nil)
		if literal, ok := node.(*ast.FuncLit); ok {
			function, body = literal.Type, literal.Body
		} else if declaration, ok := node.(ast.Decl); ok && asTest(declaration) != nil {
			function, body = asTest(declaration).Type, asTest(declaration).Body
		}
		if function != nil && !slices.Contains([]string{"", "_"}, tester(function)) {
			edits = append(edits, f.insert(body.Lbrace+1, fmt.Sprintf("defer %s.Guard(%s);", guestName, tester(function))))
		}
		return true
	})
	edits = append(edits, f.insert(f.tree.Name.End(), fmt.Sprintf("; import %s %q", guestName, s.Runtime+"/guest")))
	whole := fmt.Sprintf("%s\nvar _ = %s.Guard\nfunc init() {\n%s}\n", apply(f.text, edits), guestName, entries)
	imports, err := parser.ParseFile(token.NewFileSet(), "", whole, parser.ImportsOnly)
	if err != nil {
		return nil, err
	}
	end := imports.Decls[len(imports.Decls)-1].End() - imports.FileStart
	result.Head, result.Rest = whole[:end], whole[end:]
	return result, nil
}

// canFail looks for a report of failure that stands on more than a value compared with itself, or for t passed on.
func canFail(test *ast.FuncDecl) (found bool) {
	t, before := tester(test.Type), map[ast.Stmt][]ast.Stmt{}
	ast.Inspect(test.Body, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.BlockStmt:
			for i, statement := range n.List {
				before[statement] = n.List[:i]
			}
		case *ast.IfStmt:
			if a, b := compared(n.Cond); a != nil && isSelfSame(a, b, before[n]) {
				return false
			}
		case *ast.CallExpr:
			selector, _ := n.Fun.(*ast.SelectorExpr)
			found = found || selector != nil && failing.MatchString(selector.Sel.Name) && isParameter(selector.X)
			found = found || slices.ContainsFunc(n.Args, func(argument ast.Expr) bool { return types.ExprString(argument) == t })
		}
		return true
	})
	return found
}

// isSelfSame is for a comparison of an expression with itself, or of two variables that the two
// statements before it have set by the same call of a function.
func isSelfSame(a, b ast.Expr, before []ast.Stmt) bool {
	if _, isComposite := a.(*ast.CompositeLit); types.ExprString(a) == types.ExprString(b) {
		return !isComposite
	}
	calls := map[string]string{}
	for _, statement := range before[max(0, len(before)-2):] {
		if set, ok := statement.(*ast.AssignStmt); ok && len(set.Rhs) == 1 {
			// A method may give another value each time, and an abridged literal may differ.
			if call, ok := set.Rhs[0].(*ast.CallExpr); ok && len(call.Args) > 0 && !strings.Contains(types.ExprString(call), "…") {
				if _, isFunction := call.Fun.(*ast.Ident); isFunction {
					calls[types.ExprString(set.Lhs[0])] = types.ExprString(call)
				}
			}
		}
	}
	return calls[types.ExprString(a)] != "" && calls[types.ExprString(a)] == calls[types.ExprString(b)]
}

func isParameter(expression ast.Expr) bool {
	if name, ok := expression.(*ast.Ident); ok && name.Obj != nil {
		_, ok = name.Obj.Decl.(*ast.Field)
		return ok
	}
	return false
}

// compared gives the two sides of a != b, or of the like of !reflect.DeepEqual(a, b).
func compared(condition ast.Expr) (a, b ast.Expr) {
	if n, ok := condition.(*ast.BinaryExpr); ok && n.Op == token.NEQ {
		return n.X, n.Y
	} else if n, ok := condition.(*ast.UnaryExpr); ok && n.Op == token.NOT {
		if call, ok := n.X.(*ast.CallExpr); ok && len(call.Args) == 2 && slices.Contains([]string{"reflect.DeepEqual", "bytes.Equal", "slices.Equal", "maps.Equal"}, types.ExprString(call.Fun)) {
			return call.Args[0], call.Args[1]
		}
	}
	return nil, nil
}

// pins has each failed comparison with a literal say what it found.
func (f *testFile) pins(test *ast.FuncDecl, renames []edit) (edits []edit) {
	ast.Inspect(test, func(node ast.Node) bool {
		if n, ok := node.(*ast.IfStmt); ok {
			found, wanted := compared(n.Cond)
			if found != nil && literalOf(wanted, test) == nil {
				found, wanted = wanted, found
			}
			if literal := literalOf(wanted, test); literal != nil && literalOf(found, test) == nil && f.lines(found)[0] == f.lines(found)[1] && types.ExprString(found) != "nil" {
				call := fmt.Sprintf("%s.Found(%d, %d, %q, %s);", guestName, f.at(literal.Pos()), f.at(literal.End()), f.of(origin(found)), f.edited(found, renames))
				edits = append(edits, f.insert(n.Body.Lbrace+1, call))
			}
		}
		return true
	})
	return edits
}

// origin is what a variable was first given, or else the expression itself.
func origin(expression ast.Expr) ast.Expr {
	if name, ok := expression.(*ast.Ident); ok && name.Obj != nil {
		if d, ok := name.Obj.Decl.(*ast.AssignStmt); ok && len(d.Rhs) == 1 {
			return d.Rhs[0]
		} else if ok {
			return d.Rhs[slices.IndexFunc(d.Lhs, func(left ast.Expr) bool { return left.Pos() == name.Obj.Pos() })]
		} else if d, ok := name.Obj.Decl.(*ast.ValueSpec); ok && len(d.Values) == 1 {
			return d.Values[0]
		}
	}
	return expression
}

// literalOf finds where an expected value is written: in place, in a variable, or in a table of one row.
func literalOf(expression ast.Expr, test *ast.FuncDecl) ast.Expr {
	switch n := origin(expression).(type) {
	case *ast.BasicLit, *ast.CompositeLit:
		return n
	case *ast.UnaryExpr:
		if _, isLiteral := n.X.(*ast.BasicLit); isLiteral {
			return n
		}
	case *ast.Ident:
		if n.Name == "true" || n.Name == "false" {
			return n
		}
	case *ast.SelectorExpr:
		loop, isLoop := origin(n.X).(*ast.UnaryExpr)
		if rows := tableOf(test); isLoop && loop.Op == token.RANGE && rows != nil && len(rows.Elts) == 1 {
			return literalOf(fieldOf(rows.Elts[0], rows.Type.(*ast.ArrayType).Elt, n.Sel.Name), test)
		}
	}
	return nil
}
