package index

import (
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/spill/spilltest"
)

// leastFile returns the size below which a spill file cannot shrink, unless it is empty.
func leastFile(s Stats, pinned bool) int64 {
	const firstSegmentGroups = 256
	if pinned {
		return firstSegmentGroups * int64(s.GroupBytes)
	}
	return 0
}

func TestBudgetHoldsThroughout(t *testing.T) {
	spilltest.EachSystem(t, func(t *testing.T, pinned bool) {
		n := scaled(400_000)
		m := mustOpen(t, Options[uint64, uint64]{MemoryBudget: mib})
		require.NoError(t, m.SetAll(numbers(n, 2)))
		for i := range uint32(n / 40) {
			m.Set(mix(i)%uint64(n)*2+1, 0)
			if s := m.Stats(); s.MemoryBytes > mib {
				require.Fail(t, "over budget", "%+v", s)
			}
		}
		before := m.Stats()
		require.Positive(t, before.Promotions)
		for k := uint64(0); k < uint64(n); k += 101 {
			require.LessOrEqual(t, m.Explain(k).ColdGroups, 1, "inner groups stay hot while they fit")
		}
		require.Equal(t, before, m.Stats(), "reads change nothing")

		m.Range(0, uint64(n)*19/10).Clear()
		require.LessOrEqual(t, m.Stats().SpillBytes, max(before.SpillBytes/4+mib/2, leastFile(before, pinned)))
		require.NoError(t, m.Check())
		m.Clear()
		require.Less(t, m.Stats().MemoryBytes, int64(4096))
		require.Zero(t, m.Stats().SpillBytes)
	})
}

func TestInnerGroupsSpillWhenTheyDoNotFit(t *testing.T) {
	const n = 600_000
	m := loaded(t, Options[uint64, uint64]{MemoryBudget: mib, Tuning: Tuning{NodeLines: 1}}, n, 1)
	require.LessOrEqual(t, m.Stats().MemoryBytes, int64(mib))
	underColdParents := 0
	for k := uint64(0); k < n; k += n / 100 {
		if m.Explain(k).ColdGroups > 1 {
			underColdParents++
		}
	}
	require.Greater(t, underColdParents, 20)
	require.Equal(t, n/2, m.Range(n/4, n/4*3).Clear())
	require.NoError(t, m.Check())
}

func TestMaxSpillBytes(t *testing.T) {
	m := mustOpen(t, Options[uint64, uint64]{MemoryBudget: mib, MaxSpillBytes: mib + 1000})
	require.ErrorIs(t, m.SetAll(numbers(1_000_000, 1)), ErrSpillFull)
	require.ErrorContains(t, m.SpillErr(), "MaxSpillBytes")
	n := m.Len()
	model := maps.Collect(numbers(n, 1))
	requireEntries(t, model, m)
	require.LessOrEqual(t, m.Stats().MemoryBytes, int64(mib))

	_, _, err := m.TrySet(5, valueOf(5))
	require.NoError(t, err, "an overwrite needs no more room")
	for k := uint64(n); k < uint64(n)+20_000; k++ {
		m.Set(k, 1)
		model[k] = 1
	}
	require.Greater(t, m.Stats().MemoryBytes, int64(mib))
	require.LessOrEqual(t, m.Stats().SpillBytes, int64(mib+1000))
	requireEntries(t, model, m)

	m.Below(uint64(n)).Clear()
	require.NoError(t, m.SpillErr())
	require.LessOrEqual(t, m.Stats().MemoryBytes, int64(mib))
}

func TestTablesThatOutgrowTheBudget(t *testing.T) {
	m, err := open(&Options[int, string]{MemoryBudget: 5 * int64(max(os.Getpagesize(), 16<<10)), SpillDir: t.TempDir()}, nil)
	require.NoError(t, err)
	defer func() { require.NoError(t, m.Close()) }()
	value := strings.Repeat("v", 100_000)
	for k := 0; err == nil; k++ {
		_, _, err = m.TrySet(k, value)
	}
	require.ErrorIs(t, err, ErrSpillFull)
	require.ErrorContains(t, err, "tables fill MemoryBudget")
	require.NoError(t, m.Check())

	m.Above(0).Clear()
	require.NoError(t, m.SpillErr(), "the tables shrink with the data")
}

