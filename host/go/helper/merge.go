package main

import (
	"fmt"
	"go/token"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// placed is one test of a suite.
type placed struct {
	// Name is that of its group's first test function.
	Name   string
	Source string
}

type merged struct {
	Text string `json:"text"`
	// Titles has one for each test, unlike any other in its group.
	Titles []string `json:"titles"`
}

// hint is what may follow a group's name, to tell its functions apart.
var hint = regexp.MustCompile(`^_(error|panic|nil|suspectedBug)`)

// merge puts the rows of like tables together, and the subtests of each group.
func (s *subject) merge(file string, tests []placed) (*merged, error) {
	type function struct {
		group, name string
		first       *unit
		texts       []string
	}
	var functions []*function
	var groups, support []string
	result, imports, titles := &merged{Titles: []string{}}, map[string]string{}, map[string]bool{}
	for _, test := range tests {
		f, err := parseTests(token.NewFileSet(), test.Source)
		if err != nil {
			return nil, err
		}
		// A skipped test may have a helper that the passing tests have too.
		if strings.HasSuffix(test.Name, "_suspectedBug") {
			isShared := func(name string) bool { return f.support(name) != nil && !strings.HasSuffix(name, "ForBug") }
			if f, err = parseTests(token.NewFileSet(), apply(f.text, f.renamed(isShared, "ForBug"))); err != nil {
				return nil, err
			}
		}
		maps.Copy(imports, s.imports(f))
		units := f.units()
		for _, u := range units {
			name := test.Name + hint.FindString(strings.TrimPrefix(u.Function, test.Name))
			if u.isWhole {
				name = "Fuzz" + strings.TrimPrefix(test.Name, "Test")
			}
			at := slices.IndexFunc(functions, func(known *function) bool {
				return known.name == name && !u.isWhole && essence(known.first.before+known.first.after) == essence(u.before+u.after)
			})
			if at < 0 {
				at, functions = len(functions), append(functions, &function{group: test.Name, name: name, first: u})
			}
			functions[at].texts = append(functions[at].texts, u.text)
			join(&support, u.support...)
		}
		title := units[0].Title
		for number := 2; titles[test.Name+" "+title]; number++ {
			title = fmt.Sprintf("%s (%d)", units[0].Title, number)
		}
		titles[test.Name+" "+title], result.Titles = true, append(result.Titles, title)
		if !slices.Contains(groups, test.Name) {
			groups = append(groups, test.Name)
		}
	}
	slices.SortStableFunc(functions, func(a, b *function) int {
		return 100*(slices.Index(groups, a.group)-slices.Index(groups, b.group)) + min(len(a.name)-len(a.group), 1) - min(len(b.name)-len(b.group), 1)
	})
	text, used := "package p\n", map[string]bool{}
	isTaken := func(name string) bool {
		return s.isTaken(name) || s.declared[name] != "" && s.declared[name] != filepath.Base(file)
	}
	for _, function := range functions {
		stem := function.name
		if isTaken(stem) {
			stem += "_generated"
		}
		name := stem
		for number := 2; used[name] || isTaken(name); number++ {
			name = fmt.Sprintf("%s_%d", stem, number)
		}
		used[name], text = true, text+"\n"+function.first.function(name, function.texts...)
	}
	whole, err := s.complete(text+"\n"+strings.Join(support, "\n\n"), imports)
	if err != nil {
		return nil, err
	}
	f, err := parseTests(token.NewFileSet(), whole)
	if err != nil {
		return nil, err
	}
	result.Text = strings.Replace(whole, s.importComment(), "", 1)
	if line := s.constraintOf(filepath.Base(file), f.tree); line != "" {
		result.Text = line + "\n\n" + result.Text
	}
	return result, nil
}
