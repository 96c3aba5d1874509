package replay

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"

	"github.com/dgraph-io/ristretto/v2"

	"github.com/fpbtree/fpbtree/benchmarks/internal/keygen"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
	"github.com/fpbtree/fpbtree/index/cache"
)

// tenantKeys is the number of keys under each prefix.
const tenantKeys = 100

func tenantPrefix(tenant int) string { return fmt.Sprintf("tenant/%d/", tenant) }

func tenantKey(tenant, item int) string { return fmt.Sprintf("%sitem/%d", tenantPrefix(tenant), item) }

// An invalidator is a cache whose values are their keys: a scan of ristretto sees nothing else.
type invalidator struct {
	set   func(key string) bool
	clear func(prefix string) int
	wait  func()
}

func byPrefix(c *cache.Cache[string, string]) invalidator {
	return invalidator{
		set:   func(key string) bool { return c.Set(key, key) },
		clear: func(prefix string) int { return c.Prefix(prefix).Clear() },
		wait:  c.Wait,
	}
}

func byScan(c *ristretto.Cache[string, string]) invalidator {
	return invalidator{
		set: func(key string) bool { return c.Set(key, key, 1) },
		clear: func(prefix string) int {
			var doomed []string
			c.IterValues(func(key string) (stop bool) {
				if strings.HasPrefix(key, prefix) {
					doomed = append(doomed, key)
				}
				return false
			})
			for _, key := range doomed {
				c.Del(key)
			}
			return len(doomed)
		},
		wait: c.Wait,
	}
}

// trial fills the cache, and returns a trial that clears some tenants one at a time, putting each
// back. It scores the median, since a clear is shorter than one interruption of the process.
func (c invalidator) trial(name string, tenants, clears int, seed uint64) measure.Trial {
	fill(tenants*tenantKeys, func(i int) bool { return c.set(tenantKey(i%tenants, i/tenants)) }, c.wait)
	return measure.Trial{Name: name, Run: func(round int) (measure.Sample, error) {
		var times measure.Series
		rng := keygen.NewRand(seed, uint64(round))
		for range clears {
			tenant := rng.IntN(tenants)
			prefix := tenantPrefix(tenant)
			sample := measure.Time(1, func() measure.Answer { return measure.Answer(c.clear(prefix)) })
			if sample.Answer != tenantKeys {
				return sample, fmt.Errorf("%w: clearing %q removed %d keys of %d", measure.ErrDisagree, prefix, sample.Answer, tenantKeys)
			}
			times.Values = append(times.Values, sample.Value)
			c.wait()
			fill(tenantKeys, func(i int) bool { return c.set(tenantKey(tenant, i)) }, c.wait)
		}
		return measure.Sample{Value: times.Median()}, nil
	}}
}

// Invalidation times the removal of the keys under one prefix, in a large cache and a small one.
func Invalidation(ctx context.Context, config Config) (section report.Section, err error) {
	const prefixClears, scanClears = 51, 3
	many := config.scaled(1_000_000) / tenantKeys
	few := max(many/100, 1)
	config.Runner.Progress.Show("filling caches with %d keys", many*tenantKeys)
	var trials []measure.Trial
	for _, size := range []struct {
		name    string
		tenants int
	}{{ordered, many}, {"small-cache", few}} {
		c, openErr := cache.New(cache.Config[string, string]{MaxCost: 2 * tenantKeys * int64(size.tenants)})
		if openErr != nil {
			return section, openErr
		}
		defer func() { err = errors.Join(err, c.Close()) }()
		trials = append(trials, byPrefix(c).trial(size.name, size.tenants, prefixClears, config.Seed))
	}
	scanned, err := newRistretto[string, string](2 * tenantKeys * many)
	if err != nil {
		return section, err
	}
	defer scanned.Close()
	trials = append(trials, byScan(scanned).trial("ristretto-scan", many, scanClears, config.Seed))
	runtime.GC() // so that no cycle runs beside the first trials
	series, err := config.Runner.Run(ctx, "invalidate", trials)
	if err != nil {
		return section, err
	}
	growth, _ := series[0].Over(series[1])
	return report.Section{
		Title: fmt.Sprintf("Prefix(p).Clear() of %d keys among %d", tenantKeys, many*tenantKeys),
		Rows:  []report.Row{{Name: "invalidate", Unit: report.NsPerOp, Series: series}},
		Notes: []string{fmt.Sprintf("That costs %s× what it does in the small cache, of %d keys.", report.Number(growth), few*tenantKeys)},
	}, nil
}
