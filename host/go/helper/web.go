package main

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"
)

// web is what code shows of the requests that it expects.
type web struct {
	Paths   []string `json:"paths,omitempty"`
	Methods []string `json:"methods,omitempty"`
	Queries []string `json:"queries,omitempty"`
	Headers []string `json:"headers,omitempty"`
	// Wildcards are the names that it gives to PathValue.
	Wildcards []string `json:"wildcards,omitempty"`
	Cookies   []string `json:"cookies,omitempty"`
	// Bodies are documents of the types that it decodes.
	Bodies []string `json:"bodies,omitempty"`
}

// A route is a pattern that is registered, with the place of its handler among the functions.
type route struct {
	Pattern string `json:"pattern"`
	Handler *int   `json:"handler"`
	// at is where that is done.
	at token.Pos
}

// served says how a test sends a request to what a function gives.
type served struct {
	Callee int `json:"callee"`
	// Adapter makes a handler of that result, unless it is one.
	Adapter *int `json:"adapter"`
}

var (
	routeText  = regexp.MustCompile(`^([A-Z]+ )?/[\w./{}:*$-]*$`)
	methodText = regexp.MustCompile(`^(GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS)$`)
	headerText = regexp.MustCompile(`^([A-Z][A-Za-z]*(-[A-Z][A-Za-z]*)+|Accept|Authorization|Origin|Range|Forwarded|Upgrade)$`)
)

func (w *web) merge(other web) {
	join(&w.Paths, other.Paths...)
	join(&w.Methods, other.Methods...)
	join(&w.Queries, other.Queries...)
	join(&w.Headers, other.Headers...)
	join(&w.Wildcards, other.Wildcards...)
	join(&w.Cookies, other.Cookies...)
	join(&w.Bodies, other.Bodies...)
}

func (w *web) noteText(text string) {
	switch {
	case routeText.MatchString(text):
		join(&w.Paths, text)
	case methodText.MatchString(text):
		join(&w.Methods, text)
	case headerText.MatchString(text):
		join(&w.Headers, text)
	}
}

func (s *subject) textOf(expression ast.Expr) string {
	if value := s.info.Types[expression].Value; value != nil && value.Kind() == constant.String {
		return constant.StringVal(value)
	}
	return ""
}

// noteKey takes the key that a call or an index reads of a request.
func (s *subject) noteKey(node ast.Node, w *web) {
	var holder ast.Expr
	var key, method string
	if index, ok := node.(*ast.IndexExpr); ok {
		holder, key = index.X, s.textOf(index.Index)
	} else if call, ok := node.(*ast.CallExpr); ok && len(call.Args) > 0 {
		if selector, ok := call.Fun.(*ast.SelectorExpr); ok {
			holder, key, method = selector.X, s.textOf(call.Args[0]), selector.Sel.Name
		}
	}
	switch of := fmt.Sprint(s.info.TypeOf(holder)); {
	case key == "" || slices.Contains([]string{"Set", "Add", "Del"}, method):
	case of == "net/url.Values" || strings.HasSuffix(method, "FormValue") || strings.HasSuffix(method, "Query") && plainWord.MatchString(key) || method == "QueryParam":
		join(&w.Queries, key)
	case of == "net/http.Header":
		w.Headers = slices.Insert(slices.DeleteFunc(w.Headers, func(one string) bool { return one == key }), 0, key)
	case method == "PathValue":
		join(&w.Wildcards, key)
	case method == "Cookie":
		join(&w.Cookies, key)
	}
}

// routes finds the calls that take a pattern and then a handler.
func (s *subject) routes(functions []*types.Func) (all []route) {
	for _, file := range s.sources {
		ast.Inspect(file.tree, func(node ast.Node) bool {
			call, _ := node.(*ast.CallExpr)
			if call == nil || len(call.Args) < 2 || s.info.Types[call.Args[len(call.Args)-1]].Value != nil {
				return true
			}
			at := slices.IndexFunc(call.Args, func(one ast.Expr) bool { return routeText.MatchString(s.textOf(one)) })
			if at < 0 || at == len(call.Args)-1 {
				return true
			}
			found := route{Pattern: s.textOf(call.Args[at]), at: call.Pos()}
			if verb := s.functionOf(call.Fun); verb != nil && methodText.MatchString(strings.ToUpper(verb.Name())) {
				found.Pattern = strings.ToUpper(verb.Name()) + " " + found.Pattern
			}
			ast.Inspect(call.Args[len(call.Args)-1], func(inner ast.Node) bool {
				if name, ok := inner.(*ast.Ident); ok {
					if place := slices.Index(functions, s.functionOf(name)); place >= 0 {
						found.Handler = &place
					}
				}
				return true
			})
			all = append(all, found)
			return true
		})
	}
	return all
}

const (
	requestType  = "*@{net/http}.Request"
	recorderType = "*@{net/http/httptest}.ResponseRecorder"
	handlerType  = "@{net/http}.Handler"
)

