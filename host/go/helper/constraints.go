package main

import (
	"go/ast"
	"go/build"
	"go/build/constraint"
	"io"
	"slices"
	"strings"
)

// constraintOf gives the go:build line under which tests meet the same code as they do now. It is
// empty where no tag or platform could change that code.
func (s *subject) constraintOf(name string, tests *ast.File) string {
	implied, terms := platformsOf(name), []string(nil)
	var all constraint.Expr
	for _, file := range s.graph().filesBehind(s.Path, tests) {
		for _, term := range file.terms() {
			if text := term.String(); !slices.Contains(terms, text) && !slices.Contains(implied, text) {
				terms, all = append(terms, text), and(all, term)
			}
		}
	}
	if all == nil {
		return ""
	}
	return "//go:build " + all.String()
}

// terms must all hold for the file to be in the build, or out of it, as it is now.
func (f *taggedFile) terms() []constraint.Expr {
	if f.condition == nil {
		return nil
	}
	return conjuncts(f.condition, !f.isBuilt)
}

func conjuncts(x constraint.Expr, negated bool) []constraint.Expr {
	switch e := x.(type) {
	case *constraint.NotExpr:
		return conjuncts(e.X, !negated)
	case *constraint.AndExpr:
		if !negated {
			return slices.Concat(conjuncts(e.X, false), conjuncts(e.Y, false))
		}
	case *constraint.OrExpr:
		if negated {
			return slices.Concat(conjuncts(e.X, true), conjuncts(e.Y, true))
		}
	}
	if negated {
		x = &constraint.NotExpr{X: x}
	}
	return []constraint.Expr{x}
}

func and(x, y constraint.Expr) constraint.Expr {
	if x == nil {
		return y
	}
	return &constraint.AndExpr{X: x, Y: y}
}

// conditionOf is what a file's build lines, its name and its use of cgo ask for. It is nil for nothing.
func conditionOf(name string, tree *ast.File) (all constraint.Expr) {
	var legacy constraint.Expr
	for _, group := range tree.Comments {
		for _, comment := range group.List {
			if line, err := constraint.Parse(comment.Text); err != nil || comment.Pos() > tree.Package {
				continue
			} else if constraint.IsGoBuild(comment.Text) {
				all = line
			} else {
				legacy = and(legacy, line)
			}
		}
	}
	if all == nil {
		all = legacy
	}
	tags := platformsOf(name)
	if slices.ContainsFunc(tree.Imports, func(spec *ast.ImportSpec) bool { return spec.Path.Value == `"C"` }) {
		tags = append(tags, "cgo")
	}
	for _, tag := range tags {
		all = and(all, &constraint.TagExpr{Tag: tag})
	}
	return all
}

// nowhere is a platform for which no file is named.
var nowhere = build.Context{OpenFile: func(string) (io.ReadCloser, error) {
	return io.NopCloser(strings.NewReader("package p")), nil
}}

// platformsOf gives the system and the architecture that a name such as poll_linux_arm64.go ends in.
func platformsOf(name string) (all []string) {
	stem, _, _ := strings.Cut(name, ".")
	words := strings.Split(strings.TrimSuffix(stem, "_test"), "_")
	for last := len(words) - 1; last > 0 && len(all) < 2; last-- {
		if isBuilt, _ := nowhere.MatchFile("", "file_"+words[last]+".go"); isBuilt {
			break
		}
		all = slices.Insert(all, 0, words[last])
	}
	return all
}
