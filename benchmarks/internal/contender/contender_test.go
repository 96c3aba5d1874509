package contender

import (
	"bytes"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/fpbtree/fpbtree/benchmarks/internal/keygen"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
)

func compare[K any](keys KeyType[K], a, b K) int {
	switch x, y := (Entry[K]{Key: a}), (Entry[K]{Key: b}); {
	case keys.less(x, y):
		return -1
	case keys.less(y, x):
		return 1
	}
	return 0
}

// matchModel checks a contender against a model, which maps positions in sorted to values.
func matchModel[K any](t *testing.T, c Contender[K], sorted []K) {
	store, err := c.Open()
	require.NoError(t, err)
	model, rng := map[int]uint64{}, keygen.NewRand(1, 0)
	entries := func(positions []int) (entries []Entry[K]) {
		for _, i := range positions {
			model[i] = rng.Uint64N(3)
			entries = append(entries, Entry[K]{sorted[i], model[i]})
		}
		return entries
	}
	store.Load(entries([]int{0, 1, 2}))
	store.Set(entries(rng.Perm(len(sorted))[:len(sorted)/2]))
	for _, i := range rng.Perm(len(sorted))[:len(sorted)/4] {
		store.Delete(sorted[i : i+1])
		delete(model, i)
	}
	if c.Updates {
		store.(Updater[K]).Add([]Entry[K]{{sorted[1], 5}, {sorted[1], 2}})
		model[1] += 7
	}
	read := func(from, length int) measure.Answer {
		listed := tally[K]{}
		for i := from; i < len(sorted) && length > 0; i++ {
			if value, found := model[i]; found {
				listed.add(sorted[i], value)
				listed.readLast()
				length--
			}
		}
		return listed.answer()
	}
	var gets, seeks measure.Answer
	for i := range sorted {
		value, found := model[i]
		gets, seeks = withLookup(gets, value, found), seeks+read(i, 7)
	}
	require.Equal(t, gets, store.Get(sorted))
	if c.Own {
		require.Equal(t, gets, store.(*Subject[K]).GetMany(sorted))
	}
	if c.Ordered {
		require.Equal(t, read(0, len(sorted)), store.Scan())
		require.Equal(t, seeks, store.Seek(sorted, 7))
	}
	require.NoError(t, store.Settle())
	require.NoError(t, store.Close())
}

func testKeyType[K any](t *testing.T, keys KeyType[K], generator *rapid.Generator[K]) {
	t.Run(keys.Name+"/encoding", rapid.MakeCheck(func(t *rapid.T) {
		a, b := generator.Draw(t, "a"), generator.Draw(t, "b")
		require.NotEmpty(t, keys.encode(nil, a))
		require.Equal(t, compare(keys, a, b), bytes.Compare(keys.encode(nil, a), keys.encode(nil, b)))
		require.Zero(t, compare(keys, a, keys.Copy(a)))
	}))

	var sorted []K
	for seed := range 600 {
		sorted = append(sorted, generator.Example(seed))
	}
	slices.SortFunc(sorted, func(a, b K) int { return compare(keys, a, b) })
	sorted = slices.CompactFunc(sorted, func(a, b K) bool { return compare(keys, a, b) == 0 })
	for _, name := range []Name{Fpbtree, Unbudgeted, Concurrent, "tidwall:2", TidwallLocked, "google:3", Builtin, Bbolt, BboltSmall, Pebble, PebbleCached} {
		if name == Builtin && keys.builtin == nil {
			continue
		}
		t.Run(keys.Name+"/"+string(name), func(t *testing.T) {
			dir := t.TempDir()
			c, err := New(name, keys, Config{Budget: 1 << 20, Dir: dir})
			require.NoError(t, err)
			matchModel(t, c, sorted)
			left, err := os.ReadDir(dir)
			require.NoError(t, err)
			assert.Empty(t, left)
		})
	}
}

func TestContendersMatchTheModel(t *testing.T) {
	awkward := func(most int) *rapid.Generator[[]byte] {
		return rapid.SliceOfN(rapid.SampledFrom([]byte{0, 1, 'a', 0xff}), 0, most)
	}
	text := func(most int) *rapid.Generator[string] {
		return rapid.Map(awkward(most), func(b []byte) string { return string(b) })
	}
	testKeyType(t, Uint64, rapid.Uint64())
	testKeyType(t, String, text(8))
	testKeyType(t, Uint32, rapid.Uint32())
	testKeyType(t, Int64, rapid.Int64())
	testKeyType(t, Float64, rapid.OneOf(rapid.Float64(), rapid.SampledFrom([]float64{math.Inf(-1), math.Copysign(0, -1), 0, math.Inf(1)})))
	testKeyType(t, Bytes, awkward(8))
	testKeyType(t, UUID, rapid.Map(rapid.SliceOfN(rapid.ByteMax(2), 16, 16), func(b []byte) [16]byte { return [16]byte(b) }))
}

func TestAnswersTellAMissFromAZero(t *testing.T) {
	assert.NotEqual(t, withLookup(0, 0, true), withLookup(0, 0, false))
}

func TestAStoreOnDiskReportsItsFirstFailure(t *testing.T) {
	c, err := New(Bbolt, String, Config{Budget: 1 << 20, Dir: t.TempDir()})
	require.NoError(t, err)
	store, err := c.Open()
	require.NoError(t, err)
	store.Set([]Entry[string]{{Key: strings.Repeat("k", 1<<16)}})
	assert.ErrorContains(t, store.Settle(), "key too large")
	assert.NoError(t, store.Close())
}
