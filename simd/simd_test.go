package simd

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func checkBelow[W int32 | int64](t *testing.T, words *rapid.Generator[W], search func(*W, int, W, *byte, int) int) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(0, 200).Draw(t, "n")
		keys := rapid.SliceOfN(words, n+1, n+1).Draw(t, "keys")
		slices.Sort(keys[:n]) // the last one is out of bounds and must not count
		lines := make([]byte, 300)
		Prefetch(lines)
		for _, stored := range keys {
			for _, key := range []W{stored - 1, stored, stored + 1} {
				want, _ := slices.BinarySearch(keys[:n], key)
				require.Equal(t, want, search(&keys[0], n, key, &lines[0], n))
			}
		}
	})
}

func TestBelowEqualsBinarySearch(t *testing.T) {
	checkBelow(t, rapid.Int64(), Below64)
	checkBelow(t, rapid.Int32(), Below32)
	checkBelow(t, rapid.Int64(), portable64)
	checkBelow(t, rapid.Int32(), portable32)
}
