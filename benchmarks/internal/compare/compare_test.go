package compare

import (
	"context"
	"math"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
	"github.com/fpbtree/fpbtree/benchmarks/internal/keygen"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
)

func TestMain(m *testing.M) {
	ServeIfChild()
	os.Exit(m.Run())
}

func keysFrom[K any](keyType contender.KeyType[K], sorted []K) Keys[K] {
	return Keys[K]{Type: keyType, Count: len(sorted), Sorted: func() []K { return sorted }}
}

func run[K any](t *testing.T, plan Plan, keys Keys[K]) report.Section {
	plan.Dir = t.TempDir()
	require.NoError(t, plan.Validate())
	section, err := Run(t.Context(), measure.Runner{Rounds: 2}, plan, keys)
	require.NoError(t, err)
	left, err := os.ReadDir(plan.Dir)
	require.NoError(t, err)
	assert.Empty(t, left)
	return section
}

func medians(t *testing.T, section report.Section, row string) map[string]float64 {
	i := slices.IndexFunc(section.Rows, func(r report.Row) bool { return r.Name == row })
	require.GreaterOrEqual(t, i, 0, "no row %s", row)
	found := map[string]float64{}
	for _, series := range section.Rows[i].Series {
		found[series.Name] = series.Median()
	}
	return found
}

// runAll checks that each workload leaves a sound row, or a note that says why not.
func runAll[K any](t *testing.T, plan Plan, keys Keys[K]) report.Section {
	if testing.Short() {
		t.Skip("it starts child processes, which an emulator cannot")
	}
	plan.Workloads = []string{All}
	section := run(t, plan, keys)
	seen := map[string]bool{}
	for _, row := range section.Rows {
		assert.False(t, seen[row.Name] && strings.Contains(row.Name, "/"), "two rows are named %s", row.Name)
		workload, _, _ := strings.Cut(row.Name, "/")
		seen[workload], seen[row.Name] = true, true
		for _, series := range row.Series {
			assert.False(t, math.IsNaN(series.Median()) || math.IsInf(series.Median(), 0), "%s: %s", row.Name, series.Name)
		}
	}
	for _, note := range section.Notes {
		if workload, _, skipped := strings.Cut(note, " was skipped"); skipped {
			seen[workload] = true
		}
	}
	for _, w := range workloads[K]() {
		assert.Equal(t, plan.Budget != 0 || w.use&needsBudget == 0, seen[w.name], w.name)
	}
	return section
}

func TestEveryWorkloadInMemory(t *testing.T) {
	section := runAll(t, Plan{Ops: 500}, keysFrom(contender.String, keygen.Paths(3000, 1)))
	assert.Len(t, medians(t, section, "get"), 4)
	assert.NotContains(t, medians(t, section, "scan"), "builtin")
	assert.Zero(t, medians(t, section, "allocs/op=get")["tidwall"])
	assert.Contains(t, medians(t, section, "probes/count=bytes"), "no-prefix-skip")
	// A string's header, its value and at least 20 bytes of path.
	assert.Greater(t, medians(t, section, "memory/of=random")["tidwall"], 16.0+8+20)
}

func TestEveryWorkloadUnderABudget(t *testing.T) {
	plan := Plan{Ops: 200, Config: contender.Config{Budget: 1 << 20}}
	section := runAll(t, plan, keysFrom(contender.Uint64, keygen.Ints[uint64](keygen.Dense, 2000, 1)))
	assert.Contains(t, medians(t, section, "get"), "pebble")
	assert.Positive(t, medians(t, section, "churn/round=20")["bbolt"])
}

func TestEveryWorkloadOnOneKeyWithNoneAfterIt(t *testing.T) {
	plan := Plan{Ops: 1, Contenders: []contender.Name{contender.Fpbtree, contender.Google}}
	section := runAll(t, plan, keysFrom(contender.Uint32, []uint32{math.MaxUint32}))
	assert.Contains(t, strings.Join(section.Notes, "\n"), "miss was skipped")
}

func TestAMapThatSpillsAgreesWithOneThatDoesNot(t *testing.T) {
	plan := Plan{
		Workloads: []string{"load", "get", "scan", "probes", "update"}, Ops: 1000,
		Contenders: []contender.Name{contender.Fpbtree, contender.Unbudgeted}, Config: contender.Config{Budget: 1 << 20},
	}
	section := run(t, plan, keysFrom(contender.Uint64, keygen.Ints[uint64](keygen.Gaps, 150_000, 1)))
	assert.Positive(t, medians(t, section, "probes/count=most-cold-groups")["fpbtree"])
}

func TestResidentStreamsItsKeys(t *testing.T) {
	if testing.Short() || runtime.GOOS != "linux" {
		t.Skip("it needs Linux and a child process")
	}
	plan := Plan{Workloads: []string{"resident"}, Ops: 100, Config: contender.Config{Budget: 1 << 20}}
	section := run(t, plan, Keys[uint64]{Type: contender.Uint64, Count: 30_000}) // with no Sorted to call
	assert.Positive(t, medians(t, section, "resident")["bbolt"])
}

