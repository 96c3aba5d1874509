package cache

import (
	"math/rand/v2"
	"strconv"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"
)

// hitRatio reads so many keys, sets those that miss, and waits after every 100.
// It runs in a bubble, so that ristretto counts every read however busy the machine is.
func hitRatio(c *Cache[uint64, int], reads int, key func(i int) uint64) float64 {
	hits := 0
	for i := range reads {
		k := key(i)
		if _, found := c.Get(k); found {
			hits++
		} else {
			c.Set(k, 0)
		}
		if i%100 == 0 {
			c.Wait()
			synctest.Wait()
		}
	}
	return float64(hits) / float64(reads)
}

func TestMemoryAdaptsToRecentAndPopularKeys(t *testing.T) {
	if testing.Short() {
		t.Skip("short runs may use the race detector, under which ristretto counts few reads")
	}
	for _, maxCost := range []int{200, 1000} {
		synctest.Test(t, func(t *testing.T) {
			c := open(t, Config[uint64, int]{MaxCost: int64(maxCost)})
			rng := rand.New(rand.NewPCG(1, 2))
			moving := func(i int) uint64 { return 1<<32 + uint64(i/10+rng.IntN(maxCost/2)) }
			require.Greater(t, hitRatio(c, 100*maxCost, moving), 0.85, "LRU gets 0.90, and ristretto alone 0.45")
			require.Greater(t, c.memory.balance.windowShare, 0.5)
			requireAgreement(t, c)

			// A few popular keys, each read seldom among keys that never come again.
			popular := func(i int) uint64 {
				if i%4 == 0 {
					return rng.Uint64N(uint64(maxCost) * 3 / 4)
				}
				return 1<<33 + uint64(i)
			}
			hitRatio(c, 120*maxCost, popular)
			require.Greater(t, hitRatio(c, 10*maxCost, popular), 0.2, "the most is 0.25, and LRU gets 0.07")
			requireAgreement(t, c)
		})
	}
}

func TestSmallCacheRemembersWhatIsPopular(t *testing.T) {
	if testing.Short() {
		t.Skip("short runs may use the race detector, under which ristretto counts few reads")
	}
	synctest.Test(t, func(t *testing.T) {
		c := open(t, Config[uint64, int]{MaxCost: 100})
		zipf := rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.01, 1, 250_000)
		require.Greater(t, hitRatio(c, 50_000, func(int) uint64 { return zipf.Uint64() }), 0.35, "otter gets 0.37")
	})
}

func TestHitInTheWindowNeedsNoIndex(t *testing.T) {
	const maxCost = 1000
	c := open(t, Config[string, int]{MaxCost: maxCost})
	for k := range 3 * maxCost {
		key := strconv.Itoa(k)
		c.Set(key, -1)
		c.Set(key, k)
		if k >= maxCost {
			requireHit(t, c, key, k)
		}
	}
	require.Zero(t, c.indexHits.Load())
	require.Equal(t, maxCost, c.Len())
	requireAgreement(t, c)
}

func TestNothingIsEvictedWhileThereIsRoom(t *testing.T) {
	for _, cost := range []int64{1, 7, 333, 1000} {
		c := open(t, Config[int, int64]{MaxCost: 1000, Cost: identityCost})
		c.exclusively(func() { c.memory.balance.windowShare = 0.5 })
		c.Wait()
		for k := range int(1000 / cost) {
			require.True(t, c.Set(k, cost))
		}
		require.EqualValues(t, 1000/cost, c.Len())
		requireAgreement(t, c)
	}
}
