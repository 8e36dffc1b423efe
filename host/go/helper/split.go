package main

import (
	"fmt"
	"go/ast"
	"go/token"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A unit is one case: a row of a table, or a subtest. Units with the same frame can share a function.
type unit struct {
	// Function is the name of the test function that it was in.
	Function string `json:"function"`
	Title    string `json:"title"`
	// Lines are its own, in the file that it was in.
	Lines [2]int `json:"lines"`
	// Source is a file that holds it alone.
	Source string `json:"source"`
	// The function is its name, before, the units' texts, and after.
	before, text, after string
	isRow               bool
	// isWhole is for a fuzz target, which shares its function with no other.
	isWhole bool
	// support is the file's other declarations that it needs.
	support []string
}

func (u *unit) function(name string, texts ...string) string {
	if u.isRow {
		return fmt.Sprintf("func %s%s\n%s,\n%s\n", name, u.before, strings.Join(texts, ",\n"), u.after)
	}
	return fmt.Sprintf("func %s%s\n%s\n%s\n", name, u.before, strings.Join(texts, "\n\n"), u.after)
}

func (s *subject) split(text, stem string) ([]*unit, error) {
	f, err := parseTests(token.NewFileSet(), text)
	if err != nil {
		return nil, err
	}
	f.stem = stem
	all := f.units()
	for _, u := range all {
		whole := fmt.Sprintf("package p\n%s\n%s", u.function(u.Function, u.text), strings.Join(u.support, "\n\n"))
		if u.Source, err = s.complete(whole, s.imports(f)); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func (f *testFile) units() []*unit {
	all := []*unit{}
	for _, declaration := range f.tree.Decls {
		var own []*unit
		test := asTest(declaration)
		if test == nil {
			if test = asFuzz(declaration); test == nil {
				continue
			}
			body := strings.TrimSpace(f.text[f.at(test.Body.Lbrace)+1 : f.at(test.Body.Rbrace)])
			own = []*unit{{Title: "holds for its seeds", Lines: f.lines(test), before: f.of(test.Type.Params) + " {", text: body, after: "}", isWhole: true}}
		} else if own = f.rows(test); own == nil {
			own = f.subtests(test)
		}
		for _, u := range own {
			u.Function, u.support = test.Name.Name, f.support(u.before+u.text+u.after)
		}
		if len(own) > 0 && !own[0].isWhole {
			own[0].text = f.above(test) + own[0].text
		}
		all = append(all, own...)
	}
	return all
}

func (f *testFile) lines(node ast.Node) [2]int {
	return [2]int{f.file.Line(node.Pos()), f.file.Line(node.End())}
}

// tableOf finds a literal of rows that the test does nothing with but range over.
func tableOf(test *ast.FuncDecl) *ast.CompositeLit {
	for _, statement := range test.Body.List {
		loop, ok := statement.(*ast.RangeStmt)
		if !ok {
			continue
		}
		rows := loop.X
		if name, ok := rows.(*ast.Ident); ok && name.Obj != nil && mentions(test, name.Obj) == 2 {
			switch d := name.Obj.Decl.(type) {
			case *ast.AssignStmt:
				rows = d.Rhs[0]
			case *ast.ValueSpec:
				rows = append(d.Values, rows)[0]
			}
		}
		literal, _ := rows.(*ast.CompositeLit)
		if literal != nil && len(literal.Elts) > 0 && literal.Pos() > test.Pos() && literal.End() < test.End() {
			if _, isSlice := literal.Type.(*ast.ArrayType); isSlice {
				if row, ok := literal.Elts[0].(*ast.CompositeLit); ok && row.Type == nil {
					return literal
				}
			}
		}
	}
	return nil
}

func mentions(root ast.Node, object *ast.Object) (count int) {
	ast.Inspect(root, func(node ast.Node) bool {
		if name, ok := node.(*ast.Ident); ok && name.Obj == object {
			count++
		}
		return true
	})
	return count
}

func (f *testFile) rows(test *ast.FuncDecl) (all []*unit) {
	rows := tableOf(test)
	if rows == nil {
		return nil
	}
	before, after := f.text[f.at(test.Type.Params.Pos()):f.at(rows.Lbrace)+1], f.text[f.at(rows.Rbrace):f.at(test.End())]
	for _, row := range rows.Elts {
		title := strings.Join(strings.Fields(f.of(row)), " ")
		if cells, ok := row.(*ast.CompositeLit); ok && len(cells.Elts) > 0 && strings.Contains(after, ".Run(") {
			first := cells.Elts[0]
			if pair, ok := first.(*ast.KeyValueExpr); ok {
				first = pair.Value
			}
			if text, err := strconv.Unquote(f.of(first)); err == nil && text != "" {
				title = text
			}
		}
		all = append(all, &unit{Title: title, Lines: f.lines(row), before: before, text: f.above(row) + f.of(row), after: after, isRow: true})
	}
	return all
}

var wordStart = regexp.MustCompile(`([\p{Ll}\d])(\p{Lu})`)

func inWords(test string) string {
	name := strings.ReplaceAll(strings.TrimPrefix(test, "Test"), "_", " ")
	return strings.TrimSpace(strings.ToLower(wordStart.ReplaceAllString(name, "$1 $2")))
}

// subtests makes one of the whole body, unless that holds nothing but subtests.
func (f *testFile) subtests(test *ast.FuncDecl) (all []*unit) {
	parameters, t := f.of(test.Type.Params), tester(test.Type)
	for _, statement := range test.Body.List {
		title, ok := f.subtestTitle(statement, t)
		if !ok {
			title = strings.TrimPrefix(inWords(test.Name.Name), inWords(f.stem)+" ")
			text := fmt.Sprintf("%s.Run(%q, func%s %s)", t, title, parameters, f.of(test.Body))
			return []*unit{{Title: title, Lines: f.lines(test), before: parameters + " {", text: text, after: "}"}}
		}
		all = append(all, &unit{Title: title, Lines: f.lines(statement), before: parameters + " {", text: f.above(statement) + f.of(statement), after: "}"})
	}
	return all
}

func (f *testFile) subtestTitle(statement ast.Stmt, t string) (string, bool) {
	if expression, ok := statement.(*ast.ExprStmt); ok {
		if call, ok := expression.X.(*ast.CallExpr); ok && f.of(call.Fun) == t+".Run" && len(call.Args) == 2 {
			title, err := strconv.Unquote(f.of(call.Args[0]))
			return title, err == nil
		}
	}
	return "", false
}

// names are what a declaration declares. A method counts as a part of its type.
func names(declaration ast.Decl) (all []string) {
	switch d := declaration.(type) {
	case *ast.FuncDecl:
		if d.Recv == nil || len(d.Recv.List) == 0 {
			return []string{d.Name.Name}
		}
		ast.Inspect(d.Recv.List[0].Type, func(node ast.Node) bool {
			if name, ok := node.(*ast.Ident); ok && all == nil {
				all = []string{name.Name}
			}
			return true
		})
	case *ast.GenDecl:
		for _, spec := range d.Specs {
			switch one := spec.(type) {
			case *ast.TypeSpec:
				all = append(all, one.Name.Name)
			case *ast.ValueSpec:
				for _, name := range one.Names {
					all = append(all, name.Name)
				}
			}
		}
	}
	return all
}

var identifier = regexp.MustCompile(`[\pL_][\pL\d_]*`)

func (f *testFile) support(code string) (needed []string) {
	for count := -1; count != len(needed); {
		count = len(needed)
		var used []string
		for _, declaration := range f.tree.Decls {
			declared := names(declaration)
			if asTest(declaration) != nil || asFuzz(declaration) != nil || declared == nil || slices.Contains(needed, f.of(declaration)) {
				continue
			}
			if used == nil {
				used = identifier.FindAllString(code+" "+strings.Join(needed, " "), -1)
			}
			if slices.ContainsFunc(declared, func(name string) bool { return name != "_" && slices.Contains(used, name) }) {
				needed = append(needed, f.of(declaration))
			}
		}
	}
	return needed
}
