//go:build go1.23

package guest

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testwright/trace"
)

// fileName is that of each file that a program is given. The host prints the same name.
const fileName = "data.txt"

// folders is how many the current program has been given.
var folders int

// newPath stands in for t.TempDir. It gives a folder, or a file in it, which exists if it has content.
func newPath(isFolder bool, content *string) string {
	if trace.Scratch == "" {
		trace.Scratch, _ = os.MkdirTemp("", "scratch")
	}
	folders++
	folder := filepath.Join(trace.Scratch, strconv.Itoa(folders))
	file := filepath.Join(folder, fileName)
	if trace.Scratch == "" || os.MkdirAll(folder, 0o700) != nil || content != nil && os.WriteFile(file, []byte(*content), 0o600) != nil {
		panic(unbuilt{})
	}
	if isFolder {
		return folder
	}
	return file
}

// clearPaths says whether the program used each of its paths as one, and no place beside them.
func clearPaths() (wereUsed bool) {
	if folders == 0 {
		return true
	}
	visits := trace.Visits(true)
	slices.Sort(visits)
	wereUsed = len(slices.Compact(visits)) == folders
	for number := range folders {
		wereUsed = wereUsed && slices.Contains(visits, strconv.Itoa(number+1))
	}
	_, folders = os.RemoveAll(trace.Scratch), 0
	return wereUsed
}

// hasPath is whether a text names a place that a test would have elsewhere.
func hasPath(text string) bool {
	return folders > 0 && strings.Contains(text, filepath.Base(trace.Scratch))
}

// contentOf is nil unless the text is the path of one of a program's files.
func contentOf(text string) *string {
	if !hasPath(text) {
		return nil
	}
	data, err := os.ReadFile(text)
	if content := string(data); err == nil {
		return &content
	}
	return nil
}
