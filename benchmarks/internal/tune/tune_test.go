package tune

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/index"
)

func series(values ...float64) measure.Series { return measure.Series{Values: values} }

func TestBestComparesWithinRounds(t *testing.T) {
	// The last has the lower median, but only because its one good round is the middle one.
	all := []measure.Series{series(10, 20, 40), series(9, 18, 36), series(11, 12, 44)}
	require.Equal(t, 1, Best(all))
	require.Equal(t, 0, Best(all[:1]))
	require.InDelta(t, 1.0/9, Shortfall(all[0], all[1]), 1e-9)
	require.Zero(t, Shortfall(all[0], all[2]))
}

func TestOnlyASteadyWinnerIsAdvised(t *testing.T) {
	automatic, rival := geometry{1024, 16384}, geometry{2048, 65536}
	for _, c := range []struct {
		times measure.Series
		want  string
	}{
		{series(80, 80, 80, 101), "GroupBytes: 65536"},
		{series(99, 99, 99, 99), "GroupBytes: 16384"},
		{series(50, 50, 101, 101), "GroupBytes: 16384"},
	} {
		require.Contains(t, verdict(automatic, rival, series(100, 100, 100, 100), c.times)[1], c.want)
	}
}

func requireTuningGivesItsGeometry[K any](t *testing.T, keyType contender.KeyType[K], keys []K) {
	open := func(tuning index.Tuning) geometry {
		maps, err := Build(keyType, []Variant{{Tuning: tuning}}, func(m Map[K]) { m.Set(Entries(keys)) })
		require.NoError(t, err)
		return geometryOf(maps[0])
	}
	for _, lines := range append([]int{0}, NodeLines...) {
		g := open(index.Tuning{NodeLines: lines})
		require.Equal(t, g, open(g.tuning()), "%s, %d lines", keyType.Name, lines)
	}
}

func TestThePrintedTuningGivesTheMeasuredGeometry(t *testing.T) {
	requireTuningGivesItsGeometry(t, contender.Uint32, []uint32{1, 2})
	requireTuningGivesItsGeometry(t, contender.String, []string{"a", "b"})
}
