package benchmarks

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
	"github.com/fpbtree/fpbtree/benchmarks/internal/keygen"
	"github.com/fpbtree/fpbtree/benchmarks/internal/machine"
	"github.com/fpbtree/fpbtree/index"
)

// stream gives use n entries, through a small buffer, so that there may be more than fit in memory.
func stream(n, batchSize int, at func(i int) (key, value uint64), use func([]contender.Entry[uint64])) {
	batch := make([]contender.Entry[uint64], 0, batchSize)
	for i := range n {
		key, value := at(i)
		batch = append(batch, contender.Entry[uint64]{Key: key, Value: value})
		if len(batch) == batchSize || i == n-1 {
			use(batch)
			batch = batch[:0]
		}
	}
}

// randomOps gets and deletes keys among the first n pairs, and sets new ones between them.
func randomOps(store contender.Store[uint64], n int) (get, set, remove func(ops int)) {
	rng := keygen.NewRand(seed, 0)
	stored := func(int) (key, value uint64) { return pair(rng.IntN(n)) }
	absent := func(int) (key, value uint64) {
		key, value = stored(0)
		return key + 1, value
	}
	byKey := func(use func([]uint64)) func(int) {
		return func(ops int) {
			stream(ops, contender.RandomWritesPerTx, stored, func(batch []contender.Entry[uint64]) { use(contender.Keys(batch)) })
		}
	}
	set = func(ops int) { stream(ops, contender.RandomWritesPerTx, absent, store.Set) }
	return byKey(func(keys []uint64) { store.Get(keys) }), set, byKey(store.Delete)
}

// BenchmarkColdWrites finds the steady cost of random writes, in time and in bytes.
func BenchmarkColdWrites(b *testing.B) {
	n := entries(10_000_000)
	forEachStore(b, contender.Uint64, 16*mib, []contender.Name{contender.Fpbtree, contender.Pebble}, func(b *testing.B, store contender.Store[uint64]) {
		stream(n, contender.AscendingWritesPerTx, pair, store.Load)
		get, set, remove := randomOps(store, n)
		ops := min(n/8+1, 500_000)
		timed := func(run func(int)) float64 {
			start := time.Now()
			run(ops)
			require.NoError(b, store.Settle())
			return float64(time.Since(start)) / float64(ops)
		}
		timed(set) // these fill any write buffer
		timed(remove)
		for b.Loop() {
			b.ReportMetric(timed(get), "ns/get")
			before := writtenBytes(b)
			b.ReportMetric(timed(set), "ns/set")
			b.ReportMetric(timed(remove), "ns/delete")
			b.ReportMetric(float64(writtenBytes(b)-before)/float64(2*ops), "B/write")
		}
	})
}

// BenchmarkResident finds the peak memory through a load, random writes, lookups and a scan.
// Run one contender in a process, since it could reuse memory that another had left.
func BenchmarkResident(b *testing.B) {
	n := entries(20_000_000)
	names := []contender.Name{contender.Fpbtree, contender.Pebble, contender.BboltSmall, contender.Bbolt}
	forEachStore(b, contender.Uint64, 32*mib, names, func(b *testing.B, store contender.Store[uint64]) {
		get, set, _ := randomOps(store, n)
		reportPeak(b, func() {
			stream(n, contender.RandomWritesPerTx, pair, store.Load)
			set(n / 200)
			get(n / 40)
			store.Scan()
		})
	})
}

// BenchmarkFullBuffer reads a map that has just taken many random inserts, and a copy that was loaded in order.
func BenchmarkFullBuffer(b *testing.B) {
	n, rng := entries(10_000_000), keygen.NewRand(seed, 0)
	written, loaded := budgeted[uint64, uint64](b, 16*mib), budgeted[uint64, uint64](b, 16*mib)
	require.NoError(b, written.SetAll(pairs(n)))
	for range n / 10 {
		key, value := pair(rng.IntN(n))
		written.Set(key+1, value)
	}
	require.NoError(b, loaded.SetAll(written.All()))
	for name, m := range map[string]*index.Map[uint64, uint64]{"after-writes": written, "after-load": loaded} {
		perEntry(b, "op=get/impl="+name, 1000, func() error {
			for range 1000 {
				key, _ := pair(rng.IntN(n))
				m.Get(key)
			}
			return nil
		})
		perEntry(b, "op=scan/impl="+name, m.Len(), func() error { return scan(m) })
	}
}

func scan[V any](m *index.Map[uint64, V]) error {
	count := 0
	for range m.All() {
		count++
	}
	if count != m.Len() {
		return fmt.Errorf("a scan gave %d of %d entries", count, m.Len())
	}
	return nil
}

