package tree

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/internal/mem"
	"github.com/fpbtree/fpbtree/node"
)

// The model test of the tree is in package pending, which drives it with and without a buffer.

func newTree(spec Spec) *Tree {
	spec.LineBytes, spec.ValueType = 64, mem.NewType(mem.Of[uint64]{})
	if spec.Keys == node.Headed { // whose entries are only their keys
		spec.ValueType = mem.NewType(mem.Of[string]{})
	}
	t := new(Tree)
	t.Init(NewGeometry(spec), nil, false)
	return t
}

// The assembly walk and the loop in descend must agree, on the path too.
func TestWalkEqualsDescent(t *testing.T) {
	if !newTree(Spec{Keys: node.Word64}).full.walkable {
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
		n := newTree(spec)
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
				keys[i].Word = word()
				if i%2 == 0 {
					nth := n.Nth(r.IntN(n.entries))
					keys[i].Word = nth.Word(0)
				}
			}
			n.walkBatch(keys[:], found[:])
			for i, key := range keys {
				var walked, descended Path
				want := n.descend(key, &descent{}, &descended)
				got := [...]*node.Payload{n.walk(&walked, key.Word, purpose(i%3)).Payload, n.FindHot(key.Word), found[i].Payload}
				if got != [...]*node.Payload{want.Payload, want.Payload, want.Payload} || walked != descended {
					require.Fail(t, "the walk differs", "seed %d, word %d", seed, key.Word)
				}
			}
		}
	}
}

func TestByteWalkEqualsDescent(t *testing.T) {
	if !newTree(Spec{Keys: node.Headed}).walksBytes {
		t.Skip("this processor has no walk")
	}
	for seed := range uint64(12) {
		r := rand.New(rand.NewPCG(seed, 3))
		// Few letters make many keys prefixes of others, and long runs of one make many heads equal.
		key := func() []byte {
			var k []byte
			for range r.IntN(7) {
				k = append(k, bytes.Repeat([]byte{"\x00a\xff"[r.IntN(3)]}, 1+r.IntN([]int{2, 9, 70}[seed%3]))...)
			}
			return k
		}
		kind := []node.Kind{node.Slotted, node.Headed}[seed/6%2]
		n, model := newTree(Spec{Keys: kind, Budgeted: kind == node.Slotted, NodeLines: []int{0, 4}[seed/3%2]}), map[string]bool{}
		for range 8000 {
			k := key()
			var walked, descended Path
			want := n.descend(node.Key{Bytes: k}, &descent{}, &descended)
			if got := n.seek(&walked, node.Key{Bytes: k}, toLookUp); got.Payload != want.Payload || walked != descended {
				require.Fail(t, "the walk differs", "seed %d, key %q", seed, k)
			}
			e, found := n.Put(node.Key{Bytes: k}, Full)
			if found != model[string(k)] {
				require.Fail(t, "wrong answer", "seed %d, key %q", seed, k)
			}
			model[string(k)] = true
			if kind == node.Headed {
				*mem.Cast[string](e.Payload) = string(k)
			}
			n.Trim()
		}
		require.NoError(t, n.Table.Attempt(func() { n.Check() }))
	}
}

func TestEntriesThatFitNowhereAreAFailure(t *testing.T) {
	n := newTree(Spec{Keys: node.Word64, NodeLines: 2, GroupBytes: 1})
	for number := range 2000 {
		n.Put(node.Key{Word: int64(2 * number)}, Full)
		n.Trim()
	}
	// No sound tree has such leaves: they are told that they hold no more than one entry.
	cramped := *n.Geometry
	cramped.shapes[0].KeyLimit = 1
	cramped.layouts[0] = node.NewLayout(cramped.shapes[0], cramped.layouts[0].Size())
	cramped.sharing, cramped.walkable = sharing{}, false
	n.Geometry = &cramped
	require.ErrorContains(t, n.Table.Attempt(func() { n.Put(node.Key{Word: 401}, Full) }), "do not fit")
	require.Equal(t, 2000, n.Len())
}
