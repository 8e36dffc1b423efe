package main

import (
	"fmt"
	"go/constant"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"
)

// A recipe makes a value of one of the standard library's types. In its texts, @{path} is a package.
type recipe struct {
	// result is a type, and parameters are each a name and a type. All lines of code but its last are statements.
	result, code string
	parameters   []string
	// manner is how a title names the value, where its arguments do not say enough. It may use them too.
	manner string
}

var recipes = []recipe{
	{"error", "@{errors}.New($0)", []string{"message string"}, ""},
	{"error", `@{errors}.New("failed")`, nil, "an error"},
	{"error", "@{io}.EOF", nil, ""},
	{"*@{strings}.Reader", "@{strings}.NewReader($0)", []string{"text string"}, ""},
	{"*@{bytes}.Reader", "@{bytes}.NewReader($0)", []string{"data []byte"}, ""},
	{"*@{bytes}.Buffer", "&@{bytes}.Buffer{}", nil, "a buffer"},
	{"*@{bytes}.Buffer", "@{bytes}.NewBufferString($0)", []string{"text string"}, ""},
	{"*@{bufio}.Reader", "@{bufio}.NewReader($0)", []string{"reader @{io}.Reader"}, ""},
	{"@{io}.Reader", `@{testing/iotest}.ErrReader(@{errors}.New("broken"))`, nil, "a broken reader"},
	{"@{io}.ReadCloser", "@{io}.NopCloser($0)", []string{"reader @{io}.Reader"}, ""},
	{"@{io}.WriteCloser", "outlet, pipe := @{io}.Pipe()\noutlet.Close()\npipe", nil, "a closed pipe"},
	{"@{context}.Context", "@{context}.Background()", nil, "a context"},
	{"@{context}.Context", "cancelled, cancel := @{context}.WithCancel(@{context}.Background())\ncancel()\ncancelled", nil, "a cancelled context"},
	{"@{time}.Time", "@{time}.Date($0, $1, $2, $3, 0, $4, 0, @{time}.UTC)", []string{"year int", "month @{time}.Month", "day int", "hour int", "second int"}, "$0-$1-$2 $3:00:$4"},
	{"*@{time}.Location", "@{time}.UTC", nil, ""},
	{"*@{time}.Location", `@{time}.FixedZone("CET", 3600)`, nil, "CET"},
	{"*@{math/big}.Int", "@{math/big}.NewInt($0)", []string{"x int64"}, ""},
	{"*@{math/big}.Int", "new(@{math/big}.Int).Lsh(@{math/big}.NewInt($0), 100)", []string{"x int64"}, "a huge Int"},
	{"*@{math/big}.Float", "@{math/big}.NewFloat($0)", []string{"x float64"}, ""},
	{"*@{math/big}.Rat", "@{math/big}.NewRat($0, $1)", []string{"a int64", "b int64"}, ""},
	{"*@{regexp}.Regexp", "@{regexp}.MustCompile($0)", []string{"pattern string"}, ""},
	{"@{reflect}.Value", "@{reflect}.ValueOf($0)", []string{"value interface{}"}, ""},
	{"@{reflect}.Type", "@{reflect}.TypeOf($0)", []string{"value interface{}"}, ""},
	{"@{net}.IP", "@{net}.ParseIP($0)", []string{"ip string"}, ""},
	{"*@{net/url}.URL", `&@{net/url}.URL{Scheme: "https", Host: $0, Path: $1}`, []string{"host string", "path string"}, "a URL with path $1"},
	{requestType, "@{net/http/httptest}.NewRequest($0, $1, nil)", []string{"method string", "target string"}, ""},
	{requestType, "@{net/http/httptest}.NewRequest($0, $1, @{strings}.NewReader($2))", []string{"method string", "target string", "body string"}, ""},
	{handlerType, answering, nil, "a handler"},
	{handlerType + "Func", answering, nil, "a handler"},
	{handlerType, custom, nil, "a custom handler"},
	{handlerType + "Func", custom, nil, "a custom handler"},
	{handlerType, handler("echo", `@{fmt}.Fprint(w, r.Method, " ", r.URL)`), nil, "a handler that echoes"},
	{handlerType, handler("echoClient", `@{fmt}.Fprint(w, r.RemoteAddr)`), nil, "a handler that echoes the client"},
	{handlerType, handler("broken", `panic("failed")`), nil, "a broken handler"},
	{"*@{net/http}.Client", "&@{net/http}.Client{Transport: $0}", []string{"transport @{net/http}.RoundTripper"}, "$0"},
	{"*@{log}.Logger", `@{log}.New(@{io}.Discard, "", 0)`, nil, "a logger"},
	{"*@{log/slog}.Logger", "@{log/slog}.New(@{log/slog}.NewTextHandler(@{io}.Discard, nil))", nil, "a logger"},
	{"*@{net/http/httptest}.ResponseRecorder", "@{net/http/httptest}.NewRecorder()", nil, "a recorder"},
	{"*@{encoding/json}.Decoder", "@{encoding/json}.NewDecoder(@{strings}.NewReader($0))", []string{"jsonText string"}, ""},
	{"*@{image}.RGBA", "picture := @{image}.NewRGBA(@{image}.Rect(0, 0, 2, 2))\npicture.Set(1, 0, @{image/color}.RGBA{R: $0, G: $1, B: $2, A: 255})\npicture", []string{"red uint8", "green uint8", "blue uint8"}, "an image with a pixel of ($0, $1, $2)"},
	{"*@{testing}.T", "mockT := new(@{testing}.T)\nmockT", nil, "a test"},
	{"@{hash}.Hash", "@{crypto/sha256}.New()", nil, ""},
}

