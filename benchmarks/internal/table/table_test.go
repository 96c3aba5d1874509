package table

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
)

func TestBothMapsAgreeInEveryCell(t *testing.T) {
	table, err := Run(t.Context(), measure.Runner{Rounds: 1}, Plan{Size: 7, Seed: 1, Entries: EntryNames(), Hints: true})
	require.NoError(t, err)
	require.Len(t, table, 14)
	for _, row := range table {
		require.Len(t, row, 10)
	}
	require.Len(t, path(1<<63), 40)
	require.Len(t, longString(1), 300)
}

func TestAnotherOrderIsCaughtInEveryPattern(t *testing.T) {
	reversed := kinds[0].(kind[int64, int64])
	reversed.less = func(a, b entry[int64, int64]) bool { return a.key > b.key }
	for _, pattern := range Patterns {
		_, err := reversed.measure(t.Context(), measure.Runner{Rounds: 1}, Plan{Size: 7, Patterns: []Pattern{pattern}})
		require.ErrorIs(t, err, measure.ErrDisagree, pattern)
	}
}

func TestSummary(t *testing.T) {
	cell := func(pattern Pattern, ours, peer float64) Cell {
		return Cell{byteSliceEntry, pattern, measure.Exact("", ours), measure.Exact("", peer)}
	}
	var text strings.Builder
	require.NoError(t, Table{{cell(Get, 10, 80), cell(Scan, 4, 2)}}.Write(&text, true))
	require.Equal(t, `       get             scan          mean
bytes  8.00 10.0/80.0  0.50 4.0/2.0  2.00
mean   8.00            0.50          2.00
geometric mean 2.00; worst 0.50 (bytes, scan); 1 of 2 cells under 0.7
without the listings of []byte keys, which are copied out: worst 8.00 (bytes, get); 0 of 1 cells under 0.7
`, text.String())
}
