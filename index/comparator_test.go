package index

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"weak"

	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/internal/allocs"
)

func TestOpenFuncRefusesWhatCannotWork(t *testing.T) {
	_, err := OpenFunc(nil, Options[int, int]{})
	require.ErrorContains(t, err, "nil")
	require.ErrorContains(t, Try(func() { NewFunc[int, int](nil) }), "nil")
	_, err = OpenFunc(cmp.Compare[int], Options[int, int]{MemoryBudget: mib})
	require.ErrorContains(t, err, "struct tags or a KeyCodec")
	m := NewFunc[string, int](strings.Compare)
	require.ErrorContains(t, Try(func() { m.Prefix("a") }), "comparator")
	require.ErrorContains(t, Try(func() { m.Leading("a", 1) }), "comparator")
}

func TestEqualKeysAreOneKey(t *testing.T) {
	m := NewFunc[string, int](func(a, b string) int { return strings.Compare(strings.ToLower(a), strings.ToLower(b)) })
	m.Set("Go", 1)
	m.Set("GO", 2)
	m.Update("go", func(n int, _ bool) (int, bool) { return n + 1, true })
	require.Equal(t, map[string]int{"go": 3}, maps.Collect(m.All()))

	empty := NewFunc[struct{}, struct{}](func(_, _ struct{}) int { return 0 })
	empty.Set(struct{}{}, struct{}{})
	empty.Set(struct{}{}, struct{}{})
	require.Equal(t, 1, empty.Len())
}

func comparePointees(a, b *[4]int) int { return cmp.Compare(a[0], b[0]) }

func TestComparedKeysKeepIdentityAndAreReleased(t *testing.T) {
	for _, tuning := range []Tuning{{}, {NodeLines: 1, GroupBytes: 1}} {
		const n = 20_000
		m, err := OpenFunc(comparePointees, Options[*[4]int, int]{Tuning: tuning})
		require.NoError(t, err)
		keys := make([]weak.Pointer[[4]int], n)
		for _, i := range shuffled(n) {
			k := &[4]int{i}
			keys[i] = weak.Make(k)
			m.Set(k, i)
		}
		m.Range(&[4]int{3000}, &[4]int{9000}).Clear()
		for _, i := range shuffled(n)[:n*2/3] {
			m.Delete(&[4]int{i})
		}
		require.NoError(t, m.Check())
		runtime.GC()
		for i, key := range keys {
			if k, v, _ := m.Ceiling(&[4]int{i}); v == i && k != key.Value() || v != i && key.Value() != nil {
				require.Fail(t, "a key has lost its identity, or outlives its entry", "key %d", i)
			}
		}
	}
}

func TestPanickingComparatorChangesNothing(t *testing.T) {
	for _, concurrent := range []bool{false, true} {
		fuse := -1
		m, err := OpenFunc(func(a, b int) int {
			fuse--
			if fuse == 0 {
				panic("comparator")
			}
			return cmp.Compare(a, b)
		}, Options[int, int]{Concurrent: concurrent, Tuning: Tuning{NodeLines: 1}})
		require.NoError(t, err)
		model, r := map[int]int{}, rand.New(rand.NewPCG(8, 8))
		for step := range 20_000 {
			func() {
				defer func() { require.Contains(t, []any{nil, "comparator"}, recover()) }()
				k := r.IntN(5000)
				fuse = r.IntN(30)
				switch step % 16 {
				case 0, 1, 2:
					m.Delete(k)
					delete(model, k)
				case 3:
					m.Range(k, k+2).Clear()
					delete(model, k)
					delete(model, k+1)
				default:
					m.Set(k, step)
					model[k] = step
				}
			}()
		}
		fuse = -1
		requireEntries(t, model, m)
	}
}

func TestComparatorThatIsNoOrderNeitherHangsNorFaults(t *testing.T) {
	r := rand.New(rand.NewPCG(9, 9))
	m, err := OpenFunc(func(_, _ int) int { return r.IntN(41) - 20 }, Options[int, int]{Tuning: Tuning{NodeLines: 1}})
	require.NoError(t, err)
	for k := range 20_000 {
		m.Set(k, k)
		m.Get(k)
		if k%5 == 0 {
			m.Delete(k)
			m.Floor(k)
			m.Range(k, k).Len()
		}
		if k%5000 == 0 {
			m.Range(k, k).Clear()
		}
	}
	require.Len(t, slices.Collect(m.Keys()), m.Len())
	require.ErrorContains(t, m.Check(), "out of order")
	// Each write makes the loop seek again, and no seek is sure to land further on.
	for k := range m.Keys() {
		m.Update(k, func(v int, found bool) (int, bool) { return v, found })
	}
}

func TestComparatorGetAllocatesNothing(t *testing.T) {
	type point struct{ x, y int }
	points := NewFunc[point, int](func(a, b point) int { return cmp.Or(a.x-b.x, a.y-b.y) })
	large := NewFunc[largeKey, int](func(a, b largeKey) int { return cmp.Compare(a.name, b.name) })
	for i := range 1000 {
		points.Set(point{i, i}, i)
		large.Set(largeKey{name: text(uint32(i))}, i)
	}
	require.Zero(t, allocs.Count(100, func() {
		points.Get(point{5, 5})
		large.Get(largeKey{name: "ab"})
	}))
}

func TestLoopForgetsKeysThatItHasPassed(t *testing.T) {
	for _, concurrent := range []bool{false, true} {
		for _, n := range []int{5, 1000} {
			for _, step := range []int{1, -1} {
				m, err := OpenFunc(comparePointees, Options[*[4]int, int]{Concurrent: concurrent})
				require.NoError(t, err)
				for i := range n {
					m.Set(&[4]int{i * step}, i)
				}
				entries := m.All()
				if step < 0 {
					entries = m.Backward()
				}
				var previous *[4]int
				seen := 0
				for k, v := range entries {
					require.Equal(t, seen, v)
					m.Delete(k)
					if previous != nil {
						previous[0] = n * step // it has left the map, and so may change
					}
					previous = k
					seen++
				}
				require.Equal(t, n, seen)
			}
		}
	}
}
