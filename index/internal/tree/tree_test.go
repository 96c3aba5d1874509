package tree

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/internal/mem"
	"github.com/fpbtree/fpbtree/node"
	"github.com/fpbtree/fpbtree/spill"
)

// These tests drive the tree with no Map above it, against a sorted slice.

var valueType = mem.NewType(mem.Of[uint64]{})

// stringOrder is the Order of held strings.
type stringOrder struct{}

func (stringOrder) Search(keys *byte, count int, key *byte) (int, bool) {
	return slices.BinarySearch(mem.Slice[string](keys, count), *mem.Cast[string](key))
}

// numbered is a tree whose keys are made from numbers, in their order.
type numbered struct {
	Buffered
	model []int
}

func newNumbered(t *testing.T, spec Spec) *numbered {
	spec.LineBytes, spec.ValueType, spec.HeldKeys = 64, valueType, mem.NewType(mem.Of[string]{})
	n, g := new(numbered), NewGeometry(spec)
	switch {
	case spec.Budgeted:
		table, err := spill.OpenTable(g.GroupBytes(), spill.Budget{MemoryBytes: int64(32<<10 + 24*g.GroupBytes()), Dir: t.TempDir()})
		require.NoError(t, err)
		n.InitBudgeted(g, table, false)
		t.Cleanup(func() { require.NoError(t, n.Table.Close()) })
	case spec.Keys == node.Held:
		n.Init(g, stringOrder{}, false)
	default:
		n.Init(g, nil, false)
	}
	return n
}

func (n *numbered) key(number int) node.Key {
	if n.words() {
		return node.Key{Word: int64(number) - 5000}
	}
	text := fmt.Sprintf("/home/%06d/%s", number, strings.Repeat("x", number%11/10*300))
	if n.held() {
		return n.HeldKey(mem.Cast[byte](&text))
	}
	return node.Key{Bytes: []byte(text)}
}

func (n *numbered) gap(number int) *Gap { return &Gap{Key: n.key(number), Set: true} }

