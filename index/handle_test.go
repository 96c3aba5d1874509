package index

import (
	"encoding/json"
	"math/big"
	"runtime"
	"testing"
	"time"
	"weak"

	"github.com/stretchr/testify/require"
)

func TestCopyOfAUsedMapIsTheSameMap(t *testing.T) {
	type shop struct{ stock Map[int, int] }
	shops := make([]shop, 1)
	shops[0].stock.Set(-1, -1)
	for _, original := range []*Map[int, int]{&shops[0].stock, New[int, int](), mustOpen(t, Options[int, int]{MemoryBudget: mib})} {
		original.Set(-1, -1)
		copied, want := *original, map[int]int{-1: -1}
		for _, k := range shuffled(5000) {
			[]*Map[int, int]{original, &copied}[k%2].Set(k, k)
			want[k] = k
		}
		requireEntries(t, want, original)
		requireEntries(t, want, &copied)
	}
}

func TestCopyOfAMapKeepsItsFileOpen(t *testing.T) {
	m, err := Open(Options[uint64, uint64]{MemoryBudget: mib, SpillDir: t.TempDir()})
	require.NoError(t, err)
	require.NoError(t, m.SetAll(numbers(200_000, 1)))
	copied := *m
	runtime.GC()
	runtime.GC()
	require.NoError(t, copied.Check())
	require.NoError(t, copied.Close())
}

func TestBudgetRefusesValuesWhoseUpdatesWouldBeLost(t *testing.T) {
	type user struct{ Visits int }
	_, err := Open(Options[string, *user]{MemoryBudget: mib})
	require.ErrorContains(t, err, "CopyValues")
	_, err = Open(Options[string, map[int]int]{MemoryBudget: mib})
	require.ErrorContains(t, err, "CopyValues")

	_, err = Open(Options[string, Map[int, int]]{MemoryBudget: mib})
	require.ErrorContains(t, err, "CopyValues")

	users := mustOpen(t, Options[string, *user]{MemoryBudget: mib, CopyValues: true})
	users.Set("ann", &user{1})
	got, _ := users.Clone().Get("ann")
	require.Equal(t, &user{1}, got)
	mustOpen(t, Options[string, *user]{})
	mustOpen(t, Options[string, *user]{MemoryBudget: mib, ValueCodec: jsonOf[*user]{}})
}

func TestRangeRefusesANilUpperBound(t *testing.T) {
	var texts Map[[]byte, int]
	texts.Set([]byte("a"), 1)
	require.ErrorContains(t, Try(func() { texts.Range([]byte("a"), nil) }), "From")
	require.Zero(t, texts.Range(nil, []byte{}).Len())
	require.Equal(t, 1, texts.Range(nil, []byte("b")).Len())

	var paths Map[[]string, int]
	require.ErrorContains(t, Try(func() { paths.Range([]string{"usr"}, nil) }), "From")
	require.ErrorContains(t, Try(func() { NewFunc[*big.Int, int]((*big.Int).Cmp).Range(big.NewInt(1), nil) }), "From")
}

// owner is its own map's codec.
type owner struct {
	jsonOf[int]
	m *Map[int, int]
}

func TestDroppedMapIsReleasedThoughItsCodecRefersToIt(t *testing.T) {
	o := new(owner)
	var err error
	o.m, err = Open(Options[int, int]{MemoryBudget: mib, SpillDir: t.TempDir(), KeyCodec: o, ValueCodec: o})
	require.NoError(t, err)
	o.m.Set(1, 1)
	dropped := weak.Make(o)
	require.Eventually(t, func() bool {
		runtime.GC()
		return dropped.Value() == nil
	}, time.Minute, time.Millisecond)
}

type jsonOf[T any] struct{}

func (jsonOf[T]) Append(dst []byte, v T) ([]byte, error) {
	encoded, err := json.Marshal(v)
	return append(dst, encoded...), err
}

func (jsonOf[T]) Decode(src []byte) (v T, err error) {
	err = json.Unmarshal(src, &v)
	return v, err
}
