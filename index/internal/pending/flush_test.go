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
	"github.com/fpbtree/fpbtree/spill/osmem"
)

const (
	crowdedStride = 10_000
	crowdedSpace  = 60_000 * crowdedStride
	// crowdedFrom is the number after which the pending inserts come.
	crowdedFrom = 5000 * crowdedStride
)

var smallGroups = tree.Spec{Keys: node.Word64, NodeLines: 32, GroupBytes: 16 << 10, Budgeted: true}

// crowded returns spilled entries in which that many inserts wait for one cold group, and their file.
func crowded(t *testing.T, inserts int) (n *numbered, file osmem.File) {
	osmem.Intercept = func(f osmem.File) osmem.File {
		file = f
		return f
	}
	defer func() { osmem.Intercept = nil }()
	n = newNumbered(t, smallGroups)
	if n.Tree.GroupBytes() > smallGroups.GroupBytes {
		t.Skip("with pages this large, the entries do not spill")
	}
	for number := 0; number < crowdedSpace; number += crowdedStride {
		n.set(number)
	}
	added := make([]int, inserts)
	for i := range added {
		added[i], n.buffer.coldWrites = crowdedFrom+1+i, coldWrites{} // or the third would promote the group
		var at Place
		n.Locate(&at, n.key(added[i]))
		entry, _ := n.Write(&at, n.key(added[i]), tree.Full)
		*mem.Cast[uint64](entry.Payload) = uint64(added[i])
	}
	n.model = slices.Insert(n.model, crowdedFrom/crowdedStride+1, added...)
	require.Equal(t, inserts, n.buffer.len())
	return n, file
}

func TestFlushStopsAtItsQuotaAndGoesOnFromThere(t *testing.T) {
	const left = 500
	n, _ := crowded(t, flushStepEntries+left)
	r := rand.New(rand.NewPCG(1, 1))
	lo, _ := n.Tree.GroupBounds(n.key(crowdedFrom))
	n.flushAtHand()
	require.Equal(t, left, n.buffer.len())
	require.Equal(t, lo, n.buffer.hand, "the next flush begins at the same group")
	n.verify(t, r, crowdedSpace)
	n.flushAtHand()
	require.Zero(t, n.buffer.len())
	n.verify(t, r, crowdedSpace)
}

func TestFlushThatFailsHalfwayKeepsTheRestPending(t *testing.T) {
	const inserts, room = 300, 50
	n, file := crowded(t, inserts)
	r := rand.New(rand.NewPCG(2, 2))
	// The group gets room for some of the inserts. The others need its neighbours, which are damaged.
	const from = crowdedFrom / crowdedStride
	n.Tree.DeleteRanks(from-room, from)
	n.model = slices.Delete(n.model, from-room, from)
	var p tree.Path
	n.Tree.Seek(&p, n.key(crowdedFrom))
	n.Tree.Own(&p)
	sound := make([]byte, n.Tree.Usage().FileBytes)
	_, err := file.ReadAt(sound, 0)
	require.NoError(t, err)
	_, err = file.WriteAt(make([]byte, len(sound)), 0)
	require.NoError(t, err)

	require.ErrorIs(t, n.Tree.Table.Attempt(n.flushAtHand), fault.ErrCorrupt)
	require.Positive(t, n.buffer.len())
	require.Less(t, n.buffer.len(), inserts)

	_, err = file.WriteAt(sound, 0)
	require.NoError(t, err)
	n.verify(t, r, crowdedSpace)
	n.flushAtHand()
	require.Zero(t, n.buffer.len())
	n.verify(t, r, crowdedSpace)
}

func TestBufferStaysInMemoryUnderSmallBudgets(t *testing.T) {
	for _, budget := range []int64{1 << 20, 3 << 19, 2 << 20} {
		e := newNumberedUnder(t, smallGroups, func(int) int64 { return budget })
		if e.Tree.GroupBytes() > smallGroups.GroupBytes {
			t.Skip("with pages this large, the budgets have too few frames")
		}
		r := rand.New(rand.NewPCG(3, 3))
		for range budget / 6 {
			var at Place
			key := node.Key{Word: -r.Int64N(1 << 32)}
			e.Locate(&at, key)
			e.Write(&at, key, tree.Full)
			e.Trim()
		}
		require.Positive(t, e.buffer.len())
		require.False(t, e.Tree.Table.HasColdPending(), "under %d bytes", budget)
	}
}
