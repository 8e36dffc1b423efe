//go:build go1.23

package guest

import (
	"bytes"
	"reflect"
	"slices"
	"unsafe"
)

// Larger variables are tables, which nothing writes to.
const largestGlobal = 2048

// mostRegions bounds what is watched behind one variable, since each run looks at all of it.
const mostRegions = 32

// A region is a piece of memory or a map, with a copy of it.
type region struct{ value, saved reflect.Value }

type global struct {
	name string
	region
	// behind has the maps that it leads to, and the memory that it points to.
	behind []region
}

var globals []global

func memory(value reflect.Value) []byte {
	return unsafe.Slice((*byte)(value.Addr().UnsafePointer()), value.Type().Size())
}

func copied(value reflect.Value) reflect.Value {
	saved := reflect.New(value.Type()).Elem()
	saved.Set(value)
	return saved
}

func copyEntries(to, from reflect.Value) {
	for entry := from.MapRange(); entry.Next(); {
		to.SetMapIndex(entry.Key(), entry.Value())
	}
}

// remember notes the package's variables as they are now.
func remember() {
	globals = nil
	for _, named := range Package.Globals {
		if value := reflect.ValueOf(named.Value).Elem(); canRestore(value.Type()) {
			one := global{name: named.Name, region: region{value, copied(value)}}
			one.follow(value)
			globals = append(globals, one)
		}
	}
}

// canRestore is false for a pool too, which changes with every use and of its own accord.
func canRestore(t reflect.Type) bool {
	for i := 0; t.Kind() == reflect.Struct && i < t.NumField(); i++ {
		if !canRestore(t.Field(i).Type) {
			return false
		}
	}
	return t.Size() <= largestGlobal && t.String() != "sync.Pool"
}

// follow stops at other packages' structs, whose memory is theirs to manage, unless they only link values.
func (g *global) follow(value reflect.Value) {
	isOurs := func(t reflect.Type) bool {
		return slices.Contains([]string{Package.Path, "", "container/list", "container/ring"}, t.PkgPath())
	}
	switch t := value.Type(); {
	case len(g.behind) == mostRegions:
	case t.Kind() == reflect.Struct && isOurs(t):
		for i := range t.NumField() {
			g.follow(unlocked(variable(value).Field(i)))
		}
	case t.Kind() == reflect.Interface && !value.IsNil():
		g.follow(value.Elem())
	case t.Kind() == reflect.Pointer && !value.IsNil() && isOurs(t.Elem()) && canRestore(t.Elem()):
		g.behind = append(g.behind, region{value.Elem(), copied(value.Elem())})
		g.follow(value.Elem())
	case t.Kind() == reflect.Slice && value.Len() > 0 && value.Len() <= largestGlobal:
		if items := reflect.NewAt(reflect.ArrayOf(value.Len(), t.Elem()), value.UnsafePointer()).Elem(); canRestore(items.Type()) {
			g.behind = append(g.behind, region{items, copied(items)})
		}
	case t.Kind() == reflect.Map && !value.IsNil() && value.Len() <= largestGlobal:
		// The map itself, and not the place that holds it now.
		entries := region{reflect.ValueOf(value.Interface()), reflect.MakeMap(t)}
		copyEntries(entries.saved, value)
		g.behind = append(g.behind, entries)
	}
}

func isSync(t reflect.Type) bool { return t.PkgPath() == "sync" || t.PkgPath() == "sync/atomic" }

// isChanged sees only the size of a map.
func (r region) isChanged() bool {
	if !r.value.CanAddr() {
		return r.value.Len() != r.saved.Len()
	}
	return !bytes.Equal(memory(r.value), memory(r.saved))
}

func (r region) restore() {
	if r.value.CanAddr() {
		r.value.Set(r.saved)
	} else {
		r.value.Clear()
		copyEntries(r.value, r.saved)
	}
}

// restore puts them back. It gives those that were assigned to, and those behind which something changed.
func restore() (changed, touched []string) {
	for i := range globals {
		// What is set up once, on first use, has to stay.
		if g := &globals[i]; g.isChanged() && g.value.Type().String() == "sync.Once" {
			remember()
			return nil, nil
		}
	}
	// Two variables may lead to the same memory, so all are looked at before any is put back.
	var dirty []region
	for i := range globals {
		g, count := &globals[i], len(dirty)
		for _, one := range g.behind {
			if one.isChanged() {
				dirty = append(dirty, one)
			}
		}
		if len(dirty) > count {
			touched = append(touched, g.name)
		}
		if g.isChanged() {
			if dirty = append(dirty, g.region); !isSync(g.value.Type()) {
				changed = append(changed, g.name)
			}
		}
	}
	for _, one := range dirty {
		one.restore()
	}
	return changed, touched
}
