//go:build go1.23

package trace

import (
	"cmp"
	"sync"
)

const mostOperands = 400

var (
	// Noting is whether the operands of comparisons are kept.
	Noting   bool
	operands [][2]any
	lock     sync.Mutex
)

func note[T any](a, b T) {
	if Noting {
		keep(a, b)
	}
}

func keep(a, b any) {
	lock.Lock()
	defer lock.Unlock()
	if len(operands) < mostOperands {
		operands = append(operands, [2]any{a, b})
	}
}

// TakeOperands gives the pairs that have been compared since it was last called.
func TakeOperands() (taken [][2]any) {
	lock.Lock()
	defer lock.Unlock()
	taken, operands = operands, nil
	return taken
}

// Equal is ==.
func Equal[T cmp.Ordered](a, b T) bool {
	note(a, b)
	return a == b
}

// Tag wraps what a switch compares with its cases.
func Tag[T cmp.Ordered](tag T, cases ...T) T {
	if Noting {
		for _, one := range cases {
			keep(tag, one)
		}
	}
	return tag
}
