package cache

import (
	"math/bits"
	"runtime"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/index"
)

func TestSetMaxCostShrinksAndGrows(t *testing.T) {
	eachTier(t, func(t *testing.T, disk Disk) {
		const n = shrinkBatch * 3 / 2
		c := open(t, Config[int, int]{MaxCost: n, Disk: disk})
		for _, maxCost := range []int64{n, n / 2, 10, 1, n} {
			require.NoError(t, c.SetMaxCost(maxCost))
			require.LessOrEqual(t, c.Stats().Cost, maxCost)
			for k := range n {
				c.Set(k, k)
			}
			requireAgreement(t, c)
			require.Equal(t, maxCost, c.Stats().Cost)
		}
		require.EqualValues(t, n, c.memory.counted)
		require.NoError(t, c.SetMaxCost(100))
		require.EqualValues(t, 100, c.Stats().Cost, "shrinking evicted more than it had to")

		require.ErrorContains(t, c.SetMaxCost(0), "maxCost is 0")
		require.NoError(t, c.Close())
		require.ErrorIs(t, c.SetMaxCost(1), index.ErrClosed)
	})
}

func TestShrinkingKeepsPopularKeys(t *testing.T) {
	if testing.Short() {
		t.Skip("short runs may use the race detector, under which ristretto counts few reads")
	}
	synctest.Test(t, func(t *testing.T) {
		const n, popular = 2000, 100
		c := open(t, Config[int, int]{MaxCost: n})
		for k := range n {
			c.Set(k, k)
		}
		for range 50 {
			for k := range popular {
				c.Get(k)
			}
			synctest.Wait() // ristretto drops the reads that its goroutine is too slow to count
		}
		require.NoError(t, c.SetMaxCost(n/3))
		require.Greater(t, c.Range(0, popular).Clear(), popular*3/4, "blind eviction would keep a third")
	})
}

func liveHeap() int64 {
	runtime.GC()
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestClosedCacheKeepsLittleMemory(t *testing.T) {
	eachTier(t, func(t *testing.T, disk Disk) {
		before := liveHeap()
		c := open(t, Config[int, int]{MaxCost: 1 << 18, Disk: disk})
		for k := range 5000 {
			c.SetWithTTL(k, k, 1<<50)
		}
		require.NoError(t, c.Close())
		require.Less(t, liveHeap()-before, int64(mib/4))
		runtime.KeepAlive(c)
	})
}

func TestIntegerKeysFillTheLowBitsOfTheirHashes(t *testing.T) {
	const keys, buckets = 1024, 1024
	for shift := range 64 - bits.Len(keys-1) + 1 {
		used := map[keyHash]bool{}
		for k := range uint64(keys) {
			used[integerHash(k<<shift)%buckets] = true
		}
		require.Greater(t, len(used), buckets*55/100, "shift %d; random hashes use 63%%", shift)
	}
}

func TestOverwriteIsOneOperationOfRistretto(t *testing.T) {
	c := open(t, Config[string, int]{MaxCost: roomy})
	c.Set("k", 0)
	c.Wait()
	for v := range 100 {
		c.Set("k", v)
		requireHit(t, c, "k", v)
	}
	c.exclusively(func() { require.LessOrEqual(t, c.memory.front.queued, 100) })
	require.Zero(t, c.indexHits.Load(), "an overwrite left ristretto without the key")
}
