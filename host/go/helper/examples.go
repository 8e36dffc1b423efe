package main

import (
	"encoding/json"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"
)

const (
	// mostExamples is for the functions of one name.
	mostExamples   = 48
	longestExample = 2000
	// deepest ends the tracing of a variable that is made of itself.
	deepest = 8
)

// A written value is what a person's code passes, as far as its text shows. The host gives it a type.
type written struct {
	// Form is text, number, name, call, composite, or empty for what cannot be told.
	Form string `json:"form,omitempty"`
	// Value is the text, the number, or the name of a constant or a function.
	Value string    `json:"value,omitempty"`
	Parts []written `json:"parts,omitempty"`
	// Key is that of a field or an entry, and Receiver that of a method.
	Key      *written `json:"key,omitempty"`
	Receiver *written `json:"receiver,omitempty"`
}

func (w written) hasLiteral() bool {
	return w.Form == "text" || w.Form == "number" || slices.ContainsFunc(w.Parts, written.hasLiteral)
}

var callStart = regexp.MustCompile(`[\w.]+\(`)

// parseLoosely takes a file, declarations, statements, or else prose with calls in it.
func parseLoosely(text string) (trees []*ast.File) {
	inBody := func(text string) string { return "package p\nfunc _() {\n" + text + "\n}" }
	for _, whole := range []string{text, "package p\n" + text, inBody(text)} {
		if tree, err := parser.ParseFile(token.NewFileSet(), "", whole, 0); err == nil {
			return []*ast.File{tree}
		}
	}
	for _, at := range callStart.FindAllStringIndex(text, -1) {
		line, _, _ := strings.Cut(text[at[0]:], "\n")
		for end := range line {
			if line[end] != ')' {
				continue
			}
			if tree, err := parser.ParseFile(token.NewFileSet(), "", inBody(line[:end+1]), 0); err == nil {
				trees = append(trees, tree)
				break
			}
		}
	}
	return trees
}

// examplesIn gives the calls of the package's functions that pass a literal. One that reads a table comes once for each row.
func (s *subject) examplesIn(texts ...string) []written {
	all, counts, seen, declared := []written{}, map[string]int{}, map[string]bool{}, map[string]bool{}
	for name, object := range s.info.Defs {
		if _, isFunction := object.(*types.Func); isFunction {
			declared[name.Name] = true
		}
	}
	visit := func(node ast.Node) bool {
		call, isCall := node.(*ast.CallExpr)
		for r := (reader{own: s.types.Name(), rows: 1}); isCall && r.row < r.rows; r.row++ {
			if name, _ := r.callee(call); !declared[name] || counts[name] == mostExamples {
				break
			}
			one := r.read(call, 0)
			if text, _ := json.Marshal(one); one.hasLiteral() && len(text) <= longestExample && !seen[string(text)] {
				all, seen[string(text)] = append(all, one), true
				counts[one.Value]++
			}
		}
		return true
	}
	for _, text := range texts {
		for _, tree := range parseLoosely(text) {
			ast.Inspect(tree, visit)
		}
	}
	return all
}

// examples come from the docs first, then from the tests, and last from the package's own code.
func (s *subject) examples() []written {
	docs, code := s.readme(), []string{}
	for _, name := range s.Own {
		text, _ := s.read(name)
		if strings.Contains(text, "\nfunc Example") {
			docs = append(docs, text)
		} else {
			code = append(code, text)
		}
	}
	for _, file := range s.sources {
		for _, comment := range file.tree.Comments {
			docs = append(docs, comment.Text())
		}
		code = append(code, file.text)
	}
	return s.examplesIn(append(docs, code...)...)
}

// A reader follows variables to their first values, and a loop's variable to one row of its table.
type reader struct {
	// own is the name of the package.
	own string
	// rows is the length of the longest table that it has met.
	row, rows int
}

// callee gives a name, and the receiver of a method.
func (r *reader) callee(call *ast.CallExpr) (string, ast.Expr) {
	function := call.Fun
	if instance, ok := function.(*ast.IndexExpr); ok {
		function = instance.X
	}
	if selector, ok := function.(*ast.SelectorExpr); ok {
		if name, ok := selector.X.(*ast.Ident); ok && name.Obj == nil && name.Name == r.own {
			return selector.Sel.Name, nil
		}
		return selector.Sel.Name, selector.X
	}
	return types.ExprString(function), nil
}

