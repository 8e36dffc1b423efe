package main

import (
	"bytes"
	"strings"
)

// How much is kept of the start of the output, and of its end. A panic has its cause before its stacks.
const kept = 8 << 10

const mostNames = 4096

// A transcript is what a test binary has printed.
type transcript struct {
	Output string `json:"output"`
	// Passed has the tests, and Failed the subtests too, that the testing package has named as such.
	Passed []string `json:"passed,omitempty"`
	Failed []string `json:"failed,omitempty"`

	start, end, line []byte
}

func (t *transcript) Write(text []byte) (int, error) {
	for rest, isWhole := text, true; isWhole; {
		var part []byte
		part, rest, isWhole = bytes.Cut(rest, []byte("\n"))
		if t.line = append(t.line, part[:min(len(part), kept-len(t.line))]...); isWhole {
			t.take()
		}
	}
	return len(text), nil
}

func (t *transcript) take() {
	line := string(t.line)
	t.line = t.line[:0]
	// What a test prints with no line break stands before the verdict.
	if _, rest, found := strings.Cut(line, "--- FAIL: "); found && len(t.Failed) < mostNames {
		name, _, _ := strings.Cut(rest, " ")
		t.Failed = append(t.Failed, name)
	} else if _, rest, found := strings.Cut(line, "--- PASS: "); found {
		if name, _, _ := strings.Cut(rest, " "); !strings.Contains(name, "/") && len(t.Passed) < mostNames {
			t.Passed = append(t.Passed, name)
		}
		return
	}
	switch {
	case strings.HasPrefix(line, "=== "):
	case len(t.start) < kept:
		t.start = append(append(t.start, line...), '\n')
	default:
		t.end = append(append(t.end, line...), '\n')
		t.end = t.end[max(0, len(t.end)-kept):]
	}
}

func (t *transcript) finish() {
	if len(t.line) > 0 {
		t.take()
	}
	t.Output = string(t.start) + string(t.end)
}