// BenchmarkUpdateUUIDs counts random UUID strings as they come, and in batches that are sorted on the clock.
func BenchmarkUpdateUUIDs(b *testing.B) {
	var keys []string
	for _, id := range keygen.Shuffled(keygen.UUIDs(entries(5_000_000), seed), seed) {
		keys = append(keys, fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:]))
	}
	for name, arrange := range map[string]func([]string){"as-they-come": func([]string) {}, "sorted-batches": slices.Sort[[]string]} {
		perEntry(b, "impl="+name, len(keys), func() error {
			m := budgeted[string, uint64](b, 16*mib)
			for batch := range slices.Chunk(slices.Clone(keys), 200_000) {
				arrange(batch)
				for _, key := range batch {
					m.Update(key, func(n uint64, _ bool) (uint64, bool) { return n + 1, true })
				}
			}
			return m.Close()
		})
	}
}

func setRecords(m *index.Map[uint64, []byte], keys []uint64, size int) {
	value := make([]byte, size)
	for _, key := range keys {
		m.Set(key, value)
	}
}

// BenchmarkReclaim weighs memory and file after a random nine tenths of the entries are deleted, against a fresh copy's.
func BenchmarkReclaim(b *testing.B) {
	keys := keygen.Ints[uint64](keygen.Dense, entries(500_000), seed)
	for b.Loop() {
		thinned, fresh := budgeted[uint64, []byte](b, 16*mib), budgeted[uint64, []byte](b, 16*mib)
		setRecords(thinned, keys, 300)
		for _, key := range keygen.Shuffled(keys, seed)[len(keys)/10:] {
			thinned.Delete(key)
		}
		require.NoError(b, fresh.SetAll(thinned.All()))
		size := func(s index.Stats) float64 { return float64(s.MemoryBytes + s.SpillBytes) }
		b.ReportMetric(size(thinned.Stats())/size(fresh.Stats()), "x-fresh")
	}
}

// BenchmarkDrain finds the most bytes that a run of 50 calls writes while a queue empties.
func BenchmarkDrain(b *testing.B) {
	keys, most := keygen.Ints[uint64](keygen.Dense, entries(1_000_000), seed), int64(0)
	for b.Loop() {
		queue := budgeted[uint64, []byte](b, 16*mib)
		setRecords(queue, keys, 1000)
		for queue.Len() > 0 {
			before := writtenBytes(b)
			for range 50 {
				queue.PopMin()
			}
			most = max(most, writtenBytes(b)-before)
		}
	}
	b.ReportMetric(float64(most)/mib, "worst-MiB")
}

// BenchmarkChurn deletes a random half of the keys and sets them again, 20 times, and watches the file.
func BenchmarkChurn(b *testing.B) {
	n, rng := entries(300_000), keygen.NewRand(seed, 0)
	for b.Loop() {
		m := budgeted[uint64, uint64](b, mib)
		require.NoError(b, m.SetAll(pairs(n)))
		for round := 1; round <= 20; round++ {
			half := slices.DeleteFunc(slices.Collect(m.Keys()), func(uint64) bool { return rng.IntN(2) == 0 })
			for _, key := range half {
				m.Delete(key)
			}
			for _, key := range half {
				m.Set(key, key)
			}
			if round == 1 || round == 20 {
				b.ReportMetric(float64(m.Stats().SpillBytes)/mib, fmt.Sprintf("MiB-after-%d", round))
			}
		}
	}
}

// coldScan times scans with none of the file in the page cache, of a map that was given the keys in that order.
func coldScan[V any](b *testing.B, name string, options index.Options[uint64, V], keys []uint64, value V) {
	b.Run("impl="+name, func(b *testing.B) {
		options.SpillDir = b.TempDir()
		m := openMap(b, options)
		for _, key := range keys {
			m.Set(key, value)
		}
		for b.Loop() {
			b.StopTimer()
			must(b, machine.Evict(options.SpillDir))
			b.StartTimer()
			require.NoError(b, scan(m))
		}
		b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(len(keys)), "ns/op")
	})
}

func BenchmarkColdScanOfRecords(b *testing.B) {
	keys, options := keygen.Ints[uint64](keygen.Dense, entries(100_000), seed), index.Options[uint64, []byte]{MemoryBudget: 16 * mib}
	coldScan(b, "set-in-order", options, keys, make([]byte, 1000))
	coldScan(b, "set-at-random", options, keygen.Shuffled(keys, seed), make([]byte, 1000))
}

func BenchmarkColdScanOfPairs(b *testing.B) {
	keys := keygen.Shuffled(keygen.Ints[uint64](keygen.Random, entries(10_000_000), seed), seed)
	coldScan(b, "prefetch", index.Options[uint64, uint64]{MemoryBudget: 32 * mib}, keys, 1)
	coldScan(b, "no-prefetch", index.Options[uint64, uint64]{MemoryBudget: 32 * mib, Tuning: index.Tuning{NoPrefetch: true}}, keys, 1)
}
