package spill

import (
	"runtime"
	"sync/atomic"
	"time"
)

// turns lets goroutines start their reads of the disk while another's is under way. The
// runtime takes a P from a system call only after longer than a fast disk needs, so
// without it there would be one read at a time for each P, and timers would run late.
type turns struct {
	reads atomic.Int64
	// nextRead is the first read that will yield.
	nextRead atomic.Int64
	// losses counts the yields in a row that mostly waited for others' computing.
	losses atomic.Int32
}

// yield lets other goroutines run, while that lets others read. Otherwise it would only wake an idle
// P in vain, or wait for milliseconds behind a goroutine that computes, and so it seldom tries.
func (t *turns) yield() {
	const readersTurn, leastLoss, readsAlone, mostLosses = 200 * time.Microsecond, 2 * time.Millisecond, 16, 6
	read := t.reads.Add(1)
	if read < t.nextRead.Load() {
		return
	}
	start := time.Now()
	runtime.Gosched()
	now := t.reads.Load()
	switch others := now - read; {
	case read < t.nextRead.Load(): // another has judged the same stretch of time
	case time.Since(start)-time.Duration(others)*readersTurn > leastLoss:
		t.nextRead.Store(now + readsAlone<<(2*min(t.losses.Add(1), mostLosses)))
	case others == 0:
		t.losses.Store(0)
		t.nextRead.Store(now + readsAlone)
	default:
		t.losses.Store(0)
	}
}
