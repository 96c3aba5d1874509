package measure

import "runtime"

// LiveHeap collects the garbage and returns the bytes that remain.
func LiveHeap() int64 {
	runtime.GC()
	runtime.GC() // frees what the first one's cleanups and pools let go
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}
