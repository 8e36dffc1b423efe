package main

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/scanner"
	"go/token"
	"go/types"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	mostWords   = 400
	longestWord = 200
)

var plainWord = regexp.MustCompile(`^\w+$`)

// words are constants that may serve as inputs.
type words struct {
	Texts    []string `json:"texts,omitempty"`
	Patterns []string `json:"patterns,omitempty"`
	// Integers are in decimal, since JSON cannot hold them all.
	Integers []string  `json:"integers,omitempty"`
	Floats   []float64 `json:"floats,omitempty"`
}

func join[T comparable](to *[]T, more ...T) {
	for _, one := range more {
		if len(*to) < mostWords && !slices.Contains(*to, one) {
			*to = append(*to, one)
		}
	}
}

func (w *words) merge(other words) {
	join(&w.Texts, other.Texts...)
	join(&w.Patterns, other.Patterns...)
	join(&w.Integers, other.Integers...)
	join(&w.Floats, other.Floats...)
}

func (w *words) add(value constant.Value, isRune bool) {
	switch value.Kind() {
	case constant.String:
		if text := constant.StringVal(value); isShort(text) {
			join(&w.Texts, text)
		}
	case constant.Int:
		if constant.BitLen(value) <= 64 {
			join(&w.Integers, value.ExactString())
		}
		if number, _ := constant.Int64Val(value); isRune {
			join(&w.Texts, string(rune(number)))
		}
	case constant.Float:
		if number, _ := constant.Float64Val(value); !math.IsInf(number, 0) {
			join(&w.Floats, number)
		}
	}
}

func isShort(text string) bool { return len(text) <= longestWord && utf8.ValidString(text) }

// literalsIn takes any text, however broken.
func literalsIn(text string) (found words) {
	var tokens scanner.Scanner
	tokens.Init(token.NewFileSet().AddFile("", -1, len(text)), []byte(text), nil, 0)
	// importEnd is the token that ends the import in hand, whose paths are no inputs.
	for previous, importEnd := token.ILLEGAL, token.ILLEGAL; previous != token.EOF; {
		_, kind, literal := tokens.Scan()
		if previous == token.IMPORT {
			importEnd = map[bool]token.Token{true: token.RPAREN, false: token.SEMICOLON}[kind == token.LPAREN]
		} else if kind == importEnd {
			importEnd = token.ILLEGAL
		}
		if kind.IsLiteral() && kind != token.IDENT && importEnd == token.ILLEGAL {
			value := constant.MakeFromLiteral(literal, kind, 0)
			if previous == token.SUB && (kind == token.INT || kind == token.FLOAT) {
				value = constant.UnaryOp(token.SUB, value, 0)
			}
			// A test's own messages are no inputs.
			if !strings.Contains(literal, "%") || !strings.Contains(literal, " ") {
				found.add(value, kind == token.CHAR)
			}
		}
		previous = kind
	}
	return found
}

// A use is what one declaration mentions.
type use struct {
	words    words
	asserted []types.Type
	objects  []types.Object
	// called are those of them that it calls by name.
	called []types.Object
	// messages are the strings that it makes errors and panics of, or may.
	messages []string
	// tagKeys are what it asks struct tags for.
	tagKeys   []string
	usesFiles bool
	web       web
	needs     needs
}

type uses map[types.Object]*use

func (s *subject) uses() uses {
	all := uses{}
	for _, file := range s.sources {
		for _, declaration := range file.tree.Decls {
			switch d := declaration.(type) {
			case *ast.FuncDecl:
				all[s.info.Defs[d.Name]] = s.useIn(d)
			case *ast.GenDecl:
				for _, spec := range d.Specs {
					if values, ok := spec.(*ast.ValueSpec); ok {
						used := s.useIn(values)
						for _, name := range values.Names {
							all[s.info.Defs[name]] = used
						}
					}
				}
			}
		}
	}
	// A method of an interface stands for the package's methods of that name.
	methods := map[string][]types.Object{}
	for _, file := range s.sources {
		for _, declaration := range file.tree.Decls {
			if d, ok := declaration.(*ast.FuncDecl); ok && d.Recv != nil {
				methods[d.Name.Name] = append(methods[d.Name.Name], s.info.Defs[d.Name])
			}
		}
	}
	for _, object := range s.info.Defs {
		if _, isMethod := object.(*types.Func); isMethod && all[object] == nil {
			all[object] = &use{objects: methods[object.Name()]}
		}
	}
	// What init mentions may end up in any variable that it mentions too.
	for _, file := range s.sources {
		for _, declaration := range file.tree.Decls {
			if d, ok := declaration.(*ast.FuncDecl); ok && d.Name.Name == "init" && d.Recv == nil {
				for _, object := range all[s.info.Defs[d.Name]].objects {
					if _, isVariable := object.(*types.Var); isVariable && all[object] != nil {
						join(&all[object].objects, s.info.Defs[d.Name])
					}
				}
			}
		}
	}
	return all
}

