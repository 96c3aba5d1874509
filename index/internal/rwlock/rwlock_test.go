package rwlock

import (
	"sync"
	"sync/atomic"
	"testing"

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