// forgetful loses the last write of every batch.
type forgetful struct{ contender.Store[uint64] }

func (f forgetful) Set(entries []contender.Entry[uint64]) { f.Store.Set(entries[:len(entries)-1]) }

func TestAWrongContenderIsCaught(t *testing.T) {
	for _, w := range workloads[uint64]() {
		if !slices.Contains([]string{"set", "get", "scan", "seek", "update", "ycsb-c"}, w.name) {
			continue
		}
		b := newBench(t.Context(), measure.Runner{Rounds: 2}, Plan{Ops: 400, Contenders: []contender.Name{"google", "tidwall"}},
			keysFrom(contender.Uint64, keygen.Ints[uint64](keygen.Gaps, 20, 1)))
		open := b.chosen[1].Open
		b.chosen[1].Open = func() (contender.Store[uint64], error) {
			store, err := open()
			return forgetful{store}, err
		}
		if w.name == "update" {
			b.Ops = 5 // so that few keys are written twice
		}
		assert.ErrorIs(t, w.run(b, w.name), measure.ErrDisagree, w.name)
	}
}

func TestCancellationLeavesNoFiles(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	plan := Plan{Workloads: []string{"get"}, Ops: 10, Config: contender.Config{Budget: 1 << 20, Dir: t.TempDir()}}
	_, err := Run(ctx, measure.Runner{Rounds: 2}, plan, keysFrom(contender.Uint64, []uint64{1, 2}))
	require.ErrorIs(t, err, context.Canceled)
	left, err := os.ReadDir(plan.Dir)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestAbsentKeysAreAbsentAndDistinct(t *testing.T) {
	for _, dist := range keygen.Dists {
		stored := keygen.Ints[uint64](dist, 800, 1)
		absent := keysOf(newDataset(keysFrom(contender.Uint64, stored), 1).absent())
		assert.GreaterOrEqual(t, len(absent), 100, dist)
		all := slices.Sorted(slices.Values(slices.Concat(stored, absent)))
		assert.Len(t, slices.Compact(all), len(stored)+len(absent), dist)
	}
}

func TestLookupKeysAreCopies(t *testing.T) {
	stored := []byte("key")
	d := newDataset(keysFrom(contender.Bytes, [][]byte{stored}), 1)
	lookup := d.draw(keygen.NewRand(1, 0), d.shuffled(), 1)[0].Key
	assert.Equal(t, stored, lookup)
	assert.NotSame(t, &d.shuffled()[0].Key[0], &lookup[0])
}

func TestEachRoundOfASweepSpansThePass(t *testing.T) {
	assert.Equal(t, []float64{3, 4}, foldSteps([]float64{1, 2, 3, 4, 5, 6}, 2))
}

func TestScriptsFollowTheirMix(t *testing.T) {
	const n = 20_000
	b := newBench(t.Context(), measure.Runner{}, Plan{}, keysFrom(contender.Uint64, keygen.Ints[uint64](keygen.Random, 10_000, 1)))
	for _, mix := range []ycsbMix{ycsbA, ycsbB, ycsbC, ycsbD, ycsbE, ycsbF} {
		s := b.script(b.rand("", 0), mix, n)
		writes, onHottest := 0, 0
		for _, op := range s.ops {
			if op.Kind != mix.read {
				writes++
			}
			if op.Key == b.shuffled()[0].Key {
				onHottest++
			}
		}
		assert.InDelta(t, mix.writeShare, float64(writes)/n, 0.01)
		assert.Equal(t, mix.inserts, len(s.inserted) > 0 && len(s.inserted) == writes)
		assert.Equal(t, !mix.latest, onHottest > n/20)
	}
}

func TestATableBySizeHasEveryCell(t *testing.T) {
	plan := Plan{Ops: 300, Sizes: []Size{{10, "10"}, {1000, "1k"}}}
	section := run(t, plan, keysFrom(contender.String, keygen.Words(plan.KeysWanted(), 1)))
	for _, operation := range []string{"set", "get", "scan", "scan-opaque", "seek", "seek-opaque", "delete", "timers"} {
		for _, size := range plan.Sizes {
			assert.Positive(t, medians(t, section, operation+"/n="+size.Label)["tidwall"])
		}
	}
}

func TestEachMapOfACrowdHasKeysOfItsOwn(t *testing.T) {
	keys := keygen.Ints[uint64](keygen.Random, 300, 1)
	b := newBench(t.Context(), measure.Runner{}, Plan{Ops: len(keys)}, Keys[uint64]{Type: contender.Uint64, Count: 10})
	sampler := keygen.NewSampler(keys, 1)
	maps := b.newCrowd(func() *keygen.Sampler[uint64] { return sampler })
	assert.Len(t, maps, 30)
	assert.ElementsMatch(t, keys, keysOf(slices.Concat(maps...)))
}
