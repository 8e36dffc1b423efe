package main

import (
	"go/ast"
	"go/types"
	"maps"
	"slices"
	"strings"
)

type analysis struct {
	Name      string     `json:"name"`
	Functions []function `json:"functions,omitempty"`
	Callees   []callee   `json:"callees,omitempty"`
	Kinds     []*kind    `json:"kinds,omitempty"`
	// Basics are the types that an empty interface is given first.
	Basics  []int             `json:"basics,omitempty"`
	Aliases map[string]string `json:"aliases,omitempty"`
	// Reserved are the names that a test's variables must not hide.
	Reserved []string `json:"reserved,omitempty"`
	// Exports has the value of each exported constant, and "type" or "var" for the other names that are no functions.
	Exports map[string]string `json:"exports,omitempty"`
	// Globals has the type of each of the package's variables.
	Globals map[string]string `json:"globals,omitempty"`
	// Renewals has, for some of them, an expression that gives a value like the first.
	Renewals map[string]string `json:"renewals,omitempty"`
	Words    words             `json:"words"`
	Phrases  []string          `json:"phrases,omitempty"`
	Examples []written         `json:"examples,omitempty"`
	Web      web               `json:"web"`
	Routes   []route           `json:"routes,omitempty"`
	// Registries describe the package to the probe's guest, and to the validator's.
	Registries [2]string `json:"registries"`
	Own        []ownFile `json:"own,omitempty"`
	// Borrows is whether tests may use fakes or factories of those files.
	Borrows bool `json:"borrows"`
	*instrumented
}

type function struct {
	// Name is such as Parse or Stack.Push.
	Name      string   `json:"name"`
	Signature string   `json:"signature"`
	Doc       string   `json:"doc"`
	Body      string   `json:"body"`
	File      string   `json:"file"`
	Lines     [2]int   `json:"lines"`
	Exported  bool     `json:"exported"`
	Usages    []string `json:"usages,omitempty"`
	// Callee is null if there is an Obstacle.
	Callee   *int   `json:"callee"`
	Obstacle string `json:"obstacle"`
	// Words are its constants, and those of what it uses.
	Words words `json:"words"`
	// Samples are the values that its doc comment names.
	Samples words `json:"samples"`
	// Asserted are the types that it looks for in an interface.
	Asserted  []int `json:"asserted,omitempty"`
	UsesFiles bool  `json:"uses_files"`
	// Fields are those of the package's structs that it may read.
	Fields []string `json:"fields,omitempty"`
	// IsCalled is whether the package itself calls it, or may through an interface.
	IsCalled bool    `json:"is_called"`
	Web      web     `json:"web"`
	Served   *served `json:"served"`
	// Counter counts its calls.
	Counter int `json:"counter"`
}

// A callee is anything that a program can call: a function, a method, or a way to make a value.
type callee struct {
	// Code is a name, or else an expression in which $0 is the first argument.
	Code string `json:"code"`
	// Style is function, method or expression.
	Style      string   `json:"style"`
	Names      []string `json:"names,omitempty"`
	Parameters []int    `json:"parameters,omitempty"`
	Results    []int    `json:"results,omitempty"`
	// Outputs are the names of its results.
	Outputs  []string `json:"outputs,omitempty"`
	Variadic bool     `json:"variadic"`
	Manner   string   `json:"manner"`
	// IsProp is whether what it makes has no part in what a test is about.
	IsProp bool `json:"is_prop"`
	// IsWire is whether its texts are parts of a request.
	IsWire bool `json:"is_wire"`
	// IsAdapter is whether it only makes a handler of its first argument.
	IsAdapter bool `json:"is_adapter"`
	// IsTimed is whether it runs with a fake clock.
	IsTimed bool `json:"is_timed"`
	// Scenes are statements that come before the call, one for each of its last parameters, which $ stands for.
	Scenes []string `json:"scenes,omitempty"`
	// value is Go for the function itself.
	value string
}

