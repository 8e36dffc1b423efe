package main

import (
	"go/ast"
	"go/build/constraint"
	"go/parser"
	"go/token"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A neighbour is the subject, or a package of the user's that it depends on.
type neighbour struct {
	Path, Name, Folder string
	// Files are in the build. Tags or the platform keep the Ignored ones out of it.
	Files, Ignored []string
}

type taggedFile struct {
	condition constraint.Expr
	isBuilt   bool
}

// A reference is to a top-level name. That of a method starts with a dot, and has no package.
type reference struct{ path, name string }

type node struct {
	file       *taggedFile
	mentions   []reference
	isVariable bool
}

// A graph says which declarations mention which. It goes by names, since the files that are out of
// the build have no types, and so it errs towards too many.
type graph struct {
	// packages has the name of each, by path.
	packages map[string]string
	nodes    map[reference][]*node
	// starters run before any test, and have all that they lead to.
	starters []starter
}

type starter struct {
	*node
	reached []*node
}

// implicit are the methods that the standard library calls on a value which it is handed.
var implicit = regexp.MustCompile(`^(String|GoString|Format|Error|Is|As|Unwrap|Read|Write|Len|Less|Swap|ServeHTTP|(Marshal|Unmarshal)\w+)$`)

func (s *subject) graph() *graph {
	if s.references != nil {
		return s.references
	}
	g := &graph{packages: map[string]string{}, nodes: map[reference][]*node{}}
	for _, one := range s.Neighbours {
		g.packages[one.Path] = one.Name
	}
	for _, one := range s.Neighbours {
		built := map[string]bool{}
		for _, name := range slices.Concat(one.Files, one.Ignored) {
			tree, err := parser.ParseFile(token.NewFileSet(), filepath.Join(one.Folder, name), nil, parser.ParseComments)
			if err != nil || strings.TrimSuffix(tree.Name.Name, "_test") != one.Name {
				continue
			}
			// By custom, nobody builds with the tag `ignore`.
			file := &taggedFile{conditionOf(name, tree), slices.Contains(one.Files, name)}
			if file.condition == nil || file.condition.String() != "ignore" {
				g.add(one.Path, file, tree, built)
			}
		}
	}
	for i, one := range g.starters {
		g.starters[i].reached = g.reach(one.mentions, one.file)
	}
	s.references = g
	return g
}

// add takes the files that are built first, and notes what they declare.
func (g *graph) add(path string, file *taggedFile, tree *ast.File, built map[string]bool) {
	for _, declaration := range tree.Decls {
		n := &node{file: file, mentions: g.mentions(path, tree, declaration)}
		declared := names(declaration)
		if prepares(declaration) {
			g.starters = append(g.starters, starter{node: n})
			continue
		} else if d, ok := declaration.(*ast.FuncDecl); ok && d.Recv != nil && len(declared) > 0 {
			owner, method := declared[0], "."+d.Name.Name
			built[owner+method] = built[owner+method] || file.isBuilt
			// A method that only other builds have may change what its type does there.
			if !file.isBuilt && (built[owner+method] || !built[owner]) {
				continue
			}
			g.nodes[reference{"", method}] = append(g.nodes[reference{"", method}], n)
			if implicit.MatchString(d.Name.Name) {
				g.nodes[reference{path, owner}] = append(g.nodes[reference{path, owner}], n)
			}
			continue
		} else if d, ok := declaration.(*ast.GenDecl); ok {
			n.isVariable = d.Tok == token.VAR
		}
		for _, name := range declared {
			if name != "_" && (file.isBuilt || !built[name]) {
				built[name] = file.isBuilt
				g.nodes[reference{path, name}] = append(g.nodes[reference{path, name}], n)
			}
		}
	}
}

func (g *graph) mentions(path string, tree *ast.File, root ast.Node) (all []reference) {
	imported := map[string]string{}
	for _, spec := range tree.Imports {
		if from, _ := strconv.Unquote(spec.Path.Value); spec.Name != nil {
			imported[spec.Name.Name] = from
		} else if name := g.packages[from]; name != "" {
			imported[name] = from
		} else {
			imported[filepath.Base(from)] = from
		}
	}
	var visit func(ast.Node) bool
	visit = func(one ast.Node) bool {
		switch n := one.(type) {
		case *ast.SelectorExpr:
			if name, ok := n.X.(*ast.Ident); ok && name.Obj == nil && imported[name.Name] != "" {
				all = append(all, reference{imported[name.Name], n.Sel.Name})
			} else {
				all = append(all, reference{"", "." + n.Sel.Name})
				ast.Inspect(n.X, visit)
			}
			return false
		case *ast.Ident:
			if n.Obj == nil || n.Obj == tree.Scope.Objects[n.Name] {
				all = append(all, reference{path, n.Name})
				if from := imported["."]; from != "" {
					all = append(all, reference{from, n.Name})
				}
			}
		}
		return true
	}
	ast.Inspect(root, visit)
	return all
}

// reach follows references from a file. Only one that is out of the build leads through others that are.
func (g *graph) reach(references []reference, from *taggedFile) (all []*node) {
	seen := map[reference]bool{}
	for left := slices.Clone(references); len(left) > 0; left = left[1:] {
		if seen[left[0]] {
			continue
		}
		seen[left[0]] = true
		for _, n := range g.nodes[left[0]] {
			if n.file.isBuilt || !from.isBuilt {
				all, left = append(all, n), append(left, n.mentions...)
			} else if left[0].path == "" || len(g.nodes[left[0]]) > 1 && g.nodes[left[0]][0].file.isBuilt {
				all = append(all, n)
			}
		}
	}
	return all
}

// filesBehind are those that hold what tests in a package lead to, or that prepare a variable among it.
func (g *graph) filesBehind(path string, tests *ast.File) (files []*taggedFile) {
	reached := g.reach(g.mentions(path, tests, tests), &taggedFile{isBuilt: true})
	variables := map[*node]bool{}
	for _, n := range reached {
		variables[n] = n.isVariable
	}
	for _, one := range g.starters {
		if slices.ContainsFunc(one.reached, func(n *node) bool { return variables[n] }) {
			if reached = append(reached, one.node); one.file.isBuilt {
				reached = append(reached, one.reached...)
			}
		}
	}
	for _, n := range reached {
		if n.file.condition != nil && !slices.Contains(files, n.file) {
			files = append(files, n.file)
		}
	}
	return files
}
