package tree

import (
	"fmt"
	"math/bits"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/internal/fault"
	"github.com/fpbtree/fpbtree/internal/mem"
	"github.com/fpbtree/fpbtree/node"
	"github.com/fpbtree/fpbtree/spill"
	"github.com/fpbtree/fpbtree/spill/osmem"
)

func numberedKey(t *Tree, number int) node.Key {
	if t.words() {
		return node.Key{Word: int64(number)}
	}
	return node.Key{Bytes: fmt.Appendf(nil, "key %07d", number)}
}

// budgeted returns a tree with leaves of 2 KiB and the keys below a number, and its file.
func budgeted(t *testing.T, spec Spec, budget spill.Budget, entries int) (tree *Tree, file osmem.File) {
	spec.LineBytes, spec.NodeLines, spec.ValueType, spec.Budgeted = 64, 32, mem.NewType(mem.Of[uint64]{}), true
	g := NewGeometry(spec)
	if g.GroupBytes() > 16<<10 {
		t.Skip("with pages this large, the tree has too few groups")
	}
	osmem.Intercept = func(f osmem.File) osmem.File {
		file = f
		return f
	}
	defer func() { osmem.Intercept = nil }()
	budget.Dir = t.TempDir()
	table, err := spill.OpenTable(g.GroupBytes(), budget)
	require.NoError(t, err)
	tree = new(Tree)
	tree.InitBudgeted(g, table, false)
	t.Cleanup(func() { require.NoError(t, tree.Table.Close()) })
	putNumbers(tree, 0, entries)
	return tree, file
}

func putNumbers(t *Tree, from, to int) {
	for number := from; number < to; number++ {
		e, _ := t.Put(numberedKey(t, number), Full)
		*mem.Cast[int64](e.Payload) = int64(number)
		t.Trim()
	}
}

func TestFailedPlacementLeavesAValidTree(t *testing.T) {
	const entries, kept = 70_000, 20_000
	tree, _ := budgeted(t, Spec{Keys: node.Word64}, spill.Budget{MemoryBytes: 128 << 10, FileBytes: 1}, entries)
	requireEntries := func(want int) {
		require.NoError(t, tree.Table.Attempt(func() { tree.Check() }))
		next := int64(0)
		for key, e := range tree.Each {
			if key.Word != next || *mem.Cast[int64](e.Payload) != next {
				require.Fail(t, "wrong entry", "at %d", next)
			}
			next++
		}
		require.EqualValues(t, want, next)
	}
	require.Equal(t, 3, tree.height)
	require.ErrorIs(t, tree.Table.Err(), fault.ErrFull)

	// The leaf parent that becomes the root should move to a group of its own, and none can be had.
	tree.Table.SetLimit(spill.Strict)
	tree.DeleteRanks(kept, entries)
	require.True(t, tree.misplaced)
	require.Equal(t, 2, tree.height)
	requireEntries(kept)

	tree.Table.SetLimit(spill.Overdraft)
	putNumbers(tree, kept, entries)
	requireEntries(entries)
}

// A lookup's cost is counted as the blocks of its leaf whose damage it notices.
func TestLookupAmongWordsVerifiesTwoBlocks(t *testing.T) {
	tree, file := budgeted(t, Spec{Keys: node.Word64}, spill.Budget{MemoryBytes: 512 << 10}, 70_000)
	sound := make([]byte, tree.Usage().FileBytes)
	_, err := file.ReadAt(sound, 0)
	require.NoError(t, err)
	leafBytes, sumsAt := tree.NodeBytes(), tree.NodeBytes()-tree.divisions[0].Reserved()
	var noticed [200]spill.Blocks
	for block := range tree.divisions[0].Reserved() / spill.SumBytes {
		damaged := append([]byte(nil), sound...)
		for leaf := 0; leaf < len(damaged); leaf += leafBytes {
			damaged[leaf+sumsAt+block*spill.SumBytes] ^= 1
		}
		_, err = file.WriteAt(damaged, 0)
		require.NoError(t, err)
		for i := range noticed {
			key := numberedKey(tree, 5000+i)
			failed := tree.Table.Attempt(func() { tree.Find(key) }) != nil
			require.Equal(t, failed, tree.Table.Attempt(func() { tree.FindBatch([]node.Key{key}, make([]Entry, 1)) }) != nil)
			if failed {
				noticed[i] |= 1 << block
			}
		}
	}
	for _, blocks := range noticed {
		require.Equal(t, 2, bits.OnesCount32(uint32(blocks)))
	}
}

func TestScanThatComesBackToASlottedLeafReadsACopy(t *testing.T) {
	tree, file := budgeted(t, Spec{Keys: node.Slotted}, spill.Budget{MemoryBytes: 512 << 10}, 60_000)
	var (
		scan  Scan
		slice Slice
	)
	tree.Start(&scan, &Gap{}, Forward)
	require.True(t, tree.LeafIsCold(&scan.path))
	for number := range scan.path[0].Len() {
		if number == 3 {
			_, err := file.WriteAt(make([]byte, tree.Usage().FileBytes), 0)
			require.NoError(t, err)
		}
		require.True(t, tree.Next(&scan, &Gap{}, 1, &slice))
		require.Equal(t, numberedKey(tree, number), slice.Key(nil, 0))
	}
	require.ErrorIs(t, tree.Table.Attempt(func() { tree.Next(&scan, &Gap{}, 1, &slice) }), fault.ErrCorrupt, "the next leaf")
}

func TestOnlyABudgetTakesRoomForChecksums(t *testing.T) {
	spec := Spec{Keys: node.Word64, LineBytes: 64, NodeLines: 32, ValueType: mem.NewType(mem.Of[uint64]{})}
	require.Equal(t, 127, NewGeometry(spec).full.mostKeys)
	spec.Budgeted = true
	require.Equal(t, 123, NewGeometry(spec).full.mostKeys)
}

func TestValuesOfAFewHundredBytesLieInTheLeaf(t *testing.T) {
	for length, valueType := range map[int]*mem.Type{
		256: mem.NewType(mem.Of[string]{}), 257: mem.NewType(mem.Of[[257]byte]{}), 512: mem.NewType(mem.Of[[64]int64]{}),
	} {
		g := fullGeometry(Spec{Keys: node.Slotted, Values: Encoded, ValueType: valueType, LineBytes: 64, Budgeted: true})
		require.GreaterOrEqual(t, g.shapes[0].ValueBytes, length)
	}
}
