package pending

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/index/internal/tree"
	"github.com/fpbtree/fpbtree/internal/mem"
	"github.com/fpbtree/fpbtree/node"
)

// copiedWords returns the values of a scan of everything, by way of CopyMerged.
func (n *numbered) copiedWords() (values []int) {
	var (
		scan            MergedScan
		words, payloads [50]int64
	)
	n.Start(&scan, &tree.Gap{}, tree.Forward)
	for {
		copied := n.CopyMerged(&scan, &tree.Gap{}, mem.Cast[mem.Key](&words), mem.Cast[node.Payload](&payloads), len(words))
		if copied == 0 {
			return values
		}
		for _, v := range payloads[:copied] {
			values = append(values, int(v))
		}
	}
}

func TestScansSkipLongRunsOfPendingDeletes(t *testing.T) {
	const keySpace = 240_000
	for _, keys := range []node.Kind{node.Word64, node.Slotted} {
		spec := smallGroups
		spec.Keys = keys
		n, r := newNumberedUnder(t, spec, func(int) int64 { return 1 << 20 }), rand.New(rand.NewPCG(uint64(keys), 1))
		if n.Tree.GroupBytes() > smallGroups.GroupBytes {
			t.Skip("with pages this large, the entries do not spill")
		}
		for number := 0; number < keySpace; number += 2 {
			n.set(number)
		}
		buffered := func(write func(int), number int) {
			n.buffer.coldWrites = coldWrites{} // or the third would promote the group
			write(number)
		}
		for i, run := range []int{2500, longRun, 2*longRun + 1, 2*longRun + 2, 700} {
			for number := i * 10_000; number < i*10_000+2*run; number += 2 {
				buffered(n.remove, number)
			}
		}

		var (
			scan  MergedScan
			first tree.Slice
		)
		n.Start(&scan, &tree.Gap{}, tree.Forward)
		n.beginMerge(scan.merge, &tree.Gap{}, tree.Forward)
		require.True(t, n.skipDeleted(&scan, &tree.Gap{}))
		require.Zero(t, n.Tree.CompareKeys(n.key(10_000), scan.merge.streams[deleted].key), "the next delete is the next run's")
		require.True(t, n.Next(&scan, &tree.Gap{}, 1, &first))
		require.EqualValues(t, 5000, *mem.Cast[uint64](first.Entry(0).Payload))

		for _, added := range []int{4999, 3701, 1, 40_001, 40_900, 41_001, 0} {
			for range 50 {
				lo := r.IntN(5)*10_000 + r.IntN(1000)
				hi := lo + r.IntN(2500)
				from, to := n.Ranks(n.gap(lo), n.gap(hi))
				for _, d := range []tree.Direction{tree.Forward, tree.Backward} {
					require.True(t, slices.Equal(n.model[from:to], n.scanned(n.gap(lo), n.gap(hi), d, 1+r.IntN(5))))
				}
			}
			n.verify(t, r, keySpace)
			if n.Tree.HasWords() {
				require.True(t, slices.Equal(n.model, n.copiedWords()))
			}
			buffered(n.set, added)
		}
	}
}
