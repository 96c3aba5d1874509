package baseline

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func requireSameFrom(t require.TestingT, tree *Tree, model map[uint32]uint32, least uint32) {
	var want, got []uint32
	for _, key := range slices.Sorted(maps.Keys(model)) {
		if key >= least {
			want = append(want, key, model[key])
		}
	}
	for key, value := range tree.From(least) {
		got = append(got, key, value)
	}
	require.True(t, slices.Equal(want, got), "scan from %d", least)
	require.Equal(t, len(model), tree.Len())
}

// churn applies the same random operations to both. setShare is the fraction that are Sets.
func churn(t require.TestingT, tree *Tree, model map[uint32]uint32, rng *rand.Rand, ops int, span uint32, setShare float64) {
	for range ops {
		key := rng.Uint32N(span) - span/2 // wraps, to reach both ends of the type
		want, present := model[key]
		got, found := tree.Get(key)
		var hit bool
		if rng.Float64() < setShare {
			model[key] = rng.Uint32()
			hit = tree.Set(key, model[key])
		} else {
			delete(model, key)
			hit = tree.Delete(key)
		}
		if got != want || found != present || hit != present {
			require.Failf(t, "differs from the model", "key %d: got %d, %t, %t; want %d, %t", key, got, found, hit, want, present)
		}
	}
}

func TestAgainstAModel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tree, err := New(rapid.SampledFrom(Kinds).Draw(t, "kind"), 512<<rapid.IntRange(0, 7).Draw(t, "page"))
		require.NoError(t, err)
		rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		span := rapid.SampledFrom([]uint32{4, 300, 8000, math.MaxUint32}).Draw(t, "span")
		model := map[uint32]uint32{}
		for range rapid.SampledFrom([]int{0, 1, 100, 3000}).Draw(t, "loaded") {
			model[rng.Uint32N(span)-span/2] = 7
		}
		keys := slices.Sorted(maps.Keys(model))
		require.NoError(t, tree.Load(keys, slices.Repeat([]uint32{7}, len(keys)), rapid.Float64Range(0.5, 1).Draw(t, "fill")))
		for _, setShare := range []float64{0.9, 0, 0.6} {
			churn(t, tree, model, rng, 1500, span, setShare)
			requireSameFrom(t, tree, model, rng.Uint32N(span)-span/2)
		}
		requireSameFrom(t, tree, model, 0)
	})
}

func TestInnerPagesSplitAndEmptyLeavesAreReused(t *testing.T) {
	for _, kind := range Kinds {
		tree, err := New(kind, 512)
		require.NoError(t, err)
		model, rng := map[uint32]uint32{}, rand.New(rand.NewPCG(1, 2))
		for _, setShare := range []float64{1, 0, 0, 0, 1} {
			churn(t, tree, model, rng, 30_000, 20_000, setShare)
			requireSameFrom(t, tree, model, 0)
		}
		require.Equal(t, 3, tree.Height(), kind)
	}
}

func TestDiskFirstWithAGivenWidth(t *testing.T) {
	for _, lines := range []int{1, 2, 7, 31} {
		tree, err := NewDiskFirst(4096, lines)
		require.NoError(t, err)
		require.Equal(t, lines, tree.NodeLines())
		model := map[uint32]uint32{}
		churn(t, tree, model, rand.New(rand.NewPCG(3, 4)), 20_000, 10_000, 0.7)
		requireSameFrom(t, tree, model, 0)
	}
	_, err := NewDiskFirst(4096, 64)
	require.ErrorContains(t, err, "64 lines")
}

func TestPagesFollowTheFill(t *testing.T) {
	const n, pageBytes = 600_000, 16 << 10
	keys := make([]uint32, n)
	for i := range keys {
		keys[i] = uint32(i)
	}
	for _, kind := range Kinds {
		for _, fill := range []float64{0.7, 1} {
			tree, err := New(kind, pageBytes)
			require.NoError(t, err)
			require.NoError(t, tree.Load(keys, keys, fill))
			require.InEpsilon(t, n*8/fill/pageBytes, tree.Pages(), 0.06, kind)
			require.Equal(t, 2, tree.Height())
			last, _ := tree.Get(n - 1)
			require.Equal(t, uint32(n-1), last)
		}
	}
}

func TestBadArgumentsAreNamed(t *testing.T) {
	_, err := New(DiskFirst, 5000)
	require.ErrorContains(t, err, "power of two")
	_, err = New("heap", 4096)
	require.ErrorContains(t, err, `"heap"`)
	tree, err := New(DiskFirst, 4096)
	require.NoError(t, err)
	require.ErrorContains(t, tree.Load([]uint32{2, 2}, []uint32{0, 0}, 1), "ascend")
	require.ErrorContains(t, tree.Load(nil, nil, 0.1), "fill")
}
