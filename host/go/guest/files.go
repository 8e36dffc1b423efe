//go:build go1.23

package guest

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testwright/trace"
)

// fileName is that of each file that a program is given. The host prints the same name.
const fileName = "data.txt"

// A place stands in for t.TempDir. The sandbox makes each use of a path slow, so a place serves one
// program after another through open files, until one of them changes it.
type place struct {
	folder *os.File
	// file is nil in an empty folder.
	file    *os.File
	content string
}

var (
	// places has all that exist, by name.
	places = map[string]*place{}
	// given has the names of those that the current program has.
	given []string
)

// unwatched lets the guest use files itself, until the result is called.
func unwatched() func() {
	trace.Strict = false
	return func() { trace.Strict = true }
}

// newPath gives a folder, or a file in it, which exists if it has content.
func newPath(isFolder bool, content *string) string {
	defer unwatched()()
	if trace.Scratch == "" {
		trace.Scratch, _ = os.MkdirTemp("", "scratch")
	}
	name := strconv.Itoa(len(given)) + "-" + strconv.FormatBool(content != nil)
	folder := filepath.Join(trace.Scratch, name)
	file, p := filepath.Join(folder, fileName), places[name]
	if p == nil {
		if trace.Scratch == "" || os.MkdirAll(folder, 0o700) != nil {
			panic(unbuilt{})
		}
		p = &place{}
		if p.folder, _ = os.Open(folder); content != nil {
			p.file, _ = os.OpenFile(file, os.O_RDWR|os.O_CREATE, 0o600)
		}
		places[name] = p
	}
	if given = append(given, name); content != nil && *content != p.content {
		p.content = *content
		if _, err := p.file.WriteAt([]byte(p.content), 0); err != nil || p.file.Truncate(int64(len(p.content))) != nil {
			panic(unbuilt{})
		}
	}
	if isFolder {
		return folder
	}
	return file
}

func hasMode(file *os.File, mode os.FileMode) bool {
	info, err := file.Stat()
	return err == nil && info.Mode().Perm() == mode && info.Sys().(*syscall.Stat_t).Nlink > 0
}

func (p *place) isUnchanged() bool {
	_, _ = p.folder.Seek(0, io.SeekStart)
	names, _ := p.folder.Readdirnames(0)
	if !hasMode(p.folder, 0o700) || p.file == nil {
		return hasMode(p.folder, 0o700) && len(names) == 0
	}
	now := make([]byte, len(p.content)+1)
	length, _ := p.file.ReadAt(now, 0)
	return slices.Equal(names, []string{fileName}) && hasMode(p.file, 0o600) && string(now[:length]) == p.content
}

// clearPaths says whether the program used each of its paths as one, and no place beside them.
func clearPaths() (wereUsed bool) {
	if len(given) == 0 {
		return true
	}
	defer unwatched()()
	visits, isClean := trace.Visits(true), true
	wereUsed = !slices.ContainsFunc(visits, func(name string) bool { return !slices.Contains(given, name) })
	for _, name := range given {
		isUnchanged := places[name].isUnchanged()
		isClean, wereUsed = isClean && isUnchanged, wereUsed && (!isUnchanged || slices.Contains(visits, name))
	}
	if given = nil; !isClean || !wereUsed && len(visits) > 0 {
		for _, p := range places {
			_, _ = p.folder.Close(), p.file.Close()
		}
		clear(places)
		_ = os.RemoveAll(trace.Scratch)
	}
	return wereUsed
}

// hasPath is whether a text names a place that a test would have elsewhere.
func hasPath(text string) bool {
	return len(given) > 0 && strings.Contains(text, filepath.Base(trace.Scratch))
}

// contentOf is nil unless the text is the path of one of a program's files.
func contentOf(text string) *string {
	if !hasPath(text) {
		return nil
	}
	defer unwatched()()
	if p := places[filepath.Base(filepath.Dir(text))]; p != nil && p.isUnchanged() {
		if content := p.content; p.file != nil {
			return &content
		}
	} else if data, err := os.ReadFile(text); err == nil {
		content := string(data)
		return &content
	}
	return nil
}
