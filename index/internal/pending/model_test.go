package pending

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/index/internal/tree"
	"github.com/fpbtree/fpbtree/internal/mem"
	"github.com/fpbtree/fpbtree/node"
	"github.com/fpbtree/fpbtree/spill"
)

// These tests drive the entries with no Map above it, against a sorted slice.

var valueType = mem.NewType(mem.Of[uint64]{})

// stringOrder is the Order of compared strings.
type stringOrder struct{}

func (stringOrder) Search(keys *mem.Key, count int, key *mem.Key) (int, bool) {
	return slices.BinarySearch(mem.Slice[string](keys, count), *mem.Cast[string](key))
}

// numbered is a tree whose keys are made from numbers, in their order.
type numbered struct {
	Entries
	keys  node.Kind
	model []int
}

func newNumbered(t *testing.T, spec tree.Spec) *numbered {
	return newNumberedUnder(t, spec, func(groupBytes int) int64 { return int64(32<<10 + 24*groupBytes) })
}

func newNumberedUnder(t *testing.T, spec tree.Spec, budget func(groupBytes int) int64) *numbered {
	spec.LineBytes, spec.ValueType = 64, valueType
	if spec.Keys == node.Compared {
		spec.ComparedKeys = mem.NewType(mem.Of[string]{})
	}
	n, g := &numbered{keys: spec.Keys}, tree.NewGeometry(spec)
	switch {
	case spec.Budgeted:
		table, err := spill.OpenTable(g.GroupBytes(), spill.Budget{MemoryBytes: budget(g.GroupBytes()), Dir: t.TempDir()})
		require.NoError(t, err)
		n.InitBudgeted(g, table, false)
		t.Cleanup(func() { require.NoError(t, n.Tree.Table.Close()) })
	case spec.Keys == node.Compared:
		n.Tree.Init(g, stringOrder{}, false)
	default:
		n.Tree.Init(g, nil, false)
	}
	return n
}

func (n *numbered) key(number int) node.Key {
	if n.Tree.HasWords() {
		return node.Key{Word: int64(number) - 5000}
	}
	text := fmt.Sprintf("/home/%06d/%s", number, strings.Repeat("x", number%11/10*300))
	if n.keys == node.Compared {
		return node.Key{Bytes: mem.Slice[byte](mem.Cast[byte](&text), mem.Size[string]())}
	}
	return node.Key{Bytes: []byte(text)}
}

func (n *numbered) gap(number int) *tree.Gap { return &tree.Gap{Key: n.key(number), Set: true} }

func (n *numbered) set(number int) {
	var at Place
	n.Locate(&at, n.key(number))
	e, _ := n.Write(&at, n.key(number), tree.Full)
	*mem.Cast[uint64](e.Payload) = uint64(number)
	if i, found := slices.BinarySearch(n.model, number); !found {
		n.model = slices.Insert(n.model, i, number)
	}
	n.Trim()
}

func (n *numbered) remove(number int) {
	var at Place
	if n.Locate(&at, n.key(number)).Payload != nil {
		n.Remove(&at, n.key(number))
	}
	if i, found := slices.BinarySearch(n.model, number); found {
		n.model = slices.Delete(n.model, i, i+1)
	}
	n.Trim()
}

// scanned returns the values of a scan between two gaps, in ascending order.
func (n *numbered) scanned(lo, hi *tree.Gap, d tree.Direction, most int) []int {
	var (
		scan MergedScan
		s    tree.Slice
	)
	values := []int{}
	if d == tree.Backward {
		lo, hi = hi, lo
	}
	n.Start(&scan, lo, d)
	for n.Next(&scan, hi, most, &s) {
		for i := range s.Len() {
			if d == tree.Backward {
				i = s.Len() - 1 - i
			}
			values = append(values, int(*mem.Cast[uint64](s.Entry(i).Payload)))
		}
	}
	if d == tree.Backward {
		slices.Reverse(values)
	}
	return values
}

func (n *numbered) verify(t *testing.T, r *rand.Rand, keySpace int) {
	require.NoError(t, n.Tree.Table.Attempt(n.Check))
	require.Equal(t, len(n.model), n.Len())
	for _, d := range []tree.Direction{tree.Forward, tree.Backward} {
		require.True(t, slices.Equal(n.model, n.scanned(&tree.Gap{}, &tree.Gap{}, d, tree.WholeLeaf)))
		lo := r.IntN(keySpace)
		hi := lo + r.IntN(900)
		from, to := n.Ranks(n.gap(lo), n.gap(hi))
		require.True(t, slices.Equal(n.model[from:to], n.scanned(n.gap(lo), n.gap(hi), d, 1+r.IntN(5))))
	}
	for range 100 {
		number := r.IntN(keySpace)
		want, present := slices.BinarySearch(n.model, number)
		rank, found := n.Rank(n.key(number))
		require.True(t, rank == want && found == present)
		if rank < len(n.model) {
			nth := n.Nth(rank)
			require.EqualValues(t, n.model[rank], *mem.Cast[uint64](nth.Entry(0).Payload))
		}
	}
}

func TestEntriesEqualModelThroughEveryStage(t *testing.T) {
	for name, spec := range map[string]tree.Spec{
		"words":            {Keys: node.Word64},
		"deep words":       {Keys: node.Word32, NodeLines: 1, GroupBytes: 1},
		"compared":         {Keys: node.Compared, NodeLines: 4, GroupBytes: 1},
		"budgeted words":   {Keys: node.Word64, NodeLines: 4, GroupBytes: 1, Budgeted: true},
		"budgeted slotted": {Keys: node.Slotted, NodeLines: 8, GroupBytes: 1, Budgeted: true},
	} {
		t.Run(name, func(t *testing.T) {
			const keySpace, steps = 20_000, 16_000
			n, r := newNumbered(t, spec), rand.New(rand.NewPCG(1, 1))
			stages, pending := map[*tree.Geometry]bool{}, 0
			for step := range 2 * steps {
				switch number, growing := r.IntN(keySpace), step < steps; {
				case step%2000 == 1999:
					from, to := n.Ranks(n.gap(number), n.gap(number+500))
					require.Equal(t, to-from, n.DeleteBetween(n.gap(number), n.gap(number+500)))
					n.model = slices.Delete(n.model, from, to)
				case growing == (step%8 > 0):
					n.set(number)
				case len(n.model) > 0:
					n.remove(n.model[number%len(n.model)])
				}
				stages[n.Tree.Geometry] = true
				if step%701 == 0 {
					n.verify(t, r, keySpace)
				}
				if n.buffer != nil {
					pending = max(pending, n.buffer.len())
					require.True(t, n.buffer.bytes >= 0 && n.buffer.bytes <= 500*int64(n.buffer.len()), "the estimate of the buffer's memory")
				}
			}
			n.verify(t, r, keySpace)
			if spec.Budgeted {
				require.True(t, pending > 100 || n.Tree.GroupBytes() > 4096, "writes were pending")
			} else {
				require.True(t, len(stages) >= 3 || spec.NodeLines > 0, "it has grown through its stages, of which narrow nodes have one")
				require.Less(t, n.Tree.Usage().MemoryBytes, int64(8*n.Tree.GroupBytes()), "it has shrunk again")
			}
		})
	}
}
