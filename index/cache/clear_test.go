package cache

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/index"
)

// startClear leaves a Clear of s as it is after its first batch. In a bubble the janitor does not continue it.
func startClear[K, V any](s Span[K, V]) (cl *clearing[V]) {
	s.cache.exclusively(func() {
		cl = s.cache.beginClear(s.keys)
		s.cache.continueClear(cl)
	})
	return cl
}

func TestClearHidesAtOnceAndRemovesInBatches(t *testing.T) {
	const n = 5 * clearBatch
	eachTier(t, func(t *testing.T, disk Disk) {
		for _, reporting := range []bool{false, true} {
			synctest.Test(t, func(t *testing.T) {
				var log reportLog[int, int]
				cfg := Config[int, int]{MaxCost: roomy, Disk: disk}
				if reporting {
					cfg.OnRemove = log.add
				}
				c := open(t, cfg)
				for k := range n {
					c.Set(k, k)
				}
				c.Wait()
				cl := startClear(c.whole())
				require.Equal(t, n-clearBatch, c.memory.Len(), "one hold of the lock removes one batch")
				for k := range n {
					requireMiss(t, c, k)
				}
				requireKeys(t, c.Keys())
				require.False(t, c.Touch(n-1, 0))

				want := map[int]int{clearBatch: -1, n - 2: -1, n - 1: -1, n: -1}
				for k, v := range want {
					_, stored := c.SetIfAbsent(k, v, 0)
					require.True(t, stored)
					requireHit(t, c, k, v)
				}
				require.Equal(t, want, maps.Collect(c.All()))
				require.Equal(t, len(want), c.Len())
				require.Equal(t, want, maps.Collect(c.All()))
				require.Equal(t, n, cl.removed)
				requireAgreement(t, c)
				require.False(t, c.memory.front.mustCheck.Load(), "hits stay on their slower path")
				c.Wait()
				for _, r := range log.take() {
					require.Equal(t, report[int, int]{r.key, r.key, Deleted}, r)
				}
			})
		}
	})
}

func TestOverlappingClearsAgainstModel(t *testing.T) {
	const keys = 6 * clearBatch
	eachTier(t, func(t *testing.T, disk Disk) {
		synctest.Test(t, func(t *testing.T) {
			c := open(t, Config[int, int]{MaxCost: roomy, Disk: disk})
			rng, model := rand.New(rand.NewPCG(1, 2)), map[int]int{}
			cleared := map[*clearing[int]]int{}
			for round := range scaled(40) {
				for range rng.IntN(2 * keys) {
					k := rng.IntN(keys)
					model[k] = round
					c.Set(k, round)
				}
				lo, hi := rng.IntN(keys/2), keys/2+rng.IntN(keys/2)
				span := c.Range(lo, hi)
				if round%5 == 0 {
					span, lo, hi = c.whole(), 0, keys
				}
				before := len(model)
				maps.DeleteFunc(model, func(k, _ int) bool { return lo <= k && k < hi })
				cleared[startClear(span)] = before - len(model)
				require.Equal(t, model, maps.Collect(c.All()))
				if rng.IntN(4) == 0 {
					require.Equal(t, len(model), c.Len())
				}
			}
			requireAgreement(t, c)
			require.Equal(t, model, maps.Collect(c.All()))
			for cl, want := range cleared {
				require.Equal(t, want, cl.removed)
			}
		})
	})
}

func TestListingGoesOnInTheFileThatAClearStarts(t *testing.T) {
	c := open(t, Config[uint64, []byte]{MaxCost: 10, Disk: largeDisk(t)})
	for k := range uint64(300) {
		c.Set(k, payload(k, 8000))
	}
	var seen []uint64
	for k := range c.All() {
		seen = append(seen, k)
		if k == 1 {
			require.Equal(t, 300, c.Clear())
			c.Set(0, nil)
			c.Set(7, nil)
		}
	}
	require.Equal(t, []uint64{0, 1, 7}, seen)
	require.Empty(t, c.disk.discarded)
	require.Zero(t, c.Stats().DiskErrors)
}

func TestKeyRangesAgainstModel(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	key := func() string { return strconv.Itoa(rng.IntN(100)) }
	for range 200 {
		var set keyRanges
		var added []keyRange
		for range 8 {
			r := keyRange{key(), key(), rng.IntN(10) > 0}
			set.add(r)
			added = append(added, r)
			for range 20 {
				k := key()
				require.Equal(t, slices.ContainsFunc(added, func(r keyRange) bool { return r.contains(k) }), set.contains(k))
			}
		}
	}
}

func TestNilUpperBoundIsRefused(t *testing.T) {
	c := open(t, Config[[]byte, int]{MaxCost: roomy})
	for _, k := range []string{"a", "b", "c"} {
		c.Set([]byte(k), 1)
	}
	require.ErrorContains(t, index.Try(func() { c.Range([]byte("b"), nil) }), "use From")
	require.Equal(t, 2, c.From([]byte("b")).Clear())
	require.Equal(t, 1, c.Range(nil, []byte("b")).Clear())
}
