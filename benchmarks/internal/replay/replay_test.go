package replay

import (
	"testing"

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
	require.InDelta(t, 100*(1-float64(len(distinct))/float64(len(trace))), ratios[2].Median(), 1e-9)
	require.Less(t, ratios[0].Median(), ratios[2].Median())
	require.Less(t, ratios[1].Median(), ratios[2].Median())
}

func TestTheCacheKeepsAMovingWindow(t *testing.T) {
	config := small(t)
	config.Scale, config.Runner.Rounds = 0.02, 1
	section, err := Trace(t.Context(), config, MovingWindowTrace(config, 100), 200)
	require.NoError(t, err)
	for _, row := range section.Rows[:3] {
		require.Equal(t, otterV2, row.Series[3].Name)
		require.InDelta(t, 85, row.Series[0].Median(), 6, "%s: LRU gets 90%%", row.Name)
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
