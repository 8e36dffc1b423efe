//go:build go1.23

package trace

import (
	"maps"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
	_ "unsafe" // For go:linkname.
)

// Variables says which were used, and how. The host's type has the same fields.
type Variables struct {
	Running []string `json:"running,omitempty"`
	Saved   []string `json:"saved,omitempty"`
	Changed []string `json:"changed,omitempty"`
}

// logger is what package os tells of each use of a variable or a file, for the cache of `go test`.
// It hears of those in any dependency too.
type logger interface {
	Getenv(name string)
	Stat(name string)
	Open(name string)
	Chdir(name string)
}

//go:linkname setLogger internal/testlog.SetLogger
func setLogger(logger)

type variableLog struct {
	sync.Mutex
	// before has the variables as they were when the log was last taken.
	before         map[string]string
	running, saved map[string]bool
	// own are those that a test has set with t.Setenv.
	own map[string]bool
}

var variables = &variableLog{before: environment(), running: map[string]bool{}, saved: map[string]bool{}, own: map[string]bool{}}

func init() { setLogger(variables) }

func environment() map[string]string {
	all := map[string]string{}
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		all[name] = value
	}
	return all
}

func (*variableLog) Stat(name string) { opened(name) }
func (*variableLog) Open(name string) { opened(name) }
func (*variableLog) Chdir(string)     {}

// opened sees the files that a dependency uses for the package. The standard library may read its own.
func opened(name string) {
	if !Strict || name == Scratch {
		return
	}
	if _, _, isStandard := asker(); !isStandard || !path.IsAbs(name) || Scratch != "" && strings.HasPrefix(name, Scratch) {
		Visit(name)
	}
}

func (l *variableLog) Getenv(name string) {
	l.Lock()
	defer l.Unlock()
	if l.running[name] || l.own[name] {
		return
	}
	switch function, file, isStandard := asker(); {
	case strings.HasPrefix(function, "testing.") && strings.HasSuffix(function, ".Setenv"):
		l.own[name] = true
	case isStandard && !strings.HasPrefix(function, "os/exec."):
		// The standard library does as well without its own settings. A program on PATH is another matter.
	case strings.HasSuffix(file, "_test.go") || environment()[name] != l.before[name]:
		l.saved[name] = true
	default:
		l.running[name] = true
	}
}

// asker is the function that has asked package os for a variable.
func asker() (function, file string, isStandard bool) {
	stack, library := make([]uintptr, 16), ""
	for frames, more := runtime.CallersFrames(stack[:runtime.Callers(3, stack)]), true; more; {
		var frame runtime.Frame
		if frame, more = frames.Next(); strings.HasPrefix(frame.Function, "os.") {
			library = path.Dir(path.Dir(frame.File)) + "/"
		} else if library != "" {
			return frame.Function, frame.File, strings.HasPrefix(frame.File, library)
		}
	}
	return "", "", false
}

// Read gives the variables that have been read since the last call. It is cheap where there are none.
func Read() *Variables {
	if len(variables.running) == 0 {
		return nil
	}
	return TakeVariables()
}

// Environ wraps os.Environ, which tells the log nothing.
func Environ(environ func() []string) func() []string {
	return func() []string {
		variables.Lock()
		defer variables.Unlock()
		variables.running["*"] = true
		return environ()
	}
}

// TakeVariables gives what has been used since the last call, and puts back what has been changed.
// It is nil if there is neither.
func TakeVariables() *Variables {
	l, used := variables, Variables{}
	l.Lock()
	defer l.Unlock()
	if now := environment(); !maps.Equal(now, l.before) {
		for name := range joined(now, l.before) {
			if was, wasSet := l.before[name]; !wasSet {
				used.Changed, _ = append(used.Changed, name), os.Unsetenv(name)
			} else if value, isSet := now[name]; !isSet || value != was {
				used.Changed, _ = append(used.Changed, name), os.Setenv(name, was)
			}
		}
	}
	used.Running, used.Saved = slices.Sorted(maps.Keys(l.running)), slices.Sorted(maps.Keys(l.saved))
	clear(l.running)
	clear(l.saved)
	clear(l.own)
	if len(used.Running)+len(used.Saved)+len(used.Changed) == 0 {
		return nil
	}
	return &used
}

// Loaded gives the variables that have been read so far, and leaves all as loading has set them.
func Loaded() *Variables {
	variables.Lock()
	variables.before = environment()
	variables.Unlock()
	return TakeVariables()
}

func joined(one, other map[string]string) map[string]string {
	both := maps.Clone(one)
	maps.Copy(both, other)
	return both
}

// Setenv sets a variable as t.Setenv would, and gives what undoes that.
func Setenv(name, value string) (undo func()) {
	variables.Lock()
	defer variables.Unlock()
	variables.own[name] = true
	_ = os.Setenv(name, value)
	return func() {
		variables.Lock()
		defer variables.Unlock()
		delete(variables.own, name)
		if was, wasSet := variables.before[name]; wasSet {
			_ = os.Setenv(name, was)
		} else {
			_ = os.Unsetenv(name)
		}
	}
}
