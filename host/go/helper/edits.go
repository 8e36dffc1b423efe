package main

import (
	"slices"
	"strings"
)

// An edit puts text in place of the bytes from start to end.
type edit struct {
	start, end int
	text       string
}

// apply takes edits that do not overlap. Insertions at one place keep their order.
func apply(text string, edits []edit) string {
	slices.SortStableFunc(edits, func(a, b edit) int { return a.start - b.start })
	var result strings.Builder
	done := 0
	for _, e := range edits {
		result.WriteString(text[done:max(done, e.start)])
		result.WriteString(e.text)
		done = max(done, e.end)
	}
	return result.String() + text[done:]
}
