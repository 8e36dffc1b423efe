//go:build go1.23

package guest

import (
	"fmt"
	"io"
	"os"
	"reflect"
	"sync"
	"testing"
	"testwright/trace"
	"time"
)

// A Case is one test function.
type Case struct {
	Name string
	Run  func(*testing.T)
}

// Cases is filled in by generated files, under the host's numbers.
var Cases = map[int]Case{}

// A Fuzzer stands in for a testing.F, and runs the seeds alone.
type Fuzzer struct {
	*testing.T
	seeds [][]any
}

func (f *Fuzzer) Add(seed ...any) { f.seeds = append(f.seeds, seed) }

func (f *Fuzzer) Fuzz(target any) {
	for _, seed := range f.seeds {
		given := []reflect.Value{reflect.ValueOf(f.T)}
		for _, value := range seed {
			given = append(given, reflect.ValueOf(value))
		}
		reflect.ValueOf(target).Call(given)
	}
}

// Seeded makes a test of a fuzz target.
func Seeded(target func(*Fuzzer)) func(*testing.T) {
	return func(t *testing.T) {
		defer Guard(t)
		target(&Fuzzer{T: t})
	}
}

// A pin is the value that a test found where it expected the literal between two offsets.
type pin struct {
	Start      int    `json:"start"`
	End        int    `json:"end"`
	Expression string `json:"expression"`
	Found      string `json:"found"`
}

type trial struct {
	Case int
	// Mutant is -1 for none.
	Mutant int
	Fuel   int64
	// Repeats is how often a case that passes runs again, with the clock moved.
	Repeats int
	// Still keeps the clock as it is, for a case that reads it too.
	Still bool
	// Shared leaves the package's variables as the case has left them.
	Shared bool
}

var (
	current reply
	lock    sync.Mutex
	skipped bool
)

// Guard is deferred by each function that a testing.T is given to. A panic then fails one test, and ends no process.
func Guard(t *testing.T) {
	if thrown := recover(); thrown != nil {
		t.Helper()
		t.Errorf("panic: %v", thrown)
	}
	lock.Lock()
	defer lock.Unlock()
	if skipped = skipped || t.Skipped(); t.Failed() {
		current.Failed = append(current.Failed, t.Name())
	}
}

// Found is called where a comparison with a literal has failed.
func Found(start, end int, expression string, value any) {
	if value == nil {
		return
	}
	if text, ok := literal(reflect.ValueOf(value), typed, false, mostParts); ok && len(text) <= mostBytes && !address.MatchString(text) {
		lock.Lock()
		defer lock.Unlock()
		current.Pins = append(current.Pins, pin{start, end, expression, text})
	}
}

// Judge runs the cases that the host names.
func Judge(t *testing.T) {
	leaveCopy()
	// The testing package prints failures to whatever os.Stdout is.
	output, err := os.CreateTemp(t.TempDir(), "output")
	if err != nil {
		t.Fatal(err)
	}
	os.Stdout = output
	// The sandbox takes what follows for the doing of a test.
	_, _ = os.Stat("/.testwright-loaded")
	serve(func(request *trial) {
		clear(trace.Counts)
		clear(trace.Contact)
		trace.Active = request.Mutant
		began, ran := time.Now(), run(request, output)
		if request.Mutant < 0 {
			ran.Hits, ran.Variables = hits(), trace.TakeVariables()
			ran.noteContact()
		}
		for turn := 1; turn <= request.Repeats && ran.End == "" && (turn == 1 || time.Since(began) < time.Second); turn++ {
			if !request.Still {
				trace.Shift = shiftAt(turn)
			}
			if again := run(request, output); again.End != "" {
				ran.End, ran.Message = "flaky", again.Message
			}
		}
		if trace.Shift, trace.Active = 0, -1; !request.Shared {
			restore()
		}
		say(ran)
	})
}

func run(request *trial, output *os.File) reply {
	current, skipped, trace.Fuel = reply{}, false, request.Fuel
	one := Cases[request.Case]
	all := func(_, _ string) (bool, error) { return true, nil }
	start, _ := output.Seek(0, io.SeekCurrent)
	passed := testing.RunTests(all, []testing.InternalTest{{Name: one.Name, F: one.Run}})
	ran := current
	switch ran.Steps = request.Fuel - trace.Fuel; {
	case trace.Fuel < 0:
		ran.End, ran.Message = "endless", fmt.Sprintf("it was stopped after %d steps", request.Fuel)
	case !passed:
		text := make([]byte, 4000)
		length, _ := output.ReadAt(text, start)
		ran.End, ran.Message = "failed", string(text[:length])
	case skipped:
		ran.End = "skipped"
	}
	if end, _ := output.Seek(0, io.SeekCurrent); end > 1<<20 && output.Truncate(0) == nil {
		_, _ = output.Seek(0, io.SeekStart)
	}
	trace.Fuel = 1 << 62
	return ran
}
