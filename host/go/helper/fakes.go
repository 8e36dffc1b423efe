package main

import (
	_ "embed"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/types"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

//go:embed support/transport.go
var transportSource string

// A fake is a type that tests declare in order to stand in for the outside. Its fields are its answers.
type fake struct {
	// Source is empty for one that the package's own tests declare.
	Source string `json:"source"`
	// Home is the source file whose tests have it under its plain name.
	Home string `json:"home"`
	// IsSpare is whether the package has a real one too, or its tests a fake of their own.
	IsSpare bool `json:"is_spare"`
	// records are the fields that say what it has been told to do.
	records []string
}

var (
	// boundary matches the names of interfaces that lead outside, even where the package implements them.
	boundary = regexp.MustCompile(`(?i)(store|storage|repo|repository|db|database|client|service|sender|mailer|notifier|publisher|gateway|queue|cache|clock|model)$`)
	// readingName matches the names of methods that change nothing, or only write a log. Their calls are not recorded.
	readingName = regexp.MustCompile(`(?i)^(get|find|load|read|fetch|list|is|has|count|select|search|lookup|query|exists|all|latest|now|since|name|string|log|print|debug|info|warn|error)`)
	// supportName matches the packages that the support file uses.
	supportName = regexp.MustCompile(`\b(http|io|strings)\.`)
)

func lowerFirst(name string) string { return strings.ToLower(name[:1]) + name[1:] }

func (s *subject) hasGoroutines() (found bool) {
	for _, file := range s.sources {
		ast.Inspect(file.tree, func(node ast.Node) bool {
			_, isGo := node.(*ast.GoStmt)
			found = found || isGo
			return !found
		})
	}
	return found
}

// declare adds a fake to the package's scope, and gives a pointer to it. That is nil if it does not compile.
func (t *table) declare(label, source string, f fake) types.Type {
	name := "fake" + label
	if t.isTaken(name) {
		name = "generatedFake" + label
	}
	if t.hasGoroutines() && strings.Contains(source, "f.calls =") {
		source = strings.ReplaceAll(source, "f.calls =", "f.mu.Lock()\ndefer f.mu.Unlock()\nf.calls =")
		source = strings.Replace(source, "\n}", t.expand("\nmu @{sync}.Mutex\n}"), 1)
	}
	text, err := format.Source([]byte(strings.ReplaceAll(source, "fake"+label, name)))
	whole, _ := t.complete("package p\n"+string(text), nil)
	tree, _ := parser.ParseFile(t.fset, name+".go", whole, 0)
	config := types.Config{Importer: t.importer, GoVersion: t.Language}
	if err != nil || tree == nil || t.isTaken(name) || types.NewChecker(&config, t.fset, t.types, nil).Files([]*ast.File{tree}) != nil {
		return nil
	}
	of := t.types.Scope().Lookup(name).Type()
	k := t.kinds[t.place(of)]
	f.Source, f.records = string(text), []string{"calls"}
	k.Fake, k.Fields = &f, slices.DeleteFunc(k.Fields, func(one field) bool { return one.Name == "calls" || one.Exported })
	for i := range k.Fields {
		k.Fields[i].Exported = true
	}
	return t.all[t.place(types.NewPointer(of))]
}

// transport is the fake for all that an http.Client sends.
func (t *table) transport() types.Type {
	if t.fakeTransport == nil {
		source := transportSource[strings.Index(transportSource, "type "):strings.Index(transportSource, "var _")]
		source = strings.ReplaceAll(supportName.ReplaceAllString(source, "@{$1}."), "@{http}", "@{net/http}")
		t.fakeTransport = t.declare("Transport", t.expand(source), fake{Home: t.sources[0].name})
	}
	return t.fakeTransport
}

// fakes declares one for each interface that leads outside.
func (t *table) fakes() {
	called, labels := map[string]bool{}, map[string]bool{"Transport": true}
	for _, object := range t.info.Uses {
		if method, ok := object.(*types.Func); ok {
			called[method.FullName()] = true
		}
	}
	// A fake's answers may be of other such interfaces.
	for i := 0; i < len(t.all); i++ {
		named, _ := t.all[i].(*types.Named)
		if k := t.kinds[i]; k.Form != "interface" || k.Open || named == nil || named.Obj().Pkg() == nil || named.TypeArgs().Len() > 0 || !t.isNear(named.Obj().Pkg()) {
			continue
		}
		label := strings.ToUpper(named.Obj().Name()[:1]) + named.Obj().Name()[1:]
		isReal := slices.ContainsFunc(t.objects(), func(one types.Object) bool {
			_, isType := one.(*types.TypeName)
			return isType && !types.IsInterface(one.Type()) && types.AssignableTo(types.NewPointer(one.Type()), named)
		})
		if source := t.fakeOf(named, label, called); source != "" && !labels[label] && (!isReal || boundary.MatchString(label)) {
			home := t.sources[0].name
			if named.Obj().Pkg() == t.types {
				home = filepath.Base(t.fset.Position(named.Obj().Pos()).Filename)
			}
			labels[label] = true
			hasFake := slices.ContainsFunc(t.all, func(one types.Type) bool {
				return namedOf(one) != nil && t.borrowed[namedOf(one).Obj().Name()] && serves(one, named)
			})
			t.declare(label, source, fake{Home: home, IsSpare: isReal || hasFake})
		}
	}
}

// isNear is whether a package is the subject, or another of the user's.
func (t *table) isNear(p *types.Package) bool {
	return p == t.types || p != nil && slices.ContainsFunc(t.Neighbours, func(one neighbour) bool { return one.Path == p.Path() })
}

// fakeOf has the methods that the package calls, and embeds the interface for the rest. It is empty if there are none.
func (t *table) fakeOf(named *types.Named, label string, called map[string]bool) string {
	var fields, methods []string
	all, records := named.Underlying().(*types.Interface), false
	for i := range all.NumMethods() {
		method := all.Method(i)
		if !called[method.FullName()] || !method.Exported() && method.Pkg() != t.types || !t.canName(method.Type()) {
			continue
		}
		head, verbs, noted := t.headOf(method)
		body, answers := "", []string{}
		if !readingName.MatchString(method.Name()) {
			call := fmt.Sprintf("%q", method.Name()+"("+strings.Join(verbs, ", ")+")")
			if len(noted) > 0 {
				call = t.expand("@{fmt}.Sprintf(") + call + ", " + strings.Join(noted, ", ") + ")"
			}
			body, records = "f.calls = append(f.calls, "+call+")\n", true
		}
		for j := range method.Signature().Results().Len() {
			of := method.Signature().Results().At(j).Type()
			name := lowerFirst(method.Name()) + "Result"
			if of.String() == "error" {
				name = lowerFirst(method.Name()) + "Err"
			} else if of.String() == "bool" && j > 0 {
				name = lowerFirst(method.Name()) + "OK"
			}
			if slices.Contains(answers, "f."+name) {
				name += fmt.Sprint(j + 1)
			}
			fields, answers = append(fields, name+" "+t.spell(of)), append(answers, "f."+name)
		}
		if len(answers) > 0 {
			body += "return " + strings.Join(answers, ", ") + "\n"
		}
		methods = append(methods, fmt.Sprintf("func (f *fake%s) %s {\n%s}", label, head, body))
	}
	if len(methods) == 0 {
		return ""
	} else if len(methods) < all.NumMethods() {
		fields = slices.Insert(fields, 0, t.spell(named))
	}
	if records {
		fields = append(fields, "calls []string")
	}
	return fmt.Sprintf("type fake%s struct {\n%s\n}\n\n%s\n", label, strings.Join(fields, "\n"), strings.Join(methods, "\n\n"))
}

// headOf gives a method's name and signature, and the parameters that a record of a call shows, each with its verb.
func (t *table) headOf(method *types.Func) (head string, verbs, noted []string) {
	signature := method.Signature()
	var parameters, results []string
	for i := range signature.Params().Len() {
		one := signature.Params().At(i)
		name, of := one.Name(), t.spell(one.Type())
		if name == "" || name == "_" || name == "f" || t.pathOf(name) != "" {
			name = fmt.Sprint("arg", i+1)
		}
		if signature.Variadic() && i == signature.Params().Len()-1 {
			of = "..." + of[2:]
		}
		_, isFunction := one.Type().Underlying().(*types.Signature)
		switch parameters = append(parameters, name+" "+of); {
		case isFunction || one.Type().String() == "context.Context":
		case hasInfo(one.Type(), types.IsString) || of == "[]byte":
			verbs, noted = append(verbs, "%q"), append(noted, name)
		default:
			verbs, noted = append(verbs, "%+v"), append(noted, name)
		}
	}
	for i := range signature.Results().Len() {
		results = append(results, t.spell(signature.Results().At(i).Type()))
	}
	return fmt.Sprintf("%s(%s) (%s)", method.Name(), strings.Join(parameters, ", "), strings.Join(results, ", ")), verbs, noted
}