// collectUntil runs collections until their cleanups have made the condition true.
func collectUntil(t *testing.T, condition func() bool) {
	require.Eventually(t, func() bool {
		runtime.GC()
		return condition()
	}, time.Minute, time.Millisecond)
}

func TestDroppedClonesGiveBackTheirTables(t *testing.T) {
	m := loaded(t, Options[uint64, uint64]{MemoryBudget: mib}, 300_000, 1)
	for i := range uint32(500) {
		m.Clone()
		m.Set(mix(i)%300_000, 0)
	}
	collectUntil(t, func() bool { return m.SpillErr() == nil && m.Stats().MemoryBytes <= mib })
}

func TestMapsShareASpillDirAndLeaveNothing(t *testing.T) {
	dir := t.TempDir() + "/made/if/missing"
	var all []*Map[uint64, uint64]
	for stride := 1; stride <= 3; stride++ {
		all = append(all, loaded(t, Options[uint64, uint64]{MemoryBudget: mib, SpillDir: dir}, 80_000, stride))
	}
	for i, m := range all {
		requireEntries(t, maps.Collect(numbers(80_000, i+1)), m)
		require.NoError(t, m.Close())
	}
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Empty(t, left)
}

func TestClonesShareGroupsAndGiveThemBack(t *testing.T) {
	const n = 200_000
	m := loaded(t, Options[uint64, uint64]{MemoryBudget: mib}, n, 1)
	before := m.Stats()
	closed, dropped := m.Clone(), m.Clone()
	require.Equal(t, before.Promotions, m.Stats().Promotions)
	require.Equal(t, before.SpillBytes, closed.Stats().SpillBytes)
	for k := uint64(0); k < n; k += 100 { // several to a group, so that each is copied
		closed.Set(k, 1)
		dropped.Set(k, 2)
	}
	require.Greater(t, m.Stats().SpillBytes, 2*before.SpillBytes)
	require.LessOrEqual(t, m.Stats().MemoryBytes, int64(mib))
	require.NoError(t, closed.Close())
	collectUntil(t, func() bool { return m.Stats().SpillBytes < before.SpillBytes*2 })

	survivor := m.Clone()
	require.NoError(t, m.Close())
	requireEntries(t, maps.Collect(numbers(n, 1)), survivor)
	require.NoError(t, survivor.Close())
}

func TestThousandsOfKeysShareALongPrefix(t *testing.T) {
	eachStorage(t, func(t *testing.T, budget int64) {
		m, model := mustOpen(t, Options[string, int]{MemoryBudget: budget}), map[string]int{}
		for _, i := range shuffled(scaled(4000)) {
			key := fmt.Sprint(strings.Repeat("p", 4000), i)
			m.Set(key, i)
			model[key] = i
		}
		requireEntries(t, model, m)
		require.Equal(t, slices.Sorted(maps.Keys(model)), slices.Collect(m.Keys()))
	})
}

func TestUpdateOfAPlainMapMayUseAClone(t *testing.T) {
	const n = 20_000
	for _, k := range []uint64{500, 501} { // present, and absent
		m := loaded(t, Options[uint64, uint64]{MemoryBudget: mib}, n, 2)
		model, clone := maps.Collect(numbers(n, 2)), m.Clone()
		for round := range uint64(4) {
			m.Update(k, func(v uint64, _ bool) (uint64, bool) {
				require.Equal(t, model[k], v)
				require.True(t, m.Contains(0) && clone.Contains(0))
				clone.Clear()
				require.NoError(t, clone.SetAll(numbers(200_000, 1))) // which spills m's groups
				return round, true
			})
			model[k] = round
			requireEntries(t, model, m)
		}
		require.PanicsWithValue(t, "callback", func() { m.Update(k, func(uint64, bool) (uint64, bool) { panic("callback") }) })
		m.Update(k, func(uint64, bool) (uint64, bool) { return 0, clone.Close() != nil })
		delete(model, k)
		requireEntries(t, model, m)
	}
}
