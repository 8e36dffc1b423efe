package main

import (
	"go/types"
	"slices"
	"strings"
)

var plainTypes = []string{"int", "string", "bool", "float64", "[]byte", "[]int", "[]string", "[]interface{}", "map[string]interface{}", "*int", "*string", "struct{}"}

// A package that reflects tells many more types apart. TAG stands for the key of its struct tags.
var (
	reflectedTypes = []string{"uint", "float32", "bool", "float64", "[2]int", "[]int", "[]string", "map[string]int", "map[string]interface{}", "interface{}"}
	reflectedForms = []string{
		"struct{Name string `TAG:\"name\"`; Count int `TAG:\"count,omitempty\"`}",
		"[]struct{Name string `TAG:\"name\"`; Count int `TAG:\"count,omitempty\"`}",
		"struct{Name string; Count uint; Ratio float64; Done bool}",
		"struct{Tags []string `TAG:\"tags\"`; Sizes []int; Secret string `TAG:\"-\"`}",
		"struct{Owner struct{Name string}; Note *string; Extra map[string]int}",
	}
	// fieldWords are what those structs' fields are called in data.
	fieldWords = []string{"name", "count", "Name", "Count", "Ratio", "Done", "tags", "Sizes", "Owner", "Note", "Extra"}
)

func (s *subject) reflects() bool {
	return slices.ContainsFunc(s.types.Imports(), func(one *types.Package) bool { return one.Path() == "reflect" })
}

// basics gives the types that an empty interface is given first.
func (t *table) basics(uses uses) (places []int) {
	all := slices.Clone(plainTypes)
	if t.reflects() {
		for _, one := range slices.Concat(reflectedTypes, reflectedForms) {
			one = strings.ReplaceAll(one, "TAG", t.tagKey(uses))
			all = append(all, one, "*"+one)
		}
	}
	for _, text := range all {
		value, _ := types.Eval(t.fset, nil, 0, text)
		join(&places, t.place(value.Type))
	}
	return places
}

// tagKey is the first that the package asks a tag for by a constant, or else its own name.
func (s *subject) tagKey(uses uses) string {
	keys := []string{}
	for _, used := range uses {
		keys = append(keys, used.tagKeys...)
	}
	if len(keys) == 0 {
		return s.types.Name()
	}
	return slices.Min(keys)
}