func (s *subject) useIn(root ast.Node) *use {
	u := &use{}
	assert := func(expressions ...ast.Expr) {
		for _, expression := range expressions {
			if t := s.info.Types[expression]; t.IsType() && s.canName(t.Type) {
				u.asserted = append(u.asserted, t.Type)
			}
		}
	}
	var visit func(node ast.Node, inMessage bool)
	visit = func(root ast.Node, inMessage bool) {
		ast.Inspect(root, func(node ast.Node) bool {
			expression, _ := node.(ast.Expr)
			if value := s.info.Types[expression].Value; value != nil {
				literal, _ := node.(*ast.BasicLit)
				if value.Kind() == constant.String {
					u.messages = append(u.messages, constant.StringVal(value))
					u.web.noteText(constant.StringVal(value))
				}
				if isProse := value.Kind() == constant.String && strings.Count(constant.StringVal(value), " ") > 5; !inMessage && !isProse {
					u.words.add(value, literal != nil && literal.Kind == token.CHAR)
				}
				return false
			}
			s.noteKey(node, &u.web)
			s.noteNeed(node, &u.needs)
			switch n := node.(type) {
			case *ast.Ident:
				if object := s.info.Uses[n]; object != nil && object.Pkg() == s.types {
					if function, ok := object.(*types.Func); ok {
						object = function.Origin()
					}
					join(&u.objects, object)
				}
			case *ast.SelectorExpr:
				wrapper := wrapperOf(s.qualified(n))
				u.usesFiles = u.usesFiles || wrapper == "Files" || wrapper == "Temporary" || s.takesPath(n)
			case *ast.TypeAssertExpr:
				assert(n.Type)
			case *ast.CaseClause:
				assert(n.List...)
			case *ast.CallExpr:
				if function := s.functionOf(n.Fun); function != nil {
					join(&u.called, types.Object(function.Origin()))
				}
				if text := s.documentFor(n); text != "" && isShort(text) {
					join(&u.words.Texts, text)
					join(&u.web.Bodies, text)
				}
				switch name := s.qualified(n.Fun); {
				case name == "fmt.Errorf" || name == "errors.New" || name == "panic":
					for _, argument := range n.Args {
						visit(argument, true)
					}
					return false
				case s.asksTag(n):
					u.tagKeys = append(u.tagKeys, constant.StringVal(s.info.Types[n.Args[0]].Value))
				case strings.HasPrefix(name, "regexp.") && len(n.Args) > 0:
					join(&u.words.Patterns, s.patternsIn(n.Args[0])...)
					return false
				}
			}
			return true
		})
	}
	visit(root, false)
	return u
}

func (s *subject) functionOf(expression ast.Expr) *types.Func {
	switch n := expression.(type) {
	case *ast.IndexExpr:
		return s.functionOf(n.X)
	case *ast.SelectorExpr:
		return s.functionOf(n.Sel)
	case *ast.Ident:
		function, _ := s.info.Uses[n].(*types.Func)
		return function
	}
	return nil
}

var pathName = regexp.MustCompile(`(?i)^(file|dir)(name|path)?$|^path$`)

// takesPath is whether a function of a dependency may open files for the package.
func (s *subject) takesPath(expression ast.Expr) bool {
	function := s.functionOf(expression)
	if function == nil || function.Pkg() == nil || function.Pkg() == s.types || !strings.Contains(function.Pkg().Path(), ".") {
		return false
	}
	for i := range function.Signature().Params().Len() {
		if one := function.Signature().Params().At(i); pathName.MatchString(one.Name()) && hasInfo(one.Type(), types.IsString) {
			return true
		}
	}
	return false
}

// asksTag is whether a call asks a struct tag for a constant key, and one that a tag can have.
func (s *subject) asksTag(call *ast.CallExpr) bool {
	selector, _ := call.Fun.(*ast.SelectorExpr)
	if selector == nil || len(call.Args) != 1 || fmt.Sprint(s.info.TypeOf(selector.X)) != "reflect.StructTag" {
		return false
	}
	key := s.info.Types[call.Args[0]].Value
	return key != nil && plainWord.MatchString(constant.StringVal(key))
}

// patternsIn gives a constant pattern, or else the constant parts of one.
func (s *subject) patternsIn(expression ast.Expr) (all []string) {
	ast.Inspect(expression, func(node ast.Node) bool {
		inner, _ := node.(ast.Expr)
		value := s.info.Types[inner].Value
		if value != nil && value.Kind() == constant.String {
			all = append(all, constant.StringVal(value))
		}
		return value == nil
	})
	return all
}

// qualified is such as "os/exec.Command" or "panic", and empty for all but other packages' functions and built-ins.
func (s *subject) qualified(expression ast.Expr) string {
	name, _ := expression.(*ast.Ident)
	if selector, ok := expression.(*ast.SelectorExpr); ok {
		name = selector.Sel
	}
	switch object := s.info.Uses[name].(type) {
	case *types.Builtin:
		return object.Name()
	case *types.Func:
		if object.Pkg() != nil && object.Pkg() != s.types && object.Signature().Recv() == nil {
			return object.Pkg().Path() + "." + object.Name()
		}
	}
	return ""
}

// reach gives an object's use, then those of what it mentions, the nearest first.
func (all uses) reach(start types.Object) (reached []*use) {
	queue := []types.Object{start}
	for i := 0; i < len(queue); i++ {
		if u := all[queue[i]]; u != nil {
			reached = append(reached, u)
			join(&queue, u.objects...)
		}
	}
	return reached
}

// called has the functions that another declaration calls by name.
func (all uses) called() map[types.Object]bool {
	found := map[types.Object]bool{}
	for caller, u := range all {
		for _, object := range u.called {
			found[object] = found[object] || object != caller
		}
	}
	return found
}

// phrases are the fixed parts of the package's strings, by which its own messages are known.
func (all uses) phrases() (found []string) {
	for _, u := range all {
		for _, message := range u.messages {
			for i, part := range strings.Split(message, "%") {
				if i > 0 && part != "" {
					part = strings.TrimLeft(part, "#+-.0123456789")
					part = part[min(1, len(part)):]
				}
				if len(part) >= 5 && isShort(part) {
					found = append(found, part)
				}
			}
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}
