//go:build go1.23

package guest

import (
	"encoding/hex"
	"fmt"
	"math"
	"path/filepath"
	"reflect"
	"runtime"
	"runtime/metrics"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testwright/trace"
	"time"
)

// usualFuel is how many blocks one program may run.
const usualFuel = 100_000

// usualBytes is more than most programs allocate. Fuel does not count the standard library's work.
const usualBytes = 1 << 20

var fuel int64

// home is the folder of the package, as its stack frames have it.
var home string

var allocations = []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}

func allocated() uint64 {
	metrics.Read(allocations)
	return allocations[0].Value.Uint64()
}

const day = 24 * time.Hour

// shiftAt goes on through the hours of the day and the days of the week, since a test may run at any time.
func shiftAt(turn int) time.Duration {
	if turn < len(shifts) {
		return shifts[turn]
	}
	return time.Duration(turn) * (6*day + 43*time.Minute)
}

var shifts = []time.Duration{0, 20*365*day + 13*time.Hour + 7, 0, 400*day + 61*time.Second, 11 * time.Hour, 40 * day, 70 * 365 * day}

type probing struct {
	// These three come once, before any program.
	Patience time.Duration
	Shunned  []string
	Phrases  []string

	Programs []string
	// Repeats is how often each runs again. With none, its checks are only ranked.
	Repeats int
	// Verbatim is whether their runs are for a comparison with another revision.
	Verbatim bool
	// Unbounded lets them run for as long as they like.
	Unbounded bool
	// Laws has those that each program is held to, with more fuel if the host is Patient.
	Laws    [][]law
	Patient bool
	// Aims are sets of mutants, and Aimed has the place of each program's.
	Aims  [][]int
	Aimed []int
	// Whole is whether a mutant that one program kills still meets the next.
	Whole bool
}

type kill struct {
	Mutant int `json:"mutant"`
	// Check is the key of the one that differs. It is empty where any test would fail.
	Check string `json:"check"`
}

// Probe runs the host's programs.
func Probe() {
	_, registry, _, _ := runtime.Caller(1)
	leaveCopy()
	home, trace.Strict = filepath.Dir(registry), true
	serve(func(request *probing) {
		if request.Patience > 0 {
			go watch(request.Patience)
		}
		phrases = append(phrases, request.Phrases...)
		for _, name := range request.Shunned {
			shunned[name] = true
		}
		setVerbatim(request.Verbatim)
		if fuel = usualFuel; request.Unbounded {
			fuel = math.MaxInt64
		}
		dead := map[int]bool{}
		for i, program := range request.Programs {
			switch {
			case len(request.Laws) > 0:
				say(examine(program, request.Laws[i], request.Patient))
			case request.Aims != nil:
				result := compare(program, request.Aims[request.Aimed[i]], dead)
				for _, one := range result.Kills {
					dead[one.Mutant] = !request.Whole
				}
				say(result)
			case request.Repeats > 0:
				say(study(program, request.Repeats))
			default:
				before := allocated()
				ran := execute(program, false)
				ran.Checks, ran.Heavy = nil, allocated()-before > usualBytes
				say(ran)
			}
		}
	})
}

// execute starts again if a method has turned out to do more than to answer.
func execute(program string, thorough bool) reply {
	for noting := trace.Noting; ; trace.Noting = noting {
		o := observer{thorough: thorough}
		if ran := o.guarded(program); !o.spoilt {
			return ran
		}
	}
}

var (
	runs       int64
	takesTests = sync.OnceValue(func() bool { return slices.Contains(Package.Types, any((**testing.T)(nil))) })
)

// guarded outlasts a call that blocks, or that ends its goroutine as t.Fatal does.
func (o *observer) guarded(program string) reply {
	if runs++; fuel == usualFuel {
		watched.Store(runs)
		defer watched.Store(0)
	}
	if rest, isTimed := strings.CutPrefix(program, "B "); isTimed {
		return o.bubbled(rest)
	} else if !takesTests() {
		return o.attempt(program)
	}
	ran, done := reply{End: "unfit"}, make(chan struct{})
	go func() {
		defer close(done)
		ran = o.attempt(program)
	}()
	<-done
	return ran
}

