package measure

import (
	"runtime"
	"runtime/debug"
)

// LiveHeap collects the garbage and returns the bytes that remain.
func LiveHeap() int64 {
	runtime.GC()
	runtime.GC() // frees what the first one's cleanups and pools let go
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// Allocations counts those that the process makes during work.
func Allocations(work func()) float64 {
	// The counter covers the whole process, so other goroutines and the collector must wait.
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return float64(after.Mallocs - before.Mallocs)
}
