package replay

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
)

func small(t *testing.T) Config {
	return Config{Runner: measure.Runner{Rounds: 2}, Scale: 0.001, Seed: 1, Dir: t.TempDir()}
}

func TestOnlyFirstAccessesMissWhenEverythingFits(t *testing.T) {
	section, err := Trace(t.Context(), small(t), []string{"a", "b", "a", "", "b", "a", "", "c"}, 10)
	require.NoError(t, err)
	for _, series := range section.Rows[0].Series {
		require.Equal(t, []float64{50, 50}, series.Values, series.Name)
	}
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

func TestGeneratedWorkloads(t *testing.T) {
	hits, err := Hits(t.Context(), small(t))
	require.NoError(t, err)
	require.Len(t, hits.Rows, 3)

	invalidation, err := Invalidation(t.Context(), small(t))
	require.NoError(t, err)
	require.Equal(t, "Prefix(p).Clear() of 100 keys among 1000", invalidation.Title)
	require.Len(t, invalidation.Rows[0].Series, 3)

	config := small(t)
	config.Scale = 0.0001
	churned, err := Churn(t.Context(), config)
	require.NoError(t, err)
	last := churned.Rows[len(churned.Rows)-1]
	require.Equal(t, "churn/cache+disk/file", last.Name)
	require.Equal(t, "after=2000", last.Series[3].Name)
}

func TestEveryPeerKeepsWhatFits(t *testing.T) {
	keys := tenantPaths(3000, 1)
	for _, name := range peers {
		c, err := openPeer(name, 2*len(keys))
		require.NoError(t, err)
		setAll(c, keys)
		for i, key := range keys {
			value, _ := c.Get(key)
			require.EqualValues(t, i+1, value, name)
		}
		require.NoError(t, c.Close())
	}
}

func TestALargeValueDropsLittle(t *testing.T) {
	section, err := LargeValues(t.Context(), small(t))
	require.NoError(t, err)
	large, small := section.Rows[0].Series[0], section.Rows[0].Series[1]
	require.Len(t, large.Values, 2)
	require.LessOrEqual(t, large.Median(), 3.0)
	require.Positive(t, small.Median(), "the disk was not full")
}
