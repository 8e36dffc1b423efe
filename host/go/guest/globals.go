//go:build go1.23

package guest

import (
	"bytes"
	"reflect"
	"unsafe"
)

// Larger variables are tables, which nothing writes to.
const largestGlobal = 2048

type global struct {
	name         string
	value, saved reflect.Value
	// entries is a copy of a map.
	entries reflect.Value
}

var globals []global

func memory(value reflect.Value) []byte {
	return unsafe.Slice((*byte)(value.Addr().UnsafePointer()), value.Type().Size())
}

// remember notes the package's variables as they are now.
func remember() {
	globals = nil
	for _, named := range Package.Globals {
		value := reflect.ValueOf(named.Value).Elem()
		if value.Type().Size() > largestGlobal || value.Type().String() == "sync.Pool" {
			continue
		}
		one := global{name: named.Name, value: value, saved: reflect.New(value.Type()).Elem()}
		one.saved.Set(value)
		if value.Kind() == reflect.Map && value.Len() <= largestGlobal {
			one.entries = reflect.MakeMap(value.Type())
			copyEntries(one.entries, value)
		}
		globals = append(globals, one)
	}
}

func copyEntries(to, from reflect.Value) {
	for entry := from.MapRange(); entry.Next(); {
		to.SetMapIndex(entry.Key(), entry.Value())
	}
}

func (g *global) isChanged() bool { return !bytes.Equal(memory(g.value), memory(g.saved)) }

// restore puts them back. It gives those that were assigned to, and whether any map had grown or shrunk.
func restore() (changed []string, resized bool) {
	for i := range globals {
		// What is set up once, on first use, has to stay.
		if g := &globals[i]; g.isChanged() && g.value.Type().String() == "sync.Once" {
			remember()
			return nil, false
		}
	}
	for i := range globals {
		g := &globals[i]
		if g.isChanged() {
			g.value.Set(g.saved)
			if path := g.value.Type().PkgPath(); path != "sync" && path != "sync/atomic" {
				changed = append(changed, g.name)
			}
		}
		if g.entries.IsValid() && g.entries.Len() != g.value.Len() {
			g.value.Clear()
			copyEntries(g.value, g.entries)
			resized = true
		}
	}
	return changed, resized
}
