package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A mention is where a name is defined or used. Its name is a scope, a space, and what is written.
type mention struct {
	Name       string `json:"name"`
	File       string `json:"file"`
	Range      [4]int `json:"range"`
	IsFunction bool   `json:"isFunction"`
}

type nameIndex struct {
	Definitions []mention `json:"definitions,omitempty"`
	Uses        []mention `json:"uses,omitempty"`
}

// implied are methods that the standard library calls, so that any use of their type may.
var implied = regexp.MustCompile(`^(String|Error|Len|Less|Swap|ServeHTTP|(Unm|M)arshal\w+)$`)

// outlineOf goes by names alone, so a call of a method counts for every method of that name.
func outlineOf(folders []string) (all nameIndex) {
	fset := token.NewFileSet()
	for _, folder := range folders {
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			if name := entry.Name(); strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") {
				if tree, _ := parser.ParseFile(fset, filepath.Join(folder, name), nil, parser.ParseComments); tree != nil && tree.Name != nil {
					(&outliner{&all, fset, tree, folder}).read()
				}
			}
		}
	}
	return all
}

type outliner struct {
	*nameIndex
	fset   *token.FileSet
	tree   *ast.File
	folder string
}

func (o *outliner) at(name string, node ast.Node) mention {
	from, to := o.fset.PositionFor(node.Pos(), false), o.fset.PositionFor(node.End()-1, false)
	return mention{Name: name, File: from.Filename, Range: [4]int{from.Line, from.Column, to.Line, to.Column}}
}

func (o *outliner) add(name string, node ast.Node) {
	one := o.at(name, node)
	_, one.IsFunction = node.(*ast.FuncDecl)
	o.Definitions = append(o.Definitions, one)
}

// define is for the package's own files, which go by its folder, and for others, which go by its name.
func (o *outliner) define(name string, node ast.Node) {
	o.add(o.folder+" "+name, node)
	o.add(o.tree.Name.Name+" "+name, node)
}

func (o *outliner) isLocal(name *ast.Ident) bool {
	return name.Obj != nil && o.tree.Scope.Lookup(name.Name) != name.Obj
}

// subjectOf is the name that an expression such as a.b[c] starts with.
func subjectOf(node ast.Node) (first *ast.Ident) {
	ast.Inspect(node, func(part ast.Node) bool {
		if name, ok := part.(*ast.Ident); ok && first == nil {
			first = name
		}
		return first == nil
	})
	return first
}

func (o *outliner) read() {
	for _, declaration := range o.tree.Decls {
		switch d := declaration.(type) {
		case *ast.FuncDecl:
			o.function(d)
		case *ast.GenDecl:
			for _, spec := range d.Specs {
				o.spec(d, spec)
			}
		}
	}
}

func (o *outliner) function(d *ast.FuncDecl) {
	if d.Recv == nil || len(d.Recv.List) == 0 {
		o.define(d.Name.Name, d)
	} else if owner := subjectOf(d.Recv.List[0].Type); owner != nil {
		o.add(". "+d.Name.Name, d)
		o.Uses = append(o.Uses, o.at(o.folder+" type "+owner.Name, d.Recv))
		if implied.MatchString(d.Name.Name) {
			o.define(owner.Name, d)
		}
	}
	o.uses(d.Type)
	if d.Body == nil {
		return
	}
	o.uses(d.Body)
	ast.Inspect(d.Body, func(node ast.Node) bool {
		if change, ok := node.(*ast.AssignStmt); ok && d.Name.Name == "init" {
			for _, target := range change.Lhs {
				if name := subjectOf(target); name != nil && !o.isLocal(name) {
					o.define(name.Name, d.Body)
				}
			}
		}
		return true
	})
}

func (o *outliner) spec(d *ast.GenDecl, spec ast.Spec) {
	switch s := spec.(type) {
	case *ast.TypeSpec:
		o.define(s.Name.Name, s)
		o.add(o.folder+" type "+s.Name.Name, s)
		o.uses(s.Type)
	case *ast.ValueSpec:
		for _, name := range s.Names {
			// One with no value of its own depends on those before it.
			if d.Tok == token.CONST && len(s.Values) == 0 {
				o.define(name.Name, &ast.BlockStmt{Lbrace: d.Pos(), Rbrace: s.End() - 1})
			} else {
				o.define(name.Name, s)
			}
		}
		for _, value := range s.Values {
			o.uses(value)
		}
		for _, comments := range []*ast.CommentGroup{d.Doc, s.Doc} {
			o.embedded(comments, s)
		}
	}
}

func (o *outliner) embedded(comments *ast.CommentGroup, variable ast.Node) {
	if comments == nil {
		return
	}
	for _, comment := range comments.List {
		patterns, isIt := strings.CutPrefix(comment.Text, "//go:embed ")
		if !isIt {
			continue
		}
		for _, pattern := range strings.Fields(patterns) {
			found, _ := filepath.Glob(filepath.Join(o.folder, strings.TrimPrefix(strings.Trim(pattern, "\"`"), "all:")))
			for _, top := range found {
				o.Uses = append(o.Uses, o.at(top+" *", variable))
				_ = filepath.WalkDir(top, func(file string, _ fs.DirEntry, _ error) error {
					o.Definitions = append(o.Definitions, mention{Name: top + " *", File: file, Range: [4]int{0, 0, 1 << 30, 0}})
					return nil
				})
			}
		}
	}
}

func (o *outliner) uses(node ast.Node) {
	ast.Inspect(node, func(part ast.Node) bool {
		switch n := part.(type) {
		case *ast.SelectorExpr:
			o.Uses = append(o.Uses, o.at(". "+n.Sel.Name, n.Sel))
			if qualifier, ok := n.X.(*ast.Ident); ok && qualifier.Obj == nil {
				o.Uses = append(o.Uses, o.at(o.packageOf(qualifier.Name)+" "+n.Sel.Name, n.Sel))
			}
			o.uses(n.X)
			return false
		case *ast.Ident:
			if !o.isLocal(n) {
				o.Uses = append(o.Uses, o.at(o.folder+" "+n.Name, n))
			}
		}
		return true
	})
}

func (o *outliner) packageOf(qualifier string) string {
	at := slices.IndexFunc(o.tree.Imports, func(one *ast.ImportSpec) bool { return one.Name != nil && one.Name.Name == qualifier })
	if at < 0 {
		return qualifier
	}
	importPath, _ := strconv.Unquote(o.tree.Imports[at].Path.Value)
	return path.Base(majorVersion.ReplaceAllString(importPath, ""))
}