// requestSteps are the changes that a test may make to a request: each a method, its parameters, and its code.
var requestSteps = [][3]string{
	{"Header.Set", "header, value", "r.Header.Set(header, value)"},
	{"SetPathValue", "wildcard, segment", "r.SetPathValue(wildcard, segment)"},
	{"SetBasicAuth", "user, password", "r.SetBasicAuth(user, password)"},
}

func (t *table) usesWeb() bool {
	return t.Exports["net/http/httptest"] != "" && slices.ContainsFunc(t.all, func(one types.Type) bool { return one.String() == "*net/http.Request" })
}

func (t *table) requestSteps(known web) (all []callee) {
	for _, step := range requestSteps {
		if t.usesWeb() && (step[0] != "SetPathValue" || len(known.Wildcards) > 0) {
			text := t.place(types.Typ[types.String])
			all = append(all, callee{
				Code: step[0], Style: "method", Names: strings.Split("r, "+step[1], ", "), IsWire: true,
				Parameters: []int{t.place(t.resolve(requestType)), text, text},
				value:      t.expand(fmt.Sprintf("func(r %s, %s string) { %s }", requestType, step[1], step[2])),
			})
		}
	}
	return all
}

func serveMethod(of types.Type) types.Object {
	if found := types.NewMethodSet(of).Lookup(nil, "ServeHTTP"); found != nil {
		return found.Obj()
	}
	return nil
}

// isHandling is whether it is a function that ends with a writer and a request.
func isHandling(of types.Type) bool {
	signature, ok := of.Underlying().(*types.Signature)
	return ok && signature.Params().Len() == 2 && signature.Results().Len() == 0 && signature.Params().At(1).Type().String() == "*net/http.Request"
}

// serve lets tests send requests to the handlers and through the middleware that functions give.
func (t *table) serve(a *analysis, objects []*types.Func) {
	add := func(c callee) *int {
		place := len(a.Callees)
		a.Callees = append(a.Callees, c)
		return &place
	}
	for i := range a.Functions {
		f := &a.Functions[i]
		// A program has no users, so its handlers are all that it shows.
		isShown := t.types.Name() == "main"
		f.Exported = f.Exported || isShown && !f.IsCalled && isHandling(objects[i].Type())
		if f.Callee == nil || len(a.Callees[*f.Callee].Results) == 0 || t.Exports["net/http/httptest"] == "" {
			continue
		}
		result, adapter := t.all[a.Callees[*f.Callee].Results[0]], (*int)(nil)
		adapt := func(code, value string, handler types.Type, more ...int) {
			adapter = add(callee{
				Code: t.expand(code), Style: "expression", Names: []string{"middleware", "next"}[:1+len(more)], IsAdapter: true,
				Parameters: append([]int{t.place(result)}, more...), Results: []int{t.place(handler)}, value: t.expand(value),
			})
			result = handler
		}
		signature, _ := result.Underlying().(*types.Signature)
		switch method := serveMethod(result); {
		case !t.canName(result) || method != nil && method.Pkg() == t.types:
			continue
		case method != nil:
		case isHandling(result):
			adapt("@{net/http}.HandlerFunc($0)", "func(f "+t.spell(result)+") @{net/http}.HandlerFunc { return @{net/http}.HandlerFunc(f) }", t.resolve(handlerType+"Func"))
		case signature != nil && signature.Params().Len() == 1 && signature.Results().Len() == 1 && serveMethod(signature.Results().At(0).Type()) != nil:
			next, whole := signature.Params().At(0).Type(), signature.Results().At(0).Type()
			adapt("$0($1)", fmt.Sprintf("func(f %s, next %s) %s { return f(next) }", t.spell(result), t.spell(next), t.spell(whole)), whole, t.place(next))
		default:
			continue
		}
		f.Exported = f.Exported || isShown
		f.Served = &served{Adapter: adapter, Callee: *add(callee{
			Code: "ServeHTTP", Style: "method", Names: []string{"handler", "w", "r"},
			Parameters: []int{t.place(result), t.place(t.resolve(recorderType)), t.place(t.resolve(requestType))},
			value:      t.expand(fmt.Sprintf("func(h %s, w %s, r %s) { h.ServeHTTP(w, r) }", t.spell(result), recorderType, requestType)),
		})}
	}
}

// hideRouted has handlers tested through their router, where a test can get at that.
func hideRouted(a *analysis, objects []*types.Func) {
	hasServer := slices.ContainsFunc(objects, func(one *types.Func) bool { return one.Name() == "ServeHTTP" })
	for _, one := range a.Routes {
		at := slices.IndexFunc(objects, func(around *types.Func) bool { return around.Scope() != nil && around.Scope().Contains(one.at) })
		if one.Handler != nil && isHandling(objects[*one.Handler].Type()) && at >= 0 && (hasServer || a.Functions[at].Served != nil) {
			a.Functions[*one.Handler].Exported, a.Functions[*one.Handler].IsCalled = false, true
		}
	}
}
