//go:build go1.23

package guest

import (
	"os"
	"regexp"
	"runtime"
	"sync/atomic"
	"time"
)

// watched numbers the run that is under way. It is 0 between runs, and in one that has no bound.
var watched atomic.Int64

var (
	anyGoroutine    = regexp.MustCompile(`(?m)^goroutine \d+`)
	parkedGoroutine = regexp.MustCompile(`(?m)^goroutine \d+ \[(chan|select|sync\.|semacquire)`)
)

// watch ends the process once a run has taken so long and all goroutines wait for each other. The
// host would wait far longer, since it cannot tell that from a busy machine.
func watch(patience time.Duration) {
	for {
		run := watched.Load()
		if time.Sleep(patience); run == 0 || run != watched.Load() {
			continue
		}
		stacks := make([]byte, 1<<18)
		stacks = stacks[:runtime.Stack(stacks, true)]
		if len(parkedGoroutine.FindAll(stacks, -1)) == len(anyGoroutine.FindAll(stacks, -1))-1 && run == watched.Load() {
			say(reply{End: "blocked"})
			os.Exit(0)
		}
	}
}
