package main

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/scanner"
	"go/token"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// A candidate is one test made from a model's answer.
type candidate struct {
	Source string `json:"source"`
	// Kind is empty, syntax, limit or error, for one that fails without being run.
	Kind    string `json:"kind,omitempty"`
	Message string `json:"message"`
}

var (
	packageClause = regexp.MustCompile(`(?m)^package \w+`)
	anyFunction   = regexp.MustCompile(`(?m)^func \w`)
	importLines   = regexp.MustCompile(`(?m)^(package \w+.*|import (\([^)]*\)|.*"))$`)
	unusedName    = regexp.MustCompile(`^declared and not used: (\w+)$|^(\w+) declared and not used$`)
)

// mostCandidates bounds what one answer can cost.
const mostCandidates = 64

func (s *subject) repair(code, name, file string) (all []candidate) {
	if code = plain(code); strings.TrimSpace(code) == "" {
		return []candidate{{Kind: "empty", Message: "the answer holds no code"}}
	}
	if !anyFunction.MatchString(code) {
		heads := strings.Join(importLines.FindAllString(code, -1), "\n")
		code = fmt.Sprintf("%s\nfunc %s(t *testing.T) {\n%s\n}", heads, name, importLines.ReplaceAllString(code, ""))
	}
	if !packageClause.MatchString(code) {
		code = "package p\n" + code
	}
	f, err := parseTests(token.NewFileSet(), code)
	for _, shorter := range endings(code) {
		if f == nil {
			f, _ = parseTests(token.NewFileSet(), shorter)
		}
	}
	if f == nil {
		return []candidate{{code, "syntax", strings.TrimPrefix(err.Error(), testName+":")}}
	}
	units, err := s.split(s.moveInside(f, file), name)
	if err != nil || len(units) == 0 {
		return []candidate{{code, "empty", "it has no function such as `func TestName(t *testing.T)` with anything in it"}}
	}
	for number, u := range units {
		if number >= mostCandidates {
			all = append(all, candidate{u.Source, "limit", fmt.Sprintf("an answer may hold at most %d tests", mostCandidates)})
			continue
		}
		one := candidate{Source: s.withoutUnused(u.Source)}
		if one.Message = s.complaint(one.Source); one.Message != "" {
			one.Kind, one.Message = "error", "it does not compile: "+one.Message
		}
		all = append(all, one)
	}
	return all
}

// endings are an answer that was cut off, up to each of its last lines, with its brackets closed.
func endings(code string) (all []string) {
	var tokens scanner.Scanner
	file := token.NewFileSet().AddFile("", -1, len(code))
	tokens.Init(file, []byte(code), nil, 0)
	closers := map[token.Token]string{token.LBRACE: "}", token.LPAREN: ")", token.LBRACK: "]"}
	for open, previous := "", token.ILLEGAL; previous != token.EOF; {
		position, kind, _ := tokens.Scan()
		if closers[kind] != "" {
			open = closers[kind] + open
		} else if open != "" && kind.String() == open[:1] {
			open = open[1:]
		} else if kind == token.SEMICOLON && (previous == token.RBRACE || previous == token.RPAREN) {
			all = append(all, code[:file.Offset(position)]+"\n"+open)
		}
		previous = kind
	}
	slices.Reverse(all)
	return all[:min(len(all), 40)]
}

