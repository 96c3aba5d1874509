package index

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/internal/allocs"
	"github.com/fpbtree/fpbtree/spill/osmem"
)

// These tests count memory, probes and allocations, which do not depend on a clock.

func bytesPerEntry[K, V any](m *Map[K, V]) float64 {
	return float64(m.Stats().MemoryBytes) / float64(m.Len())
}

func TestMemoryPerEntry(t *testing.T) {
	const n = 300_000
	random, ascending, descending, set := New[uint64, uint64](), New[uint64, uint64](), New[uint64, uint64](), New[uint32, struct{}]()
	for i := range uint32(n) {
		random.Set(mix(i), 0)
		ascending.Set(uint64(i), 0)
		descending.Set(uint64(n-i), 0)
		set.Set(i, struct{}{})
	}
	require.Less(t, bytesPerEntry(random), 24.0)
	require.Less(t, bytesPerEntry(ascending), 18.0)
	require.Less(t, bytesPerEntry(descending), 18.0)
	require.Less(t, bytesPerEntry(set), 4.5)
	half := loaded(t, Options[uint64, uint64]{Tuning: Tuning{LoadFill: 0.5}}, n, 1)
	require.InDelta(t, 2*bytesPerEntry(ascending), bytesPerEntry(half), 2)

	for i := range uint32(n * 9 / 10) {
		random.Delete(mix(i))
	}
	require.Less(t, bytesPerEntry(random), 56.0)
	require.NoError(t, random.Check())
}

func TestSmallMapIsOneNode(t *testing.T) {
	numeric, textual := loaded(t, Options[uint64, uint64]{}, 10, 1).Stats(), New[string, int]()
	for i := range 10 {
		textual.Set(fmt.Sprint("key", i), i)
	}
	for _, s := range []Stats{numeric, textual.Stats()} {
		require.LessOrEqual(t, s.MemoryBytes, int64(s.NodeBytes+1024))
	}
}

func TestNoAllocations(t *testing.T) {
	if !osmem.OffHeap {
		t.Skip("under the race detector sync.Pool drops what it is given")
	}
	type columns struct {
		A, B string
		C    int
	}
	var (
		numeric = loaded(t, Options[uint64, uint64]{}, 5000, 2)
		cold    = loaded(t, Options[uint64, uint64]{MemoryBudget: mib, Concurrent: true}, 100_000, 1)
		strs    Map[string, int]
		slices  Map[[]byte, int]
		arrays  Map[[16]byte, int]
		rows    Map[columns, int]
		key     = []byte(longText(3000))
		long    = string(key)
	)
	strs.Set(long, 1)
	slices.Set(key, 1)
	arrays.Set([16]byte{1}, 1)
	rows.Set(columns{long, "b", 1}, 1)
	require.Zero(t, allocs.Count(100, func() {
		numeric.Delete(500)
		numeric.Set(500, 1)
		numeric.Set(500, 2)
		numeric.Get(500)
		cold.Get(7)
		strs.Get(long)
		slices.Get(key)
		arrays.Get([16]byte{1})
		rows.Get(columns{long, "b", 1})
	}))
}

// workOf sums the traces of some of the keys of a map that was filled in random order.
func workOf[K any](t *testing.T, tuning Tuning, n int, key func(i int) K) (sum Trace) {
	m := mustOpen(t, Options[K, uint64]{Tuning: tuning})
	for _, i := range shuffled(n) {
		m.Set(key(i), 0)
	}
	for i := 0; i < n; i += 37 {
		trace := m.Explain(key(i))
		sum.Probes += trace.Probes
		sum.BytesCompared += trace.BytesCompared
	}
	return sum
}

func TestSearchesSaveWork(t *testing.T) {
	if testing.Short() {
		t.Skip("builds large maps")
	}
	probes := func(key func(int) uint64) float64 {
		const n = 1_000_000 // with far fewer, the root is too small to interpolate
		return float64(workOf(t, Tuning{}, n, key).Probes) / float64(workOf(t, Tuning{NoInterpolation: true}, n, key).Probes)
	}
	require.Less(t, probes(func(i int) uint64 { return uint64(i) }), 0.45)
	require.Less(t, probes(func(i int) uint64 { return mix(uint32(i)) }), 0.7)
	require.Less(t, probes(func(i int) uint64 { return uint64(math.Pow(float64(mix(uint32(i)))/(1<<64), 4) * (1 << 63)) }), 1.05)

	path := func(i int) string { return fmt.Sprintf("/srv/tenant-%02d/objects/%03d/part-%d", i/9000, i/70%200, i) }
	const paths = 200_000
	require.Less(t, 2*workOf(t, Tuning{}, paths, path).BytesCompared, workOf(t, Tuning{NoPrefixSkip: true}, paths, path).BytesCompared)
}

func TestEveryWidthAndGroupSize(t *testing.T) {
	defer func(actual int) { lineBytes = actual }(lineBytes)
	for _, lineBytes = range []int{32, 64, 128, 256} {
		for lines := 1; lines <= 64; lines += 1 + lines/scaled(12) {
			tuning := Tuning{NodeLines: lines, GroupBytes: []int{0, 1, 100_000, mib}[lines%4]}
			words, strs := mustOpen(t, Options[uint32, struct{}]{Tuning: tuning}), mustOpen(t, Options[string, uint8]{Tuning: tuning})
			for n := range uint32(1500) {
				words.Set(uint32(mix(n)), struct{}{})
				strs.Set(text(n), 0)
			}
			require.NoError(t, words.Check())
			require.NoError(t, strs.Check())
			s := words.Stats()
			require.Zero(t, s.NodeBytes%lineBytes)
			require.Equal(t, max(lines, (s.GroupBytes/512+lineBytes-1)/lineBytes), s.NodeBytes/lineBytes)
		}
	}
}