// attempt makes a program's arguments, then its call.
func (o *observer) attempt(program string) (ran reply) {
	trace.Fuel, trace.Raised, trace.Trespassed, trace.Local = fuel, false, false, false
	trace.Timed, trace.Waits = false, false
	b, stage, began := builder{rest: program, fakes: map[string]reflect.Value{}}, "unbuilt", time.Now()
	hasChanged, isEcho, goroutines := false, false, runtime.NumGoroutine()
	var prepared []uint32
	notePath := func() {
		if ran.Hits = hits(); prepared != nil {
			raised(trace.Counts, func(counter int, count uint32) {
				if count > prepared[counter] {
					ran.Path = append(ran.Path, counter)
				}
			})
		}
	}
	defer func() {
		if thrown := recover(); stage != "" {
			ran.End = stage
			if stage == "crash" {
				notePath()
				ran.Message = fmt.Sprint(thrown)
				if _, byRuntime := thrown.(runtime.Error); trace.Raised && !byRuntime {
					ran.End, o.of = "panic", "panic"
					o.add("$", "some", "", "", secondary)
					if isOwnMessage(ran.Message) {
						o.add(Package.Imports["fmt"]+".Sprint($)", "equal", "string", quote(ran.Message), primary)
					}
				}
			}
			if trace.Fuel < 0 && stage == "crash" {
				ran.End = "endless"
			}
		}
		if strike(); trace.Waits && !trace.Bubbled && time.Since(began) > trace.LongestWait {
			trace.Trespassed = true
		}
		// A test does not fail because a mutant leaves a file alone.
		if ran.Changed, ran.Touched = restore(); !clearPaths() && trace.Active < 0 || trace.Trespassed {
			ran.End = "unfit"
		}
		if runtime.NumGoroutine() > goroutines {
			// Those that are about to end get their turn.
			runtime.Gosched()
			ran.Leaks = runtime.NumGoroutine() > goroutines
		}
		ran.Checks, ran.Garbled, ran.Status, ran.Variables = o.conclude(), o.garbled, o.status, trace.Read()
		ran.Headers = o.headers
		if trace.Local {
			ran.Varies, ran.Checks = true, slices.DeleteFunc(ran.Checks, func(c check) bool { return c.How != "ok" && c.How != "some" })
		}
		ran.rank()
		ran.Private = slices.ContainsFunc(ran.Checks, func(c check) bool { return c.Private })
		ran.Dull = ran.End == "" && !hasChanged && (isEcho || !slices.ContainsFunc(ran.Checks, check.isTelling))
	}()

	clear(trace.Counts)
	callee, arguments := b.program()
	passed := make([]reflect.Value, len(arguments))
	for i, one := range arguments {
		passed[i] = one.value
	}
	if stage, trace.Raised = "crash", false; o.thorough {
		prepared = slices.Clone(trace.Counts)
	}
	running, sink, filled := runtime.NumGoroutine(), b.innerSink(arguments), 0
	if sink != nil {
		filled = sink.Len()
	}
	start, asked := time.Now(), callsOf(b.fakes)
	results := call(callee, passed)
	elapsed := time.Since(start)
	if trace.Fuel < 0 {
		return ran
	}
	notePath()
	stage, trace.Noting = "unfit", false
	// A goroutine may yet call back.
	isRacing := runtime.NumGoroutine() > running
	if isRacing && len(b.fakes) > 0 {
		return ran
	}

	outside := func(hasFailed bool) bool {
		if o.of = "elapsed"; trace.Bubbled && elapsed > 0 {
			o.exact("$", reflect.ValueOf(elapsed), false, primary)
		}
		return o.asked(b.fakes, asked, hasFailed)
	}
	values := results
	if last := len(results) - 1; last >= 0 && results[last].Type() == errorType {
		values, o.of = results[:last], "r"+strconv.Itoa(last)
		if err, _ := results[last].Interface().(error); err != nil {
			o.failure(err)
			outside(true)
			ran.End, stage = "error", ""
			return ran
		}
		// Beside a result, that there was no error is not what a test is about.
		if len(values) > 0 {
			o.add("$", "ok", "", "", weak)
		} else {
			o.add("$", "ok", "", "", secondary)
		}
	}
	isEcho = len(values) == 1 && slices.ContainsFunc(arguments, func(one argument) bool {
		return one.value.Type() == values[0].Type() && one.print == fingerprint(values[0])
	})
	for i, value := range values {
		o.of = "r" + strconv.Itoa(i)
		o.look("$", value, primary, 0)
	}
	if b.calls.IsValid() {
		o.of = "calls"
		o.look("$", b.calls, primary, 0)
	}
	for i := range globals {
		if g := &globals[i]; len(results) == 0 && (g.isChanged() || slices.ContainsFunc(g.behind, region.isChanged)) {
			o.of = "g" + g.name
			o.exact("$", g.value, false, primary)
		}
	}
	hasChanged = o.effects(arguments, values, len(results) == 0 && !b.calls.IsValid(), sync.OnceValue(func() []argument {
		_, unused := (&builder{rest: program, isSpare: true}).program()
		return unused
	}))
	hasChanged = outside(o.status >= 400) || hasChanged
	if sink != nil && sink.Len() != filled && !isRacing {
		o.of, hasChanged = "written", true
		o.exact("$.String()", reflect.ValueOf(sink.String()), false, primary)
	}
	// Where a callback was only put away, that is the thing to check.
	if isRacing || hasChanged && b.calls.IsValid() && b.calls.IsZero() && trace.Active < 0 {
		o.checks = slices.DeleteFunc(o.checks, func(c check) bool { return c.Of == "calls" })
	}
	stage = ""
	return ran
}

