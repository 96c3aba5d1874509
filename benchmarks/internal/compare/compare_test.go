package compare

import (
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
	"github.com/fpbtree/fpbtree/benchmarks/internal/keygen"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
)

// runAll runs every workload, and returns the medians by row and contender.
func runAll[K any](t *testing.T, plan Plan, keyType contender.KeyType[K], keys []K) map[string]map[string]float64 {
	plan.Workloads, plan.Dir = WorkloadNames(), t.TempDir()
	require.NoError(t, plan.Validate())
	section, err := Run(t.Context(), measure.Runner{Rounds: 2}, plan, keyType, keys)
	require.NoError(t, err)
	left, err := os.ReadDir(plan.Dir)
	require.NoError(t, err)
	require.Empty(t, left)
	medians, ran := map[string]map[string]float64{}, map[string]bool{}
	for _, row := range section.Rows {
		require.NotContains(t, medians, row.Name)
		workload, _, _ := strings.Cut(row.Name, "/")
		medians[row.Name], ran[workload] = map[string]float64{}, true
		for _, series := range row.Series {
			medians[row.Name][series.Name] = series.Median()
			assert.False(t, math.IsNaN(series.Median()), row.Name)
		}
	}
	assert.Len(t, ran, len(WorkloadNames()), "%v", section.Notes)
	return medians
}

func TestEveryWorkloadInMemory(t *testing.T) {
	medians := runAll(t, Plan{Ops: 500}, contender.String, keygen.Paths(3000, 1))
	assert.Len(t, medians["get"], 4)
	assert.NotContains(t, medians["scan"], "builtin")
	// A string's header, its value and at least 20 bytes of path.
	assert.Greater(t, medians["memory/of=random"]["tidwall"], 16.0+8+20)
}

func TestEveryWorkloadUnderABudget(t *testing.T) {
	plan := Plan{Ops: 1000, Config: contender.Config{Budget: 1 << 20}}
	medians := runAll(t, plan, contender.Uint64, keygen.Ints[uint64](keygen.Dense, 2001, 1))
	assert.Contains(t, medians["modify"], "pebble")
	assert.Greater(t, medians["memory/of=random"]["fpbtree"], 16.0)
}

func TestATableBySizeHasEveryCell(t *testing.T) {
	plan := Plan{Ops: 300, Sizes: []Size{{1, "1"}, {7, "7"}, {400, "400"}}}
	medians := runAll(t, plan, contender.String, keygen.Words(plan.KeysWanted(), 1))
	for _, operation := range []string{"set", "get", "scan", "seek", "delete"} {
		for _, size := range plan.Sizes {
			assert.Contains(t, medians[operation+"/n="+size.Label], "tidwall")
		}
	}
}

func TestEachLookupInACrowdGoesToTheMapThatHasItsKey(t *testing.T) {
	data := newDataset(contender.Uint64, [][]uint64{{1, 2}, {3, 4}, {5, 6}}, 1)
	b := newBench(t.Context(), measure.Runner{}, Plan{}, data)
	store, err := b.share(b.chosen[0])
	require.NoError(t, err)
	drawn, want := b.draw(b.rand("", 0), 60), measure.Answer(0)
	whole, err := b.named(contender.Builtin)[0].Open()
	require.NoError(t, err)
	whole.Set(data.sorted)
	for keys := range slices.Chunk(contender.Keys(drawn), 2) {
		want += whole.Get(keys)
	}
	assert.Equal(t, want, store.Get(contender.Keys(drawn)))
}

// forgetful loses the last write of every batch.
type forgetful struct{ contender.Store[uint64] }

func (f forgetful) Set(entries []contender.Entry[uint64]) { f.Store.Set(entries[:len(entries)-1]) }

func TestAWrongContenderIsCaught(t *testing.T) {
	for _, w := range workloads[uint64]() {
		if !slices.Contains([]string{"set", "streams", "get", "scan", "seek", "update"}, w.name) {
			continue
		}
		data := newDataset(contender.Uint64, [][]uint64{keygen.Ints[uint64](keygen.Gaps, 20, 1)}, 1)
		b := newBench(t.Context(), measure.Runner{Rounds: 2}, Plan{Ops: 400, Contenders: []contender.Name{"google", "tidwall"}}, data)
		open := b.chosen[1].Open
		b.chosen[1].Open = func() (contender.Store[uint64], error) {
			store, err := open()
			return forgetful{store}, err
		}
		assert.ErrorIs(t, w.run(b, w.name), measure.ErrDisagree, w.name)
	}
}

func TestLookupKeysAreCopies(t *testing.T) {
	d := newDataset(contender.Bytes, [][][]byte{{[]byte("key")}}, 1)
	lookup := d.draw(keygen.NewRand(1, 0), 1)[0].Key
	assert.Equal(t, []byte("key"), lookup)
	assert.NotSame(t, &d.shuffled[0].Key[0], &lookup[0])
}

func TestEachRoundOfASweepSpansThePass(t *testing.T) {
	assert.Equal(t, []float64{3, 4}, foldSteps([]float64{1, 2, 3, 4, 5, 6}, 2))
}
