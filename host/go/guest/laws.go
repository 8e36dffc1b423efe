//go:build go1.23

package guest

import (
	"fmt"
	"reflect"
	"runtime"
	"strings"
	"syscall"
	"testwright/trace"
	"time"
)

// patientFuel is for a run that may do far more work than a test.
const patientFuel = 5_000_000

// A law is "ends", "sense", or a relation between two terms. Any other says nothing here.
type law struct {
	Relation    string
	Left, Right *term
	// Given must give something for the claim to apply.
	Given *term
}

// A term is an expression about a program's call. The host's claim.rs makes them.
type term struct {
	// Form is input, used, result, literal, count, items, sign or call.
	Form string
	// Number is the place of an input, or that of a callee.
	Number  int
	Literal any
	Terms   []term
	// Fills is the type of a new variable that the call decodes into, and Into is its place there.
	Fills *int
	Into  int
}

// A breach is how a run breaks a law.
type breach struct {
	Loss   string `json:"loss"`
	Path   string `json:"path"`
	Got    string `json:"got"`
	Wanted string `json:"wanted"`
	Line   []any  `json:"line,omitempty"`
}

type checked struct {
	// Each is a breach, or else whether the law applies.
	Verdicts []any `json:"verdicts"`
	Worked   bool  `json:"worked"`
	Gave     bool  `json:"gave"`
	IsEcho   bool  `json:"is_echo"`
	Micros   int64 `json:"micros"`
	Steps    int64 `json:"steps"`
}

// refusal is the panic for an error that a call has returned.
type refusal struct{ error }

// A hearing is one run of a program.
type hearing struct {
	program string
	used    []argument
	result  reflect.Value
}

// try gives how some work went wrong, if it did.
func try(work func()) (failure *breach) {
	defer func() {
		switch thrown := recover().(type) {
		case nil:
		case unbuilt:
			failure = &breach{}
		case refusal:
			failure = &breach{Loss: "refusal", Got: fmt.Sprintf("fails with %.200q", thrown.Error())}
		default:
			failure = &breach{Loss: "refusal", Got: fmt.Sprintf("panics with %.200s", fmt.Sprint(thrown))}
			if _, byRuntime := thrown.(runtime.Error); byRuntime {
				file, line := placeOfPanic()
				failure.Loss, failure.Line = "crash", []any{file, line}
			}
		}
		if trace.Fuel < 0 {
			failure = &breach{Loss: "endless", Got: "does not return"}
		}
	}()
	work()
	return nil
}

// first is what a call gave. With only an error to give, that is true.
func first(results []reflect.Value) reflect.Value {
	if last := len(results) - 1; last >= 0 && results[last].Type() == errorType {
		if err, _ := results[last].Interface().(error); err != nil {
			panic(refusal{err})
		} else if last == 0 {
			return reflect.ValueOf(true)
		}
	}
	if len(results) == 0 {
		return reflect.Value{}
	}
	return results[0]
}

// fit also turns a text into bytes, and bytes into a text.
func fit(value reflect.Value, wanted reflect.Type) reflect.Value {
	if (value.Kind() == reflect.String) != (wanted.Kind() == reflect.String) && value.CanConvert(wanted) {
		return value.Convert(wanted)
	}
	return adapt(value, wanted)
}

func (t *hearing) value(of *term) reflect.Value {
	switch of.Form {
	case "input":
		_, anew := (&builder{rest: t.program, isSpare: true}).program()
		if anew[of.Number].print != t.used[of.Number].print {
			// An input that is made at random differs from itself, whatever the call did.
			panic(unbuilt{})
		}
		return anew[of.Number].held()
	case "used":
		return t.used[of.Number].held()
	case "result":
		return t.result
	case "count":
		return reflect.ValueOf(t.value(&of.Terms[0]).Len())
	case "sign":
		own := sign(t.value(&of.Terms[0]))
		operator := of.Literal.(string)
		return reflect.ValueOf(strings.Contains(operator, "<=>"[own+1:own+2]) != (operator == "!="))
	case "literal":
		if number, ok := of.Literal.(float64); ok && number == float64(int(number)) {
			return reflect.ValueOf(int(number))
		}
		return reflect.ValueOf(of.Literal)
	}
	callee := reflect.ValueOf(Package.Callees[of.Number])
	if of.Form == "items" {
		items := reflect.MakeSlice(reflect.SliceOf(callee.Type().Out(0)), 0, 0)
		for i := range int(t.value(&of.Terms[1]).Int()) {
			given := []reflect.Value{fit(t.value(&of.Terms[0]), callee.Type().In(0)), reflect.ValueOf(i)}
			items = reflect.Append(items, first(callee.Call(given)))
		}
		return items
	}
	var given []reflect.Value
	var filled reflect.Value
	for terms := of.Terms; len(given) < callee.Type().NumIn(); {
		switch wanted := callee.Type().In(len(given)); {
		case of.Fills != nil && len(given) == of.Into:
			filled = reflect.New(reflect.TypeOf(Package.Types[*of.Fills]).Elem())
			given = append(given, fit(filled, wanted))
		case len(terms) == 0:
			given = append(given, reflect.Zero(wanted))
		default:
			given, terms = append(given, fit(t.value(&terms[0]), wanted)), terms[1:]
		}
	}
	if result := first(call(callee, given)); !filled.IsValid() {
		return result
	}
	return filled.Elem()
}

