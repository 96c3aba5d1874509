package keyenc

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/fpbtree/fpbtree/internal/allocs"
)

func TestVerbatimKeysAreStringsAndBytes(t *testing.T) {
	type octet uint8
	assert.True(t, planFor[string](t).Verbatim())
	assert.True(t, planFor[path](t).Verbatim())
	assert.True(t, planFor[blob](t).Verbatim())
	assert.True(t, planFor[[]octet](t).Verbatim())
	assert.True(t, planFor[digest](t).Verbatim())
	assert.True(t, planFor[[0]byte](t).Verbatim())

	assert.False(t, planFor[uint8](t).Verbatim())
	assert.False(t, planFor[[]int8](t).Verbatim())
	assert.False(t, planFor[[1]string](t).Verbatim())
	assert.False(t, planFor[[]blob](t).Verbatim())
	assert.False(t, planFor[time.Time](t).Verbatim())
	assert.False(t, planFor[struct{ ID digest }](t).Verbatim())
}

func TestSlicesSortAsSlicesCompare(t *testing.T) {
	plan := planFor[[]string](t)
	lists := rapid.SliceOfN(rapid.SampledFrom([]string{"", "\x00", "\x01", "a", "ab"}), 0, 4)
	rapid.Check(t, func(t *rapid.T) {
		a, b := lists.Draw(t, "a"), lists.Draw(t, "b")
		require.Equal(t, slices.Compare(a, b), bytes.Compare(plan.Append(nil, a), plan.Append(nil, b)))
	})
	assert.Equal(t, hexOf(t, []int(nil)), hexOf(t, []int{}))
	assert.Nil(t, roundTrip(t, []int{}))
}

func inPrefix[K any](t *testing.T, prefix, k K) bool {
	plan := planFor[K](t)
	start, err := plan.AppendPrefix(nil, prefix)
	require.NoError(t, err)
	return bytes.HasPrefix(plan.Append(nil, k), start)
}

func TestDocumentedPrefixes(t *testing.T) {
	type release struct {
		Name    string
		Version []int
	}
	assert.True(t, inPrefix(t, []string{"usr", "lib"}, []string{"usr", "lib", "go"}))
	assert.False(t, inPrefix(t, []string{"usr", "lib"}, []string{"usr", "lib64"}))
	assert.True(t, inPrefix(t, [2]string{"usr", "lib"}, [2]string{"usr", "lib64"}))
	assert.False(t, inPrefix(t, [2]string{"usr", "lib"}, [2]string{"usr2", "lib"}))
	assert.True(t, inPrefix(t, release{"go", []int{1}}, release{"go", []int{1, 25}}))
	assert.False(t, inPrefix(t, release{"go", []int{1}}, release{"gopls", []int{1}}))
}

func TestDecodedSlicesShareNothing(t *testing.T) {
	decoded := roundTrip(t, [][]int8{{1}, {2, 3}})
	decoded[0] = append(decoded[0], 9)
	assert.Equal(t, [][]int8{{1, 9}, {2, 3}}, decoded)
}

func TestDecodeAllocatesOnceForASlice(t *testing.T) {
	plan := planFor[[]string](t)
	encoded := string(plan.Append(nil, strings.Fields(strings.Repeat("word ", 100))))
	assert.Equal(t, 1, allocs.Count(10, func() { _, _ = plan.Decode(encoded) }))
}

func TestMalformedListsAreRefused(t *testing.T) {
	plan := planFor[[]string](t)
	for _, src := range []string{"", "\x02", "\x01", "\x01a", "\x01a\x00", "\x01a\x00\x02", "\x01\x01\x03\x00\x00", "\x00\x00"} {
		_, err := plan.Decode(src)
		assert.Error(t, err, "%q", src)
	}
	_, err := planFor[[]bool](t).Decode("\x01\x02\x00")
	assert.Error(t, err)

	// Each mark claims an element of a megabyte.
	large, marks := planFor[[][1 << 20]byte](t).encoding.columns, strings.Repeat("\x01", 1000)
	assert.Zero(t, allocs.Count(1, func() {
		if _, _, ok := cutList(marks, &large[0]); ok {
			t.Error("a list with no end was decoded")
		}
	}))
}