// handler is the code for one in a variable of this name.
func handler(name, body string) string {
	return name + " := @{net/http}.HandlerFunc(func(w @{net/http}.ResponseWriter, r *@{net/http}.Request) { " + body + " })\n" + name
}

var (
	// answering stands behind a middleware.
	answering = handler("next", `@{fmt}.Fprint(w, "ok")`)
	// custom can be told from that, where a setting is a handler too.
	custom = handler("custom", `w.WriteHeader(@{net/http}.StatusTeapot)`)
)

// props are the manners of values that a call only writes to, or that have to be there.
var props = []string{"a buffer", "a context", "a handler", "a logger", "a recorder", "a test"}

var packageMark = regexp.MustCompile(`@\{([a-z0-9/]+)\}`)

func (s *subject) expand(text string) string {
	return packageMark.ReplaceAllStringFunc(text, func(mark string) string {
		path := mark[2 : len(mark)-1]
		return s.alias(path, path[strings.LastIndex(path, "/")+1:])
	})
}

// resolve is nil for a type whose package has not been compiled, which the subject therefore does not use.
func (s *subject) resolve(text string) types.Type {
	if inner, isPointer := strings.CutPrefix(text, "*"); isPointer {
		if t := s.resolve(inner); t != nil {
			return types.NewPointer(t)
		}
	} else if path := packageMark.FindStringSubmatch(text); path == nil {
		value, _ := types.Eval(s.fset, nil, 0, text)
		return value.Type
	} else if imported, err := s.importer.Import(path[1]); err == nil {
		return imported.Scope().Lookup(text[len(path[0])+1:]).Type()
	}
	return nil
}

