package index

import (
	"cmp"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/internal/mem"
)

func TestRandomWritesToColdGroupsAreBuffered(t *testing.T) {
	n, writes := scaled(1_000_000), scaled(200_000)
	m := loaded(t, Options[uint64, uint64]{MemoryBudget: max(int64(2*n), mib)}, n, 2)
	model, before := maps.Collect(numbers(n, 2)), m.Stats()
	for i := range uint32(writes) {
		if k := mix(i) % uint64(2*n); i%3 == 0 {
			m.Delete(k)
			delete(model, k)
		} else {
			m.Set(k, uint64(i))
			model[k] = uint64(i)
		}
		if i%64 == 0 {
			require.LessOrEqual(t, m.Stats().MemoryBytes, max(int64(2*n), mib))
		}
	}
	if after := m.Stats(); after.GroupBytes <= 16<<10 {
		require.Less(t, int(after.Spills-before.Spills)*after.GroupBytes/writes, 600, "bytes for each write")
	}
	snapshot := m.Clone()
	defer func() { require.NoError(t, snapshot.Close()) }()
	keys := slices.Sorted(maps.Keys(model))
	for i := 0; i < len(keys); i += 997 {
		k, v, _ := m.Nth(i)
		rank, found := m.Rank(keys[i])
		require.Equal(t, []any{keys[i], model[keys[i]], i, true}, []any{k, v, rank, found})
	}
	for i := range 3000 {
		least, _, _ := m.PopMin()
		greatest, _, _ := m.PopMax()
		require.Equal(t, [2]uint64{keys[i], keys[len(keys)-1-i]}, [2]uint64{least, greatest})
	}
	require.Equal(t, 50_000, m.Range(keys[10_000], keys[60_000]).Clear())
	require.NoError(t, m.Check())
	requireEntries(t, model, snapshot)
}

func TestDeletingAtRandomGivesTheFileBack(t *testing.T) {
	n := scaled(400_000)
	m := loaded(t, Options[uint64, uint64]{MemoryBudget: mib}, n, 1)
	for _, k := range shuffled(n)[1000:] {
		m.Delete(uint64(k))
	}
	s := m.Stats()
	require.Equal(t, 1000, s.Len)
	require.Less(t, s.HotGroups+s.ColdGroups, 12)
}

// Deletes that take turns between groups are buffered, in one run at each end.
func TestDrainingBothEndsInTurn(t *testing.T) {
	const n, drained = 200_000, 4000
	m := loaded(t, Options[uint64, uint64]{MemoryBudget: mib}, n, 1)
	for k, v := range numbers(n/2, 1) { // so that the last groups spill too
		m.Set(k+n/4, v)
	}
	before := m.Stats()
	for i := range uint64(drained) {
		least, _, _ := m.Min()
		greatest, _, _ := m.Max()
		if least != i || greatest != n-1-i {
			require.Failf(t, "wrong ends", "%d and %d after %d deletes at each", least, greatest, i)
		}
		m.Delete(least)
		m.Delete(greatest)
	}
	if after := m.Stats(); after.GroupBytes <= 16<<10 {
		require.Less(t, after.HotGroups+after.ColdGroups, before.HotGroups+before.ColdGroups-3, "the runs have been flushed")
	}
	keys := slices.Collect(m.Keys())
	require.True(t, len(keys) == n-2*drained && keys[0] == drained && slices.IsSorted(keys))
	require.NoError(t, m.Check())
}

func TestClosedCloneLeavesNoLock(t *testing.T) {
	m := loaded(t, Options[uint64, uint64]{MemoryBudget: mib}, 1000, 1)
	clone := m.Clone()
	require.False(t, m.e.ReadsWords())
	require.NoError(t, clone.Close())
	require.True(t, m.e.ReadsWords())
}

func TestDroppedCloneGivesBackItsPartOfTheFile(t *testing.T) {
	const n = 150_000
	m := loaded(t, Options[uint64, uint64]{MemoryBudget: mib, MaxSpillBytes: 3 * mib}, n, 1)
	clone := m.Clone()
	require.ErrorIs(t, m.SetAll(numbers(n, 1)), ErrSpillFull)
	require.Equal(t, n, clone.Len()) // its last use
	collectUntil(t, func() bool { return m.SpillErr() == nil })
	require.NoError(t, m.SetAll(numbers(n, 1)))
}

func requireMergedScans[K cmp.Ordered, V any](t *testing.T, key func(uint32) K, value func(uint32) V) {
	t.Helper()
	m, want := mustOpen(t, Options[K, V]{MemoryBudget: mib}), New[K, V]()
	n := uint32(3 * mib / (mem.Size[K]() + mem.Size[V]()) / 2)
	for _, each := range []*Map[K, V]{m, want} {
		for i := range n {
			each.Set(key(i), value(i))
		}
		for i := range n / 16 {
			each.Set(key(2*i), value(i))
			each.Delete(key(2*i + 1))
		}
	}
	require.Positive(t, m.Stats().ColdGroups)
	require.Equal(t, slices.Collect(want.Keys()), slices.Collect(m.Keys()))
	require.Equal(t, slices.Collect(want.Values()), slices.Collect(m.Values()))
}

func TestScansMergePendingWritesOfEverySize(t *testing.T) {
	requireMergedScans(t, spread[int32], func(n uint32) [3]byte { return [3]byte{byte(n), 1, byte(n >> 8)} })
	requireMergedScans(t, spread[uint32], number)
	requireMergedScans(t, spread[int64], nothing)
	requireMergedScans(t, spread[uint64], func(n uint32) [5]uint64 { return [5]uint64{4: mix(n)} })
}
