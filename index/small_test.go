package index

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/internal/allocs"
	"github.com/fpbtree/fpbtree/spill/osmem"
)

func skipUnlessPoolsKeep(t *testing.T) {
	if !osmem.OffHeap {
		t.Skip("under the race detector sync.Pool drops what it is given")
	}
}

func TestSmallMapsCostWhatTheyHold(t *testing.T) {
	all := make([]*Map[uint64, uint64], 1000)
	require.LessOrEqual(t, allocs.Bytes(func() {
		for i := range all {
			all[i] = New[uint64, uint64]()
			for n := range uint32(10) {
				all[i].Set(mix(n), 0)
			}
		}
	})/len(all), 512)

	m := all[0]
	for _, size := range []int{100, 300, 20_000, 50, 3} {
		for n := uint32(m.Len()); m.Len() < size; n++ {
			m.Set(mix(n), 0)
		}
		for m.Len() > size {
			m.PopMin()
		}
		require.Less(t, m.Stats().MemoryBytes, int64(2048+size*8*16), "at %d entries", size)
	}
}

func TestPushAndPopAtALeafsEdgeAllocateNothing(t *testing.T) {
	skipUnlessPoolsKeep(t)
	m := New[int, int]()
	for size := range 1200 { // which passes the edges of leaves and of a group
		for _, edge := range []int{size, -1} {
			pushAndPop := func() {
				m.Set(edge, 0)
				m.Delete(edge)
			}
			require.Zero(t, allocs.Count(3, pushAndPop), "key %d beside %d others", edge, size)
		}
		m.Set(size, 0)
	}
}

func TestCloneCopiesLargeValuesSingly(t *testing.T) {
	m := New[int, [4096]byte]()
	for k := range 3000 {
		m.Set(k, [4096]byte{byte(k)})
	}
	var clone *Map[int, [4096]byte]
	require.Less(t, allocs.Bytes(func() {
		clone = m.Clone()
		clone.Set(1500, [4096]byte{})
	}), max(96<<10, 4*m.Stats().GroupBytes))
	v, _ := m.Get(1500)
	require.EqualValues(t, 1500%256, v[0])
}

func TestScansAllocateNoKeys(t *testing.T) {
	skipUnlessPoolsKeep(t)
	type entrant struct {
		Score int `index:"desc"`
		Name  string
	}
	var board Map[entrant, int]
	for _, concurrent := range []bool{false, true} {
		names := mustOpen(t, Options[string, int]{Concurrent: concurrent})
		for i := range 2000 {
			names.Set(fmt.Sprint("name of some length ", mix(uint32(i))), i)
			board.Set(entrant{i % 100, fmt.Sprint("name ", i)}, i)
		}
		scan := func() {
			for range names.Keys() { //nolint:revive // the loop is what is measured
			}
			for range board.Keys() { //nolint:revive // the same
			}
		}
		require.Less(t, allocs.Bytes(scan), 2000)
	}
}

// Writes split, merge and rewrite the leaves that keys came from.
func TestReturnedKeysNeverChange(t *testing.T) {
	m := mustOpen(t, Options[string, int]{})
	lent, copies := []string{}, []string{}
	r := rand.New(rand.NewPCG(7, 7))
	for round := range scaled(16) * 2000 {
		k := text(r.Uint32N(40_000))
		if growing := round/8000%2 == 0; growing && r.IntN(8) > 0 {
			m.Set(k, round)
		} else if k, _, ok := m.Ceiling(k); ok {
			m.Delete(k)
		}
		if k, _, ok := m.Floor(k); ok {
			lent, copies = append(lent, k), append(copies, strings.Clone(k))
		}
		if round%5000 == 0 {
			m = m.Clone()
		}
	}
	require.True(t, slices.Equal(copies, lent))
}

// A scan hands out copies of []byte keys, and must go on from the originals.
func TestScannedByteKeysAreTheCallers(t *testing.T) {
	type entries = iter.Seq2[[]byte, int]
	stepping := func(c *Cursor[[]byte, int], step func() bool) entries {
		return func(yield func([]byte, int) bool) {
			for step() && yield(c.Key(), c.Value()) {
				require.NoError(t, c.Err())
			}
		}
	}
	for _, size := range []int{30, 2000} {
		for _, writeEvery := range []int{1, 19, 101, size + 1} {
			m, want := mustOpen(t, Options[[]byte, int]{}), []string{""}
			for i := range size {
				want = append(want, fmt.Sprintf("key/%0*d", 1+i%40, i))
			}
			for _, k := range want {
				m.Set([]byte(k), len(k))
			}
			slices.Sort(want)
			forward, backward := m.Cursor(), m.Cursor()
			for _, scan := range []entries{m.All(), m.Backward(), stepping(forward, forward.Next), stepping(backward, backward.Prev)} {
				var got []string
				for k, v := range scan {
					require.NotNil(t, k)
					got = append(got, string(k))
					if len(got)%writeEvery == 0 {
						m.Delete(k)
						m.Set(k, v)
					}
					clear(k[:cap(k)])
				}
				require.Equal(t, want, got)
				slices.Reverse(want)
			}
			require.NoError(t, m.Check())
		}
	}
}
