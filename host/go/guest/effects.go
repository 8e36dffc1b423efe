//go:build go1.23

package guest

import (
	"bytes"
	"reflect"
	"slices"
	"strconv"
	"testing"
)

// getters are the names of methods that say what is stored under a key.
var getters = []string{"Peek", "Get", "Lookup", "Load", "Find", "Search", "Has", "Contains", "Exists", "Test"}

// An argument is one of a call's, with what it was like before the call.
type argument struct {
	value reflect.Value
	// isBoxed is whether a test holds it by its own type, though the call takes an interface.
	isBoxed bool
	print   uint64
	content *string
}

func newArgument(value reflect.Value, isBoxed bool) argument {
	one := argument{value: value, isBoxed: isBoxed, print: fingerprint(value)}
	if value.Kind() == reflect.String {
		one.content = contentOf(value.String())
	}
	return one
}

func (a argument) held() reflect.Value {
	if a.isBoxed {
		return a.value.Elem()
	}
	return a.value
}

// effects adds checks of what a call did to its arguments, and says whether it did anything.
// unused gives the same arguments as they were before.
func (o *observer) effects(arguments []argument, values []reflect.Value, isMute bool, unused func() []argument) (hasChanged bool) {
	var key reflect.Value
	if len(arguments) > 1 {
		key = arguments[1].value
	}
	// All else that a handler changes is its own affair.
	if at := slices.IndexFunc(arguments, argument.isRecorder); at >= 0 && (isMute || fingerprint(arguments[at].value) != arguments[at].print) {
		o.of = "a" + strconv.Itoa(at)
		o.response(arguments[at].held().Elem())
		return true
	}
	hasFile := false
	for i, one := range arguments {
		o.of = "a" + strconv.Itoa(i)
		switch kind := one.value.Kind(); {
		case isFake(one.held()):
		case kind == reflect.String:
			hasFile = hasFile || o.file(one)
		case one.held().IsValid() && one.held().Type() == reflect.TypeFor[*testing.T]() && !one.held().IsNil():
			hasFailed := one.held().Interface().(*testing.T).Failed()
			hasChanged = o.exact("$.Failed()", reflect.ValueOf(hasFailed), false, primary) && hasFailed || hasChanged
		case len(values) > 0 && isSame(values[0], one.value) && !verbatim:
			// The checks of the result say it all.
		case fingerprint(one.value) != one.print:
			var earlier reflect.Value
			if o.thorough {
				earlier = unused()[i].held()
			}
			hasChanged = true
			o.change(one.held(), earlier, key)
		case isMute && i == 0 && slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Slice, reflect.Map, reflect.Interface}, kind) && one.held().IsValid() && !one.held().IsZero():
			// That a call which gives nothing has changed nothing is worth knowing too.
			o.look("$", one.held(), primary, 0)
		}
		key = reflect.Value{}
	}
	return hasChanged || hasFile
}

// innerSink is the program's one empty buffer, if that went into the making of an argument.
func (b *builder) innerSink(arguments []argument) *bytes.Buffer {
	isIt := func(one argument) bool { return isSame(one.held(), reflect.ValueOf(b.sinks[0])) }
	if len(b.sinks) != 1 || slices.ContainsFunc(arguments, isIt) {
		return nil
	}
	return b.sinks[0]
}

func isSame(one, other reflect.Value) bool {
	if one.Kind() == reflect.Interface && other.Kind() == reflect.Interface {
		one, other = one.Elem(), other.Elem()
	}
	return one.Kind() == reflect.Pointer && other.Kind() == reflect.Pointer && one.Type() == other.Type() && one.Pointer() == other.Pointer()
}

// file adds a check of what the call has written to a path.
func (o *observer) file(path argument) bool {
	now := contentOf(path.value.String())
	if now == nil || path.content != nil && *path.content == *now {
		return false
	}
	return o.after("written, _ := "+Package.Imports["os"]+".ReadFile($)", "string(written)", reflect.ValueOf(*now))
}

// after adds a check of a variable that a statement declares.
func (o *observer) after(statement, path string, v reflect.Value) bool {
	if !o.exact(path, v, false, primary) {
		return false
	}
	o.checks[len(o.checks)-1].Before = statement
	return true
}

// change looks for what differs from earlier, in public if it can. What was so before says little.
func (o *observer) change(now, earlier, key reflect.Value) {
	public := func(o *observer, v reflect.Value) {
		o.look("$", v, primary, 0)
		o.entry(v, key)
	}
	private := func(o *observer, v reflect.Value) { o.pry("$", v, true, 0) }
	for _, see := range []func(*observer, reflect.Value){public, private} {
		before, after := observer{thorough: o.thorough, of: o.of}, observer{thorough: o.thorough, of: o.of, spoilt: o.spoilt}
		if see(&after, now); earlier.IsValid() {
			see(&before, earlier)
		}
		isShown := false
		for _, one := range after.checks {
			if slices.Contains(before.checks, one) {
				one.Rank = weak
			}
			// No call can make a test's own variable nil.
			isSure := one.How == "some" && one.Path == "$"
			if !isSure && !slices.ContainsFunc(o.checks, func(other check) bool { return other.key() == one.key() && other.How == one.How }) {
				o.checks, isShown = append(o.checks, one), isShown || one.Rank >= secondary
			}
		}
		if o.spoilt, o.garbled = after.spoilt, o.garbled || after.garbled; isShown {
			return
		}
	}
}

// entry adds a check of what a container has under the key that the call was given, which # stands for.
func (o *observer) entry(container, key reflect.Value) {
	plain := key
	if key.Kind() == reflect.Interface {
		plain = key.Elem()
	}
	if kind := plain.Kind(); !isOwn(container) || kind != reflect.String && (kind == reflect.Invalid || kind > reflect.Float64) {
		return
	}
	for _, name := range getters {
		switch results, call := o.ask(container, name, key), "$."+name+"(#)"; {
		case len(results) == 1 && results[0].Type() != errorType && o.exact(call, results[0], false, primary):
		case len(results) != 2:
			continue
		case results[1].Kind() == reflect.Bool && !results[1].Bool():
			o.after("_, found := "+call, "found", results[1])
		default:
			o.after("stored, _ := "+call, "stored", results[0])
		}
		return
	}
}
