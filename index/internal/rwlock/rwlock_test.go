package rwlock

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"
)

// Readers and writers each go on until both sides have had their turns, so the
// test ends only if neither starves the other.
func TestExclusionWithoutStarvation(t *testing.T) {
	const turns = 2000
	var (
		l           = New()
		a, b        int
		reads, torn atomic.Int64
		writes      atomic.Int64
		all         sync.WaitGroup
	)
	busy := func() bool { return reads.Load() < turns || writes.Load() < turns }
	for range 4 {
		all.Go(func() {
			for ; busy(); reads.Add(1) {
				stripe := l.RLock()
				for range reads.Load() % 256 / 255 * (spins + yields) { // now and then, long enough for a writer to sleep
					runtime.Gosched()
				}
				if a != b {
					torn.Add(1)
				}
				stripe.RUnlock()
			}
		})
		all.Go(func() {
			for ; busy(); writes.Add(1) {
				l.Lock()
				a++
				b++
				l.Unlock()
			}
		})
	}
	all.Wait()
	require.Zero(t, torn.Load())
	require.EqualValues(t, writes.Load(), a)
}

// A bubble's clock stands still while the reader works, so a writer that slept for a time would never wake.
func TestWriterWakesWithoutAClock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := New()
		for range 20 {
			var written atomic.Bool
			stripe := l.RLock()
			go func() {
				l.Lock()
				defer l.Unlock()
				written.Store(true)
			}()
			for stripe.readers.Load() < writerAsleep {
				runtime.Gosched()
			}
			require.False(t, written.Load())
			stripe.RUnlock()
			l.RLock().RUnlock()
			require.True(t, written.Load())
		}
	})
}
