package main

import (
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"go/version"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A listing is what `go list` has said of a package.
type listing struct {
	Path, Folder string
	// Language is the version of Go that its module is written in.
	Language string
	Files    []string
	// Own are the test files that people wrote, and Ours those that the host may write again.
	Own, Ours []string
	// Ignored are the files that people wrote, and that tags or the platform keep out of the build.
	Ignored    []string
	Neighbours []neighbour
	// Exports has the compiled form of each package that can be imported, by path.
	Exports map[string]string
	// Masked has the text of each file that holds a key, by name.
	Masked map[string]string
	// Runtime is the import path of the folder that holds trace and guest.
	Runtime string
}

type source struct {
	name, text string
	tree       *ast.File
}

// A subject is a package under test.
type subject struct {
	*listing
	fset     *token.FileSet
	importer types.Importer
	sources  []*source
	// outlines are its files without the bodies of their functions, which a test is checked against.
	outlines []*ast.File
	// needed has every name in their declarations of anything but a function.
	needed map[string]bool
	types  *types.Package
	info   *types.Info
	// aliases has the name by which tests know each package, by path.
	aliases map[string]string
	// declared has, by name, the test file or ignored file that declares it.
	declared map[string]string
	// helpers has, by name, the file and the code of each helper that an answer has declared.
	helpers map[string]string
	// borrowed has the names of the fakes and factories that tests take from the package's own.
	borrowed map[string]bool
	// references is made when it is first needed.
	references *graph
}

// usual are the packages that a test may name without importing them. Of two with one name, the first counts.
var usual = strings.Fields(`bufio bytes context errors fmt io maps math math/big math/cmplx math/rand net net/url
	os path/filepath reflect regexp slices sort strconv strings sync testing testing/iotest testing/synctest time unicode
	unicode/utf8 encoding/json encoding/hex net/http net/http/httptest
	github.com/stretchr/testify/assert github.com/stretchr/testify/require`)

// read gives a file of the package's folder.
func (s *subject) read(name string) (string, error) {
	if masked, ok := s.Masked[name]; ok {
		return plain(masked), nil
	}
	bytes, err := os.ReadFile(filepath.Join(s.Folder, name))
	return plain(string(bytes)), err
}

func plain(text string) string {
	return strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
}

func load(listed *listing) (*subject, error) {
	s := &subject{listing: listed, fset: token.NewFileSet(), aliases: map[string]string{}, declared: map[string]string{}, helpers: map[string]string{}, needed: map[string]bool{}, borrowed: map[string]bool{}}
	s.importer = importer.ForCompiler(s.fset, "gc", func(path string) (io.ReadCloser, error) {
		if s.Exports[path] == "" {
			return nil, fmt.Errorf("it is not listed")
		}
		return os.Open(s.Exports[path])
	})
	for _, name := range s.Files {
		text, err := s.read(name)
		if err != nil {
			return nil, err
		}
		tree, err := parser.ParseFile(s.fset, name, text, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		s.sources = append(s.sources, &source{name, text, tree})
		s.outlines = append(s.outlines, outline(tree))
		for _, declaration := range tree.Decls {
			if general, ok := declaration.(*ast.GenDecl); ok {
				noteNames(general, s.needed)
			}
		}
	}
	if err := s.check(); err != nil {
		return nil, err
	}
	for _, name := range slices.Concat(s.Ours, s.Ignored, s.Own) {
		text, _ := s.read(name)
		if tree, _ := parser.ParseFile(token.NewFileSet(), name, text, 0); tree != nil && tree.Scope != nil {
			for declared := range tree.Scope.Objects {
				s.declared[declared] = name
			}
		}
	}
	s.nameImports()
	return s, nil
}

// check gives it its types, with nothing in its scope but what its own sources declare.
func (s *subject) check() (err error) {
	var trees []*ast.File
	for _, file := range s.sources {
		trees = append(trees, file.tree)
	}
	s.info = &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
	}
	config := types.Config{Importer: s.importer, GoVersion: s.Language}
	s.types, err = config.Check(s.Path, s.fset, trees, s.info)
	return err
}

func noteNames(root ast.Node, names map[string]bool) {
	ast.Inspect(root, func(node ast.Node) bool {
		if name, ok := node.(*ast.Ident); ok {
			names[name.Name] = true
		}
		return true
	})
}

// outlinesFor leaves out the functions that a test has no use for, so that checking it does not take longer in a larger package.
func (s *subject) outlinesFor(test *ast.File) (all []*ast.File) {
	named := map[string]bool{}
	noteNames(test, named)
	for _, whole := range s.outlines {
		short, matters := *whole, false
		short.Decls = nil
		for _, declaration := range whole.Decls {
			if d, ok := declaration.(*ast.FuncDecl); !ok || d.Recv != nil || named[d.Name.Name] || s.needed[d.Name.Name] {
				general, isGeneral := declaration.(*ast.GenDecl)
				short.Decls, matters = append(short.Decls, declaration), matters || !isGeneral || general.Tok != token.IMPORT
			}
		}
		if matters {
			all = append(all, &short)
		}
	}
	return all
}

func outline(tree *ast.File) *ast.File {
	short := *tree
	short.Decls = slices.Clone(tree.Decls)
	for i, declaration := range short.Decls {
		if function, ok := declaration.(*ast.FuncDecl); ok {
			head := *function
			head.Body, short.Decls[i] = nil, &head
		}
	}
	return &short
}

// nameImports gives the packages that the subject imports the first choice of names.
func (s *subject) nameImports() {
	imports := slices.Clone(s.types.Imports())
	slices.SortFunc(imports, func(a, b *types.Package) int { return strings.Compare(a.Path(), b.Path()) })
	for _, path := range []string{"testing", "errors", "fmt", "reflect", "math", "time"} {
		s.alias(path, path)
	}
	for _, imported := range imports {
		s.alias(imported.Path(), imported.Name())
	}
	for _, path := range usual {
		s.alias(path, filepath.Base(path))
	}
}

func (s *subject) alias(path, name string) string {
	if s.aliases[path] == "" {
		chosen := name
		for number := 2; s.isTaken(chosen) || s.pathOf(chosen) != ""; number++ {
			chosen = fmt.Sprint(name, number)
		}
		s.aliases[path] = chosen
	}
	return s.aliases[path]
}

func (s *subject) pathOf(alias string) string {
	for path, known := range s.aliases {
		if known == alias {
			return path
		}
	}
	return ""
}

// isTaken is whether the package or a test that people wrote declares the name, under any tags.
func (s *subject) isTaken(name string) bool {
	return s.types.Scope().Lookup(name) != nil || slices.Contains(s.Own, s.declared[name]) || slices.Contains(s.Ignored, s.declared[name])
}

func (s *subject) hasGenerics() bool { return version.Compare(s.Language, "go1.18") >= 0 }

func (s *subject) emptyInterface() string {
	if s.hasGenerics() && !s.isTaken("any") {
		return "any"
	}
	return "interface{}"
}

func (s *subject) offset(at token.Pos) int { return s.fset.File(at).Offset(at) }

func (s *subject) line(at token.Pos) int { return s.fset.PositionFor(at, false).Line }

func (s *subject) text(file *source, node ast.Node) string {
	return file.text[s.offset(node.Pos()):s.offset(node.End())]
}

// objects are those of the package's scope but for its tests', in the order of the source.
func (s *subject) objects() (all []types.Object) {
	for _, name := range s.types.Scope().Names() {
		all = append(all, s.types.Scope().Lookup(name))
	}
	all = slices.DeleteFunc(all, func(one types.Object) bool { return slices.Contains(s.Own, s.fset.File(one.Pos()).Name()) })
	slices.SortFunc(all, func(a, b types.Object) int { return int(a.Pos() - b.Pos()) })
	return all
}
