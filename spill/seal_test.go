package spill

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/internal/fault"
)

func TestEachBlockIsVerifiedAlone(t *testing.T) {
	for _, d := range []Division{WholeUnits(73), WholeUnits(2048), FineUnits(512), FineUnits(1088), FineUnits(2048), FineUnits(4160), FineUnits(8192)} {
		table, _ := openSpied(t, 64)
		g := table.Alloc(Data, testGroupBytes)
		table.Divide(g, d)
		_, _ = rand.NewChaCha8([32]byte{}).Read(bytesOf(table, g))
		for !table.IsCold(g) {
			fill(table, 1)
		}
		size := d.unitBytes()
		unit := slices.Clone(bytesOf(table, g)[size:][:size])
		passes := func(offset int, blocks Blocks) bool {
			return table.Attempt(func() { table.Verify(g, offset, &unit[0], blocks) }) == nil
		}
		require.True(t, passes(size, AllBlocks))
		require.False(t, passes(0, 1), "a unit in the wrong place")
		sumsAt := size - d.Reserved()
		for i := range size {
			damaged := d.Covering(i, i+1)
			if i >= sumsAt {
				damaged = 1 << ((i - sumsAt) / SumBytes)
			}
			unit[i] ^= 1 << (i % 8)
			require.True(t, !passes(size, damaged) && !passes(size, AllBlocks) && passes(size, ^damaged), "byte %d of %d", i, size)
			unit[i] ^= 1 << (i % 8)
		}
		clear(unit)
		require.False(t, passes(size, 1), "zeros")
	}
}

func TestSealsOutlastCompactionAndClones(t *testing.T) {
	table, file := openSpied(t, 64)
	table.pool.lastStamp = math.MaxUint32 - 10
	groups := fill(table, 600)
	stamps := map[uint32]bool{0: true}
	for _, g := range groups[:500] {
		require.False(t, stamps[table.entry(g).stamp])
		stamps[table.entry(g).stamp] = true
	}

	written := file.writes
	freeAll(table, groups[:400])
	require.Greater(t, file.writes, written, "compaction has moved groups")
	groups = groups[400:]
	clone := table.Clone()
	clone.Writable(groups[0])
	fill(&clone, 200)
	require.True(t, table.IsCold(groups[0]) && clone.IsCold(groups[0]))
	requireIntact(t, table, groups)
	requireIntact(t, &clone, groups)
	require.NoError(t, clone.Close())
}

func TestLostWriteFailsEvenIfNothingHadChanged(t *testing.T) {
	table, file := openSpied(t, 64)
	g := fill(table, 200)[0]
	former := slices.Clone(bytesOf(table, g))
	table.Writable(g)
	file.onWrite = func([]byte) bool { return true }
	for !table.IsCold(g) {
		fill(table, 1)
	}
	require.ErrorIs(t, table.Attempt(func() { table.Verify(g, 0, &former[0], AllBlocks) }), fault.ErrCorrupt)
	require.ErrorIs(t, table.Attempt(func() { table.Writable(g) }), fault.ErrCorrupt)
}
