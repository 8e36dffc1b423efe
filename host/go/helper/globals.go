package main

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"
)

// longestRenewal is the most that a test spends on giving a variable a new value.
const longestRenewal = 120

// renewals has the expression that each variable starts with, where a test can write that to get
// one of its own. A cache needs none, and what init has worked on is more than its expression.
func (s *subject) renewals(uses uses) map[string]string {
	var prepared []types.Object
	for name, object := range s.info.Defs {
		if _, isFunction := object.(*types.Func); isFunction && name.Name == "init" {
			for _, used := range uses.reach(object) {
				prepared = append(prepared, used.objects...)
			}
		}
	}
	all := map[string]string{}
	for _, initializer := range s.info.InitOrder {
		variable := initializer.Lhs[0]
		if len(initializer.Lhs) > 1 || slices.Contains(prepared, types.Object(variable)) || strings.Contains(strings.ToLower(variable.Name()), "cache") {
			continue
		}
		made := initializer.Rhs
		if address, ok := made.(*ast.UnaryExpr); ok {
			made = address.X
		}
		switch made.(type) {
		case *ast.CallExpr, *ast.CompositeLit:
			if text := s.asInTest(initializer.Rhs); len(text) <= longestRenewal {
				all[variable.Name()] = text
			}
		}
	}
	return all
}

// asInTest is an expression's text, with each package under the name by which tests know it.
func (s *subject) asInTest(expression ast.Expr) string {
	file := s.sources[slices.IndexFunc(s.sources, func(one *source) bool {
		return one.tree.FileStart <= expression.Pos() && expression.Pos() < one.tree.FileEnd
	})]
	var edits []edit
	ast.Inspect(expression, func(node ast.Node) bool {
		name, _ := node.(*ast.Ident)
		if imported, ok := s.info.Uses[name].(*types.PkgName); ok {
			start := int(name.Pos() - expression.Pos())
			edits = append(edits, edit{start, start + len(name.Name), s.alias(imported.Imported().Path(), imported.Imported().Name())})
		}
		return true
	})
	return apply(s.text(file, expression), edits)
}
