package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const (
	mostUsages   = 3
	longestUsage = 1200
)

var (
	fenced = regexp.MustCompile("(?s)```(?:go|golang|Go)?\n(.*?)```")
	quoted = regexp.MustCompile("\"[^\"\n]{1,80}\"|`[^`\n]{1,80}`")
	// codeName is how a doc comment names a function or a constant.
	codeName = regexp.MustCompile(`^(\w+\.[A-Z]\w*|[A-Z]\w*[a-z]\w*\d\w*|[\w.]+\(\))$`)
	// example is a word with a digit or punctuation inside, as prose has few of.
	example = regexp.MustCompile(`[\w.+-]*\d[\w.:+-]*\w|\w+[:=_][\w:=.-]*\w`)
)

// snippets are the Example functions, the README's code, and then the tests that people wrote.
func (s *subject) snippets() (all []string) {
	var tests []string
	for _, name := range s.Own {
		text, _ := s.read(name)
		fset := token.NewFileSet()
		tree, err := parser.ParseFile(fset, name, text, parser.SkipObjectResolution)
		if err != nil {
			continue
		}
		for _, declaration := range tree.Decls {
			if d, ok := declaration.(*ast.FuncDecl); ok {
				whole := text[fset.Position(d.Pos()).Offset:fset.Position(d.End()).Offset]
				if strings.HasPrefix(d.Name.Name, "Example") {
					all = append(all, whole)
				} else if strings.HasPrefix(d.Name.Name, "Test") {
					tests = append(tests, whole)
				}
			}
		}
	}
	return slices.Concat(all, s.readme(), tests)
}

// readme gives its blocks of code.
func (s *subject) readme() (blocks []string) {
	// A link could lead to any file of the user's, which would then be shown to a model.
	if info, err := os.Lstat(filepath.Join(s.Folder, "README.md")); err == nil && info.Mode().IsRegular() {
		text, _ := s.read("README.md")
		for _, block := range fenced.FindAllStringSubmatch(text, -1) {
			blocks = append(blocks, block[1])
		}
	}
	return blocks
}

// samplesIn gives the words of a doc comment that look like values.
func samplesIn(doc string) (samples words) {
	samples = literalsIn(strings.Join(quoted.FindAllString(doc, -1), "\n"))
	for _, word := range example.FindAllString(doc, -1) {
		join(&samples.Texts, word)
	}
	samples.Texts = slices.DeleteFunc(samples.Texts, func(text string) bool {
		return codeName.MatchString(text) || strings.Contains(doc, "/"+text) && strings.Contains(doc, "://") || types.Universe.Lookup(text) != nil && text != "true" && text != "false"
	})
	return samples
}

// usagesOf gives the short snippets that call a function, and the literals of them all.
func usagesOf(name string, snippets []string) (usages []string, samples words) {
	call := regexp.MustCompile(`\b` + regexp.QuoteMeta(name) + `[(\[]`)
	for _, snippet := range snippets {
		if strings.Contains(snippet, name) && call.MatchString(snippet) {
			samples.merge(literalsIn(snippet))
			if len(usages) < mostUsages && len(snippet) <= longestUsage {
				usages = append(usages, strings.TrimSpace(snippet))
			}
		}
	}
	return usages, samples
}
