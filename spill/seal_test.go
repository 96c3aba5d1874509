package spill

import (
	"encoding/binary"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/internal/fault"
)

const stampAt = 8

func storedStamp(table *Table, g Group) uint32 {
	return binary.LittleEndian.Uint32(bytesOf(table, g)[stampAt:])
}

func storeStamp(_ Group, _ Class, bytes []byte, stamp uint32) {
	binary.LittleEndian.PutUint32(bytes[stampAt:], stamp)
}

func TestColdGroupsCarryFreshStamps(t *testing.T) {
	table, file := openSpied(t, 64)
	table.pool.lastStamp = math.MaxUint32 - 10
	classes, seen := map[Group]Class{}, map[uint32]bool{0: true}
	table.SetSealer(func(g Group, class Class, bytes []byte, stamp uint32) {
		require.False(t, seen[stamp])
		seen[stamp], classes[g] = true, class
		storeStamp(g, class, bytes, stamp)
	})
	blob := table.Alloc(Blob, testGroupBytes)
	groups := fill(table, 600)
	require.Equal(t, Blob, classes[blob])

	written := file.writes
	freeAll(table, groups[:400])
	require.Greater(t, file.writes, written, "compaction has moved groups")
	groups = groups[400:]
	clone := table.Clone()
	clone.Writable(groups[0])
	require.Zero(t, clone.Stamp(groups[0]))
	fill(&clone, 200)
	require.NotEqual(t, table.Stamp(groups[0]), clone.Stamp(groups[0]))
	for _, each := range []*Table{table, &clone} {
		requireIntact(t, each, groups)
		for _, g := range groups {
			require.True(t, each.IsCold(g))
			require.Equal(t, each.Stamp(g), storedStamp(each, g))
		}
	}
	require.NoError(t, clone.Close())
}

func TestLostWriteLeavesTheWrongStamp(t *testing.T) {
	table, file := openSpied(t, 64)
	table.SetSealer(storeStamp)
	g := fill(table, 200)[0]
	table.Writable(g)
	file.onWrite = func([]byte) bool { return true }
	for !table.IsCold(g) {
		fill(table, 1)
	}
	require.NotEqual(t, table.Stamp(g), storedStamp(table, g))
	require.ErrorIs(t, table.Attempt(func() { table.Writable(g) }), fault.ErrCorrupt)
}
