package main

import (
	"go/types"
	"regexp"
	"strings"
)

// A kind is a type as the host knows it. Other types are named by their places in the table.
type kind struct {
	// Name is how a test writes it.
	Name string `json:"name"`
	// Form is bool, int, uint, float, complex, string, slice, array, map, struct, pointer, interface, func, chan or opaque.
	Form string `json:"form"`
	// Size is the bits of a number, or the length of an array.
	Size int `json:"size"`
	Key  int `json:"key"`
	// Element is what it holds or points to.
	Element int     `json:"element"`
	Fields  []field `json:"fields,omitempty"`
	// Label is its name without a package, if it has one.
	Label      string `json:"label"`
	Own        bool   `json:"own"`
	Parameters []int  `json:"parameters,omitempty"`
	Results    []int  `json:"results,omitempty"`
	Variadic   bool   `json:"variadic"`
	// Receives is whether a channel is only read from.
	Receives bool `json:"receives"`
	// Open is whether an interface has no methods.
	Open         bool  `json:"open"`
	Implementers []int `json:"implementers,omitempty"`
	Fake         *fake `json:"fake"`
}

type field struct {
	Name     string `json:"name"`
	Index    int    `json:"index"`
	Type     int    `json:"type"`
	Exported bool   `json:"exported"`
}

type table struct {
	*subject
	kinds         []*kind
	all           []types.Type
	places        map[string]int
	fakeTransport types.Type
}

var (
	anyWord   = regexp.MustCompile(`\bany\b`)
	quotedTag = regexp.MustCompile(`"(\w+):\\"([\w,-]*)\\""`)
	sizes     = types.SizesFor("gc", "amd64")
)

func (s *subject) spell(t types.Type) string {
	name := types.TypeString(t, func(p *types.Package) string {
		if p == s.types {
			return ""
		}
		return s.alias(p.Path(), p.Name())
	})
	name = quotedTag.ReplaceAllString(name, "`$1:\"$2\"`")
	if s.emptyInterface() != "any" && !s.isTaken("any") {
		return anyWord.ReplaceAllString(name, "interface{}")
	}
	return name
}

// canName is whether a test in the package can write the type.
func (s *subject) canName(t types.Type) bool {
	all := func(count int, at func(int) types.Type) bool {
		for i := range count {
			if !s.canName(at(i)) {
				return false
			}
		}
		return true
	}
	switch t := t.(type) {
	case *types.Basic:
		return t.Kind() != types.UnsafePointer && t.Kind() != types.Invalid && t.Info()&types.IsUntyped == 0
	case *types.Alias:
		return s.canSee(t.Obj()) && s.canName(types.Unalias(t))
	case *types.Named:
		return s.canSee(t.Obj()) && t.TypeParams().Len() == t.TypeArgs().Len() && all(t.TypeArgs().Len(), t.TypeArgs().At)
	case *types.Map:
		return s.canName(t.Key()) && s.canName(t.Elem())
	case interface{ Elem() types.Type }:
		return s.canName(t.Elem())
	case *types.Tuple:
		return all(t.Len(), func(i int) types.Type { return t.At(i).Type() })
	case *types.Signature:
		return s.canName(t.Params()) && s.canName(t.Results())
	case *types.Struct:
		return all(t.NumFields(), func(i int) types.Type { return t.Field(i).Type() })
	case *types.Interface:
		return t.IsMethodSet() && all(t.NumMethods(), func(i int) types.Type { return t.Method(i).Type() })
	}
	return false
}

func (s *subject) canSee(object types.Object) bool {
	switch p := object.Pkg(); {
	case p == nil:
		return true
	case p == s.types:
		return object.Parent() == p.Scope()
	default:
		owner, _, isInternal := strings.Cut("/"+p.Path()+"/", "/internal/")
		return object.Exported() && (!isInternal || owner != "" && strings.HasPrefix("/"+s.Path+"/", owner+"/"))
	}
}

func (t *table) tuple(tuple *types.Tuple) (all []int) {
	for i := range tuple.Len() {
		all = append(all, t.place(tuple.At(i).Type()))
	}
	return all
}

// place adds a type, and all that it is made of.
func (t *table) place(of types.Type) int {
	if alias, ok := of.(*types.Alias); ok && alias.Obj().Pkg() != nil {
		of = types.Unalias(of)
	}
	name := t.spell(of)
	if place, ok := t.places[name]; ok {
		return place
	}
	place, k := len(t.kinds), &kind{Name: name, Form: "opaque"}
	t.places[name], t.kinds, t.all = place, append(t.kinds, k), append(t.all, of)
	if !t.canName(of) {
		return place
	}
	named, _ := of.(*types.Named)
	if named != nil {
		k.Label, k.Own = named.Obj().Name(), named.Obj().Pkg() == t.types
	}
	switch u := of.Underlying().(type) {
	case *types.Basic:
		k.Size = 8 * int(sizes.Sizeof(u))
		for _, form := range []struct {
			info types.BasicInfo
			name string
		}{
			{types.IsBoolean, "bool"}, {types.IsInteger, "int"}, {types.IsUnsigned, "uint"},
			{types.IsFloat, "float"}, {types.IsComplex, "complex"}, {types.IsString, "string"},
		} {
			if u.Info()&form.info != 0 {
				k.Form = form.name
			}
		}
	case *types.Slice:
		k.Form, k.Element = "slice", t.place(u.Elem())
	case *types.Array:
		k.Form, k.Element, k.Size = "array", t.place(u.Elem()), int(u.Len())
	case *types.Map:
		k.Form, k.Key, k.Element = "map", t.place(u.Key()), t.place(u.Elem())
	case *types.Pointer:
		k.Form, k.Element = "pointer", t.place(u.Elem())
	case *types.Chan:
		k.Form, k.Element, k.Receives = "chan", t.place(u.Elem()), u.Dir() == types.RecvOnly
	case *types.Signature:
		k.Form, k.Parameters, k.Results, k.Variadic = "func", t.tuple(u.Params()), t.tuple(u.Results()), u.Variadic()
	case *types.Interface:
		k.Form, k.Open = "interface", u.NumMethods() == 0
	case *types.Struct:
		k.Form = "struct"
		for i := range u.NumFields() {
			f := u.Field(i)
			if (f.Exported() || f.Pkg() == t.types) && f.Name() != "_" && t.canName(f.Type()) && !isLock(f.Type()) {
				k.Fields = append(k.Fields, field{f.Name(), i, t.place(f.Type()), f.Exported()})
			}
		}
	}
	return place
}

func isLock(t types.Type) bool {
	named, ok := t.(*types.Named)
	return ok && named.Obj().Pkg() != nil && strings.HasPrefix(named.Obj().Pkg().Path(), "sync")
}

// noteImplementers is for a table that is complete.
func (t *table) noteImplementers() {
	for i, wanted := range t.all {
		if k := t.kinds[i]; k.Form == "interface" && !k.Open {
			for j, candidate := range t.all {
				pointer, isPointer := candidate.(*types.Pointer)
				isNeedless := isPointer && types.AssignableTo(pointer.Elem(), wanted)
				if i != j && t.kinds[j].Form != "opaque" && serves(candidate, wanted) && types.AssignableTo(candidate, wanted) && (!isNeedless || t.kinds[t.kinds[j].Element].Form == "struct") {
					k.Implementers = append(k.Implementers, j)
				}
			}
		}
	}
}
