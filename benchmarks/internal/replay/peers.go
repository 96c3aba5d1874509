package replay

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/maypok86/otter/v2"

	"github.com/fpbtree/fpbtree/benchmarks/internal/keygen"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
	"github.com/fpbtree/fpbtree/index/cache"
)

// ttl outlasts any run.
const ttl = time.Hour

// peers are the contenders of the workloads with string keys and a TTL.
var peers = []string{ordered, bare, otterV2}

// openPeer returns a cache of so many entries, each of which gets the TTL.
func openPeer(name string, entries int) (store[string], error) {
	switch name {
	case bare:
		c, err := newRistretto[string, uint64](entries)
		return expiringBare{bareStore[string]{c}}, err
	case otterV2:
		c, err := otter.New(&otter.Options[string, uint64]{
			MaximumSize: entries, ExpiryCalculator: otter.ExpiryWriting[string, uint64](ttl),
		})
		return loadingOtter{otterStore[string]{c}}, err
	default:
		c, err := cache.New(cache.Config[string, uint64]{MaxCost: int64(entries)})
		return expiring{c}, err
	}
}

// A loadingStore also has a read-through Get, whose loads return a key's length.
type loadingStore interface {
	load(ctx context.Context, key string) (uint64, error)
}

type expiring struct{ *cache.Cache[string, uint64] }

func (e expiring) Set(key string, value uint64) bool { return e.SetWithTTL(key, value, ttl) }

func (e expiring) load(ctx context.Context, key string) (uint64, error) {
	return e.GetOrLoad(ctx, key, func(_ context.Context, key string) (uint64, time.Duration, error) {
		return uint64(len(key)), ttl, nil
	})
}

type expiringBare struct{ bareStore[string] }

func (e expiringBare) Set(key string, value uint64) bool { return e.SetWithTTL(key, value, 1, ttl) }

type otterStore[K Key] struct{ cache *otter.Cache[K, uint64] }

func (o otterStore[K]) Get(key K) (uint64, bool) { return o.cache.GetIfPresent(key) }
func (o otterStore[K]) Wait()                    { o.cache.CleanUp() }

func (o otterStore[K]) Set(key K, value uint64) bool {
	o.cache.Set(key, value)
	return true
}

func (o otterStore[K]) Close() error {
	o.cache.StopAllGoroutines()
	return nil
}

type loadingOtter struct{ otterStore[string] }

func (o loadingOtter) load(ctx context.Context, key string) (uint64, error) {
	return o.cache.Get(ctx, key, otter.LoaderFunc[string, uint64](func(_ context.Context, key string) (uint64, error) {
		return uint64(len(key)), nil
	}))
}

// tenantPaths returns n keys of about 20 bytes, in random order.
func tenantPaths(n int, seed uint64) []string {
	keys := make([]string, n)
	for i := range keys {
		keys[i] = tenantKey(i/tenantKeys, i%tenantKeys)
	}
	return keygen.Shuffled(keys, seed)
}

func setAll[K Key](c store[K], keys []K) {
	fill(len(keys), func(i int) bool { return c.Set(keys[i], uint64(i)+1) }, c.Wait)
}

// peerRow runs an experiment on a new cache of each contender in each round.
func peerRow(ctx context.Context, config Config, name string, contenders []string, entries int,
	run func(store[string]) (measure.Sample, error),
) (report.Row, error) {
	trials := make([]measure.Trial, len(contenders))
	for i, contender := range contenders {
		trials[i] = measure.Trial{Name: contender, Run: func(int) (measure.Sample, error) {
			c, err := openPeer(contender, entries)
			if err != nil {
				return measure.Sample{}, fmt.Errorf("opening %s: %w", contender, err)
			}
			sample, err := run(c)
			return sample, errors.Join(err, c.Close())
		}}
	}
	series, err := config.Runner.Run(ctx, name, trials)
	return report.Row{Name: name, Unit: report.NsPerOp, Series: series}, err
}
