// The helper reads Go source for the host: it analyses, instruments, repairs and prints, and runs none of it.
// Each line of its input is a request, and gets one line in answer.
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"go/format"
	"os"
)

type request struct {
	Do string
	// Package is a place in the order of loading.
	Package int
	Source  string
	// File is the path of the suite's file that is being drafted, or of the source that an answer is about.
	File string
	// Name is that of the test function which a model's bare statements are to have.
	Name string
	// First is the number of a file's first case.
	First int
	// Apart is whether a file's names must differ from those of any other in its build.
	Apart bool
	Tests []placed
	// Folders are those to outline.
	Folders []string
	Load    *listing
}

var packages []*subject

func answer(r *request) (result any, err error) {
	defer func() {
		if thrown := recover(); thrown != nil {
			err = fmt.Errorf("cannot %s: %v", r.Do, thrown)
		}
	}()
	switch r.Do {
	case "load":
		s, err := load(r.Load)
		if err != nil {
			return nil, err
		}
		analysis, err := s.analyse()
		if err == nil {
			packages = append(packages, s)
		}
		return analysis, err
	case "format":
		text, err := format.Source([]byte(r.Source))
		return string(text), err
	case "outline":
		return outlineOf(r.Folders), nil
	case "tests":
		return testsIn(r.Source), nil
	case "essence":
		return essence(r.Source), nil
	}
	switch s := packages[r.Package]; r.Do {
	case "examples":
		return s.examplesIn(r.Source), nil
	case "repair":
		return s.repair(r.Source, r.Name, r.File), nil
	case "complete":
		return s.complete(r.Source, nil)
	case "check":
		return s.complaint(r.Source), nil
	case "harness":
		return s.harness(r.Source, r.First, r.Apart)
	case "split":
		return s.split(r.Source, "")
	case "merge":
		return s.merge(r.File, r.Tests)
	}
	return nil, fmt.Errorf("there is no request %q", r.Do)
}

func main() {
	requests, answers := json.NewDecoder(bufio.NewReader(os.Stdin)), json.NewEncoder(os.Stdout)
	for {
		var r request
		if requests.Decode(&r) != nil {
			return
		}
		reply := map[string]any{}
		if result, err := answer(&r); err != nil {
			reply["Err"] = err.Error()
		} else {
			reply["Ok"] = result
		}
		if answers.Encode(reply) != nil {
			return
		}
	}
}
