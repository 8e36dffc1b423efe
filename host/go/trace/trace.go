//go:build go1.23

// Package trace is what instrumented code calls: counters, fuel, mutants and the clock.
package trace

import (
	"os"
	"strconv"
	"syscall"
	"time"
	"unsafe"
)

// Halt is the panic that ends a run which must not go on.
type Halt struct{}

var (
	// Counts has one number for each block and each arm of a condition.
	Counts []uint32
	// Fuel is how many more blocks may run. It is negative once it has run out.
	Fuel int64 = 1 << 62
	// Raised is whether the package has called panic itself.
	Raised bool
	// Strict forbids files, processes and the network, and Trespassed says that one was wanted.
	Strict, Trespassed bool
	// Local is whether the code has asked about the machine that it runs on.
	Local bool
	// Scratch is the one folder whose files may be used all the same.
	Scratch string
	// Shift is added to the clock.
	Shift time.Duration
)

// loadingFuel ends a mutant that keeps the package from ever loading.
const loadingFuel = 1 << 30

// The linker is told how many counters and mutants there are, since a test may start its own binary
// again with no variables.
var counters, mutants string

// The host says which mutant is on from the start. Where it names a file, the counters and the
// contact with mutants live in that, and outlast the process.
func init() {
	counterCount, _ := strconv.Atoi(counters)
	mutantCount, _ := strconv.Atoi(mutants)
	Counts, Contact = make([]uint32, counterCount), make([]uint8, mutantCount)
	if mutant, err := strconv.Atoi(os.Getenv("TESTWRIGHT_MUTANT")); err == nil {
		Active, Fuel = mutant, loadingFuel
	}
	if fuel, err := strconv.ParseInt(os.Getenv("TESTWRIGHT_FUEL"), 10, 64); err == nil {
		Fuel = fuel
	}
	if file, err := os.OpenFile(os.Getenv("TESTWRIGHT_TALLY"), os.O_RDWR, 0); err == nil {
		size := 4*counterCount + mutantCount
		if file.Truncate(int64(size)) == nil {
			if shared, err := syscall.Mmap(int(file.Fd()), 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED); err == nil {
				Counts, Contact = unsafe.Slice((*uint32)(unsafe.Pointer(&shared[0])), counterCount), shared[4*counterCount:]
			}
		}
	}
}

// Hit counts a block.
func Hit(counter int) {
	Counts[counter]++
	if Fuel--; Fuel < 0 {
		panic(Halt{})
	}
}

// Raise wraps the argument of the package's own calls of panic.
func Raise(value any) any {
	Raised = true
	return value
}
