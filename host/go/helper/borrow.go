package main

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/types"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	// lasting matches the methods of a test that leave something to be undone, which the probe cannot do.
	lasting = regexp.MustCompile(`^(TempDir|Setenv|Chdir|Cleanup|Parallel|Run|Skip\w*)$`)
	// unlisted matches the checker's complaint about a package that has not been compiled.
	unlisted = regexp.MustCompile(`^could not import [^. ]+ `)
)

// checkOwn adds what the package's own test files declare to its scope. It gives no file unless all of them compile.
func (t *table) checkOwn() (trees []*ast.File) {
	for _, name := range t.Own {
		text, _ := t.read(name)
		tree, err := parser.ParseFile(t.fset, name, text, parser.SkipObjectResolution)
		if err != nil || slices.ContainsFunc(tree.Imports, t.isMissing) || slices.ContainsFunc(tree.Decls, t.extends) {
			return nil
		} else if tree.Name.Name == t.types.Name() {
			trees = append(trees, tree)
		}
	}
	isSound := true
	config := types.Config{Importer: t.importer, GoVersion: t.Language, Error: func(err error) {
		var fault types.Error
		isSound = isSound && errors.As(err, &fault) && unlisted.MatchString(fault.Msg)
	}}
	if _ = types.NewChecker(&config, t.fset, t.types, nil).Files(trees); !isSound {
		return nil
	}
	return trees
}

// extends is whether it gives a method to one of the package's own types, which the checker panics on once it has checked them.
func (t *table) extends(declaration ast.Decl) (found bool) {
	if d, ok := declaration.(*ast.FuncDecl); ok && d.Recv != nil {
		ast.Inspect(d.Recv, func(node ast.Node) bool {
			if name, ok := node.(*ast.Ident); ok {
				_, isType := t.types.Scope().Lookup(name.Name).(*types.TypeName)
				found = found || isType
			}
			return !found
		})
	}
	return found
}

// isMissing is whether it is of a module that may not have been downloaded.
func (t *table) isMissing(spec *ast.ImportSpec) bool {
	path, _ := strconv.Unquote(spec.Path.Value)
	return t.Exports[path] == "" && strings.Contains(strings.Split(path, "/")[0], ".")
}

// borrow takes the fakes that the package's own tests declare, and gives their factories.
func (t *table) borrow() (factories []callee) {
	trees := t.checkOwn()
	for _, tree := range trees {
		for _, declaration := range tree.Decls {
			for _, name := range names(declaration) {
				if object, ok := t.types.Scope().Lookup(name).(*types.TypeName); ok && !t.borrowed[name] {
					t.borrowFake(object, trees)
				}
			}
		}
	}
	for _, tree := range trees {
		for _, declaration := range tree.Decls {
			if d, ok := declaration.(*ast.FuncDecl); ok && d.Recv == nil && !standalone.MatchString(d.Name.Name) {
				if made := t.factory(d); made != nil {
					factories, t.borrowed[d.Name.Name] = append(factories, *made), true
				}
			}
		}
	}
	return factories
}

// borrowFake takes a struct that stands in for one of the user's interfaces.
func (t *table) borrowFake(object *types.TypeName, trees []*ast.File) {
	pointer := types.NewPointer(object.Type())
	_, isStruct := object.Type().Underlying().(*types.Struct)
	standsIn := slices.ContainsFunc(t.all, func(wanted types.Type) bool {
		named, _ := wanted.(*types.Named)
		return named != nil && types.IsInterface(named) && t.isNear(named.Obj().Pkg()) && serves(pointer, named)
	})
	if !isStruct || !standsIn || !t.canName(pointer) {
		return
	}
	k := t.kinds[t.place(object.Type())]
	k.Fake = &fake{records: recordsOf(object.Name(), trees)}
	k.Fields = slices.DeleteFunc(k.Fields, func(one field) bool { return slices.Contains(k.Fake.records, one.Name) })
	for i := range k.Fields {
		k.Fields[i].Exported = true
	}
	t.place(pointer)
	t.borrowed[object.Name()] = true
}

// recordsOf gives the fields of a type that its methods append to, or count up.
func recordsOf(owner string, trees []*ast.File) (fields []string) {
	for _, tree := range trees {
		for _, declaration := range tree.Decls {
			d, ok := declaration.(*ast.FuncDecl)
			if !ok || d.Recv == nil || len(d.Recv.List[0].Names) == 0 || !slices.Contains(names(d), owner) || readingName.MatchString(d.Name.Name) {
				continue
			}
			ast.Inspect(d, func(node ast.Node) bool {
				var changed ast.Expr
				if step, ok := node.(*ast.IncDecStmt); ok {
					changed = step.X
				} else if set, ok := node.(*ast.AssignStmt); ok && strings.HasPrefix(types.ExprString(set.Rhs[0]), "append("+types.ExprString(set.Lhs[0])+",") {
					changed = set.Lhs[0]
				}
				if read, ok := changed.(*ast.SelectorExpr); ok && types.ExprString(read.X) == d.Recv.List[0].Names[0].Name {
					join(&fields, read.Sel.Name)
				}
				return true
			})
		}
	}
	return fields
}

// factory is nil unless the function makes one value of the user's types, and leaves nothing behind.
func (t *table) factory(d *ast.FuncDecl) *callee {
	function, _ := t.types.Scope().Lookup(d.Name.Name).(*types.Func)
	if function == nil || !t.canName(function.Type()) {
		return nil
	}
	signature, mentioned := function.Signature(), map[string]bool{}
	if signature.Results().Len() != 1 || signature.Variadic() || signature.Params().Len() > 4 {
		return nil
	}
	noteNames(d, mentioned)
	for name := range mentioned {
		if lasting.MatchString(name) {
			return nil
		}
	}
	result := signature.Results().At(0).Type()
	if named := namedOf(result); named == nil || !t.isNear(named.Obj().Pkg()) || !slices.ContainsFunc(t.all, func(one types.Type) bool { return types.Identical(one, result) }) {
		return nil
	}
	c := callee{Style: "expression", Results: []int{t.place(result)}}
	var written, said, declared, passed []string
	for i := range signature.Params().Len() {
		one, place := signature.Params().At(i), fmt.Sprint("$", len(c.Names))
		if of := one.Type().String(); of == "*testing.T" || of == "testing.TB" {
			written, passed = append(written, "t"), append(passed, t.expand("new(@{testing}.T)"))
			continue
		}
		c.Names, c.Parameters = append(c.Names, one.Name()), append(c.Parameters, t.place(one.Type()))
		written, said = append(written, place), append(said, place)
		declared, passed = append(declared, fmt.Sprint("p", i, " ", t.spell(one.Type()))), append(passed, fmt.Sprint("p", i))
	}
	call := func(arguments []string) string { return d.Name.Name + "(" + strings.Join(arguments, ", ") + ")" }
	c.Code, c.Manner = call(written), call(said)
	c.value = fmt.Sprintf("func(%s) %s { return %s }", strings.Join(declared, ", "), t.spell(result), call(passed))
	return &c
}
