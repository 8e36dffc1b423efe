package main

import (
	"errors"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A testFile is the text of some tests, with its tree.
type testFile struct {
	text string
	tree *ast.File
	file *token.File
	// stem is the name of the group's test function, which a title need not repeat.
	stem string
}

const testName = "candidate_test.go"

func parseTests(fset *token.FileSet, text string) (*testFile, error) {
	text = plain(text)
	tree, err := parser.ParseFile(fset, testName, text, parser.ParseComments)
	if err != nil {
		return nil, err
	}
	return &testFile{text: text, tree: tree, file: fset.File(tree.Package)}, nil
}

func (f *testFile) at(position token.Pos) int { return f.file.Offset(position) }

func (f *testFile) of(node ast.Node) string { return f.text[f.at(node.Pos()):f.at(node.End())] }

// edited is a node's text with those of the edits that are in it.
func (f *testFile) edited(node ast.Node, edits []edit) string {
	start, end := f.at(node.Pos()), f.at(node.End())
	var own []edit
	for _, e := range edits {
		if e.start > start && e.end <= end {
			own = append(own, edit{e.start - start, e.end - start, e.text})
		}
	}
	return apply(f.of(node), own)
}

// above is the comment on the lines just before a node, with its line's end.
func (f *testFile) above(node ast.Node) string {
	for _, group := range f.tree.Comments {
		start := f.at(f.file.LineStart(f.file.Line(group.Pos())))
		if f.file.Line(group.End())+1 == f.file.Line(node.Pos()) && strings.TrimSpace(f.text[start:f.at(group.Pos())]) == "" {
			return f.of(group) + "\n"
		}
	}
	return ""
}

func (f *testFile) replace(node ast.Node, text string) edit {
	return edit{f.at(node.Pos()), f.at(node.End()), text}
}

func (f *testFile) insert(position token.Pos, text string) edit {
	return edit{f.at(position), f.at(position), text}
}

var testWord = regexp.MustCompile(`^Test($|[^\p{Ll}])`)

// tester is the name of a function's one parameter, if that is a *testing.T.
func tester(function *ast.FuncType) string {
	if list := function.Params.List; len(list) == 1 && len(list[0].Names) == 1 && function.Results == nil {
		if pointer, ok := list[0].Type.(*ast.StarExpr); ok {
			if selector, ok := pointer.X.(*ast.SelectorExpr); ok && selector.Sel.Name == "T" {
				return list[0].Names[0].Name
			}
		}
	}
	return ""
}

func asTest(declaration ast.Decl) *ast.FuncDecl {
	if d, ok := declaration.(*ast.FuncDecl); ok && d.Recv == nil && d.Body != nil && testWord.MatchString(d.Name.Name) && tester(d.Type) != "" {
		return d
	}
	return nil
}

var fuzzWord = regexp.MustCompile(`^Fuzz($|[^\p{Ll}])`)

// asFuzz is for a fuzz target, whose seeds run as any test does.
func asFuzz(declaration ast.Decl) *ast.FuncDecl {
	if d, ok := declaration.(*ast.FuncDecl); ok && d.Recv == nil && d.Body != nil && fuzzWord.MatchString(d.Name.Name) && len(d.Type.Params.List) == 1 {
		return d
	}
	return nil
}

var majorVersion = regexp.MustCompile(`[/.]v\d+$`)

func (s *subject) nameOf(importPath string) string {
	if imported, err := s.importer.Import(importPath); err == nil {
		return imported.Name()
	}
	return path.Base(majorVersion.ReplaceAllString(importPath, ""))
}

// imports has the path of each, by the name that the file gives it.
func (s *subject) imports(f *testFile) map[string]string {
	all := map[string]string{}
	for _, spec := range f.tree.Imports {
		importPath, _ := strconv.Unquote(spec.Path.Value)
		if spec.Name != nil {
			all[spec.Name.Name] = importPath
		} else {
			all[s.nameOf(importPath)] = importPath
		}
	}
	return all
}

// qualifiers are the selectors that begin with a name which neither the file nor the package declares.
func (s *subject) qualifiers(f *testFile) (all []*ast.SelectorExpr) {
	ast.Inspect(f.tree, func(node ast.Node) bool {
		if selector, ok := node.(*ast.SelectorExpr); ok {
			if name, ok := selector.X.(*ast.Ident); ok && name.Obj == nil && s.types.Scope().Lookup(name.Name) == nil {
				all = append(all, selector)
			}
		}
		return true
	})
	return all
}

// complete formats a file, with just the imports that it needs. Its package clause says which package it is of.
func (s *subject) complete(text string, known map[string]string) (string, error) {
	f, err := parseTests(token.NewFileSet(), text)
	if err != nil {
		return "", err
	}
	own, needed := s.imports(f), map[string]string{}
	for _, selector := range s.qualifiers(f) {
		name := selector.X.(*ast.Ident).Name
		for _, importPath := range []string{s.pathOf(name), known[name], own[name]} {
			if importPath != "" {
				needed[name] = importPath
			}
		}
	}
	var groups [2]string
	for _, name := range slices.Sorted(maps.Keys(needed)) {
		first, _, _ := strings.Cut(needed[name], "/")
		line, group := strconv.Quote(needed[name])+"\n", 0
		if name != s.nameOf(needed[name]) {
			line = name + " " + line
		}
		if strings.Contains(first, ".") {
			group = 1
		}
		groups[group] += line
	}
	block := "import (\n" + groups[0] + "\n" + groups[1] + ")"
	if len(needed) == 1 {
		block = "import " + groups[0] + groups[1]
	}
	start := f.at(f.tree.Name.End())
	for _, declaration := range f.tree.Decls {
		if d, ok := declaration.(*ast.GenDecl); ok && d.Tok == token.IMPORT {
			start = f.at(d.End())
		}
	}
	rest := strings.TrimPrefix(f.text[start:], s.importComment())
	whole, err := format.Source(fmt.Appendf(nil, "package %s%s\n\n%s\n%s", s.types.Name(), s.importComment(), block, rest))
	return string(whole), err
}

func (s *subject) importComment() string { return fmt.Sprintf(" // import %q", s.Path) }

// faultsOf is empty for a file that imports what has not been compiled, which only the compiler can judge.
func (s *subject) faultsOf(f *testFile) (all []types.Error) {
	for _, importPath := range s.imports(f) {
		if s.Exports[importPath] == "" || importPath == s.Path {
			return nil
		}
	}
	config := types.Config{Importer: s.importer, GoVersion: s.Language, Error: func(err error) {
		var fault types.Error
		if errors.As(err, &fault) && s.fset.File(fault.Pos) == f.file && !strings.HasPrefix(fault.Msg, "\t") && !s.borrowed[strings.TrimPrefix(fault.Msg, "undefined: ")] {
			all = append(all, fault)
		}
	}}
	_, _ = config.Check(s.Path, s.fset, append(s.outlinesFor(f.tree), f.tree), nil)
	return all
}

// complaint is what the compiler would say of a test, each fault with its line.
func (s *subject) complaint(text string) string {
	f, err := parseTests(s.fset, text)
	if err != nil {
		return err.Error()
	}
	defer s.fset.RemoveFile(f.file)
	lines, faults := strings.Split(f.text, "\n"), s.faultsOf(f)
	var said []string
	for _, fault := range faults[:min(len(faults), 3)] {
		said = append(said, fmt.Sprintf("%s, in `%s`", fault.Msg, strings.TrimSpace(lines[s.line(fault.Pos)-1])))
	}
	return strings.Join(said, "\n")
}

// essence is a test's tokens, without its names and titles.
func essence(text string) string {
	var tokens scanner.Scanner
	tokens.Init(token.NewFileSet().AddFile("", -1, len(text)), []byte(text), nil, 0)
	var all []string
	for {
		_, kind, literal := tokens.Scan()
		last := strings.Join(all[max(0, len(all)-2):], "")
		switch {
		case kind == token.EOF:
			return strings.Join(all, " ")
		case kind == token.STRING && (last == "Run(" || last == "name:"), kind == token.IDENT && testWord.MatchString(literal):
		case kind.IsLiteral():
			all = append(all, literal)
		case kind != token.SEMICOLON && kind != token.COMMA:
			all = append(all, kind.String())
		}
	}
}
