package index

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/internal/allocs"
)

// A loop over a budgeted map starts on the leaves themselves, whose frames are
// reused or unmapped once they spill.
func TestLoopOutlivesItsFrames(t *testing.T) {
	const small, large = 3000, 200_000
	flood := func(t *testing.T, m *Map[uint64, uint64]) {
		for k := range uint64(large) {
			m.Set(small+k, 0)
		}
		require.NotZero(t, m.Stats().ColdGroups)
	}
	for name, evict := range map[string]func(*testing.T, *Map[uint64, uint64]){
		"by its own writes": flood,
		"by a clone's": func(t *testing.T, m *Map[uint64, uint64]) {
			clone := m.Clone()
			flood(t, clone)
			require.NoError(t, clone.Close())
		},
	} {
		t.Run(name, func(t *testing.T) {
			m := loaded(t, Options[uint64, uint64]{MemoryBudget: mib}, small, 1)
			back := m.Below(small).Cursor()
			require.True(t, back.Last())
			next := uint64(0)
			for k, v := range m.Below(small).All() {
				require.Equal(t, [2]uint64{next, valueOf(next)}, [2]uint64{k, v})
				next++
				if next == 5 {
					evict(t, m)
				}
			}
			require.EqualValues(t, small, next)
			next--
			for back.Prev() {
				next--
				require.Equal(t, [2]uint64{next, valueOf(next)}, [2]uint64{back.Key(), back.Value()})
			}
			require.Zero(t, next)
			require.NoError(t, m.Check())
		})
	}
}

// A loop starts on one leaf and only then sets up a scan, so try every start against the leaves' ends.
func TestRangesStartAndEndAnywhereInALeaf(t *testing.T) {
	const n = 500
	m := loaded(t, Options[uint64, uint64]{}, n, 2)
	all := slices.Collect(m.Keys())
	require.Len(t, all, n)
	for lo := range uint64(2*n + 2) {
		for _, width := range []uint64{0, 1, 2, 20, 253, 254, 255, 600} {
			want := all[min((lo+1)/2, n):min((lo+width+1)/2, n)]
			span := m.Range(lo, lo+width)
			forward, backward := slices.Collect(span.Keys()), []uint64{}
			for k := range span.Backward() {
				backward = append(backward, k)
			}
			slices.Reverse(backward)
			if !slices.Equal(want, forward) || !slices.Equal(want, backward) {
				require.Failf(t, "wrong keys", "from %d to %d: %v and %v", lo, lo+width, forward, backward)
			}
		}
	}
}

func TestShortScansAllocateNothing(t *testing.T) {
	if testing.Short() {
		t.Skip("the short runs are built without inlining")
	}
	m := loaded(t, Options[uint64, uint64]{}, 5000, 1)
	var seen int
	require.Zero(t, allocs.Count(100, func() {
		seen = 0
		for range m.Range(100, 110).All() {
			seen++
		}
		for range m.Range(100, 1100).Backward() {
			seen++
		}
	}))
	require.Equal(t, 1010, seen)
}

// picky decodes any text but "bad".
type picky struct{ text string }

func (p picky) MarshalBinary() ([]byte, error) { return []byte(p.text), nil }

func (p *picky) UnmarshalBinary(data []byte) error {
	p.text = string(data)
	if p.text == "bad" {
		return errInjected
	}
	return nil
}

func TestAScanFailsOnlyAtTheValueThatCannotBeDecoded(t *testing.T) {
	m := mustOpen(t, Options[int, []picky]{MemoryBudget: mib})
	for i := range 100 {
		m.Set(i, []picky{{"good"}})
	}
	m.Set(50, []picky{{"bad"}})
	seen := 0
	require.ErrorIs(t, Try(func() {
		for range m.All() {
			seen++
		}
	}), errInjected)
	require.Equal(t, 50, seen)
}
