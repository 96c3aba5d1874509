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

// The widths decide every layout, so a change to the model must show here.
func TestNodeLines(t *testing.T) {
	entryBytes := []int{4, 8, 16, 34, 136}
	for line, want := range map[int][]int{
		32:  {32, 64, 64, 64, 64},
		64:  {16, 32, 32, 32, 32},
		128: {8, 16, 16, 16, 16},
		256: {4, 4, 8, 8, 8},
	} {
		var got []int
		for _, entry := range entryBytes {
			got = append(got, NodeLines(line, entry))
		}
		require.Equal(t, want, got, "lines of %d bytes", line)
	}
}

func TestGroupsAreWholePages(t *testing.T) {
	for _, wanted := range []int{0, 1, 5000, 1 << 20} {
		got := GroupBytes(3072, wanted)
		require.Zero(t, got%os.Getpagesize())
		require.GreaterOrEqual(t, got, max(wanted, 2*3072))
	}
}
