package disk

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
)

func TestBothStoresReadFromTheDisk(t *testing.T) {
	plan := Plan{Entries: 30_000, Budget: 1 << 20, Spell: time.Millisecond, Workloads: Workloads, Dir: t.TempDir()}
	section, err := Run(t.Context(), measure.Runner{Rounds: 1}, plan)
	if errors.Is(err, errors.ErrUnsupported) {
		t.Skip(err)
	}
	require.NoError(t, err)
	rows := map[string][]measure.Series{}
	for _, row := range section.Rows {
		rows[row.Name] = row.Series
	}
	for _, w := range Workloads {
		require.Len(t, rows[string(w)], 2, w)
	}
	for side := range names {
		require.Greater(t, rows["scan/of=bytes-read"][side].Median(), float64(entryBytes)/2)
	}
}
