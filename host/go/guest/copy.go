//go:build go1.23

package guest

import (
	"os"
	"path/filepath"
	"strings"
)

// leaveCopy undoes what the host has set up for a TestMain that writes: a copy of the package, with a
// home and a temporary folder beside it. The sandbox would not notice what a test wrote to those.
func leaveCopy() {
	top := os.Getenv("TESTWRIGHT_COPY")
	if top == "" {
		return
	}
	for _, name := range []string{"HOME", "TMPDIR"} {
		if os.Getenv(name) == filepath.Join(top, name) {
			_ = os.Setenv(name, os.Getenv("TESTWRIGHT_"+name))
		}
	}
	folder, _ := os.Getwd()
	if inside, ok := strings.CutPrefix(folder, filepath.Join(top, "module")); ok {
		_ = os.Chdir(os.Getenv("TESTWRIGHT_MODULE") + inside)
	}
}
