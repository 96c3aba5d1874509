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

// A model is a sorted slice.
type model[K any] struct {
	keys    KeyType[K]
	entries []Entry[K]
}

func (m *model[K]) find(key K) (int, bool) {
	return slices.BinarySearchFunc(m.entries, key, func(e Entry[K], key K) int { return compare(m.keys, e.Key, key) })
}

func compare[K any](keys KeyType[K], a, b K) int {
	switch {
	case keys.Less(a, b):
		return -1
	case keys.Less(b, a):
		return 1
	}
	return 0
}

func (m *model[K]) read(from, length int) measure.Answer {
	t := tally[K]{}
	for _, entry := range m.entries[from:min(from+length, len(m.entries))] {
		if t.add(entry.Key, entry.Value); m.keys.text {
			t.readLast()
		}
	}
	return t.answer()
}

func (m *model[K]) mix(ops []Op[K]) (answer measure.Answer) {
	for _, op := range ops {
		i, found := m.find(op.Key)
		var old uint64
		if found {
			old = m.entries[i].Value
		}
		switch op.Kind {
		case OpGet:
			answer = withLookup(answer, old, found)
		case OpScan:
			answer += m.read(i, int(op.Length))
		case OpAdd:
			op.Value += old
			fallthrough
		case OpSet:
			if !found {
				m.entries = slices.Insert(m.entries, i, op.Entry)
			}
			m.entries[i].Value = op.Value
		}
	}
	return answer
}

func (m *model[K]) each(kind OpKind, entries []Entry[K]) measure.Answer {
	ops := make([]Op[K], len(entries))
	for i, entry := range entries {
		ops[i] = Op[K]{entry, kind, seekLength}
	}
	return m.mix(ops)
}

const seekLength = 7

func matchModel[K any](t *testing.T, c Contender[K], keys KeyType[K], sorted []K) {
	store, err := c.Open()
	require.NoError(t, err)
	m, rng := &model[K]{keys: keys}, keygen.NewRand(1, 0)
	for _, key := range sorted[:len(sorted)/2] {
		m.entries = append(m.entries, Entry[K]{key, rng.Uint64()})
	}
	store.Load(m.entries)
	draw := func() (entries []Entry[K], drawn []K) {
		for range getManyBatch + 9 {
			key := keys.Copy(sorted[rng.IntN(len(sorted))])
			entries, drawn = append(entries, Entry[K]{key, rng.Uint64N(3)}), append(drawn, key)
		}
		return entries, drawn
	}
	for range 3 {
		entries, _ := draw()
		store.Set(entries)
		m.each(OpSet, entries)

		_, victims := draw()
		store.Delete(victims)
		for _, key := range victims {
			if i, found := m.find(key); found {
				m.entries = slices.Delete(m.entries, i, i+1)
			}
		}

		entries, drawn := draw()
		kinds := []OpKind{OpGet, OpSet, OpAdd}
		require.Equal(t, m.each(OpGet, entries), store.Get(drawn))
		require.Equal(t, m.each(OpGet, entries), store.GetMany(drawn))
		if c.Clones {
			require.Equal(t, m.each(OpGet, entries), store.(Cloner[K]).CloneAndSet(entries))
		}
		if c.Ordered {
			kinds = append(kinds, OpScan)
			require.Equal(t, m.read(0, len(m.entries)), store.Scan())
			require.Equal(t, m.each(OpScan, entries), store.Seek(drawn, seekLength))
			opaque := Opaque(store)[0]
			require.Equal(t, m.read(0, len(m.entries)), opaque.Scan())
			require.Equal(t, m.each(OpScan, entries), opaque.Seek(drawn, seekLength))
		}
		ops := make([]Op[K], len(entries))
		for i, entry := range entries {
			ops[i] = Op[K]{entry, kinds[rng.IntN(len(kinds))], uint8(1 + rng.IntN(20))}
		}
		require.Equal(t, m.mix(ops), store.Mix(ops))
		require.NoError(t, store.Settle())
	}
	if !c.OnDisk {
		store.(Renewer).Renew()
		require.Zero(t, store.Get(sorted), "a renewed store is empty")
	}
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
			matchModel(t, c, keys, sorted)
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
	testKeyType(t, Rows, rapid.Map(rapid.SliceOfN(text(2), 0, RowColumns), NewRow))
	if testing.Short() {
		return
	}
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

func TestRefusals(t *testing.T) {
	for name, want := range map[Name]string{
		"btree":     "unknown contender",
		"tidwall:1": "from 2 to",
		"google:x":  "from 2 to",
		"builtin:8": "has no degree",
		Builtin:     "cannot hold bytes keys",
		Pebble:      "only under a budget",
	} {
		_, err := New(name, Bytes, Config{})
		assert.ErrorContains(t, err, want)
	}
}
