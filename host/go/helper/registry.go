package main

import (
	"fmt"
	"go/types"
	"strings"
)

// The names under which generated code imports the two parts of the runtime.
const (
	guestName = "_guest"
	traceName = "_trace"
)

// registry gives two test files that describe the package to a guest: one runs programs, and one cases.
func (t *table) registry(callees []callee) [2]string {
	var shared, probe, fakes strings.Builder
	add := func(to *strings.Builder, list, format string, arguments ...any) {
		fmt.Fprintf(to, "%s.Package.%s = append(%[1]s.Package.%[2]s, %s)\n", guestName, list, fmt.Sprintf(format, arguments...))
	}
	named := func(list, name, value string) {
		add(&shared, list, "%s.Named{Name: %q, Value: %s}", guestName, name, value)
	}
	declared := map[string]bool{}
	for _, object := range t.objects() {
		switch object.(type) {
		case *types.TypeName:
			declared[object.Name()] = true
		case *types.Var:
			named("Globals", object.Name(), "&"+object.Name())
			if types.AssignableTo(object.Type(), types.Universe.Lookup("error").Type()) {
				named("Sentinels", object.Name(), object.Name())
			}
		}
	}
	for _, sentinel := range []string{"@{io}.EOF", "@{io}.ErrUnexpectedEOF", "@{io}.ErrClosedPipe", "@{os}.ErrNotExist", "@{context}.Canceled", "@{strconv}.ErrSyntax", "@{strconv}.ErrRange"} {
		named("Sentinels", t.expand(sentinel), t.expand(sentinel))
	}
	for _, constant := range t.constants() {
		named("Constants", t.nameOfObject(constant), t.nameOfObject(constant))
	}
	probe.WriteString(guestName + ".Package.Fakes = map[string][]string{}\n")
	for _, c := range callees {
		add(&probe, "Callees", "%s", c.value)
	}
	for _, k := range t.kinds {
		if k.Form == "opaque" {
			add(&probe, "Types", "nil")
		} else {
			add(&probe, "Types", "(*(%s))(nil)", k.Name)
		}
		if k.Fake != nil {
			fmt.Fprintf(&probe, "%s.Package.Fakes[%q] = %#v\n", guestName, k.Label, k.Fake.records)
			fakes.WriteString(k.Fake.Source)
		}
	}
	if t.hasFakeTime() {
		probe.WriteString(t.expand(guestName + ".Package.Bubble = func(f func()) { @{testing/synctest}.Test(_t, func(*@{testing}.T) { f() }) }\n"))
	}
	fmt.Fprintf(&shared, "%s.Package.Path, %[1]s.Package.Any = %q, %q\n", guestName, t.Path, t.emptyInterface())
	fmt.Fprintf(&shared, "%s.Package.Imports, %[1]s.Package.Declared = %#v, %#v\n", guestName, t.aliases, declared)

	file := func(body, entry, rest string) string {
		text := fmt.Sprintf("package %s\nfunc TestTestwright(_t *%s.T) {\n%s\n%s.%s\n}\n", t.types.Name(), t.aliases["testing"], body, guestName, entry) + rest
		whole, err := t.complete(text, map[string]string{guestName: t.Runtime + "/guest"})
		if err != nil {
			panic(err)
		}
		return whole
	}
	return [2]string{file(shared.String()+probe.String(), "Probe()", fakes.String()), file(shared.String(), "Judge(_t)", "")}
}
