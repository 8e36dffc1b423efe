package main

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"go/version"
	"slices"
	"strings"
)

// A span is a first line and column, then a last line and column. Columns count from 0.
type span [4]int

// A counted place is a statement, a function or an arm.
type counted struct {
	Span    span `json:"span"`
	Counter int  `json:"counter"`
}

type instrumentedFile struct {
	Name       string      `json:"name"`
	Text       string      `json:"text"`
	Statements []counted   `json:"statements,omitempty"`
	Functions  []counted   `json:"functions,omitempty"`
	Branches   [][]counted `json:"branches,omitempty"`
}

type instrumented struct {
	Files []*instrumentedFile `json:"files,omitempty"`
	// Groups has the size of each run of counters that are the arms of one branch.
	Groups  []int    `json:"groups,omitempty"`
	Mutants []mutant `json:"mutants,omitempty"`
	// Conditions are by counter.
	Conditions map[int]condition `json:"conditions,omitempty"`
	counters   int
	// arms has the counter of each clause, and of each condition that holds.
	arms map[ast.Node]int
	// entries has the counter of each function.
	entries map[ast.Node]int
}

type place struct {
	file string
	line int
}

// An instrumenter adds text to one file, and keeps each line where it is.
type instrumenter struct {
	*subject
	*instrumented
	source *source
	file   *instrumentedFile
	edits  []edit
	// spared are the lines that do not compile with their expressions wrapped.
	spared map[place]bool
	// results are those of the function that is being walked. Mutants are made only where there is one.
	results *types.Tuple
	mutates bool
}

func (s *subject) instrument() (*instrumented, error) {
	spared := map[place]bool{}
	for {
		whole := &instrumented{entries: map[ast.Node]int{}, arms: map[ast.Node]int{}, Conditions: map[int]condition{}}
		for _, file := range s.sources {
			in := instrumenter{subject: s, instrumented: whole, source: file, file: &instrumentedFile{Name: file.name}, spared: spared}
			in.walkFile()
			whole.Files = append(whole.Files, in.file)
		}
		known, faults := len(spared), s.faults(whole)
		if len(faults) == 0 {
			return whole, nil
		}
		for _, fault := range faults {
			at := fault.Fset.PositionFor(fault.Pos, false)
			spared[place{at.Filename, at.Line}] = true
		}
		if len(spared) == known {
			return nil, fmt.Errorf("it does not compile with counters in it: %w", faults[0])
		}
	}
}

func (s *subject) faults(whole *instrumented) (all []types.Error) {
	var trees []*ast.File
	for _, file := range whole.Files {
		tree, err := parser.ParseFile(s.fset, file.Name, file.Text, parser.SkipObjectResolution)
		if err != nil {
			panic(err)
		}
		trees = append(trees, tree)
	}
	config := types.Config{Importer: s.importer, GoVersion: slices.MaxFunc([]string{s.Language, "go1.21"}, version.Compare), Error: func(err error) {
		var fault types.Error
		if errors.As(err, &fault) {
			all = append(all, fault)
		}
	}}
	_, _ = config.Check(s.Path, s.fset, trees, nil)
	return all
}

func (in *instrumenter) walkFile() {
	for _, declaration := range in.source.tree.Decls {
		function, _ := declaration.(*ast.FuncDecl)
		// A mutant is switched on after the package has loaded.
		in.mutates = function == nil || function.Name.Name != "init"
		if function == nil {
			in.walk(declaration)
		} else if function.Body != nil {
			in.function(function, in.info.Defs[function.Name].Type(), function.Body)
			in.noteConditions(function)
		}
	}
	if len(in.edits) > 0 {
		in.insert(in.source.tree.Name.End(), "; import %s %q", traceName, in.Runtime+"/trace")
	}
	in.file.Text = apply(in.source.text, in.edits)
}

func (in *instrumenter) insert(at token.Pos, format string, arguments ...any) {
	in.edits = append(in.edits, edit{in.offset(at), in.offset(at), fmt.Sprintf(format, arguments...)})
}

func (in *instrumenter) span(node ast.Node) span {
	start, end := in.fset.PositionFor(node.Pos(), false), in.fset.PositionFor(node.End(), false)
	return span{start.Line, start.Column - 1, end.Line, end.Column - 1}
}

// reserve gives the first of so many counters that belong together.
func (in *instrumenter) reserve(count int) int {
	in.Groups, in.counters = append(in.Groups, count), in.counters+count
	return in.counters - count
}

func (in *instrumenter) function(node ast.Node, of types.Type, body *ast.BlockStmt) {
	outer, counter := in.results, in.reserve(1)
	if in.results = of.(*types.Signature).Results(); in.results == nil {
		// NewTuple would give nil, which stands for no function.
		in.results = &types.Tuple{}
	}
	in.file.Functions, in.entries[node] = append(in.file.Functions, counted{in.span(node), counter}), counter
	in.block(body.Lbrace+1, body.List, counter)
	in.results = outer
}

// block counts statements as `go test -cover` does: those that always run together share a counter.
func (in *instrumenter) block(start token.Pos, statements []ast.Stmt, counter int) {
	in.insert(start, "%s.Hit(%d);", traceName, counter)
	isOver := false
	for _, statement := range statements {
		if isOver {
			counter = in.reserve(1)
			in.insert(statement.Pos(), "%s.Hit(%d);", traceName, counter)
		}
		if labelled, ok := statement.(*ast.LabeledStmt); ok && !isControl(labelled.Stmt) {
			counter, statement = in.reserve(1), labelled.Stmt
			in.insert(labelled.Colon+1, "%s.Hit(%d);", traceName, counter)
		}
		in.file.Statements = append(in.file.Statements, counted{in.span(statement), counter})
		in.statement(statement)
		isOver = in.endsBlock(statement)
	}
}

