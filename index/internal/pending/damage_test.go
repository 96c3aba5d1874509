package pending

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/index/internal/tree"
	"github.com/fpbtree/fpbtree/internal/fault"
	"github.com/fpbtree/fpbtree/internal/mem"
	"github.com/fpbtree/fpbtree/node"
	"github.com/fpbtree/fpbtree/spill"
	"github.com/fpbtree/fpbtree/spill/osmem"
)

// spillEverything crowds out even the inner groups and the buffer's.
func (n *numbered) spillEverything(t *testing.T) {
	var crowd []spill.Group
	for range 300 {
		crowd = append(crowd, n.Tree.Table.Alloc(spill.Routing, n.Tree.GroupBytes()))
		n.Tree.Spill()
	}
	for _, g := range crowd {
		n.Tree.Table.Free(g)
	}
	n.Tree.Spill()
	require.Zero(t, n.Tree.Usage().HotGroups)
}

// readsRightly scans everything, in one operation for each slice, and looks a key up.
func (n *numbered) readsRightly(number int) bool {
	var (
		scan MergedScan
		s    tree.Slice
	)
	rank := 0
	n.Start(&scan, &tree.Gap{}, tree.Forward)
	for ; n.Next(&scan, &tree.Gap{}, tree.WholeLeaf, &s); scan.Resume() {
		for i := range s.Len() {
			if rank == len(n.model) || int(*mem.Cast[uint64](s.Entry(i).Payload)) != n.model[rank] {
				return false
			}
			rank++
		}
		scan.Pause()
	}
	want, present := slices.BinarySearch(n.model, number)
	got, found := n.Rank(n.key(number))
	return rank == len(n.model) && got == want && found == present
}

func TestFlippedBitInAnyKindOfGroupGivesTheRightAnswerOrAnError(t *testing.T) {
	for name, c := range map[string]struct {
		keys    node.Kind
		entries int
	}{"words": {node.Word64, 12_000}, "slotted": {node.Slotted, 2500}} {
		t.Run(name, func(t *testing.T) {
			var file osmem.File
			osmem.Intercept = func(f osmem.File) osmem.File {
				file = f
				return f
			}
			defer func() { osmem.Intercept = nil }()
			n, r := newNumbered(t, tree.Spec{Keys: c.keys, NodeLines: 8, GroupBytes: 1, Budgeted: true}), rand.New(rand.NewPCG(3, 3))
			if n.Tree.GroupBytes() > 4096 {
				t.Skip("with pages this large, the entries do not spill")
			}
			for i := range c.entries {
				n.set(2 * i)
			}
			for range c.entries / 30 {
				n.set(r.IntN(2 * c.entries))
				n.remove(r.IntN(2 * c.entries))
			}
			require.Positive(t, n.buffer.len())
			n.spillEverything(t)

			contents := make([]byte, n.Tree.Usage().FileBytes)
			_, err := file.ReadAt(contents, 0)
			require.NoError(t, err)
			failed := 0
			for line := 0; line < len(contents); line += 128 {
				at := line + r.IntN(128)
				if !slices.ContainsFunc(contents[line:][:128], func(b byte) bool { return b != 0 }) {
					continue
				}
				_, err = file.WriteAt([]byte{contents[at] ^ 1<<r.IntN(8)}, int64(at))
				require.NoError(t, err)
				right := false
				err = n.Tree.Table.Attempt(func() { right = n.readsRightly(r.IntN(2 * c.entries)) })
				if err != nil {
					require.ErrorIs(t, err, fault.ErrCorrupt)
					failed++
				} else {
					require.True(t, right, "with a bit of byte %d flipped", at)
				}
				_, err = file.WriteAt(contents[at:][:1], int64(at))
				require.NoError(t, err)
			}
			require.Positive(t, failed)
			n.verify(t, r, 2*c.entries)
		})
	}
}
