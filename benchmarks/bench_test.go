package benchmarks

import (
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
	"github.com/fpbtree/fpbtree/benchmarks/internal/keygen"
)

const (
	seed       = 1
	seekLength = 10
)

type operation int

const (
	get operation = iota
	getMany
	seek
	scan
	set
	load
	remove
)

func BenchmarkGet(b *testing.B)     { benchmark(b, get) }
func BenchmarkGetMany(b *testing.B) { benchmark(b, getMany) }
func BenchmarkSeek(b *testing.B)    { benchmark(b, seek) }
func BenchmarkScan(b *testing.B)    { benchmark(b, scan) }
func BenchmarkSet(b *testing.B)     { benchmark(b, set) }
func BenchmarkLoad(b *testing.B)    { benchmark(b, load) }
func BenchmarkDelete(b *testing.B)  { benchmark(b, remove) }

func benchmark(b *testing.B, op operation) {
	for _, n := range []int{10_000, 1_000_000} {
		benchmarkKeys(b, op, contender.Uint64, n, func() []uint64 { return keygen.Ints[uint64](keygen.Random, n, seed) })
		benchmarkKeys(b, op, contender.String, n, func() []string { return keygen.Paths(n, seed) })
	}
}

func benchmarkKeys[K any](b *testing.B, op operation, keyType contender.KeyType[K], n int, generate func() []K) {
	input := sync.OnceValue(func() workload[K] { return newWorkload(keyType, generate()) })
	for _, name := range []contender.Name{contender.Fpbtree, contender.Tidwall, contender.Google, contender.Builtin} {
		c, err := keyType.Contender(name, contender.Config{})
		require.NoError(b, err)
		if !c.Ordered && (op == seek || op == scan) {
			continue
		}
		b.Run(fmt.Sprintf("key=%s/n=%d/impl=%s", keyType.Name, n, name), func(b *testing.B) { input().run(b, op, c) })
	}
}

type workload[K any] struct {
	sorted, shuffled []contender.Entry[K]
	lookups          []K // copies of the keys, in another random order
}

func newWorkload[K any](keyType contender.KeyType[K], keys []K) workload[K] {
	w := workload[K]{lookups: keygen.Shuffled(keys, seed+1)}
	for i, key := range keys {
		w.sorted = append(w.sorted, contender.Entry[K]{Key: key, Value: uint64(i)})
		w.lookups[i] = keyType.Copy(w.lookups[i])
	}
	w.shuffled = keygen.Shuffled(w.sorted, seed)
	return w
}

// run makes each iteration a pass over all the keys, and reports the time for one key.
func (w workload[K]) run(b *testing.B, op operation, c contender.Contender[K]) {
	fresh := func() contender.Store[K] {
		store, err := c.Open()
		require.NoError(b, err)
		if op != set && op != load {
			store.Set(w.shuffled)
		}
		return store
	}
	store := fresh()
	for b.Loop() {
		switch op {
		case get:
			store.Get(w.lookups)
		case getMany:
			store.GetMany(w.lookups)
		case seek:
			store.Seek(w.lookups, seekLength)
		case scan:
			store.Scan()
		case set:
			store.Set(w.shuffled)
		case load:
			store.Load(w.sorted)
		case remove:
			store.Delete(w.lookups)
		}
		if slices.Contains([]operation{set, load, remove}, op) {
			b.StopTimer()
			store = fresh()
			b.StartTimer()
		}
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(len(w.lookups)), "ns/op")
}
