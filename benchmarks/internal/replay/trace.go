package replay

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/fpbtree/fpbtree/benchmarks/internal/keygen"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
)

var hitRatio = report.Unit{Name: "%hits", HigherIsBetter: true}

// ZipfTrace returns accesses to scattered keys whose popularity follows Zipf's law.
func ZipfTrace(config Config) []uint64 {
	const exponent = 1.01 // rand.Zipf needs more than 1
	trace := make([]uint64, config.scaled(1_000_000))
	ranks := rand.NewZipf(keygen.NewRand(config.Seed, 0), exponent, 1, uint64(len(trace)/4))
	for i := range trace {
		trace[i] = keygen.Mix(ranks.Uint64())
	}
	return trace
}

// MovingWindowTrace returns accesses at random to a window of so many keys, which
// moves on by one key every ten accesses. Only what is recent is worth keeping.
func MovingWindowTrace(config Config, window int) []uint64 {
	const accessesPerKey = 10
	trace, rng := make([]uint64, config.scaled(max(1_000_000, 100*window))), keygen.NewRand(config.Seed, 0)
	for i := range trace {
		trace[i] = uint64(i/accessesPerKey + rng.IntN(window))
	}
	return trace
}

// A pace says when a replay waits for the cache to admit or reject what was set.
type pace string

const (
	settled  pace = "settled"   // after each Set
	every100 pace = "every-100" // after every 100 accesses
	flatOut  pace = "flat-out"  // never, so a cache may be over its capacity for a while
)

// An access carries the value that its key has, so that every hit can be checked.
type access[K Key] struct {
	key   K
	value uint64
}

// Trace replays keys as a read-through cache sees them: a Get, and after a miss
// a Set. A capacity of 0 means a tenth of the distinct keys.
func Trace[K Key](ctx context.Context, config Config, keys []K, capacity int) (report.Section, error) {
	values, trace := map[K]uint64{}, make([]access[K], len(keys))
	for i, key := range keys {
		if values[key] == 0 {
			values[key] = uint64(len(values)) + 1
		}
		trace[i] = access[K]{key, values[key]}
	}
	distinct := len(values)
	if capacity == 0 {
		capacity = max(distinct/10, 1)
	}
	section := report.Section{Title: fmt.Sprintf("Replay of %d accesses to %d keys, through caches of %d entries", len(trace), distinct, capacity)}
	names := []string{ordered, bare, withDisk, otterV2}
	for _, pace := range []pace{settled, every100, flatOut} {
		ratios, trials := make([]measure.Series, len(names)), make([]measure.Trial, len(names))
		for i, name := range names {
			ratios[i].Name = name
			trials[i] = measure.Trial{Name: name, Run: func(int) (measure.Sample, error) {
				c, err := open[K](name, capacity, config.Dir)
				if err != nil {
					return measure.Sample{}, err
				}
				var hits int
				sample := measure.Time(len(trace), func() measure.Answer {
					hits, err = play(ctx, c, trace, pace)
					return 0
				})
				ratios[i].Values = append(ratios[i].Values, 100*float64(hits)/float64(len(trace)))
				return sample, errors.Join(err, c.Close())
			}}
		}
		times, err := config.Runner.Run(ctx, "replay/"+string(pace), trials)
		if err != nil {
			return section, err
		}
		section.Rows = append(section.Rows, report.Row{Name: "hit-ratio/" + string(pace), Unit: hitRatio, Series: ratios})
		if pace == flatOut {
			section.Rows = append(section.Rows, report.Row{Name: "access/" + string(pace), Unit: report.NsPerOp, Series: times})
		}
		section.Notes = append(section.Notes, fmt.Sprintf("%s: the cache's hit ratio is %+.2f points from ristretto's and %+.2f from otter's; with a disk, %.0f accesses miss, and %d are first accesses.",
			pace, ratios[0].Median()-ratios[1].Median(), ratios[0].Median()-ratios[3].Median(), (1-ratios[2].Median()/100)*float64(len(trace)), distinct))
	}
	section.Notes = append(section.Notes, "A settled replay waits for each Set to be admitted or rejected, every-100 waits after every 100 accesses, and flat-out never waits.")
	return section, nil
}

func play[K Key](ctx context.Context, c store[K], trace []access[K], pace pace) (hits int, err error) {
	for i, a := range trace {
		switch value, hit := c.Get(a.key); {
		case hit && value != a.value:
			return hits, fmt.Errorf("%w: key %v has value %d, but Get returned %d", measure.ErrDisagree, a.key, a.value, value)
		case hit:
			hits++
		case ctx.Err() != nil:
			return hits, ctx.Err()
		default:
			c.Set(a.key, a.value)
			if pace == settled {
				c.Wait()
			}
		}
		if pace == every100 && i%100 == 99 {
			c.Wait()
		}
	}
	return hits, nil
}
