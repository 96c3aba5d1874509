package keygen

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func requireAscending[K any](t require.TestingT, keys []K, n int, compare func(a, b K) int) {
	require.Len(t, keys, n)
	for i := 1; i < n; i++ {
		if compare(keys[i-1], keys[i]) >= 0 {
			require.Failf(t, "out of order", "%v, then %v", keys[i-1], keys[i])
		}
	}
}

func TestKeysAreDistinctAscendingAndReproducible(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n, seed := rapid.IntRange(0, 3000).Draw(t, "n"), rapid.Uint64().Draw(t, "seed")
		dist := rapid.SampledFrom(Dists).Draw(t, "dist")
		requireAscending(t, Ints[uint32](dist, n, seed), n, cmp.Compare)
		requireAscending(t, Ints[uint64](dist, n, seed), n, cmp.Compare)
		requireAscending(t, Paths(n, seed), n, cmp.Compare)
		requireAscending(t, UUIDs(n, seed), n, func(a, b [16]byte) int { return bytes.Compare(a[:], b[:]) })
		requireAscending(t, Rows(n, seed), n, func(a, b [6]string) int { return slices.Compare(a[:], b[:]) })
		require.Equal(t, Ints[uint64](dist, n, seed), Ints[uint64](dist, n, seed))
	})
}

func TestManyKeysStillFitIn32Bits(t *testing.T) {
	const n = 300_000
	for _, dist := range Dists {
		requireAscending(t, Ints[uint32](dist, n, 1), n, cmp.Compare)
	}
}

func TestDistributionsHaveTheirShapes(t *testing.T) {
	const n = 50_000
	middle := func(dist Dist) float64 { return float64(Ints[uint64](dist, n, 1)[n/2]) }
	longSteps := func(dist Dist) (long float64) {
		keys := Ints[uint64](dist, n, 1)
		for i := 1; i < n; i++ {
			if keys[i]-keys[i-1] > widestGap {
				long++
			}
		}
		return long
	}
	assert.Equal(t, n/2+1.0, middle(Dense))
	assert.InEpsilon(t, 5.5*n/2, middle(Gaps), 0.05)
	assert.InEpsilon(t, math.MaxUint64/2.0, middle(Random), 0.05)
	assert.InEpsilon(t, math.MaxUint64/16.0, middle(Skewed), 0.1)
	assert.InEpsilon(t, n/clusterLength, longSteps(Clustered), 0.5)
	assert.InDelta(t, 0.55, longSteps(Zipf)/n, 0.1)
}

func TestSamplesAscendAndShareNoKey(t *testing.T) {
	words := Words(300, 1)
	samples := Samples(words, 4, 100, 1)
	assert.ElementsMatch(t, words, slices.Concat(samples[:3]...))
	requireAscending(t, samples[3], 100, cmp.Compare)
}
