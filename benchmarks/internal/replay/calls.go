package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"github.com/fpbtree/fpbtree/benchmarks/internal/keygen"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
)

// Hits times a Get that hits in memory.
func Hits(ctx context.Context, config Config) (report.Section, error) {
	n := config.scaled(100_000)
	section := report.Section{Title: fmt.Sprintf("A Get that hits in memory, among %d entries", n), Rows: make([]report.Row, 3)}
	var errs [3]error
	plain, paths := []string{ordered, bare}, keygen.Paths(n, config.Seed)
	section.Rows[0], errs[0] = hitRow(ctx, config, "hit/key=uint64", keygen.Ints[uint64](keygen.Random, n, config.Seed), plain, openInMemory)
	section.Rows[1], errs[1] = hitRow(ctx, config, "hit/key=string", paths, plain, openInMemory)
	section.Rows[2], errs[2] = hitRow(ctx, config, "hit/key=string+ttl", paths, peers, openPeer)
	return section, cmp.Or(errs[:]...)
}

func openInMemory[K Key](name string, entries int) (store[K], error) {
	return open[K](name, entries, "")
}

func hitRow[K Key](ctx context.Context, config Config, name string, keys []K, contenders []string,
	open func(name string, entries int) (store[K], error),
) (row report.Row, err error) {
	const passes = 5
	probes := keygen.Shuffled(keys, config.Seed)
	var trials []measure.Trial
	for _, contender := range contenders {
		c, openErr := open(contender, 2*len(keys))
		if openErr != nil {
			return row, openErr
		}
		defer func() { err = errors.Join(err, c.Close()) }()
		setAll(c, keys)
		trials = append(trials, measure.Trial{Name: contender, Run: func(int) (measure.Sample, error) {
			return measure.Time(passes*len(probes), func() (answer measure.Answer) {
				for range passes {
					for _, key := range probes {
						value, _ := c.Get(key)
						answer += measure.Answer(value)
					}
				}
				return answer
			}), nil
		}})
	}
	series, err := config.Runner.Run(ctx, name, trials)
	return report.Row{Name: name, Unit: report.NsPerOp, Series: series}, err
}

// Sets times the kinds of Set, with string keys and a TTL.
func Sets(ctx context.Context, config Config) (report.Section, error) {
	n := config.scaled(100_000)
	all := tenantPaths(2*n, config.Seed)
	keys, others := all[:n], all[n:]
	section := report.Section{
		Title: fmt.Sprintf("%d Sets of string keys with a TTL", n),
		Notes: []string{"The time includes waiting for each cache's queue after every 1,000 Sets, so that none is dropped."},
	}
	for _, kind := range []struct {
		name          string
		capacity      int
		before, timed []string
	}{
		{"new", 2 * n, nil, keys},
		{"overwrite", 2 * n, keys, keygen.Shuffled(keys, config.Seed)},
		{"evicting", n, keys, others},
		{"one-key", 2 * n, keys[:1], slices.Repeat(keys[:1], n)},
	} {
		row, err := peerRow(ctx, config, "set/"+kind.name, peers, kind.capacity, func(c store[string]) (measure.Sample, error) {
			setAll(c, kind.before)
			runtime.GC()
			return measure.Time(n, func() measure.Answer {
				setAll(c, kind.timed)
				return 0
			}), nil
		})
		if err != nil {
			return section, err
		}
		section.Rows = append(section.Rows, row)
	}
	return section, nil
}

// Loads times a read-through Get that misses, with a load that does no work.
// Otter runs it on the caller's goroutine. The cache starts one, so that a caller
// can give up without ending the load for the others.
func Loads(ctx context.Context, config Config) (report.Section, error) {
	keys := tenantPaths(config.scaled(100_000), config.Seed)
	row, err := peerRow(ctx, config, "load/miss", []string{ordered, otterV2}, 2*len(keys), func(c store[string]) (sample measure.Sample, err error) {
		loading := c.(loadingStore)
		runtime.GC()
		sample = measure.Time(len(keys), func() (answer measure.Answer) {
			for _, key := range keys {
				var value uint64
				value, err = loading.load(ctx, key)
				if err != nil {
					break
				}
				answer = answer.With(value)
			}
			c.Wait()
			return answer
		})
		return sample, err
	})
	return report.Section{Title: fmt.Sprintf("%d calls of GetOrLoad that miss", len(keys)), Rows: []report.Row{row}}, err
}
