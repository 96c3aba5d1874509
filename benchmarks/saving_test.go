package benchmarks

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/benchmarks/internal/keygen"
	"github.com/fpbtree/fpbtree/index"
)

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

func timeMapEncoding[V any](b *testing.B, m *index.Map[uint64, V]) {
	timeEncoding(b, "fpbtree", m.Len(), func(w io.Writer) error {
		_, err := m.WriteTo(w)
		return err
	}, func(r io.Reader) (int, error) {
		loaded := index.New[uint64, V]()
		_, err := loaded.ReadFrom(r)
		return loaded.Len(), err
	})
}

func BenchmarkSavePairs(b *testing.B) {
	n, m := entries(10_000_000), index.New[uint64, uint64]()
	require.NoError(b, m.SetAll(pairs(n)))
	timeMapEncoding(b, m)
	builtin := maps.Collect(pairs(n))
	timeEncoding(b, "gob", n, func(w io.Writer) error { return gob.NewEncoder(w).Encode(builtin) }, func(r io.Reader) (int, error) {
		var decoded map[uint64]uint64
		err := gob.NewDecoder(r).Decode(&decoded)
		return len(decoded), err
	})
}

func BenchmarkSaveStructs(b *testing.B) {
	type order struct {
		ID             int64
		Price          float64
		Customer, City string
		Items          []int32
	}
	m, words, rng := index.New[uint64, order](), keygen.Words(1000, seed), keygen.NewRand(seed, 0)
	for i := range uint64(entries(1_000_000)) {
		m.Set(i, order{
			rng.Int64N(1e9), float64(rng.IntN(1e5)) / 100, words[rng.IntN(len(words))], words[rng.IntN(len(words))],
			[]int32{rng.Int32N(1e4), rng.Int32N(1e4), rng.Int32N(1e4), rng.Int32N(1e4)},
		})
	}
	timeMapEncoding(b, m)
	orders := slices.Collect(m.Values())
	timeEncoding(b, "json", m.Len(), func(w io.Writer) error { return json.NewEncoder(w).Encode(orders) }, func(r io.Reader) (int, error) {
		var decoded []order
		err := json.NewDecoder(r).Decode(&decoded)
		return len(decoded), err
	})
}

// BenchmarkLoadFile sets Load, from the page cache, against building the map by random Sets.
func BenchmarkLoadFile(b *testing.B) {
	n, m, path := entries(10_000_000), index.New[uint64, uint64](), filepath.Join(b.TempDir(), "map")
	require.NoError(b, errors.Join(m.SetAll(pairs(n)), m.Save(path)))
	keys := keygen.Shuffled(slices.Collect(m.Keys()), seed)
	perEntry(b, "impl=load", n, func() error { return index.New[uint64, uint64]().Load(path) })
	perEntry(b, "impl=random-sets", n, func() error {
		built := index.New[uint64, uint64]()
		for _, key := range keys {
			built.Set(key, key)
		}
		return nil
	})
}

// BenchmarkSaveAndLoadSpilled also finds the peak memory, from before the map was made.
func BenchmarkSaveAndLoadSpilled(b *testing.B) {
	for b.Loop() {
		n, path := entries(10_000_000), filepath.Join(b.TempDir(), "map")
		saved, loaded := budgeted[uint64, uint64](b, 32*mib), budgeted[uint64, uint64](b, 32*mib)
		var err error
		reportPeak(b, func() {
			err = saved.SetAll(pairs(n))
			start := time.Now()
			err = errors.Join(err, saved.Save(path))
			b.ReportMetric(time.Since(start).Seconds(), "save-s")
			err = errors.Join(err, saved.Close())
			start = time.Now()
			err = errors.Join(err, loaded.Load(path))
			b.ReportMetric(time.Since(start).Seconds(), "load-s")
		})
		require.NoError(b, err)
		require.Equal(b, n, loaded.Len())
	}
}

// BenchmarkSetDuringSave finds the longest Set while a Concurrent map is saved.
func BenchmarkSetDuringSave(b *testing.B) {
	m, path := openMap(b, index.Options[uint64, uint64]{Concurrent: true}), filepath.Join(b.TempDir(), "map")
	err, rng := m.SetAll(pairs(entries(10_000_000))), keygen.NewRand(seed, 0)
	greatest, _, _ := m.Max()
	var longest time.Duration
	for b.Loop() {
		meanwhile(func() { err = errors.Join(err, m.Save(path)) }, func() {
			key, start := rng.Uint64N(greatest+1), time.Now()
			m.Set(key, key)
			longest = max(longest, time.Since(start))
		})
	}
	require.NoError(b, err)
	b.ReportMetric(longest.Seconds()*1000, "longest-ms")
}
