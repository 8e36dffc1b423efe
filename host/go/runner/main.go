// The runner starts a test binary afresh for each request, as `go test` would. It stays in the
// sandbox between requests, since a new sandbox costs several times as much as a new process.
package main

import (
	"bufio"
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"
)

type request struct {
	Flags []string
	// Seconds is how long it may take.
	Seconds float64
	// Mutant is null for none, and Fuel is then not counted.
	Mutant *int
	Fuel   int64
	// Counters is how many the package has. With none, nothing is tallied.
	Counters int
}

type reply struct {
	// Exit is null if it was stopped.
	Exit *int `json:"exit"`
	transcript
	Seconds float64 `json:"seconds"`
	// Busy is how many of those it spent on a core.
	Busy float64 `json:"busy"`
	// Hits has a counter, its count, the next counter, and so on.
	Hits     []uint32 `json:"hits,omitempty"`
	Reached  []int    `json:"reached,omitempty"`
	Infected []int    `json:"infected,omitempty"`
}

func main() {
	syscall.CloseOnExec(3)
	channel := os.NewFile(3, "host")
	requests, replies := json.NewDecoder(bufio.NewReader(channel)), json.NewEncoder(channel)
	for {
		var asked request
		if requests.Decode(&asked) != nil {
			return
		}
		ran, err := run(os.Args[1], &asked)
		if err == nil {
			err = replies.Encode(ran)
		}
		if err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
	}
}

func run(test string, asked *request) (*reply, error) {
	// What one run leaves in its temporary folder must not fail the next.
	folder, err := os.MkdirTemp("", "")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	limit, cancel := context.WithTimeout(context.Background(), time.Duration(asked.Seconds*float64(time.Second)))
	defer cancel()
	ran, tally := &reply{}, folder+".tally"
	command := exec.CommandContext(limit, test, append([]string{"-test.paniconexit0"}, asked.Flags...)...)
	command.Env = append(os.Environ(), "TMPDIR="+folder)
	if asked.Mutant != nil {
		command.Env = append(command.Env, fmt.Sprint("TESTWRIGHT_MUTANT=", *asked.Mutant), fmt.Sprint("TESTWRIGHT_FUEL=", asked.Fuel))
	}
	if asked.Counters > 0 {
		if err := os.WriteFile(tally, nil, 0o600); err != nil {
			return nil, err
		}
		defer os.Remove(tally)
		command.Env = append(command.Env, "TESTWRIGHT_TALLY="+tally)
	}
	command.Stdout, command.Stderr = &ran.transcript, &ran.transcript
	command.SysProcAttr, command.WaitDelay = &syscall.SysProcAttr{Setpgid: true}, 200*time.Millisecond
	began := time.Now()
	if err := command.Run(); command.ProcessState == nil {
		return nil, err
	}
	// A server that a mutant has left behind would hold its port against the next run. Other runs
	// go without this, since the sandbox reports a signal to an empty group as a refusal.
	if asked.Mutant != nil || limit.Err() != nil {
		_ = syscall.Kill(-command.Process.Pid, syscall.SIGKILL)
	}
	state := command.ProcessState
	ran.Seconds, ran.Busy = time.Since(began).Seconds(), (state.UserTime() + state.SystemTime()).Seconds()
	if code := state.ExitCode(); code >= 0 {
		ran.Exit = &code
	} else if limit.Err() == nil {
		code = 128 + int(state.Sys().(syscall.WaitStatus).Signal())
		ran.Exit = &code
	}
	ran.finish()
	if asked.Counters > 0 {
		bytes, _ := os.ReadFile(tally)
		ran.count(bytes, asked.Counters)
	}
	return ran, nil
}

// count reads what package trace has kept: four bytes for each counter, then one for each mutant.
func (r *reply) count(tally []byte, counters int) {
	if len(tally) < 4*counters {
		return
	}
	for counter := range counters {
		if count := binary.NativeEndian.Uint32(tally[4*counter:]); count > 0 {
			r.Hits = append(r.Hits, uint32(counter), count)
		}
	}
	for mutant, contact := range tally[4*counters:] {
		if contact > 0 {
			r.Reached = append(r.Reached, mutant)
		}
		if contact > 1 {
			r.Infected = append(r.Infected, mutant)
		}
	}
}
