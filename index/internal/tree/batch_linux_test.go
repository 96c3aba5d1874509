package tree

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/fpbtree/fpbtree/internal/mem"
	"github.com/fpbtree/fpbtree/node"
	"github.com/fpbtree/fpbtree/spill"
)

// A lookup reads one page, so a whole group is in the page cache only if it was asked for.
func TestBatchAsksForItsColdGroups(t *testing.T) {
	for name, spec := range map[string]Spec{
		"words":       {Keys: node.Word64},
		"slotted":     {Keys: node.Slotted},
		"no prefetch": {Keys: node.Word64, NoPrefetch: true},
	} {
		t.Run(name, func(t *testing.T) {
			tree, file := budgeted(t, spec, spill.Budget{MemoryBytes: 512 << 10}, 100_000)
			keys, found := make([]node.Key, BatchKeys), make([]Entry, BatchKeys)
			for i := range keys {
				keys[i] = numberedKey(tree, 1500*i)
			}
			tree.FindBatch(keys, found)
			groupOf := func(key node.Key) spill.Group {
				var p Path
				tree.Seek(&p, key)
				return p.LeafGroup()
			}
			sought := make([]spill.Group, BatchKeys)
			for i, key := range keys {
				sought[i] = groupOf(key)
			}
			needsDisk := tree.Table.NeedsDisk

			fd := int(file.(interface{ Fd() uintptr }).Fd())
			require.NoError(t, unix.Fsync(fd))
			for _, g := range sought {
				require.True(t, tree.Table.IsCold(g))
			}
			groups := map[spill.Group]bool{}
			for key := range tree.Each {
				if g := groupOf(key); tree.Table.IsCold(g) {
					groups[g] = true
				}
			}
			for g := range groups {
				require.NoError(t, unix.Madvise(mem.Slice[byte](tree.Table.Address(g), tree.GroupBytes()), unix.MADV_DONTNEED))
			}
			require.NoError(t, unix.Fadvise(fd, 0, 0, unix.FADV_DONTNEED))
			if slices.ContainsFunc(sought, func(g spill.Group) bool { return !needsDisk(g) }) {
				t.Skip("the file stays in memory, as on tmpfs")
			}

			tree.FindBatch(keys, found)
			for i, e := range found {
				require.EqualValues(t, 1500*i, *mem.Cast[int64](e.Payload))
			}
			if spec.NoPrefetch {
				require.True(t, slices.ContainsFunc(sought, needsDisk))
			} else {
				require.Eventually(t, func() bool { return !slices.ContainsFunc(sought, needsDisk) }, time.Minute, time.Millisecond)
			}
		})
	}
}
