package main

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"reflect"
	"regexp"
	"strings"
)

// mostKeys is how many fields a made-up document has in one object.
const mostKeys = 6

// decoding matches the names of functions that fill their last argument from a document.
var decoding = regexp.MustCompile(`(?i)^(unmarshal|decode|(should)?bind)$|^(read|decode|parse|(should)?bind)(json|body|request)`)

// documentFor is a JSON text that suits a call such as json.Unmarshal, and empty for any other call.
func (s *subject) documentFor(call *ast.CallExpr) string {
	function := s.functionOf(call.Fun)
	if function == nil || len(call.Args) == 0 || !decoding.MatchString(function.Name()) {
		return ""
	}
	// Of the standard library's decoders, only one reads JSON.
	if path := function.Pkg().Path(); strings.HasPrefix(path, "encoding/") && path != "encoding/json" {
		return ""
	}
	target, isPointer := s.info.TypeOf(call.Args[len(call.Args)-1]).(*types.Pointer)
	if !isPointer || target.String() == "*net/http.Request" {
		return ""
	}
	return document(target, 0)
}

func document(of types.Type, depth int) string {
	if depth > 4 {
		return ""
	}
	switch t := of.Underlying().(type) {
	case *types.Pointer:
		return document(t.Elem(), depth+1)
	case *types.Slice:
		return "[" + document(t.Elem(), depth+1) + "]"
	case *types.Struct:
		all := entries(t, depth)
		return "{" + strings.Join(all[:min(len(all), mostKeys)], ",") + "}"
	}
	switch {
	case hasInfo(of, types.IsString):
		return `"apple"`
	case hasInfo(of, types.IsBoolean):
		return "true"
	case hasInfo(of, types.IsNumeric):
		return "2"
	}
	return ""
}

func entries(of *types.Struct, depth int) (all []string) {
	for i := range of.NumFields() {
		field := of.Field(i)
		key, _, _ := strings.Cut(reflect.StructTag(of.Tag(i)).Get("json"), ",")
		if inner, ok := field.Type().Underlying().(*types.Struct); ok && field.Embedded() && key == "" {
			all = append(all, entries(inner, depth)...)
		} else if value := document(field.Type(), depth+1); field.Exported() && key != "-" && value != "" && value != "{}" {
			all = append(all, fmt.Sprintf("%q:%s", cmp.Or(key, field.Name()), value))
		}
	}
	return all
}