func (n *numbered) set(number int) {
	var at Place
	n.Locate(&at, n.key(number))
	e, _ := n.Write(&at, n.key(number), Full)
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
func (n *numbered) scanned(lo, hi *Gap, d Direction, most int) []int {
	var (
		scan Scan
		s    Slice
	)
	values := []int{}
	if d == Backward {
		lo, hi = hi, lo
	}
	for n.Start(&scan, lo, d); n.Next(&scan, hi, most, &s); {
		for i := range s.Len() {
			if d == Backward {
				i = s.Len() - 1 - i
			}
			values = append(values, int(*mem.Cast[uint64](s.Entry(i).Payload)))
		}
	}
	if d == Backward {
		slices.Reverse(values)
	}
	return values
}

func (n *numbered) verify(t *testing.T, r *rand.Rand, keySpace int) {
	require.NoError(t, n.Table.Attempt(n.Check))
	require.Equal(t, len(n.model), n.Len())
	for _, d := range []Direction{Forward, Backward} {
		require.True(t, slices.Equal(n.model, n.scanned(&Gap{}, &Gap{}, d, wholeLeaf)))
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

func TestTreeEqualsModelThroughEveryStage(t *testing.T) {
	for name, spec := range map[string]Spec{
		"words":            {Keys: node.Word64},
		"deep words":       {Keys: node.Word32, NodeLines: 1, GroupBytes: 1},
		"slotted":          {Keys: node.Slotted, PackAt: 3000},
		"held":             {Keys: node.Held, NodeLines: 4, GroupBytes: 1},
		"budgeted words":   {Keys: node.Word64, NodeLines: 4, GroupBytes: 1, Budgeted: true},
		"budgeted slotted": {Keys: node.Slotted, NodeLines: 8, GroupBytes: 1, Budgeted: true},
	} {
		t.Run(name, func(t *testing.T) {
			const keySpace, steps = 20_000, 16_000
			n, r := newNumbered(t, spec), rand.New(rand.NewPCG(1, 1))
			stages, pending := map[*Geometry]bool{}, 0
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
				if stages[n.Geometry] = true; step%701 == 0 {
					n.verify(t, r, keySpace)
				}
				if n.buffer != nil {
					pending = max(pending, n.buffer.len())
				}
			}
			n.verify(t, r, keySpace)
			if spec.Budgeted {
				require.True(t, pending > 100 || n.groupBytes > 4096, "writes were pending")
			} else {
				require.True(t, stages[n.first] && (stages[n.full] || name == "words"))
				require.Less(t, n.Usage().MemoryBytes, int64(8*n.GroupBytes()), "it has shrunk again")
			}
		})
	}
}

// The assembly walk and the loop in descend must agree, on the path too.
func TestWalkEqualsDescent(t *testing.T) {
	if !newNumbered(t, Spec{Keys: node.Word64}).full.walkable {
		t.Skip("this processor has no walk")
	}
	distributions := []func(r *rand.Rand) int64{
		func(r *rand.Rand) int64 { return r.Int64N(30_000) },
		func(r *rand.Rand) int64 { return int64(r.Uint64()) },
		func(r *rand.Rand) int64 { return int64(r.Uint64()) >> r.IntN(64) },
		func(r *rand.Rand) int64 { return r.Int64N(8)<<61 + r.Int64N(4000) - 2000 },
	}
	for seed := range uint64(24) {
		r := rand.New(rand.NewPCG(seed, 2))
		spec := Spec{Keys: node.Kind(seed % 2), NodeLines: []int{2, 5, 0}[seed%3], NoInterpolation: seed%7 == 0, NoPrefetch: seed%5 == 0}
		word := func() int64 {
			w := distributions[seed/6](r)
			if spec.Keys == node.Word32 {
				return int64(int32(w>>32 + w))
			}
			return w
		}
		n := newNumbered(t, spec)
		for range 20_000 {
			n.Put(node.Key{Word: word()}, Full)
		}
		require.True(t, n.canWalk())
		var (
			keys  [BatchKeys]node.Key
			found [BatchKeys]Entry
		)
		for range 100 {
			for i := range keys {
				if keys[i].Word = word(); i%2 == 0 {
					nth := n.nth(r.IntN(n.entries))
					keys[i].Word = nth.Word(0)
				}
			}
			n.walkBatch(keys[:], found[:])
			for i, key := range keys {
				var walked, descended Path
				want := n.descend(key, &descent{}, &descended)
				got := [...]*byte{n.walk(&walked, key.Word, purpose(i%3)).Payload, n.FindHot(key.Word), found[i].Payload}
				if got != [...]*byte{want.Payload, want.Payload, want.Payload} || walked != descended {
					require.Fail(t, "the walk differs", "seed %d, word %d", seed, key.Word)
				}
			}
		}
	}
}

func TestByteWalkEqualsDescent(t *testing.T) {
	if !newNumbered(t, Spec{Keys: node.Slotted}).walksBytes {
		t.Skip("this processor has no walk")
	}
	for seed := range uint64(18) {
		r := rand.New(rand.NewPCG(seed, 3))
		// Few letters make many keys prefixes of others, and long runs of one make many heads equal.
		key := func() []byte {
			var k []byte
			for range r.IntN(7) {
				k = append(k, bytes.Repeat([]byte{"\x00a\xff"[r.IntN(3)]}, 1+r.IntN([]int{2, 9, 70}[seed%3]))...)
			}
			return k
		}
		n := newNumbered(t, Spec{Keys: node.Slotted, NodeLines: []int{0, 4}[seed/3%2], PackAt: []int{0, 1000}[seed/6%2]})
		for range 8000 {
			k := key()
			var walked, descended Path
			want := n.descend(node.Key{Bytes: k}, &descent{}, &descended)
			if got := n.seekBytes(&walked, k, toLookUp); got.Payload != want.Payload || walked != descended {
				require.Fail(t, "the walk differs", "seed %d, key %q", seed, k)
			}
			n.Put(node.Key{Bytes: k}, Full)
			n.Trim()
		}
		require.NoError(t, n.Table.Attempt(n.Check))
	}
}

func TestEntriesThatFitNowhereAreAFailure(t *testing.T) {
	n := newNumbered(t, Spec{Keys: node.Word64, NodeLines: 2, GroupBytes: 1})
	for number := range 2000 {
		n.set(2 * number)
	}
	// No sound tree has such leaves: they are told that they hold no more than one entry.
	cramped := *n.Geometry
	cramped.shapes[0].KeyLimit = 1
	cramped.layouts[0] = node.NewLayout(cramped.shapes[0], cramped.layouts[0].Size())
	cramped.sharing, cramped.walkable = sharing{}, false
	n.Geometry = &cramped
	require.ErrorContains(t, n.Table.Attempt(func() { n.Put(n.key(401), Full) }), "do not fit")
	require.Equal(t, 2000, n.Len())
}
