package replay

import (
	"context"
	"fmt"
	"runtime"
	"slices"

	"github.com/fpbtree/fpbtree/benchmarks/internal/keygen"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
)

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
