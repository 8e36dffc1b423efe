//go:build go1.23

package trace

import "time"

// Bubbled is whether the clock is a fake one, and Timed whether the run has used the clock.
var Bubbled, Timed bool

// LongestWait is the most real time that a test may spend on timers.
const LongestWait = 30 * time.Millisecond

// lag is what a program whose clock is shifted loses between two looks at it, as on a busy machine.
const lag = 100 * time.Millisecond

func shifted() time.Duration {
	// A fake clock starts in 2000, in a test as in the probe.
	if Timed = true; time.Now().Year() < 2010 {
		return 0
	}
	if Strict && Shift != 0 {
		Shift += lag
	}
	return Shift
}

// Now wraps time.Now.
func Now(now func() time.Time) func() time.Time {
	return func() time.Time { return now().Add(shifted()) }
}

// Since wraps time.Since.
func Since(since func(time.Time) time.Duration) func(time.Time) time.Duration {
	return func(then time.Time) time.Duration { return since(then.Add(-shifted())) }
}

// Until wraps time.Until.
func Until(until func(time.Time) time.Duration) func(time.Time) time.Duration {
	return Since(until)
}

// Sleep wraps time.Sleep.
func Sleep(sleep func(time.Duration)) func(time.Duration) {
	return func(wait time.Duration) {
		if Timed = true; !Bubbled && wait > LongestWait {
			Outside(wait)
		}
		sleep(wait)
	}
}

// Waits is whether the run has set a timer.
var Waits bool

// Timer wraps a function that sets one.
func Timer[F any](function F) F {
	Timed, Waits = true, true
	return function
}