// moveInside makes a test one of the package's own: it neither imports the package nor copies from it.
func (s *subject) moveInside(f *testFile, file string) string {
	var edits []edit
	own := []string{s.types.Name()}
	for name, importPath := range s.imports(f) {
		if importPath == s.Path {
			own = append(own, name)
		}
	}
	ast.Inspect(f.tree, func(node ast.Node) bool {
		if selector, ok := node.(*ast.SelectorExpr); ok {
			name, ok := selector.X.(*ast.Ident)
			if ok && name.Obj == nil && slices.Contains(own, name.Name) && s.types.Scope().Lookup(selector.Sel.Name) != nil {
				edits = append(edits, edit{f.at(selector.Pos()), f.at(selector.Sel.Pos()), ""})
			}
		}
		return true
	})
	for _, name := range slices.Sorted(maps.Keys(f.tree.Scope.Objects)) {
		if code := f.support(name); code != nil && s.types.Scope().Lookup(name) == nil {
			suffix := s.claim(name, file+essence(strings.Join(code, "\n")))
			edits = append(edits, f.renamed(func(other string) bool { return other == name }, suffix)...)
		}
	}
	for _, declaration := range f.tree.Decls {
		if slices.ContainsFunc(names(declaration), func(name string) bool { return s.types.Scope().Lookup(name) != nil || name == "init" }) {
			gone := f.replace(declaration, "")
			edits = append(slices.DeleteFunc(edits, func(e edit) bool { return e.start >= gone.start && e.start < gone.end }), gone)
		}
	}
	return apply(f.text, edits)
}

// claim gives what a helper's name needs at its end, since all of a package's files share their names.
func (s *subject) claim(name, owner string) (suffix string) {
	for number := 2; s.declared[name+suffix] != "" || cmp.Or(s.helpers[name+suffix], owner) != owner; number++ {
		suffix = fmt.Sprint(number)
	}
	s.helpers[name+suffix] = owner
	return suffix
}

// renamed adds a suffix to those of the file's own top-level names that are wanted.
func (f *testFile) renamed(wanted func(string) bool, suffix string) (edits []edit) {
	ast.Inspect(f.tree, func(node ast.Node) bool {
		if name, ok := node.(*ast.Ident); ok && name.Obj != nil && f.tree.Scope.Objects[name.Name] == name.Obj && wanted(name.Name) {
			edits = append(edits, f.insert(name.End(), suffix))
		}
		return true
	})
	return edits
}

// withoutUnused puts _ in place of each variable that is never read.
func (s *subject) withoutUnused(text string) string {
	for range 4 {
		f, err := parseTests(s.fset, text)
		if err != nil {
			break
		}
		var unused []token.Pos
		for _, fault := range s.faultsOf(f) {
			if unusedName.MatchString(fault.Msg) {
				unused = append(unused, fault.Pos)
			}
		}
		edits := f.blanked(unused)
		s.fset.RemoveFile(f.file)
		mended, err := s.complete(apply(f.text, edits), nil)
		if len(edits) == 0 || err != nil {
			break
		}
		text = mended
	}
	return text
}

func (f *testFile) blanked(unused []token.Pos) (edits []edit) {
	isUnused := func(name *ast.Ident) bool { return name.Obj != nil && slices.Contains(unused, name.Obj.Pos()) }
	// declare mends the := of a statement that no longer declares anything.
	declare := func(at token.Pos, left ...ast.Expr) {
		isNew, isTouched := false, false
		for _, expression := range left {
			if name, ok := expression.(*ast.Ident); ok && name.Name != "_" {
				isTouched = isTouched || isUnused(name)
				isNew = isNew || !isUnused(name) && name.Obj != nil && name.Obj.Pos() == name.Pos()
			}
		}
		if isTouched && !isNew {
			edits = append(edits, edit{f.at(at), f.at(at) + 2, "="})
		}
	}
	ast.Inspect(f.tree, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.Ident:
			if isUnused(n) {
				edits = append(edits, f.replace(n, "_"))
			}
		case *ast.AssignStmt:
			if len(n.Lhs) == 1 && len(n.Rhs) == 1 {
				name, _ := n.Lhs[0].(*ast.Ident)
				if _, isLiteral := n.Rhs[0].(*ast.BasicLit); isLiteral && name != nil && isUnused(name) {
					edits = append(edits, f.replace(n, ""))
					return false
				}
			}
			if n.Tok == token.DEFINE {
				declare(n.TokPos, n.Lhs...)
			}
		case *ast.RangeStmt:
			if n.Tok == token.DEFINE {
				declare(n.TokPos, n.Key, n.Value)
			}
		}
		return true
	})
	return edits
}
