// Package replay measures index/cache beside bare ristretto and otter: on a trace
// of accesses, call by call, and in the workloads that the index exists for.
package replay

import (
	"github.com/dgraph-io/ristretto/v2"
	"github.com/maypok86/otter/v2"

	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/index/cache"
)

// The contenders.
const (
	ordered  = "cache"
	withDisk = "cache+disk"
	bare     = "ristretto"
	otterV2  = "otter"
)

// Config is what the workloads have in common.
type Config struct {
	Runner measure.Runner
	Scale  float64 // multiplies the sizes of the generated workloads
	Seed   uint64
	Dir    string // for the disk tier
}

func (c Config) scaled(n int) int { return max(int(float64(n)*c.Scale), 100) }

// Key is a type that all the caches can hold.
type Key interface{ uint64 | string }

// newRistretto returns a cache of so many entries, with the settings that its documentation advises.
func newRistretto[K Key, V any](entries int) (*ristretto.Cache[K, V], error) {
	return ristretto.NewCache(&ristretto.Config[K, V]{
		MaxCost: int64(entries), NumCounters: 10 * int64(entries), BufferItems: 64, IgnoreInternalCost: true,
	})
}

// A store is what a replay needs of any cache.
type store[K Key] interface {
	Get(key K) (uint64, bool)
	Set(key K, value uint64) bool
	Wait()
	Close() error
}

type bareStore[K Key] struct{ *ristretto.Cache[K, uint64] }

func (b bareStore[K]) Set(key K, value uint64) bool { return b.Cache.Set(key, value, 1) }

func (b bareStore[K]) Close() error {
	b.Cache.Close()
	return nil
}

// ampleDisk is a limit that no trace in memory can reach. The file grows only as it fills.
const ampleDisk = 1 << 36

func open[K Key](name string, entries int, dir string) (store[K], error) {
	config := cache.Config[K, uint64]{MaxCost: int64(entries)}
	switch name {
	case bare:
		c, err := newRistretto[K, uint64](entries)
		return bareStore[K]{c}, err
	case otterV2:
		c, err := otter.New(&otter.Options[K, uint64]{MaximumSize: entries})
		return otterStore[K]{c}, err
	case withDisk:
		config.Disk = cache.Disk{Dir: dir, MaxBytes: ampleDisk}
	}
	return cache.New(config)
}

// fill calls set for each of n entries, pausing so that ristretto's queue, which drops what overflows it, never does.
func fill(n int, set func(i int) bool, wait func()) {
	const burst = 1000
	for i := range n {
		set(i)
		if i%burst == burst-1 {
			wait()
		}
	}
	wait()
}
