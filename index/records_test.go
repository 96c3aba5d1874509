package index

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/spill/spilltest"
)

func paddedNumber(i, length int) string {
	return fmt.Sprintf("%08d", i) + strings.Repeat("x", length-8)
}

func spaceOf(m *Map[string, string]) int64 { return m.Stats().MemoryBytes + m.Stats().SpillBytes }

func requireAtMostThriceAFreshCopy(t *testing.T, m *Map[string, string], budget int64, pinned bool) {
	t.Helper()
	fresh := mustOpen(t, Options[string, string]{MemoryBudget: budget})
	require.NoError(t, fresh.SetAll(m.All()))
	most := 3 * spaceOf(fresh)
	if budget > 0 && pinned { // each segment doubles the file
		most = max(2*most, most+leastFile(m.Stats(), pinned))
	}
	require.LessOrEqual(t, spaceOf(m), most)
}

func TestScatteredDeletesGiveRecordsBack(t *testing.T) {
	spilltest.EachSystem(t, func(t *testing.T, pinned bool) {
		n := scaled(60_000)
		m, model := mustOpen(t, Options[string, string]{MemoryBudget: mib}), map[string]string{}
		for i := range n {
			model[paddedNumber(i, 8)] = paddedNumber(i, 300)
			m.Set(paddedNumber(i, 8), paddedNumber(i, 300))
		}
		for step, i := range shuffled(n)[:n*9/10] {
			m.Delete(paddedNumber(i, 8))
			delete(model, paddedNumber(i, 8))
			if step%(n/10) == n/10-1 {
				requireAtMostThriceAFreshCopy(t, m, mib, pinned)
			}
		}
		requireEntries(t, model, m)
	})
}

// The keys differ only at their ends, so the separators have records too.
func TestLongKeysAreRepackedBesideAClone(t *testing.T) {
	spilltest.EachSystem(t, func(t *testing.T, pinned bool) {
		eachStorage(t, func(t *testing.T, budget int64) {
			const n = 6000
			key := func(i int) string { return strings.Repeat("k", 700) + paddedNumber(i, 8) }
			m, model := mustOpen(t, Options[string, string]{MemoryBudget: budget}), map[string]string{}
			for i := range n {
				model[key(i)] = paddedNumber(i, 8+i%2*200)
				m.Set(key(i), model[key(i)])
			}
			clone, cloneModel := m.Clone(), maps.Clone(model)
			for _, i := range shuffled(n)[:n*9/10] {
				m.Delete(key(i))
				delete(model, key(i))
			}
			requireEntries(t, cloneModel, clone)
			require.NoError(t, clone.Close())
			requireEntries(t, model, m)
			requireAtMostThriceAFreshCopy(t, m, budget, pinned)
		})
	})
}

func TestOverwritesReuseAFileAtItsLimit(t *testing.T) {
	const n = 8000
	m, model := mustOpen(t, Options[string, string]{MemoryBudget: mib, MaxSpillBytes: 4 * mib}), map[string]string{}
	r := rand.New(rand.NewPCG(6, 6))
	for step := range 5 * n {
		key, value := paddedNumber(r.IntN(n), 8), paddedNumber(step, 300)
		_, _, err := m.TrySet(key, value)
		require.NoError(t, err, step)
		model[key] = value
	}
	requireEntries(t, model, m)
}
