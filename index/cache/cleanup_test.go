package cache

import (
	"runtime"
	"sync/atomic"
	"testing"
	"time"
	"weak"

	"github.com/stretchr/testify/require"
)

// A service owns a cache whose functions refer back to it.
type service struct {
	cache   *Cache[int, int]
	removed *atomic.Int64
}

func (s *service) cost(int) int64            { return 1 }
func (s *service) onRemove(int, int, Reason) { s.removed.Add(1) }

func TestDroppedCacheIsCollected(t *testing.T) {
	eachTier(t, func(t *testing.T, disk Disk) {
		const writes = 2 * costSamples
		goroutines := runtime.NumGoroutine()
		var removed atomic.Int64
		dropped, front := func() (weak.Pointer[service], weak.Pointer[front[int]]) {
			s := &service{removed: &removed}
			var err error
			s.cache, err = New(Config[int, int]{MaxCost: 100, Disk: disk, Cost: s.cost, OnRemove: s.onRemove})
			require.NoError(t, err)
			for v := range writes + 1 {
				s.cache.SetWithTTL(1, v, time.Hour)
			}
			return weak.Make(s), weak.Make(s.cache.memory.front)
		}()
		released := func() bool {
			return dropped.Value() == nil && front.Value() == nil && runtime.NumGoroutine() <= goroutines
		}
		for collections := 0; !released(); collections++ {
			require.Less(t, collections, 1000, "the cache or its goroutines stay")
			runtime.GC()
			time.Sleep(time.Millisecond)
		}
		require.EqualValues(t, writes, removed.Load(), "earlier removals are still reported")
	})
}
