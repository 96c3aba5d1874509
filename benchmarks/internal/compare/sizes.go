package compare

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/fpbtree/fpbtree/benchmarks/internal/keygen"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
)

// A Size is one column of a table of operation by size.
type Size struct {
	Count int
	Label string // such as "10k"
}

// ErrTooFewKeys reports a Size that is more than the keys to sample it from.
var ErrTooFewKeys = errors.New("too few keys")

// KeysWanted returns how many keys give every map of every size keys of its own.
func (p Plan) KeysWanted() int {
	wanted := p.crowdKeys()
	for _, size := range p.Sizes {
		wanted = max(wanted, size.Count)
	}
	return wanted
}

// runBySize runs the workloads on a random sample of keys for each size.
func runBySize[K any](ctx context.Context, runner measure.Runner, plan Plan, keys Keys[K]) (table report.Section, _ error) {
	for _, size := range plan.Sizes {
		if size.Count > keys.Count {
			return table, fmt.Errorf("%w: a sample of %s, from only %d distinct keys", ErrTooFewKeys, size.Label, keys.Count)
		}
	}
	all := sync.OnceValue(keys.Sorted) // a workload that streams its keys never needs them
	for _, size := range plan.Sizes {
		sampler := sync.OnceValue(func() *keygen.Sampler[K] { return keygen.NewSampler(all(), plan.Seed) })
		b := newBench(ctx, runner, plan, Keys[K]{keys.Type, size.Count, func() []K { return sampler().Sample(size.Count) }})
		b.crowd = b.newCrowd(sampler)
		section, err := b.run()
		if err != nil {
			return table, fmt.Errorf("%s keys: %w", size.Label, err)
		}
		for _, row := range section.Rows {
			row.Cell = report.Cell{Operation: row.Name, Size: size.Label}
			row.Name += "/n=" + size.Label
			table.Rows = append(table.Rows, row)
		}
		for _, note := range section.Notes {
			if !slices.Contains(table.Notes, note) {
				table.Notes = append(table.Notes, note)
			}
		}
	}
	return table, nil
}
