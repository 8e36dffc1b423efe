//go:build go1.23

package trace

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
)

// Outside wraps a function that uses files, processes or the network.
func Outside[F any](function F) F {
	if Strict {
		Trespassed = true
		panic(Halt{})
	}
	return function
}

// Files wraps a function whose texts are all paths. The package may keep it from the time that it loads.
func Files[F any](function F) F {
	inner := reflect.ValueOf(function)
	return reflect.MakeFunc(inner.Type(), func(given []reflect.Value) []reflect.Value {
		for _, one := range given {
			if Strict && one.Kind() == reflect.String {
				Visit(one.String())
			}
		}
		return inner.Call(given)
	}).Interface().(F)
}

// Temporary wraps a function that makes a file or a folder, with a random name, in the folder that it is given.
func Temporary[R any](create func(string, string) (R, error)) func(string, string) (R, error) {
	return func(folder, pattern string) (R, error) {
		if Strict {
			Visit(folder)
		}
		return create(folder, pattern)
	}
}

var visits []string

// Visit notes the use of a path, by its first name inside Scratch.
func Visit(path string) {
	inside, isInside := strings.CutPrefix(filepath.Clean(path), Scratch+"/")
	if !isInside || Scratch == "" {
		Outside(path)
	}
	name, _, _ := strings.Cut(inside, "/")
	lock.Lock()
	defer lock.Unlock()
	visits = append(visits, name)
}

// Visits are those so far. With forget, the next are counted afresh.
func Visits(forget bool) (all []string) {
	lock.Lock()
	defer lock.Unlock()
	if all = visits; forget {
		visits = nil
	}
	return all
}

// Caller wraps runtime.Caller. A program's stack is not its test's, so it changes with the clock.
func Caller(caller func(int) (uintptr, string, int, bool)) func(int) (uintptr, string, int, bool) {
	if Strict && Shift != 0 {
		return func(skip int) (uintptr, string, int, bool) {
			if _, _, _, ok := caller(skip + 1); !ok {
				return 0, "", 0, false
			}
			return caller(0)
		}
	}
	return caller
}

// Callers wraps runtime.Callers in the same way.
func Callers(callers func(int, []uintptr) int) func(int, []uintptr) int {
	if Strict && Shift != 0 {
		return func(_ int, frames []uintptr) int { return callers(0, frames[:min(len(frames), 2)]) }
	}
	return callers
}

// Machine wraps a function whose result depends on the machine.
func Machine[F any](function F) F {
	Local = true
	return function
}

// isElsewhere is whether this process stands for one on another machine.
var isElsewhere = os.Getenv("TESTWRIGHT_ELSEWHERE") != ""

// Identity wraps a function that gives a name or a number of the machine or the user. A package
// may ask as it loads, and show the answer in any later result.
func Identity[F any](function F) F {
	if !isElsewhere {
		return Machine(function)
	}
	inner := reflect.ValueOf(Machine(function))
	return reflect.MakeFunc(inner.Type(), func([]reflect.Value) []reflect.Value {
		results := inner.Call(nil)
		if results[0].CanInt() {
			results[0] = reflect.ValueOf(int(results[0].Int()) + 1)
		} else {
			results[0] = reflect.ValueOf(results[0].String() + "1")
		}
		return results
	}).Interface().(F)
}

// Pid is Identity for a process id, and gives one that no process has, since a signal may follow.
func Pid(pid func() int) func() int {
	if isElsewhere {
		return Machine(func() int { return pid() + 1<<23 })
	}
	return Machine(pid)
}