func (s *subject) exports() map[string]string {
	all := map[string]string{}
	for _, object := range s.objects() {
		if !object.Exported() || strings.HasSuffix(s.fset.File(object.Pos()).Name(), "_test.go") {
			continue
		}
		switch object := object.(type) {
		case *types.Const:
			all[object.Name()] = object.Val().ExactString()
		case *types.TypeName:
			all[object.Name()] = "type"
		case *types.Var:
			all[object.Name()] = "var"
		}
	}
	return all
}

func (s *subject) analyse() (*analysis, error) {
	t := &table{subject: s, places: map[string]int{}}
	a := &analysis{Name: s.types.Name(), Functions: []function{}, Callees: []callee{}, Aliases: s.aliases, Globals: map[string]string{}, Exports: s.exports()}
	uses, snippets := s.uses(), s.snippets()
	called := uses.called()
	a.Examples = s.examples()
	a.Basics, a.Renewals, a.Own = t.basics(uses), s.renewals(uses), s.ownFiles()
	var err error
	if a.instrumented, err = s.instrument(); err != nil {
		return nil, err
	}
	var objects []*types.Func
	for _, file := range s.sources {
		for _, declaration := range file.tree.Decls {
			d, ok := declaration.(*ast.FuncDecl)
			if !ok || d.Body == nil || d.Name.Name == "_" || d.Recv == nil && slices.Contains([]string{"init", "main"}, d.Name.Name) {
				continue
			}
			object := s.info.Defs[d.Name].(*types.Func)
			f := function{
				Name: d.Name.Name, Signature: strings.Join(strings.Fields(s.text(file, d.Type)), " "), Doc: strings.TrimSpace(d.Doc.Text()),
				Body: s.text(file, d), File: file.name, Lines: [2]int{s.line(d.Pos()), s.line(d.End())},
				Exported: object.Exported(), Counter: a.entries[d], IsCalled: called[object] || d.Recv != nil && object.Exported(),
			}
			if owner := ownerOf(object); owner != nil {
				f.Name, f.Exported = owner.Obj().Name()+"."+f.Name, f.Exported && owner.Obj().Exported()
			}
			if called, obstacle := t.callee(object); obstacle == "" {
				number := len(a.Callees)
				f.Callee, a.Callees = &number, append(a.Callees, called)
			} else {
				f.Obstacle = obstacle
			}
			usages, literals := usagesOf(d.Name.Name, snippets)
			f.Usages, f.Samples = usages, samplesIn(f.Doc)
			for _, used := range uses.reach(object) {
				f.Words.merge(used.words)
				f.Web.merge(used.web)
				f.UsesFiles = f.UsesFiles || used.usesFiles
				for _, object := range used.objects {
					if v, ok := object.(*types.Var); ok && v.IsField() {
						join(&f.Fields, v.Name())
					}
				}
				for _, asserted := range used.asserted {
					if place := t.place(asserted); !slices.Contains(f.Asserted, place) {
						f.Asserted = append(f.Asserted, place)
					}
				}
			}
			f.Words.merge(literals)
			if s.reflects() && f.Callee != nil && slices.ContainsFunc(a.Callees[*f.Callee].Parameters, func(place int) bool { return t.kinds[place].Open }) {
				f.Words.Texts = slices.Concat(fieldWords, f.Words.Texts)
			}
			a.Functions, objects = append(a.Functions, f), append(objects, object)
		}
	}
	t.openFronts(a, objects, uses)
	t.serve(a, objects)
	a.Routes = s.routes(objects)
	hideRouted(a, objects)
	for _, object := range s.objects() {
		a.Reserved = append(a.Reserved, object.Name())
		if used := uses[object]; used != nil {
			a.Words.merge(used.words)
			a.Web.merge(used.web)
		}
		if _, isType := object.(*types.TypeName); isType && s.canName(object.Type()) && !types.IsInterface(object.Type()) {
			t.place(types.NewPointer(object.Type()))
		} else if _, isVariable := object.(*types.Var); isVariable && s.canName(object.Type()) && !holdsLock(object.Type()) {
			a.Globals[object.Name()] = s.spell(object.Type())
		}
	}
	for _, f := range a.Functions {
		a.Web.merge(f.Web)
	}
	t.stage(a, objects, uses)
	known := len(s.types.Scope().Names())
	factories := t.borrow()
	t.fakes()
	a.Borrows = len(s.borrowed) > 0
	a.Callees = slices.Concat(a.Callees, factories, t.namedValues(), t.stock(), t.requestSteps(a.Web))
	t.noteImplementers()
	a.Kinds, a.Phrases, a.Registries = t.kinds, uses.phrases(), t.registry(a.Callees)
	for _, alias := range s.aliases {
		a.Reserved = append(a.Reserved, alias)
	}
	a.Reserved = append(a.Reserved, slices.Sorted(maps.Keys(s.borrowed))...)
	// A model's test may declare a fake of the same name as one of ours.
	if len(s.types.Scope().Names()) > known {
		err = s.check()
	}
	return a, err
}

