//go:build go1.23

package guest

import (
	"math"
	"reflect"
)

// How much of a value a fingerprint takes in.
const (
	mostNodes   = 400
	mostLetters = 200
	mostItems   = 64
	mostEntries = 32
)

type digester struct {
	room int
	// isPartial is whether there was more to the value than it could see.
	isPartial bool
}

// fingerprint changes when anything that the value leads to does.
func fingerprint(v reflect.Value) uint64 {
	return (&digester{room: mostNodes}).digest(v)
}

// isIdle is whether something that is done to a value surely leaves it as it was.
func isIdle(v reflect.Value, do func()) bool {
	first := digester{room: mostNodes}
	before := first.digest(v)
	do()
	return !first.isPartial && fingerprint(v) == before
}

func (d *digester) upTo(length, most int) int {
	d.isPartial = d.isPartial || length > most
	return min(length, most)
}

func (d *digester) digest(v reflect.Value) (sum uint64) {
	if d.room--; d.room < 0 {
		d.isPartial = true
		return 0
	}
	mix := func(part uint64) { sum = (sum^part)*1099511628211 + 1 }
	switch kind := v.Kind(); {
	case v.CanInt():
		mix(uint64(v.Int()))
	case v.CanUint():
		mix(v.Uint())
	case v.CanFloat():
		mix(math.Float64bits(v.Float()))
	case v.CanComplex():
		mix(math.Float64bits(real(v.Complex())))
		mix(math.Float64bits(imag(v.Complex())))
	case kind == reflect.Bool && v.Bool():
		mix(1)
	case kind == reflect.String:
		for _, b := range []byte(v.String()[:d.upTo(v.Len(), mostLetters)]) {
			mix(uint64(b))
		}
	case (kind == reflect.Pointer || kind == reflect.Interface) && !v.IsNil():
		mix(d.digest(v.Elem()))
	case (kind == reflect.Func || kind == reflect.UnsafePointer) && !v.IsNil():
		d.isPartial = d.isPartial || kind == reflect.UnsafePointer
		mix(uint64(v.Pointer()))
	case kind == reflect.Chan:
		d.isPartial = d.isPartial || !v.IsNil()
		mix(uint64(v.Len()))
	case kind == reflect.Struct:
		for i := range v.NumField() {
			mix(d.digest(v.Field(i)))
		}
	case kind == reflect.Slice || kind == reflect.Array:
		for i := range d.upTo(v.Len(), mostItems) {
			mix(d.digest(v.Index(i)))
		}
		mix(uint64(v.Len()))
	case kind == reflect.Map:
		// Each entry has the same room, so that their order does not matter.
		for entry := v.MapRange(); d.upTo(v.Len(), mostEntries) == v.Len() && entry.Next(); {
			own := digester{room: d.room / 8}
			sum += own.digest(entry.Key())*31 + own.digest(entry.Value())
			d.isPartial = d.isPartial || own.isPartial
		}
		mix(uint64(v.Len()))
	}
	return sum
}
