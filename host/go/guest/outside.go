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
	return v.Kind() == reflect.Pointer && v.Type().Elem().PkgPath() == Package.Path && slices.Contains(Package.Fakes, v.Type().Elem().Name())
}

func callsOf(fakes map[string]reflect.Value) (count int) {
	for _, fake := range fakes {
		if calls := fake.Elem().FieldByName("calls"); calls.IsValid() {
			count += calls.Len()
		}
	}
	return count
}

// asked adds a check of the calls that each fake has recorded, and says whether there are more than before.
// That there are none is worth saying of a call that has failed.
func (o *observer) asked(fakes map[string]reflect.Value, before int, hasFailed bool) (hasCalls bool) {
	hasCalls = callsOf(fakes) > before
	for _, name := range slices.Sorted(maps.Keys(fakes)) {
		if calls := fakes[name].Elem().FieldByName("calls"); calls.IsValid() {
			o.of = "f" + name
			if calls.Len() == 0 && hasFailed {
				o.exact("$.calls", unlocked(calls), false, secondary)
			} else if calls.Len() == 0 || !hasCalls {
				o.exact("$.calls", unlocked(calls), false, weak)
			} else if !o.exact("$.calls", unlocked(calls), false, primary) {
				o.exact("len($.calls)", reflect.ValueOf(calls.Len()), false, secondary)
			}
		}
	}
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
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		rank := secondary
		if len(headers[name]) == 0 || name == "Date" || name == "Content-Length" || strings.ContainsAny(name, "$#") {
			continue
		} else if !strings.Contains(name, "Content-Type") && told < mostHeaders || name == "Location" || len(o.checks) == 1 {
			rank, told = primary, told+1
		}
		o.exact("$.Header().Get("+quote(name)+")", reflect.ValueOf(headers[name][0]), false, rank)
	}
}
