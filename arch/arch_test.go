package arch

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestUnknownLineSizeFallsBack(t *testing.T) {
	for reported, want := range map[int]int{-1: 64, 0: 64, 48: 64, 4096: 64, 32: 32, 128: 128, 256: 256} {
		require.Equal(t, want, usableLineSize(reported), "reported %d", reported)
	}
}

func TestNodeLinesIsTheWidestNearTheLeastCost(t *testing.T) {
	for _, line := range []int{32, 64, 128, 256} {
		for _, entry := range []int{4, 8, 16, 40, 136} {
			chosen := NodeLines(line, entry)
			cost := searchCost(chosen, line, entry)
			widerIsDear := chosen == MaxNodeLines
			for w := 1; w <= MaxNodeLines; w *= 2 {
				require.LessOrEqual(t, cost, searchCost(w, line, entry)*tolerance)
				widerIsDear = widerIsDear || searchCost(2*chosen, line, entry) > searchCost(w, line, entry)*tolerance
			}
			require.True(t, widerIsDear, "line %d, entry %d", line, entry)
		}
	}
}

func TestGroupsAreWholePages(t *testing.T) {
	for _, wanted := range []int{0, 1, 5000, 1 << 20} {
		got := GroupBytes(3072, wanted)
		require.Zero(t, got%os.Getpagesize())
		require.GreaterOrEqual(t, got, max(wanted, 2*3072))
	}
}
