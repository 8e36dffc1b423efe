package main

import "go/types"

// mostAttempts bounds the search for type arguments.
const mostAttempts = 20_000

// instantiate gives a generic type or signature at the plainest types that satisfy its constraints.
func (s *subject) instantiate(generic types.Type, parameters *types.TypeParamList) (types.Type, []types.Type) {
	integer, text := types.Typ[types.Int], types.Typ[types.String]
	candidates := []types.Type{
		integer, text, types.Typ[types.Float64], types.Typ[types.Uint], types.Typ[types.Bool], types.Typ[types.Complex128],
		types.NewSlice(integer), types.NewSlice(text), types.NewMap(integer, integer), types.NewMap(text, integer),
		types.Universe.Lookup("error").Type(),
	}
	for _, object := range s.objects() {
		if _, isType := object.(*types.TypeName); isType && s.canName(object.Type()) && !types.IsInterface(object.Type()) {
			candidates = append(candidates, object.Type(), types.NewPointer(object.Type()))
		}
	}
	for i := range parameters.Len() {
		candidates = append(candidates, s.terms(parameters.At(i).Constraint())...)
	}
	choice, arguments := make([]int, parameters.Len()), make([]types.Type, parameters.Len())
	for range mostAttempts {
		for i, chosen := range choice {
			arguments[i] = candidates[chosen]
		}
		if instance, err := types.Instantiate(nil, generic, arguments, true); err == nil {
			return instance, arguments
		}
		// The first turns fastest, since it is the one that tends to be made of the others.
		turning := 0
		for ; turning < len(choice) && choice[turning] == len(candidates)-1; turning++ {
			choice[turning] = 0
		}
		if turning == len(choice) {
			break
		}
		choice[turning]++
	}
	return nil, nil
}

// terms are the types that a constraint lists.
func (s *subject) terms(constraint types.Type) (all []types.Type) {
	switch t := constraint.Underlying().(type) {
	case *types.Interface:
		for i := range t.NumEmbeddeds() {
			all = append(all, s.terms(t.EmbeddedType(i))...)
		}
	case *types.Union:
		for i := range t.Len() {
			all = append(all, s.terms(t.Term(i).Type())...)
		}
	default:
		if s.canName(constraint) {
			all = append(all, constraint)
		}
	}
	return all
}
