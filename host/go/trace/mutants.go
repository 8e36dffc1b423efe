//go:build go1.23

package trace

import "cmp"

// What a run with no mutant has shown of one.
const (
	Reached  = 1
	Infected = 2
)

var (
	// Active is the mutant that is switched on, or -1.
	Active = -1
	// Contact has Reached and Infected for each mutant.
	Contact []uint8
)

type integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
}

type number interface {
	integer | ~float32 | ~float64
}

// On notes that a mutant is reached, and whether it would change anything. It says whether it is on.
func On(mutant int, differs bool) bool {
	if differs {
		Contact[mutant] |= Reached | Infected
	} else {
		Contact[mutant] |= Reached
	}
	return Active == mutant
}

func either[T comparable](mutant int, usual, other T) T {
	if On(mutant, usual != other) {
		return other
	}
	return usual
}

// If counts the arm that a condition takes. Its two mutants make it true and false.
func If(counter, mutant int, holds bool) bool {
	holds = either(mutant+1, either(mutant, holds, true), false)
	if holds {
		Counts[counter]++
	} else {
		Counts[counter+1]++
	}
	return holds
}

// While has one mutant, which ends a loop at once.
func While(mutant int, holds bool) bool { return either(mutant, holds, false) }

// Less is <, and its mutant is <=. The next three are alike.
func Less[T cmp.Ordered](mutant int, a, b T) bool {
	note(a, b)
	return either(mutant, a < b, a <= b)
}

func AtMost[T cmp.Ordered](mutant int, a, b T) bool {
	note(a, b)
	return either(mutant, a <= b, a < b)
}

func More[T cmp.Ordered](mutant int, a, b T) bool {
	note(a, b)
	return either(mutant, a > b, a >= b)
}

func AtLeast[T cmp.Ordered](mutant int, a, b T) bool {
	note(a, b)
	return either(mutant, a >= b, a > b)
}

// Add is +, and its mutant is -. The next four are alike.
func Add[T number](mutant int, a, b T) T { return either(mutant, a+b, a-b) }

func Subtract[T number](mutant int, a, b T) T { return either(mutant, a-b, a+b) }

func Divide[T number](mutant int, a, b T) T { return either(mutant, a/b, a*b) }

func Remainder[T integer](mutant int, a, b T) T { return either(mutant, a%b, a*b) }

func Multiply[T number](mutant int, a, b T) T {
	if On(mutant, b != 1) {
		return a / b
	}
	return a * b
}

// Truth wraps a returned boolean, and its mutant gives the opposite.
func Truth[T ~bool](mutant int, value T) T { return either(mutant, value, !value) }

// Number wraps a returned number, and its mutant gives one more.
func Number[T number](mutant int, value T) T { return either(mutant, value, value+1) }

// Text wraps a returned string, and its mutant gives a longer one.
func Text[T ~string](mutant int, value T) T { return either(mutant, value, value+"?") }

// Zero wraps any other returned value, and its mutant gives the zero value.
func Zero[T any](mutant int, value T) (zero T) {
	if On(mutant, true) {
		return zero
	}
	return value
}