// placeOfPanic is the innermost of the package's lines on the stack, for a deferred function to ask.
func placeOfPanic() (file string, line int) {
	stack := make([]uintptr, 16)
	for frames, more := runtime.CallersFrames(stack[:runtime.Callers(3, stack)]), true; more; {
		var frame runtime.Frame
		if frame, more = frames.Next(); filepath.Dir(frame.File) == home {
			return filepath.Base(frame.File), frame.Line
		}
	}
	return "", 0
}

func (r *reply) rank() {
	r.Rank = 0
	for _, one := range r.Checks {
		r.Rank = max(r.Rank, one.Rank)
	}
}

// study keeps the checks that hold each time, whatever the clock says.
func study(program string, repeats int) reply {
	trace.Noting = true
	ran := execute(program, true)
	trace.Noting = false
	for _, pair := range trace.TakeOperands() {
		if both := operand(pair[0]) + " " + operand(pair[1]); len(ran.Operands) < 60 && !slices.Contains(ran.Operands, both) {
			ran.Operands = append(ran.Operands, both)
		}
	}
	ran.confirm(program, repeats)
	return ran
}

func (r *reply) confirm(program string, repeats int) {
	steps := fuel - trace.Fuel
	for turn := 1; turn <= repeats && (turn < len(shifts) || int64(turn)*steps < fuel) && r.Rank > 0; turn++ {
		trace.Shift = shiftAt(turn)
		again, count := execute(program, true), len(r.Checks)
		r.Checks = slices.DeleteFunc(r.Checks, func(c check) bool { return !slices.Contains(again.Checks, c) })
		r.Varies = r.Varies || len(r.Checks) < count
		if r.rank(); again.End != r.End {
			r.End, r.Rank = "unfit", 0
		}
	}
	trace.Shift = 0
}

// operand is a word as the builder reads them.
func operand(value any) string {
	switch v := reflect.ValueOf(value); {
	case v.CanInt():
		return "i" + strconv.FormatInt(v.Int(), 10)
	case v.CanUint():
		return "i" + strconv.FormatUint(v.Uint(), 10)
	case v.CanFloat():
		return "f" + strconv.FormatUint(math.Float64bits(v.Float()), 16)
	default:
		return "s" + hex.EncodeToString([]byte(v.String()[:min(v.Len(), 100)]))
	}
}

func compare(program string, aim []int, dead map[int]bool) (result reply) {
	clear(trace.Contact)
	usual := execute(program, false)
	result.Leaks = usual.Leaks
	result.noteContact()
	aim = slices.DeleteFunc(slices.Clone(aim), func(mutant int) bool { return trace.Contact[mutant]&trace.Infected == 0 || dead[mutant] })
	if len(aim) == 0 {
		return result
	}
	usual = execute(program, true)
	if usual.confirm(program, 2); usual.Rank < secondary {
		return result
	}
	slices.SortStableFunc(usual.Checks, func(a, b check) int { return b.Rank - a.Rank })
	for _, mutant := range aim {
		say(reply{Trying: &mutant})
		trace.Active = mutant
		rival := execute(program, true)
		trace.Active = -1
		differs := slices.IndexFunc(usual.Checks, func(c check) bool { return !c.holdsIn(rival.Checks) })
		if rival.End != usual.End {
			result.Kills = append(result.Kills, kill{Mutant: mutant})
		} else if differs >= 0 {
			result.Kills = append(result.Kills, kill{mutant, usual.Checks[differs].key()})
		}
	}
	return result
}

func (c check) holdsIn(others []check) bool {
	return slices.ContainsFunc(others, func(other check) bool {
		if other.key() == c.key() && c.How == "near" {
			want, _ := strconv.ParseFloat(c.Want, 64)
			got, _ := strconv.ParseFloat(other.Want, 64)
			return math.Abs(got-want) <= 1e-6*math.Abs(want)
		}
		return other.key() == c.key() && (other.How == c.How && other.Want == c.Want || c.How == "fails")
	})
}
