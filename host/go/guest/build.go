//go:build go1.23

package guest

import (
	"bytes"
	"encoding/hex"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testwright/trace"
)

// A builder makes the values of a program from its words. The host's wire.rs says what each means.
type builder struct {
	rest string
	// calls has the first argument of each call of the callback that is being recorded, or else their number.
	calls reflect.Value
	// sinks are the empty buffers that it has made.
	sinks []*bytes.Buffer
	// fakes has the last of each type that it has made.
	fakes map[string]reflect.Value
	// isSpare is whether no call gets these values.
	isSpare bool
}

// unbuilt is the panic for a value that cannot be made, as when its constructor fails.
type unbuilt struct{}

var errorType = reflect.TypeFor[error]()

func (b *builder) word() (kind byte, text string) {
	word, rest, _ := strings.Cut(b.rest, " ")
	b.rest = rest
	return word[0], word[1:]
}

func whole(text string) int {
	number, _ := strconv.Atoi(text)
	return number
}

func float(text string) float64 {
	bits, _ := strconv.ParseUint(text, 16, 64)
	return math.Float64frombits(bits)
}

// value is addressable, and of the wanted type.
func (b *builder) value(wanted reflect.Type) reflect.Value {
	kind, text := b.word()
	value := reflect.New(wanted).Elem()
	switch kind {
	case 'b':
		value.SetBool(text == "1")
	case 'i':
		if value.CanInt() {
			number, _ := strconv.ParseInt(text, 10, 64)
			value.SetInt(number)
		} else {
			number, _ := strconv.ParseUint(text, 10, 64)
			value.SetUint(number)
		}
	case 'f':
		value.SetFloat(float(text))
	case 'x':
		re, im, _ := strings.Cut(text, ",")
		value.SetComplex(complex(float(re), float(im)))
	case 's':
		data, _ := hex.DecodeString(text)
		switch wanted.Kind() {
		case reflect.String:
			value.SetString(string(data))
		case reflect.Slice:
			value.SetBytes(append(make([]byte, 0, len(data)), data...))
		default:
			copy(value.Bytes(), data)
		}
	case 'l':
		if wanted.Kind() == reflect.Slice {
			value.Set(reflect.MakeSlice(wanted, whole(text), whole(text)))
		}
		for i := range whole(text) {
			value.Index(i).Set(b.value(wanted.Elem()))
		}
	case 'm':
		value.Set(reflect.MakeMap(wanted))
		for range whole(text) {
			value.SetMapIndex(b.value(wanted.Key()), b.value(wanted.Elem()))
		}
	case 'r':
		for range whole(text) {
			_, index := b.word()
			field := unlocked(value.Field(whole(index)))
			field.Set(b.value(field.Type()))
		}
	case 'p':
		if value.Set(b.value(wanted.Elem()).Addr()); isFake(value) && !b.isSpare {
			b.fakes[wanted.Elem().Name()] = value
		}
	case 'a':
		value.Set(b.value(reflect.TypeOf(Package.Types[whole(text)]).Elem()))
	case 'c':
		callee := reflect.ValueOf(Package.Callees[whole(text)])
		made := succeed(call(callee, b.arguments(callee.Type(), nil)), 1)[0]
		if slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Interface, reflect.Slice}, made.Kind()) && made.IsNil() {
			panic(unbuilt{})
		}
		if sink, ok := made.Interface().(*bytes.Buffer); ok && callee.Type().NumIn() == 0 {
			b.sinks = append(b.sinks, sink)
		}
		return variable(adapt(made, wanted))
	case 't', 'T':
		var content *string
		if whole(text) > 0 {
			content = b.value(wanted).Addr().Interface().(*string)
		}
		value.SetString(newPath(kind == 'T', content))
		if b.isSpare {
			trace.Visit(value.String())
		}
	case 'u':
		value = b.value(wanted)
		for range whole(text) {
			_, number := b.word()
			callee := reflect.ValueOf(Package.Callees[whole(number)])
			receiver := []reflect.Value{adapt(value, callee.Type().In(0))}
			arguments, visits := b.arguments(callee.Type(), receiver), len(trace.Visits(false))+pauses
			// A step that changes nothing would only be in a reader's way. A mutant has to meet the same program.
			if isIdle(value, func() { succeed(call(callee, arguments), 0) }) && len(trace.Visits(false))+pauses == visits && trace.Active < 0 {
				panic(unbuilt{})
			}
		}
	case 'k', 'K':
		value.Set(b.function(wanted, text, kind == 'K'))
	case 'h', 'H':
		made := reflect.MakeChan(reflect.ChanOf(reflect.BothDir, wanted.Elem()), whole(text)+channelRoom)
		for range whole(text) {
			made.Send(b.value(wanted.Elem()))
		}
		if kind == 'H' {
			made.Close()
		}
		value.Set(made)
	}
	return value
}

