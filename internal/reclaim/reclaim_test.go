package reclaim

import (
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

type owner struct{ _ *int }

// stopClock also starts the limit afresh, and leaves collecting to Collect.
func stopClock(t *testing.T) *time.Time {
	clock, percent := time.Now(), debug.SetGCPercent(-1)
	now, collector.futile = func() time.Time { return clock }, 0
	t.Cleanup(func() {
		now = time.Now
		debug.SetGCPercent(percent)
	})
	return &clock
}

func TestCollectReleasesExactlyTheDropped(t *testing.T) {
	stopClock(t)
	var released, wrongly atomic.Int64
	kept := new(owner)
	cleanup := Add(kept, func() { wrongly.Add(1) })
	for round := range int64(20) {
		for range 50 {
			Add(new(owner), func() {
				runtime.Gosched()
				released.Add(1)
			})
		}
		closed := new(owner)
		Add(closed, func() { wrongly.Add(1) }).Stop()
		runtime.KeepAlive(closed)
		Collect()
		require.Equal(t, 50*(round+1), released.Load())
	}
	cleanup.Stop()
	runtime.KeepAlive(kept)
	require.Zero(t, wrongly.Load())
	require.Empty(t, registered())
}

func collections() uint32 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.NumForcedGC
}

func TestFutileCollectionsAreLimited(t *testing.T) {
	clock := stopClock(t)
	var released atomic.Bool
	kept := new(owner)
	Add(kept, func() { released.Store(true) })
	before := collections()
	for range 1000 {
		Collect()
	}
	require.Equal(t, before+freeTries, collections())
	runtime.KeepAlive(kept)

	*clock = clock.Add(minPause)
	Collect()
	require.True(t, released.Load())
}

func TestCollectReturnsThoughACleanupIsBlocked(t *testing.T) {
	stopClock(t)
	var (
		held     sync.Mutex
		released atomic.Int64
	)
	held.Lock()
	Add(new(owner), func() {
		held.Lock()
		defer held.Unlock()
		released.Add(1)
	})
	Add(new(owner), func() { released.Add(1) })
	Collect()
	held.Unlock()
	require.Eventually(t, func() bool { return released.Load() == 2 && len(registered()) == 0 }, time.Minute, time.Millisecond)
}
