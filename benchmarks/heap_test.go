package benchmarks

import (
	"bytes"
	"runtime"
	"slices"
	"testing"

	"github.com/tidwall/btree"

	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
	"github.com/fpbtree/fpbtree/benchmarks/internal/keygen"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/index"
)

// BenchmarkCollector times a forced collection of a heap that holds one map of strings, and nothing else.
func BenchmarkCollector(b *testing.B) {
	names := []contender.Name{contender.Fpbtree, contender.Unbudgeted, contender.Tidwall}
	forEachStore(b, contender.String, 1024*mib, names, func(b *testing.B, store contender.Store[string]) {
		for _, key := range keygen.Shuffled(keygen.Paths(entries(2_000_000), seed), seed) {
			store.Set([]contender.Entry[string]{{Key: key}})
		}
		runtime.GC()
		for b.Loop() {
			runtime.GC()
		}
	})
}

// BenchmarkBulkyClone weighs a clone that is kept while its map takes one Set, with values of 4 KiB.
func BenchmarkBulkyClone(b *testing.B) {
	m, keys := index.New[uint64, [4096]byte](), keygen.Shuffled(keygen.Ints[uint64](keygen.Random, entries(10_000), seed), seed)
	for _, key := range keys {
		m.Set(key, [4096]byte{})
	}
	for b.Loop() {
		clones, before := make([]*index.Map[uint64, [4096]byte], 32), measure.LiveHeap()
		for i := range clones {
			clones[i] = m.Clone()
			m.Set(keys[i%len(keys)], [4096]byte{1})
		}
		b.ReportMetric(float64(measure.LiveHeap()-before)/1024/float64(len(clones)), "KiB/clone")
		runtime.KeepAlive(clones)
	}
}

// BenchmarkTinyClone makes a map of 5 []byte keys, clones it and lists the clone.
func BenchmarkTinyClone(b *testing.B) {
	var keys [][]byte
	for _, path := range keygen.Shuffled(keygen.Paths(50_000, seed), seed) {
		keys = append(keys, []byte(path))
	}
	listed := 0
	perEntry(b, "impl=fpbtree", len(keys)/5, func() error {
		for own := range slices.Chunk(keys, 5) {
			var m index.Map[[]byte, uint64]
			for _, key := range own {
				m.Set(key, 1)
			}
			for key := range m.Clone().All() {
				listed += len(key)
			}
		}
		return nil
	})
	type entry = contender.Entry[[]byte]
	perEntry(b, "impl=tidwall", len(keys)/5, func() error {
		for own := range slices.Chunk(keys, 5) {
			m := btree.NewBTreeGOptions(func(a, b entry) bool { return bytes.Compare(a.Key, b.Key) < 0 }, btree.Options{NoLocks: true})
			for _, key := range own {
				m.Set(entry{Key: key, Value: 1})
			}
			m.Copy().Scan(func(e entry) bool {
				listed += len(e.Key)
				return true
			})
		}
		return nil
	})
}
