//go:build go1.23

package guest

import (
	"bytes"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testwright/trace"
	"time"
)

// mostHeaders is how many of a response's headers a test asserts of its own accord.
const mostHeaders = 5

// undoings put back what the scenes of the current program have changed.
var undoings []func()

// Setenv sets a variable until the program ends.
func Setenv(name, value string) {
	if strings.ContainsRune(value, 0) {
		panic(unbuilt{})
	}
	undoings = append(undoings, trace.Setenv(name, value))
}

// Replace assigns to a variable until the program ends.
func Replace(variable, value any) {
	place := reflect.ValueOf(variable).Elem()
	old := copied(place)
	place.Set(reflect.ValueOf(value))
	undoings = append(undoings, func() { place.Set(old) })
}

// Pause lets fake time pass.
func Pause(wait time.Duration) {
	if trace.Timed = true; wait <= 0 || !trace.Bubbled {
		panic(unbuilt{})
	}
	pauses++
	time.Sleep(wait)
}

var pauses int

func strike() {
	for _, undo := range slices.Backward(undoings) {
		undo()
	}
	undoings = nil
}

// bubbled runs a program with a fake clock. One that leaves a goroutine waiting would fail its test.
func (o *observer) bubbled(program string) (ran reply) {
	defer func() {
		if trace.Bubbled = false; recover() != nil {
			ran = reply{End: "unfit", Leaks: true}
		}
	}()
	trace.Bubbled = true
	Package.Bubble(func() { ran = o.attempt(program) })
	ran.Timed = trace.Timed
	return ran
}

func isFake(v reflect.Value) bool {
	if v.Kind() != reflect.Pointer || v.Type().Elem().PkgPath() != Package.Path {
		return false
	}
	_, isListed := Package.Fakes[v.Type().Elem().Name()]
	return isListed
}

// eachRecord visits the fields that list or count a fake's calls, with how many each has.
func eachRecord(fakes map[string]reflect.Value, visit func(fake, field string, record reflect.Value, count int)) {
	for _, name := range slices.Sorted(maps.Keys(fakes)) {
		for _, field := range Package.Fakes[name] {
			if record := fakes[name].Elem().FieldByName(field); record.Kind() == reflect.Slice {
				visit(name, field, record, record.Len())
			} else if record.CanInt() {
				visit(name, field, record, int(record.Int()))
			}
		}
	}
}

func callsOf(fakes map[string]reflect.Value) (all int) {
	eachRecord(fakes, func(_, _ string, _ reflect.Value, count int) { all += count })
	return all
}

// asked adds a check of the calls that each fake has recorded, and says whether there are more than before.
// That there are none is worth saying of a call that has failed.
func (o *observer) asked(fakes map[string]reflect.Value, before int, hasFailed bool) (hasCalls bool) {
	hasCalls = callsOf(fakes) > before
	eachRecord(fakes, func(name, field string, record reflect.Value, count int) {
		if o.of = "f" + name; count == 0 && hasFailed {
			o.exact("$."+field, unlocked(record), false, secondary)
		} else if count == 0 || !hasCalls {
			o.exact("$."+field, unlocked(record), false, weak)
		} else if !o.exact("$."+field, unlocked(record), false, primary) {
			o.exact("len($."+field+")", reflect.ValueOf(count), false, secondary)
		}
	})
	return hasCalls
}

// isRecorder goes by the name, since a package that has no use for net/http should not have to link it.
func (a argument) isRecorder() bool {
	held := a.held()
	return held.IsValid() && held.Type().String() == "*httptest.ResponseRecorder" && !held.IsNil()
}

// response adds checks of what a recorder has got.
func (o *observer) response(recorder reflect.Value) {
	o.status = int(recorder.FieldByName("Code").Int())
	o.exact("$.Code", reflect.ValueOf(o.status), false, primary)
	body, _ := recorder.FieldByName("Body").Interface().(*bytes.Buffer)
	if text := body.String(); text == "" || isReadable(text) && !borrowed.MatchString(text) && (o.status < 400 || !strings.Contains(text, ": ") || isOwnMessage(text)) {
		o.exact("$.Body.String()", reflect.ValueOf(text), false, primary)
	}
	headers := recorder.FieldByName("HeaderMap").Convert(reflect.TypeFor[map[string][]string]()).Interface().(map[string][]string)
	told := 0
	o.headers = slices.Sorted(maps.Keys(headers))
	for _, name := range o.headers {
		rank := secondary
		// http.Error sets this one by itself.
		isStock := name == "X-Content-Type-Options" && o.status >= 400
		if len(headers[name]) == 0 || isStock || name == "Date" || name == "Content-Length" || strings.ContainsAny(name, "$#") {
			continue
		} else if !strings.Contains(name, "Content-Type") && told < mostHeaders || name == "Location" || len(o.checks) == 1 {
			rank, told = primary, told+1
		}
		if values := headers[name]; len(values) > 1 {
			o.exact("$.Header().Values("+quote(name)+")", reflect.ValueOf(values), false, rank)
		} else {
			o.exact("$.Header().Get("+quote(name)+")", reflect.ValueOf(values[0]), false, rank)
		}
	}
}
