package main

import (
	"fmt"
	"go/ast"
	"go/types"
	"go/version"
	"regexp"
	"slices"
	"strings"
)

// mostVariables is how many a test sets for one call.
const mostVariables = 6

// needs is what a declaration takes from the outside with no parameter for it.
type needs struct {
	variables []string
	// sends is whether it uses the default transport, and isTimed whether it uses the clock.
	sends, isTimed bool
	// A client that the package makes for itself has the default transport too.
	makesClient, callsClient bool
}

var (
	defaultClient = regexp.MustCompile(`^net/http\.(Get|Head|Post|PostForm|DefaultClient)$`)
	variableName  = regexp.MustCompile(`^[A-Z][A-Z0-9_]+$`)
)

func (s *subject) noteNeed(node ast.Node, n *needs) {
	switch node := node.(type) {
	case *ast.SelectorExpr:
		if object := s.info.Uses[node.Sel]; object != nil && object.Pkg() != nil && object.Parent() == object.Pkg().Scope() {
			name := object.Pkg().Path() + "." + object.Name()
			n.sends = n.sends || defaultClient.MatchString(name)
			n.isTimed = n.isTimed || slices.Contains([]string{"Now", "Since", "Until", "Sleep", "Timer"}, wrapperOf(name))
		}
		n.callsClient = n.callsClient || strings.HasSuffix(fmt.Sprint(s.info.TypeOf(node.X)), "net/http.Client")
	case *ast.CompositeLit:
		n.makesClient = n.makesClient || fmt.Sprint(s.info.TypeOf(node)) == "net/http.Client"
	case *ast.CallExpr:
		// The package may have a function of its own around os.Getenv.
		function := s.functionOf(node.Fun)
		if function != nil && len(node.Args) > 0 && strings.Contains(strings.ToLower(function.Name()), "env") && variableName.MatchString(s.textOf(node.Args[0])) {
			join(&n.variables, s.textOf(node.Args[0]))
		}
	}
}

func (s *subject) hasFakeTime() bool { return version.Compare(s.Language, "go1.25") >= 0 }

// stage gives each function a parameter more for each thing that a test must set up before it calls that.
func (t *table) stage(a *analysis, objects []*types.Func, uses uses) {
	makesClient := false
	for _, used := range uses {
		makesClient = makesClient || used.needs.makesClient || used.needs.sends
	}
	var paused []int
	for i, f := range a.Functions {
		var all needs
		for _, used := range uses.reach(objects[i]) {
			join(&all.variables, used.needs.variables...)
			all.sends, all.isTimed = all.sends || used.needs.callsClient && makesClient || used.needs.sends, all.isTimed || used.needs.isTimed
		}
		if f.Callee == nil {
			continue
		}
		c := &a.Callees[*f.Callee]
		if c.IsTimed = all.isTimed && t.hasFakeTime(); c.IsTimed && c.Style == "method" && t.kinds[c.Parameters[0]].Form == "pointer" {
			join(&paused, c.Parameters[0])
		}
		if !c.Variadic && len(all.variables) <= mostVariables && !slices.ContainsFunc(slices.Concat(c.Parameters, c.Results), func(one int) bool { return t.kinds[one].Form == "opaque" }) {
			t.addScenes(c, all)
		}
	}
	for _, receiver := range paused {
		a.Callees = append(a.Callees, callee{
			Code: t.expand("@{time}.Sleep($1)"), Style: "expression", Names: []string{"", "wait"}, IsTimed: true,
			Parameters: []int{receiver, t.place(t.resolve("@{time}.Duration"))},
			value:      t.expand(fmt.Sprintf("func(_ %s, wait @{time}.Duration) { %s.Pause(wait) }", t.kinds[receiver].Name, guestName)),
		})
	}
}

func (t *table) addScenes(c *callee, all needs) {
	count, body := len(c.Parameters), ""
	add := func(name string, of types.Type, scene, statement string) {
		body += strings.ReplaceAll(t.expand(statement), "$", fmt.Sprint("a", len(c.Parameters))) + "\n"
		c.Names, c.Parameters, c.Scenes = append(c.Names, name), append(c.Parameters, t.place(of)), append(c.Scenes, t.expand(scene))
	}
	for _, name := range all.variables {
		add(name, types.Typ[types.String], fmt.Sprintf("t.Setenv(%q, $)", name), fmt.Sprintf("%s.Setenv(%q, $)", guestName, name))
	}
	if all.sends && t.transport() != nil {
		const swap = "defer func(old @{net/http}.RoundTripper) { @{net/http}.DefaultTransport = old }(@{net/http}.DefaultTransport)\n@{net/http}.DefaultTransport = $"
		add("transport", t.transport(), swap, guestName+".Replace(&@{net/http}.DefaultTransport, $)")
	}
	if body == "" {
		return
	}
	var names, parameters, results []string
	for i, one := range c.Parameters {
		names, parameters = append(names, fmt.Sprint("a", i)), append(parameters, fmt.Sprint("a", i, " ", t.kinds[one].Name))
	}
	for _, one := range c.Results {
		results = append(results, t.kinds[one].Name)
	}
	if len(results) > 0 {
		body += "return "
	}
	c.value = fmt.Sprintf("func(%s) (%s) {\n%s%s(%s)\n}", strings.Join(parameters, ", "), strings.Join(results, ", "), body, c.value, strings.Join(names[:count], ", "))
}
