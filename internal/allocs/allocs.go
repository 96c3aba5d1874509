// Package allocs counts allocations for tests, with the same result in every run.
//
// The runtime's counters cover the whole process, and a sync.Pool allocates after
// a collection or a move to another processor. So each count is taken on one
// processor with the collector off, and is the least of a few tries: other
// goroutines can only add to it.
package allocs

import (
	"math"
	"runtime"
	"runtime/debug"
)

const tries = 3

// Count returns how many objects a call of f allocates: the average of that many runs, rounded down.
func Count(runs int, f func()) int {
	return least(runs, f, func(s *runtime.MemStats) uint64 { return s.Mallocs })
}

// Bytes returns how many bytes a call of f allocates. It calls f several times.
func Bytes(f func()) int {
	return least(1, f, func(s *runtime.MemStats) uint64 { return s.TotalAlloc })
}

func least(runs int, f func(), counter func(*runtime.MemStats) uint64) int {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	f() // which fills the pools
	var before, after runtime.MemStats
	fewest := uint64(math.MaxUint64)
	for try := 0; try < tries && fewest > 0; try++ {
		runtime.ReadMemStats(&before)
		for range runs {
			f()
		}
		runtime.ReadMemStats(&after)
		fewest = min(fewest, (counter(&after)-counter(&before))/uint64(runs))
	}
	return int(min(fewest, math.MaxInt))
}
