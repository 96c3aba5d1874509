package index

import (
	"cmp"
	"iter"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

const mib = 1 << 20

func mustOpen[K, V any](t *testing.T, opts Options[K, V]) *Map[K, V] {
	t.Helper()
	if opts.MemoryBudget > 0 && opts.SpillDir == "" {
		opts.SpillDir = t.TempDir()
	}
	m, err := Open(opts)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, m.Close()) })
	return m
}

// eachStorage runs a test in memory and under the smallest budget.
func eachStorage(t *testing.T, test func(t *testing.T, budget int64)) {
	t.Run("in memory", func(t *testing.T) { test(t, 0) })
	t.Run("spilling", func(t *testing.T) { test(t, mib) })
}

// numbers yields n keys, stride apart from 0, each with valueOf it.
func numbers(n, stride int) iter.Seq2[uint64, uint64] {
	return func(yield func(uint64, uint64) bool) {
		for i := range n {
			if k := uint64(i * stride); !yield(k, valueOf(k)) {
				return
			}
		}
	}
}

func valueOf(k uint64) uint64 { return k*31 + 7 }

// loaded returns a map of numbers.
func loaded(t *testing.T, opts Options[uint64, uint64], n, stride int) *Map[uint64, uint64] {
	t.Helper()
	m := mustOpen(t, opts)
	require.NoError(t, m.SetAll(numbers(n, stride)))
	return m
}

func shuffled(n int) []int { return rand.New(rand.NewPCG(1, 2)).Perm(n) }

// requireEntries checks that a map holds exactly what a built-in one does.
func requireEntries[K cmp.Ordered, V comparable](t *testing.T, want map[K]V, m *Map[K, V]) {
	t.Helper()
	require.NoError(t, m.Check())
	seen := 0
	for k, v := range m.All() {
		if expected, ok := want[k]; !ok || expected != v {
			require.Failf(t, "wrong entry", "key %v, present in the model: %v", k, ok)
		}
		seen++
	}
	require.Equal(t, len(want), seen)
	require.Equal(t, len(want), m.Len())
}

// scaled returns n, or a part of it under -short.
func scaled(n int) int {
	if testing.Short() {
		return n / 4
	}
	return n
}
