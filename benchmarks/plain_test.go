package benchmarks

import (
	"bytes"
	"cmp"
	"encoding/gob"
	"errors"
	"flag"
	"io"
	"maps"
	"runtime"
	"runtime/debug"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
	"github.com/fpbtree/fpbtree/benchmarks/internal/keygen"
	"github.com/fpbtree/fpbtree/benchmarks/internal/machine"
	"github.com/fpbtree/fpbtree/index"
)

const (
	seed = 1
	mib  = 1 << 20
)

var entriesFlag = flag.Int("entries", 0, "the `number` of entries, in place of each benchmark's own")

func entries(usual int) int { return cmp.Or(*entriesFlag, usual) }

// pair returns the ith of some ascending, even keys, and a random value.
func pair(i int) (key, value uint64) {
	value = keygen.Mix(uint64(i))
	return uint64(i)<<24 | value>>41<<1, value
}

// forEachStore runs a benchmark on an empty store of each contender.
func forEachStore[K any](b *testing.B, keys contender.KeyType[K], budget int64, names []contender.Name, run func(*testing.B, contender.Store[K])) {
	for _, name := range names {
		b.Run("impl="+string(name), func(b *testing.B) {
			c, err := keys.Contender(name, contender.Config{Budget: budget, Dir: b.TempDir()})
			require.NoError(b, err)
			store, err := c.Open()
			require.NoError(b, err)
			run(b, store)
			require.NoError(b, errors.Join(store.Settle(), store.Close()))
		})
	}
}

// perEntry times work, which handles n entries, and reports the time for one.
func perEntry(b *testing.B, name string, n int, work func() error) {
	b.Run(name, func(b *testing.B) {
		for b.Loop() {
			require.NoError(b, work())
		}
		b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(n), "ns/op")
	})
}

// must skips the benchmark where the system cannot give a figure.
func must(b *testing.B, err error) {
	if errors.Is(err, errors.ErrUnsupported) {
		b.Skip(err)
	}
	require.NoError(b, err)
}

func anonymousBytes(b *testing.B) int64 {
	size, err := machine.AnonymousBytes()
	must(b, err)
	return size
}

func writtenBytes(b *testing.B) int64 {
	io, err := machine.ReadIO()
	must(b, err)
	return io.BytesPassedToWrite
}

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

// timeEncoding times writing n entries to memory, and reading them into a new collection.
func timeEncoding(b *testing.B, impl string, n int, write func(io.Writer) error, read func(io.Reader) (int, error)) {
	var encoded bytes.Buffer
	require.NoError(b, write(&encoded)) // so that no timing pays for the buffer's growth
	b.Logf("%s: %.1f bytes an entry", impl, float64(encoded.Len())/float64(n))
	perEntry(b, "op=write/impl="+impl, n, func() error {
		encoded.Reset()
		return write(&encoded)
	})
	perEntry(b, "op=read/impl="+impl, n, func() error {
		count, err := read(bytes.NewReader(encoded.Bytes()))
		require.Equal(b, n, count)
		return err
	})
}

func BenchmarkSavePairs(b *testing.B) {
	n, m := entries(10_000_000), index.New[uint64, uint64]()
	for i := range n {
		m.Set(pair(i))
	}
	timeEncoding(b, "fpbtree", n, func(w io.Writer) error {
		_, err := m.WriteTo(w)
		return err
	}, func(r io.Reader) (int, error) {
		loaded := index.New[uint64, uint64]()
		_, err := loaded.ReadFrom(r)
		return loaded.Len(), err
	})
	builtin := maps.Collect(m.All())
	timeEncoding(b, "gob", n, func(w io.Writer) error { return gob.NewEncoder(w).Encode(builtin) }, func(r io.Reader) (int, error) {
		var decoded map[uint64]uint64
		err := gob.NewDecoder(r).Decode(&decoded)
		return len(decoded), err
	})
}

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
		debug.FreeOSMemory()
		before, peak := anonymousBytes(b), int64(0)
		var done atomic.Bool
		go func() {
			defer done.Store(true)
			stream(n, contender.RandomWritesPerTx, pair, store.Load)
			set(n / 200)
			get(n / 40)
			store.Scan()
		}()
		for !done.Load() {
			peak = max(peak, anonymousBytes(b)-before)
			time.Sleep(2 * time.Millisecond)
		}
		b.ReportMetric(float64(peak)/mib, "peak-MiB")
	})
}