// channelRoom is how many more values a channel can take. The host prints the same number.
const channelRoom = 8

// adapt takes an address or follows a pointer, if it must.
func adapt(value reflect.Value, wanted reflect.Type) reflect.Value {
	switch {
	case value.Type() == wanted:
		return value
	case value.Type().AssignableTo(wanted):
		return value.Convert(wanted)
	case value.Kind() == reflect.Pointer && value.Type().Elem() == wanted:
		return value.Elem()
	}
	return variable(value).Addr()
}

func (b *builder) arguments(function reflect.Type, given []reflect.Value) []reflect.Value {
	for len(given) < function.NumIn() {
		given = append(given, b.value(function.In(len(given))))
	}
	return given
}

// program makes the arguments of the call at a program's root.
func (b *builder) program() (callee reflect.Value, arguments []argument) {
	_, number := b.word()
	callee = reflect.ValueOf(Package.Callees[whole(number)])
	values, boxes := make([]reflect.Value, callee.Type().NumIn()), make([]bool, callee.Type().NumIn())
	for i := range values {
		boxes[i] = b.isBoxed()
		values[i] = b.value(callee.Type().In(i))
	}
	for i, value := range values {
		arguments = append(arguments, newArgument(value, boxes[i]))
	}
	return callee, arguments
}

// isBoxed is about the next value, whatever steps it has had.
func (b builder) isBoxed() bool {
	kind, _ := b.word()
	return kind == 'a' || kind == 'u' && b.isBoxed()
}

func call(callee reflect.Value, arguments []reflect.Value) []reflect.Value {
	if callee.Type().IsVariadic() {
		return callee.CallSlice(arguments)
	}
	return callee.Call(arguments)
}

// succeed gives up if one of the results, from this one on, is an error.
func succeed(results []reflect.Value, from int) []reflect.Value {
	if last := len(results) - 1; last >= from && results[last].Type() == errorType && !results[last].IsNil() {
		panic(unbuilt{})
	}
	return results
}

func (b *builder) function(wanted reflect.Type, body string, records bool) reflect.Value {
	var fixed []reflect.Value
	for body == "" && len(fixed) < wanted.NumOut() {
		fixed = append(fixed, b.value(wanted.Out(len(fixed))))
	}
	if records && wanted.NumIn() == 0 {
		b.calls = reflect.ValueOf(new(int)).Elem()
	} else if records {
		b.calls = reflect.New(reflect.SliceOf(wanted.In(0))).Elem()
	}
	return reflect.MakeFunc(wanted, func(given []reflect.Value) []reflect.Value {
		if records && len(given) == 0 {
			b.calls.SetInt(b.calls.Int() + 1)
		} else if records && b.calls.Len() < 1000 {
			b.calls.Set(reflect.Append(b.calls, given[0]))
		}
		switch body {
		case "=":
			return given[:1]
		case "<":
			return []reflect.Value{reflect.ValueOf(less(given[0], given[1])).Convert(wanted.Out(0))}
		}
		return fixed
	})
}

func less(a, b reflect.Value) bool {
	switch {
	case a.Kind() == reflect.Interface:
		return a.Interface().(int) < b.Interface().(int)
	case a.CanInt():
		return a.Int() < b.Int()
	case a.CanUint():
		return a.Uint() < b.Uint()
	case a.CanFloat():
		return a.Float() < b.Float()
	}
	return a.String() < b.String()
}