// stock has the recipes whose results the table has a use for.
func (t *table) stock() (all []callee) {
	left := slices.Clone(recipes)
	for count := -1; count != len(left); {
		count = len(left)
		left = slices.DeleteFunc(left, func(r recipe) bool {
			result := t.resolve(r.result)
			isMissing := func(mark []string) bool { return t.Exports[mark[1]] == "" }
			if result == nil || slices.ContainsFunc(packageMark.FindAllStringSubmatch(r.code, -1), isMissing) || !slices.ContainsFunc(t.all, func(wanted types.Type) bool { return serves(result, wanted) }) {
				return false
			}
			c := callee{Code: t.expand(r.code), Style: "expression", Results: []int{t.place(result)}}
			body := c.Code
			for i, parameter := range r.parameters {
				name, of, _ := strings.Cut(parameter, " ")
				c.Names, c.Parameters = append(c.Names, name), append(c.Parameters, t.place(t.resolve(of)))
				body = strings.ReplaceAll(body, fmt.Sprint("$", i), name)
			}
			last := strings.LastIndex(body, "\n") + 1
			c.value = t.expand(fmt.Sprintf("func(%s) %s { %sreturn %s }", strings.Join(r.parameters, ", "), r.result, body[:last], body[last:]))
			if c.IsWire = r.result == requestType; strings.HasSuffix(r.result, ".Client") {
				t.transport()
			}
			c.Manner, c.IsProp = r.manner, slices.Contains(props, r.manner)
			all = append(all, c)
			return true
		})
	}
	return all
}

func serves(made, wanted types.Type) bool {
	// A reflect.Value has the methods of many interfaces, and stands for none of them.
	if methods, ok := wanted.Underlying().(*types.Interface); ok && (methods.NumMethods() == 0 || strings.HasSuffix(made.String(), "reflect.Value")) {
		return false
	}
	// Nor is a recorder or a hash a mere writer.
	if wanted.String() == "io.Writer" && (made.String() == "hash.Hash" || strings.HasSuffix(made.String(), ".ResponseRecorder")) {
		return false
	}
	return types.AssignableTo(made, wanted) || types.Identical(made, types.NewPointer(wanted))
}

// constants are those of the package's own types, and the members of the enumerations that it takes from others.
func (t *table) constants() (all []types.Object) {
	for _, object := range t.objects() {
		_, isConstant := object.(*types.Const)
		if named, ok := object.Type().(*types.Named); ok && isConstant && named.Obj().Pkg() == t.types {
			all = append(all, object)
		}
	}
	for i, of := range t.all {
		// Months and durations have their own ways to be written.
		if k := t.kinds[i]; k.Label != "" && !k.Own && hasInfo(of, types.IsInteger|types.IsString) && namedOf(of).Obj().Pkg().Path() != "time" {
			all = append(all, members(namedOf(of))...)
		}
	}
	return all
}

// mostMembers bounds an enumeration, and its values. A type with larger constants is a quantity or a set of flags.
const mostMembers = 64

func members(of *types.Named) (all []types.Object) {
	scope := of.Obj().Pkg().Scope()
	for _, name := range scope.Names() {
		if member, ok := scope.Lookup(name).(*types.Const); ok && member.Exported() && types.Identical(member.Type(), of) {
			if value := member.Val(); len(all) == mostMembers || value.Kind() == constant.Int && constant.Compare(value, token.GTR, constant.MakeInt64(mostMembers)) {
				return nil
			}
			all = append(all, member)
		}
	}
	return all
}

func (s *subject) nameOfObject(object types.Object) string {
	if object.Pkg() == s.types {
		return object.Name()
	}
	return s.alias(object.Pkg().Path(), object.Pkg().Name()) + "." + object.Name()
}

// namedValues are the constants, and the exported variables that hold a value or point to one of the package's own.
func (t *table) namedValues() (all []callee) {
	objects := t.constants()
	for _, object := range t.objects() {
		_, isVariable := object.(*types.Var)
		if named := namedOf(object.Type()); isVariable && object.Exported() && named != nil && t.canName(named) && !holdsLock(object.Type()) {
			switch object.Type().Underlying().(type) {
			case *types.Basic, *types.Array, *types.Struct, *types.Interface, *types.Signature:
				objects = append(objects, object)
			case *types.Pointer:
				if named.Obj().Pkg() == t.types {
					objects = append(objects, object)
				}
			}
		}
	}
	for _, object := range objects {
		name := t.nameOfObject(object)
		value := fmt.Sprintf("func() %s { return %s }", t.spell(object.Type()), name)
		all = append(all, callee{Code: name, Style: "expression", Results: []int{t.place(object.Type())}, value: value})
	}
	return all
}