func isControl(statement ast.Stmt) bool {
	switch statement.(type) {
	case *ast.ForStmt, *ast.RangeStmt, *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.SelectStmt:
		return true
	}
	return false
}

func (in *instrumenter) endsBlock(statement ast.Stmt) bool {
	switch s := statement.(type) {
	case *ast.BlockStmt, *ast.BranchStmt, *ast.IfStmt, *ast.LabeledStmt:
		return true
	case *ast.ExprStmt:
		call, ok := s.X.(*ast.CallExpr)
		return ok && in.qualified(call.Fun) == "panic"
	}
	return isControl(statement)
}

// walk finds the blocks and the expressions in any node.
func (in *instrumenter) walk(root ast.Node) {
	if root == nil {
		return
	}
	ast.Inspect(root, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.FuncLit:
			in.function(n, in.info.TypeOf(n), n.Body)
		case *ast.BlockStmt:
			in.block(n.Lbrace+1, n.List, in.reserve(1))
		case *ast.IfStmt:
			in.choice(n)
		case *ast.ForStmt:
			in.walk(n.Init)
			in.loopCondition(n.Cond)
			in.walk(n.Post)
			in.walk(n.Body)
		case *ast.SwitchStmt:
			in.walk(n.Init)
			in.tag(n)
			in.clauses(n.Body, n.Tag == nil)
		case *ast.TypeSwitchStmt:
			in.walk(n.Init)
			in.walk(n.Assign)
			in.clauses(n.Body, false)
		case *ast.SelectStmt:
			in.clauses(n.Body, false)
		case *ast.ReturnStmt:
			in.returned(n)
		case ast.Expr:
			return in.expression(n)
		default:
			return true
		}
		return false
	})
}

func (in *instrumenter) choice(n *ast.IfStmt) {
	in.walk(n.Init)
	in.condition(n.Cond)
	in.walk(n.Body)
	if next, ok := n.Else.(*ast.IfStmt); ok {
		in.insert(next.Pos(), "{")
		in.block(next.Pos(), []ast.Stmt{next}, in.reserve(1))
		in.insert(next.End(), "}")
	} else {
		in.walk(n.Else)
	}
}

func (in *instrumenter) clauses(body *ast.BlockStmt, areConditions bool) {
	if len(body.List) == 0 {
		return
	}
	first, arms := in.reserve(len(body.List)), []counted{}
	for i, clause := range body.List {
		arms, in.arms[clause] = append(arms, counted{in.span(clause), first + i}), first+i
		switch c := clause.(type) {
		case *ast.CaseClause:
			for _, expression := range c.List {
				if areConditions {
					in.condition(expression)
				} else {
					in.walk(expression)
				}
			}
			in.block(c.Colon+1, c.Body, first+i)
		case *ast.CommClause:
			in.walk(c.Comm)
			in.block(c.Colon+1, c.Body, first+i)
		}
	}
	if !areConditions {
		in.file.Branches = append(in.file.Branches, arms)
	}
}

// canWrap is false where wrapping has been seen not to compile.
func (in *instrumenter) canWrap(node ast.Node) bool {
	for line := in.line(node.Pos()); line <= in.line(node.End()); line++ {
		if in.spared[place{in.source.name, line}] {
			return false
		}
	}
	return true
}

// wrap makes an expression the last argument of a call, and has inside walk it.
func (in *instrumenter) wrap(node ast.Node, inside func(), format string, arguments ...any) {
	in.insert(node.Pos(), " "+traceName+"."+format, arguments...)
	inside()
	in.insert(node.End(), ")")
}

// tag has a switch note what it compares.
func (in *instrumenter) tag(n *ast.SwitchStmt) {
	var cases []string
	for _, clause := range n.Body.List {
		for _, expression := range clause.(*ast.CaseClause).List {
			if text := in.text(in.source, expression); in.isConstant(expression) && !strings.Contains(text, "\n") {
				cases = append(cases, text)
			}
		}
	}
	if n.Tag == nil || len(cases) == 0 || !in.is(n.Tag, types.IsOrdered) || in.isConstant(n.Tag) || !in.canWrap(n.Tag) {
		in.walk(n.Tag)
		return
	}
	in.wrap(n.Tag, func() {
		in.walk(n.Tag)
		in.insert(n.Tag.End(), ", %s", strings.Join(cases, ", "))
	}, "Tag(")
}

func (in *instrumenter) isConstant(expression ast.Expr) bool {
	return in.info.Types[expression].Value != nil
}

func (in *instrumenter) is(expression ast.Expr, wanted types.BasicInfo) bool {
	t := in.info.TypeOf(expression)
	return t != nil && hasInfo(t, wanted)
}

// hasInfo takes a type parameter to be what the first type of its constraint is.
func hasInfo(t types.Type, wanted types.BasicInfo) bool {
	switch u := t.Underlying().(type) {
	case *types.Basic:
		return u.Info()&wanted != 0
	case *types.Interface:
		return !u.IsMethodSet() && u.NumEmbeddeds() > 0 && hasInfo(u.EmbeddedType(0), wanted)
	case *types.Union:
		return hasInfo(u.Term(0).Type(), wanted)
	}
	return false
}
