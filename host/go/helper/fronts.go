package main

import (
	"go/token"
	"go/types"
	"slices"
)

// A front is an exported type, with the function or the variable that gives one if any does.
type front struct {
	of    types.Type
	maker types.Object
}

// openFronts has each exported method of an unexported type called as users call it: on a type
// that embeds its own, or on an interface in which an exported function or variable gives one.
func (t *table) openFronts(a *analysis, objects []*types.Func, uses uses) {
	var fronts []front
	for i, f := range a.Functions {
		if f.Exported && f.Callee != nil && len(a.Callees[*f.Callee].Results) > 0 {
			fronts = append(fronts, front{t.all[a.Callees[*f.Callee].Results[0]], objects[i]})
		}
	}
	for _, object := range t.objects() {
		if _, isType := object.(*types.TypeName); isType && object.Exported() && t.canName(object.Type()) {
			fronts = append(fronts, front{of: types.NewPointer(object.Type())})
		} else if _, isVariable := object.(*types.Var); isVariable && object.Exported() && t.canName(object.Type()) {
			fronts = append(fronts, front{object.Type(), object})
		}
	}
	for i, method := range objects {
		f := &a.Functions[i]
		if f.Exported || f.Callee == nil || !method.Exported() {
			continue
		}
		c := &a.Callees[*f.Callee]
		receiver := t.all[c.Parameters[0]]
		if at := slices.IndexFunc(fronts, func(one front) bool { return one.offers(method, receiver, uses) }); at >= 0 {
			// The front may have an instance of a generic type other than ours.
			if opened, ok := t.calleeOn(fronts[at].of, method); ok {
				f.Exported, *c = true, opened
			}
		}
	}
}

func (f front) offers(method *types.Func, receiver types.Type, uses uses) bool {
	named := namedOf(f.of)
	found := types.NewMethodSet(f.of).Lookup(method.Pkg(), method.Name())
	switch {
	case named == nil || found == nil:
		return false
	case !types.IsInterface(f.of):
		// An exported function may give an unexported type as it is.
		return found.Obj().(*types.Func).Origin() == method
	}
	isHeld := types.AssignableTo(receiver, f.of) || types.AssignableTo(types.NewPointer(receiver), f.of)
	mentions := func(u *use) bool { return slices.Contains(u.objects, types.Object(ownerOf(method).Obj())) }
	return token.IsExported(named.Obj().Name()) && isHeld && slices.ContainsFunc(uses.reach(f.maker), mentions)
}
