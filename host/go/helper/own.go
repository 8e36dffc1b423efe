package main

import (
	"go/ast"
	"go/doc"
	"go/token"
	"regexp"
	"slices"
	"strings"
)

// An ownFile is a test file that people wrote.
type ownFile struct {
	Name string `json:"name"`
	// Tests are what `go test` runs of it: tests, fuzz targets, and examples that have an output.
	Tests []string `json:"tests,omitempty"`
	// Prepares is whether anything in it runs before any test does.
	Prepares bool `json:"prepares"`
	// Support is its text with those renamed to _, which leaves the compiler little to do.
	Support string `json:"support"`
}

var (
	runnable   = regexp.MustCompile(`^(Test|Fuzz)($|[^\p{Ll}])`)
	standalone = regexp.MustCompile(`^(Test|Fuzz|Benchmark|Example)($|[^\p{Ll}])`)
)

// ownFiles come in the order in which `go test` runs them.
func (s *subject) ownFiles() (all []ownFile) {
	files, mentions := map[string]*testFile{}, map[string]int{}
	for _, name := range s.Own {
		text, _ := s.read(name)
		if f, err := parseTests(token.NewFileSet(), text); err == nil {
			files[name] = f
			ast.Inspect(f.tree, func(node ast.Node) bool {
				if word, ok := node.(*ast.Ident); ok {
					mentions[word.Name]++
				}
				return true
			})
		}
	}
	for _, name := range s.Own {
		own, f := ownFile{Name: name}, files[name]
		if f == nil {
			// The compiler will say what is wrong with it.
			own.Support, _ = s.read(name)
			all = append(all, own)
			continue
		}
		var edits []edit
		for _, declaration := range f.tree.Decls {
			d, isFunction := declaration.(*ast.FuncDecl)
			if prepares(declaration) {
				own.Prepares = true
			} else if isFunction && d.Recv == nil && standalone.MatchString(d.Name.Name) {
				if runnable.MatchString(d.Name.Name) {
					own.Tests = append(own.Tests, d.Name.Name)
				}
				if mentions[d.Name.Name] == 1 {
					edits = append(edits, f.replace(d.Name, "_"))
				}
			}
		}
		for _, example := range doc.Examples(f.tree) {
			if example.Output != "" || example.EmptyOutput {
				own.Tests = append(own.Tests, "Example"+example.Name)
			}
		}
		own.Support = apply(f.text, edits)
		all = append(all, own)
	}
	return all
}

// prepares is for TestMain, init, and a call that is made only for its effect, as in `var _ = setUp()`.
func prepares(declaration ast.Decl) bool {
	switch d := declaration.(type) {
	case *ast.FuncDecl:
		return d.Recv == nil && (d.Name.Name == "init" || d.Name.Name == "TestMain" && tester(d.Type) == "")
	case *ast.GenDecl:
		return slices.ContainsFunc(d.Specs, func(spec ast.Spec) bool {
			values, ok := spec.(*ast.ValueSpec)
			if !ok || values.Type != nil || len(values.Values) != 1 || values.Names[0].Name != "_" {
				return false
			}
			_, isCall := values.Values[0].(*ast.CallExpr)
			return isCall
		})
	}
	return false
}

type writtenTest struct {
	Title     string `json:"title"`
	Lines     [2]int `json:"lines"`
	IsSkipped bool   `json:"isSkipped"`
	// Flaw is why it cannot fail.
	Flaw string `json:"flaw,omitempty"`
}

// ofSmoke names a test that is meant to pass as long as nothing panics, or races.
var ofSmoke = regexp.MustCompile(`(?i)panic|crash|hang|race|concurren|deadlock|compile|helperprocess`)

func testsIn(text string) []writtenTest {
	all := []writtenTest{}
	f, err := parseTests(token.NewFileSet(), text)
	if err != nil {
		return all
	}
	for _, declaration := range f.tree.Decls {
		d, ok := declaration.(*ast.FuncDecl)
		if !ok || d.Recv != nil || d.Body == nil || !standalone.MatchString(d.Name.Name) {
			continue
		}
		test := writtenTest{Title: d.Name.Name, Lines: f.lines(d)}
		test.IsSkipped = slices.ContainsFunc(d.Body.List, func(one ast.Stmt) bool { return strings.HasPrefix(f.of(one), tester(d.Type)+".Skip") })
		if asTest(d) != nil && !test.IsSkipped && !canFail(d) && !ofSmoke.MatchString(d.Name.Name) && !strings.Contains(f.of(d), "panic(") {
			test.Flaw = "has no check that can report a failure, so it fails only if the code panics"
		}
		all = append(all, test)
	}
	return all
}
