package paper

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
)

func small(t *testing.T, scale float64) Config {
	return Config{Runner: measure.Runner{Rounds: 1}, Scale: scale, Seed: 1, Dir: t.TempDir()}
}

// rows runs a part and returns its rows by name. The runner has checked that the contenders agree.
func rows(t *testing.T, part Part, scale float64) map[string]report.Row {
	section, err := Run(t.Context(), part, small(t, scale))
	require.NoError(t, err)
	byName := map[string]report.Row{}
	for _, row := range section.Rows {
		require.NotContains(t, byName, row.Name)
		require.GreaterOrEqual(t, len(row.Series), 2, row.Name)
		byName[row.Name] = row
	}
	return byName
}

func TestFractalHasEveryExperimentWithItsPublishedFigure(t *testing.T) {
	published := map[string]bool{}
	all := rows(t, Fractal, 0.002)
	for name, row := range all {
		experiment, _, _ := strings.Cut(name, "/")
		published[experiment] = row.Published != ""
	}
	for _, experiment := range []string{"search", "insert", "delete", "scan", "pages-read", "pages-used", "pages-mature", "width",
		"scan-mature", "search-20B", "scan-20B", "insert-20B", "delete-20B"} {
		require.True(t, published[experiment], experiment)
	}
	// 20,000 entries of 8 bytes fill 10 pages under a root, and a search reads two.
	require.Equal(t, measure.Exact("disk-optimised", 11), all["pages-used/n=20000/page=16KiB"].Series[1])
	require.Equal(t, measure.Exact("disk-optimised", 4000), all["pages-read/n=20000/page=16KiB"].Series[1])
}

func TestInterpolationComparesFewerDenseKeys(t *testing.T) {
	compared := rows(t, Knots, 0.005)["compared/dist=dense"]
	require.Less(t, compared.Series[0].Median(), compared.Series[1].Median())
	require.Equal(t, "7.1 against 19.2", compared.Published)
}

func TestTruncationComparesFewerBytes(t *testing.T) {
	all := rows(t, Columns, 0.004)
	for _, name := range []string{"address", "collated", "after-null"} {
		compared := all["compared/index="+name]
		require.Less(t, compared.Series[0].Median(), compared.Series[1].Median(), name)
	}
}

func TestScanFromDiskSpillsAndCleansUp(t *testing.T) {
	if testing.Short() {
		t.Skip("needs more keys than the least budget holds")
	}
	s := study{Config: small(t, 0.13), ctx: t.Context()}
	s.scanFromDisk()
	require.NoError(t, s.err)
	left, err := os.ReadDir(s.Dir)
	require.NoError(t, err)
	require.Empty(t, left)
	if len(s.section.Rows) == 0 {
		require.Contains(t, s.section.Notes[0], errors.ErrUnsupported.Error())
		t.Skip(s.section.Notes[0])
	}
	require.Len(t, s.section.Rows[0].Series, 2)
}