func isBlank(v reflect.Value) bool {
	return !v.IsValid() || (v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface) && v.IsNil()
}

func sign(v reflect.Value) int64 {
	return max(-1, min(1, v.Int()))
}

// verdict says whether a claim applies, or how it breaks.
func (t *hearing) verdict(claim law) (verdict any) {
	var left, right reflect.Value
	if claim.Given != nil && try(func() { t.value(claim.Given) }) != nil {
		return false
	}
	if try(func() { right = t.value(claim.Right) }) != nil || isBlank(right) || claim.Relation == "follows" && right.IsZero() {
		return false
	}
	if failure := try(func() { left = t.value(claim.Left) }); failure != nil {
		return orMoot(failure, failure.Loss != "" && failure.Loss != "endless")
	}
	unless := func(holds bool) any {
		if holds {
			return true
		}
		return &breach{Loss: "value", Got: show(left), Wanted: show(right)}
	}
	if try(func() {
		switch claim.Relation {
		case "follows":
			verdict = unless(!isBlank(left))
		case "atmost":
			number := reflect.TypeFor[float64]()
			verdict = unless(!(left.Convert(number).Float() > right.Convert(number).Float()+1e-9))
		case "opposes":
			verdict = unless(sign(left)+sign(right) == 0)
		case "chains":
			verdict = orMoot(unless(sign(right) <= 0), sign(t.result) <= 0 && sign(left) <= 0)
		default:
			if claim.Relation == "stays" && t.worksInPlace(left) || isOpaque(right) {
				verdict = false
			} else if found := difference(left, right, "", 0); found != nil {
				verdict = found
			} else {
				verdict = true
			}
		}
	}) != nil {
		return false
	}
	return verdict
}

func orMoot(verdict any, applies bool) any {
	if applies {
		return verdict
	}
	return false
}

// worksInPlace is whether the call has nothing to give but an input, or how its work on that went.
func (t *hearing) worksInPlace(input reflect.Value) bool {
	switch result := t.result; {
	case isBlank(result) || input.Kind() <= reflect.Complex128 || input.Kind() == reflect.String:
		return true
	case result.Kind() == input.Kind() && (input.Kind() == reflect.Slice || input.Kind() == reflect.Map):
		return result.Pointer() == input.Pointer()
	default:
		isCount := result.Kind() == reflect.Int && input.Type() == reflect.TypeFor[[]byte]()
		return result.Kind() == reflect.Bool || isCount || isSame(result, input)
	}
}

// sense looks for fmt's complaints in a text, where no input can have been a format.
func (t *hearing) sense() any {
	if !t.result.IsValid() || t.result.Kind() != reflect.String || !strings.Contains(t.result.String(), "%!") {
		return true
	}
	return orMoot(&breach{Loss: "garbled", Got: show(t.result)}, !strings.Contains(t.program, "25"))
}

// processorTime leaves out the time that other processes had the core.
func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// examine runs a program, and holds it to each law.
func examine(program string, laws []law, isPatient bool) (ran reply) {
	runs++
	watched.Store(runs)
	defer watched.Store(0)
	trace.Fuel, trace.Trespassed, trace.Local = usualFuel, false, false
	if isPatient {
		trace.Fuel = patientFuel
	}
	clear(trace.Counts)
	t, goroutines, found := hearing{program: program}, runtime.NumGoroutine(), checked{}
	fuel := trace.Fuel
	var callee reflect.Value
	var failure *breach
	isBuilt := try(func() { callee, t.used = (&builder{rest: program, isSpare: true}).program() }) == nil
	if began, used := time.Now(), processorTime(); isBuilt {
		passed := make([]reflect.Value, len(t.used))
		for i, one := range t.used {
			passed[i] = one.value
		}
		failure = try(func() { t.result = first(call(callee, passed)) })
		found.Micros = time.Since(began).Microseconds()
		if isPatient {
			found.Micros = min(found.Micros, (processorTime() - used).Microseconds())
		}
	}
	// Compiled code takes far less time for a step than JavaScript does.
	found.Steps = int64(fuel-trace.Fuel) / 10
	hasResult := isBuilt && failure == nil
	for _, one := range laws {
		var verdict any = false
		switch trace.Fuel = max(trace.Fuel, 3*usualFuel); {
		case one.Relation == "ends" && failure != nil && failure.Loss != "refusal":
			verdict = failure
		case one.Relation == "ends":
			verdict = isBuilt
		case one.Relation == "sense" && hasResult:
			verdict = t.sense()
		case one.Left != nil && hasResult:
			verdict = t.verdict(one)
		}
		found.Verdicts = append(found.Verdicts, orMoot(verdict, !trace.Trespassed && !trace.Local))
	}
	ran.Hits, found.Worked = hits(), hasResult
	found.Gave = hasResult && !(t.result.IsValid() && (isBlank(t.result) || t.result.Kind() == reflect.Bool && !t.result.Bool()))
	if found.Gave && t.result.IsValid() && len(t.used) > 0 && t.result.Type() == t.used[0].value.Type() {
		found.IsEcho = fingerprint(t.result) == t.used[0].print
	}
	strike()
	restore()
	if runtime.NumGoroutine() > goroutines {
		runtime.Gosched()
		ran.Leaks = runtime.NumGoroutine() > goroutines
	}
	ran.Checked, ran.Variables = &found, trace.Read()
	return ran
}