func (r *reader) read(expression ast.Expr, depth int) (w written) {
	if depth > deepest {
		return w
	}
	var parts []ast.Expr
	switch n, _ := r.follow(expression, 0); n := n.(type) {
	case *ast.Ident:
		w.Form, w.Value = "name", n.Name
	case *ast.SelectorExpr:
		w.Form, w.Value = "name", n.Sel.Name
	case *ast.KeyValueExpr:
		key := r.read(n.Key, depth+1)
		w = r.read(n.Value, depth+1)
		if name, ok := n.Key.(*ast.Ident); ok {
			key = written{Form: "name", Value: name.Name}
		}
		w.Key = &key
	case *ast.CompositeLit:
		w.Form, parts = "composite", n.Elts[:min(len(n.Elts), mostExamples)]
	case *ast.CallExpr:
		name, receiver := r.callee(n)
		if w.Form, w.Value, parts = "call", name, n.Args; receiver != nil {
			made := r.read(receiver, depth+1)
			w.Receiver = &made
		}
	case *ast.BasicLit, *ast.UnaryExpr, *ast.BinaryExpr:
		known, err := types.Eval(token.NewFileSet(), nil, token.NoPos, types.ExprString(n))
		switch value := known.Value; {
		case err != nil || value == nil:
		case value.Kind() == constant.String:
			w.Form, w.Value = "text", constant.StringVal(value)
			if !isShort(w.Value) {
				return written{}
			}
		default:
			w.Form, w.Value = "number", value.String()
		}
	}
	for _, part := range parts {
		w.Parts = append(w.Parts, r.read(part, depth+1))
	}
	return w
}

// follow gives what an expression stands for, with the type of its table's rows if it is one of them.
func (r *reader) follow(expression ast.Expr, depth int) (value, rowType ast.Expr) {
	if depth > deepest {
		return nil, nil
	}
	switch n := ast.Unparen(expression).(type) {
	case *ast.UnaryExpr:
		if n.Op == token.AND {
			return r.follow(n.X, depth+1)
		}
	case *ast.IndexExpr:
		return r.element(n.X, false, depth)
	case *ast.SelectorExpr:
		if row, rowType := r.follow(n.X, depth+1); row != nil {
			if cell := fieldOf(row, rowType, n.Sel.Name); cell != nil {
				return r.follow(cell, depth+1)
			}
		}
	case *ast.Ident:
		if n.Obj == nil {
			break
		}
		switch d := n.Obj.Decl.(type) {
		case *ast.AssignStmt:
			at := slices.IndexFunc(d.Lhs, func(left ast.Expr) bool { return left.Pos() == n.Obj.Pos() })
			if loop, ok := d.Rhs[0].(*ast.UnaryExpr); ok && loop.Op == token.RANGE {
				return r.element(loop.X, at == 0, depth)
			} else if at >= 0 && at < len(d.Rhs) {
				return r.follow(d.Rhs[at], depth+1)
			}
		case *ast.ValueSpec:
			if at := slices.IndexFunc(d.Names, func(name *ast.Ident) bool { return name.Name == n.Name }); at >= 0 && at < len(d.Values) {
				return r.follow(d.Values[at], depth+1)
			}
		}
	}
	return ast.Unparen(expression), nil
}

// element is the current row of a slice or a map, or its key.
func (r *reader) element(of ast.Expr, isKey bool, depth int) (value, rowType ast.Expr) {
	of, _ = r.follow(of, depth+1)
	table, _ := of.(*ast.CompositeLit)
	if table == nil || len(table.Elts) == 0 {
		return nil, nil
	}
	r.rows, value = max(r.rows, len(table.Elts)), table.Elts[r.row%len(table.Elts)]
	if pair, ok := value.(*ast.KeyValueExpr); ok && isKey {
		return pair.Key, nil
	} else if ok {
		value = pair.Value
	} else if isKey {
		return nil, nil
	}
	switch t := table.Type.(type) {
	case *ast.ArrayType:
		rowType = t.Elt
	case *ast.MapType:
		rowType = t.Value
	}
	value, _ = r.follow(value, depth+1)
	return value, rowType
}

// fieldOf is nil unless the row is a literal that sets the field, by its name or by its place.
func fieldOf(row, rowType ast.Expr, name string) ast.Expr {
	literal, ok := row.(*ast.CompositeLit)
	if !ok {
		return nil
	}
	if pointer, ok := rowType.(*ast.StarExpr); ok {
		rowType = pointer.X
	}
	if named, ok := rowType.(*ast.Ident); ok && named.Obj != nil {
		if spec, ok := named.Obj.Decl.(*ast.TypeSpec); ok {
			rowType = spec.Type
		}
	}
	var columns []string
	if header, ok := rowType.(*ast.StructType); ok {
		for _, field := range header.Fields.List {
			for _, name := range field.Names {
				columns = append(columns, name.Name)
			}
		}
	}
	for i, one := range literal.Elts {
		if pair, isKeyed := one.(*ast.KeyValueExpr); isKeyed && types.ExprString(pair.Key) == name {
			return pair.Value
		} else if !isKeyed && i == slices.Index(columns, name) {
			return one
		}
	}
	return nil
}
