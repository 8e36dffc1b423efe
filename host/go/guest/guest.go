//go:build go1.23

// Package guest runs inside a package's test binary, and does what the host asks on descriptor 3.
package guest

import (
	"bufio"
	"encoding/json"
	"os"
	"reflect"
	"runtime/debug"
	"testwright/trace"
)

// Named is a constant, or the address of a variable.
type Named struct {
	Name  string
	Value any
}

// Package describes the code under test. A generated file inside it fills this in.
var Package struct {
	Path string
	// Any is how it writes the empty interface.
	Any string
	// Imports has the name of each package, by path.
	Imports map[string]string
	// Declared has the names of its types.
	Declared  map[string]bool
	Constants []Named
	Globals   []Named
	Sentinels []Named
	// Callees and Types are numbered as the host numbers them.
	Callees []any
	Types   []any
	// Fakes has, by the name of each type that stands in for the outside, the fields that record its calls.
	Fakes map[string][]string
	// Bubble runs a function with a fake clock.
	Bubble func(func())
}

var channel = os.NewFile(3, "host")

// serve hands each request to answer, until the host goes away.
func serve[Request any](answer func(*Request)) {
	debug.SetMaxStack(128 << 20)
	remember()
	loading := reply{Hits: hits(), Variables: trace.Loaded()}
	loading.noteContact()
	say(loading)
	requests := json.NewDecoder(bufio.NewReaderSize(channel, 1<<16))
	for {
		var request Request
		if requests.Decode(&request) != nil {
			os.Exit(0)
		}
		answer(&request)
	}
}

// reply is all that a guest can say. Each kind of request uses a part of it.
type reply struct {
	// Hits has a counter, its count, the next counter, and so on.
	Hits []uint32 `json:"hits,omitempty"`
	// Path has the counters that a program's last call has raised.
	Path     []int    `json:"path,omitempty"`
	End      string   `json:"end,omitempty"`
	Message  string   `json:"message,omitempty"`
	Checks   []check  `json:"checks,omitempty"`
	Rank     int      `json:"rank,omitempty"`
	Changed  []string `json:"changed,omitempty"`
	Touched  []string `json:"touched,omitempty"`
	Checked  *checked `json:"checked,omitempty"`
	Leaks    bool     `json:"leaks,omitempty"`
	Garbled  bool     `json:"garbled,omitempty"`
	Private  bool     `json:"private,omitempty"`
	Varies   bool     `json:"varies,omitempty"`
	Dull     bool     `json:"dull,omitempty"`
	Timed    bool     `json:"timed,omitempty"`
	Headers  []string `json:"headers,omitempty"`
	Status   int      `json:"status,omitempty"`
	Heavy    bool     `json:"heavy,omitempty"`
	Operands []string `json:"operands,omitempty"`
	Reached  []int    `json:"reached,omitempty"`
	Infected []int    `json:"infected,omitempty"`
	Trying   *int     `json:"trying,omitempty"`
	Kills    []kill   `json:"kills,omitempty"`
	Failed   []string `json:"failed,omitempty"`
	Pins     []pin    `json:"pins,omitempty"`
	Steps    int64    `json:"steps,omitempty"`

	Variables *trace.Variables `json:"variables,omitempty"`
}

var replies = json.NewEncoder(channel)

func say(what reply) {
	if replies.Encode(&what) != nil {
		os.Exit(0)
	}
}

// raised visits the numbers above zero. A run raises few, so it skips blank stretches whole.
func raised[T uint8 | uint32](all []T, visit func(place int, value T)) {
	const stretch = 256
	var blank [stretch]T
	for first := 0; first < len(all); first += stretch {
		part := all[first:min(first+stretch, len(all))]
		if len(part) == stretch && *(*[stretch]T)(part) == blank {
			continue
		}
		for place, value := range part {
			if value > 0 {
				visit(first+place, value)
			}
		}
	}
}

func hits() (all []uint32) {
	raised(trace.Counts, func(counter int, count uint32) { all = append(all, uint32(counter), count) })
	return all
}

// noteContact adds the mutants that have been met since trace.Contact was cleared.
func (r *reply) noteContact() {
	raised(trace.Contact, func(mutant int, contact uint8) {
		if contact&trace.Reached != 0 {
			r.Reached = append(r.Reached, mutant)
		}
		if contact&trace.Infected != 0 {
			r.Infected = append(r.Infected, mutant)
		}
	})
}

// unlocked gives access to an addressable value, even through an unexported field.
func unlocked(value reflect.Value) reflect.Value {
	return reflect.NewAt(value.Type(), value.Addr().UnsafePointer()).Elem()
}

// variable is the value itself if it is addressable, and else a copy that is.
func variable(value reflect.Value) reflect.Value {
	if value.CanAddr() {
		return value
	}
	return copied(value)
}
