package replay

import (
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
)

func small(t *testing.T) Config {
	return Config{Runner: measure.Runner{Rounds: 2}, Scale: 0.001, Seed: 1, Dir: t.TempDir()}
}

func TestADiskKeepsWhatMemoryCannot(t *testing.T) {
	config := small(t)
	trace, distinct := ZipfTrace(config), map[uint64]bool{}
	for _, key := range trace {
		distinct[key] = true
	}
	section, err := Trace(t.Context(), config, trace, 0)
	require.NoError(t, err)
	ratios := section.Rows[0].Series
	require.Equal(t, otterV2, ratios[3].Name)
	require.InDelta(t, 100*(1-float64(len(distinct))/float64(len(trace))), ratios[2].Median(), 1e-9)
	require.Less(t, ratios[0].Median(), ratios[2].Median())
	require.Less(t, ratios[1].Median(), ratios[2].Median())
}

// unhurried is for a synctest bubble. Ristretto drops the reads that it has had no time
// to count, so elsewhere a hit ratio depends on how busy the machine is.
type unhurried struct{ store[uint64] }

func (u unhurried) Wait() {
	u.store.Wait()
	synctest.Wait()
}

func TestTheCacheKeepsAMovingWindow(t *testing.T) {
	var trace []access[uint64]
	for _, key := range MovingWindowTrace(Config{Scale: 0.02, Seed: 1}, 100) {
		trace = append(trace, access[uint64]{key, key})
	}
	for _, pace := range []pace{settled, every100} {
		synctest.Test(t, func(t *testing.T) {
			c, err := open[uint64](ordered, 200, "")
			require.NoError(t, err)
			defer func() { require.NoError(t, c.Close()) }()
			hits, err := play(t.Context(), unhurried{c}, trace, pace)
			require.NoError(t, err)
			require.InDelta(t, 0.88, float64(hits)/float64(len(trace)), 0.02, "%s: LRU gets 0.90", pace)
		})
	}
}

// forgetful hits with one value whatever the key.
type forgetful struct{ store[uint64] }

func (forgetful) Get(uint64) (uint64, bool) { return 1, true }

func TestAWrongValueStopsTheReplay(t *testing.T) {
	hits, err := play(t.Context(), forgetful{}, []access[uint64]{{7, 1}, {8, 2}}, settled)
	require.ErrorIs(t, err, measure.ErrDisagree)
	require.Equal(t, 1, hits)
}