func holdsLock(t types.Type) bool {
	if fields, ok := t.Underlying().(*types.Struct); ok && !isLock(t) {
		for i := range fields.NumFields() {
			if holdsLock(fields.Field(i).Type()) {
				return true
			}
		}
	}
	return isLock(t)
}

func ownerOf(method *types.Func) *types.Named {
	receiver := method.Signature().Recv()
	if receiver == nil {
		return nil
	}
	return namedOf(receiver.Type()).Origin()
}

// namedOf is the named type that a type is or points to, if any.
func namedOf(t types.Type) *types.Named {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		t = pointer.Elem()
	}
	named, _ := types.Unalias(t).(*types.Named)
	return named
}

func (t *table) callee(object *types.Func) (c callee, obstacle string) {
	const unsatisfied = "no type was found that satisfies its constraints"
	var receiver types.Type
	if owner := ownerOf(object); owner != nil {
		if receiver = owner; owner.TypeParams().Len() > 0 {
			if receiver, _ = t.instantiate(owner, owner.TypeParams()); receiver == nil {
				return c, unsatisfied
			}
		}
		if _, byPointer := types.Unalias(object.Signature().Recv().Type()).(*types.Pointer); byPointer {
			receiver = types.NewPointer(receiver)
		}
	}
	if c, ok := t.calleeOn(receiver, object); ok {
		return c, ""
	}
	return c, unsatisfied
}

// calleeOn gives a function, or a method of the receiver, with types for its own type parameters.
func (t *table) calleeOn(receiver types.Type, object *types.Func) (callee, bool) {
	c, signature := callee{Code: object.Name(), Style: "function"}, object.Signature()
	if receiver != nil {
		c.Style, c.Names, c.Parameters = "method", []string{signature.Recv().Name()}, []int{t.place(receiver)}
		c.value = "(" + t.spell(receiver) + ")."
		signature = types.NewMethodSet(receiver).Lookup(t.types, object.Name()).Obj().Type().(*types.Signature)
	}
	if signature.TypeParams().Len() > 0 {
		instance, arguments := t.instantiate(signature, signature.TypeParams())
		if instance == nil {
			return c, false
		}
		var names []string
		for _, argument := range arguments {
			names = append(names, t.spell(argument))
		}
		c.Code, signature = c.Code+"["+strings.Join(names, ", ")+"]", instance.(*types.Signature)
	}
	c.value += c.Code
	for i := range signature.Params().Len() {
		c.Names = append(c.Names, signature.Params().At(i).Name())
	}
	for i := range signature.Results().Len() {
		c.Outputs = append(c.Outputs, signature.Results().At(i).Name())
	}
	c.Parameters = append(c.Parameters, t.tuple(signature.Params())...)
	c.Results, c.Variadic = t.tuple(signature.Results()), signature.Variadic()
	return c, true
}
