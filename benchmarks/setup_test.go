package benchmarks

import (
	"cmp"
	"errors"
	"flag"
	"iter"
	"runtime/debug"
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

// pairs yields the first n pairs, and holds none of them.
func pairs(n int) iter.Seq2[uint64, uint64] {
	return func(yield func(uint64, uint64) bool) {
		for i := range n {
			if !yield(pair(i)) {
				return
			}
		}
	}
}

func openMap[K, V any](b *testing.B, options index.Options[K, V]) *index.Map[K, V] {
	m, err := index.Open(options)
	require.NoError(b, err)
	// A map that could not spill has gone over its budget, which would flatter it.
	b.Cleanup(func() { require.NoError(b, errors.Join(m.SpillErr(), m.Close())) })
	return m
}

func budgeted[K, V any](b *testing.B, budget int64) *index.Map[K, V] {
	return openMap(b, index.Options[K, V]{MemoryBudget: budget, SpillDir: b.TempDir()})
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

// meanwhile runs work, and calls step over and over until work is done.
func meanwhile(work, step func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	for {
		step()
		select {
		case <-done:
			return
		default:
		}
	}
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

// reportPeak reports by how much the process's anonymous memory grows, at the most, during work.
func reportPeak(b *testing.B, work func()) {
	debug.FreeOSMemory()
	before, peak := anonymousBytes(b), int64(0)
	meanwhile(work, func() {
		peak = max(peak, anonymousBytes(b)-before)
		time.Sleep(2 * time.Millisecond)
	})
	b.ReportMetric(float64(peak)/mib, "peak-MiB")
}
