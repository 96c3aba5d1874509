package compare

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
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

// mostCrowdKeys is too many for the branch predictor, and few enough for the processor's caches.
const mostCrowdKeys = 30_000

// crowdKeys returns the number of keys in all the maps of a crowd.
func (p Plan) crowdKeys() int { return min(p.Ops, mostCrowdKeys) }

// KeysWanted returns how many keys give every map of every size keys of its own.
func (p Plan) KeysWanted() int {
	wanted := p.crowdKeys()
	for _, size := range p.Sizes {
		wanted = max(wanted, size.Count)
	}
	return wanted
}

// Run carries out a valid plan on at least one key. The keys are distinct and ascending.
func Run[K any](ctx context.Context, runner measure.Runner, plan Plan, keyType contender.KeyType[K], keys []K) (table report.Section, _ error) {
	chosen := slices.DeleteFunc(workloads[K](), func(w workload[K]) bool { return !plan.includes(w.name, w.use) })
	run := func(maps [][]K, workloads []workload[K]) (report.Section, error) {
		return newBench(ctx, runner, plan, newDataset(keyType, maps, plan.Seed)).run(workloads)
	}
	if len(plan.Sizes) == 0 {
		return run([][]K{keys}, chosen)
	}
	if i := slices.IndexFunc(plan.Sizes, func(s Size) bool { return s.Count > len(keys) }); i >= 0 {
		return table, fmt.Errorf("%w: a sample of %s, from only %d distinct keys", ErrTooFewKeys, plan.Sizes[i].Label, len(keys))
	}
	for _, size := range plan.Sizes {
		count := max(plan.crowdKeys()/size.Count, 1)
		if plan.Budget != 0 {
			count = 1 // each map would need a file
		}
		maps := keygen.Samples(keys, count, size.Count, plan.Seed)
		var together, alone []workload[K]
		for _, w := range chosen {
			if w.use&crowded != 0 || len(maps) == 1 {
				together = append(together, w)
			} else {
				alone = append(alone, w)
			}
		}
		section, err := run(maps, together)
		addColumn(&table, size, section)
		if err == nil && len(alone) > 0 {
			section, err = run(maps[:1], alone)
			addColumn(&table, size, section)
		}
		if err != nil {
			return table, fmt.Errorf("%s keys: %w", size.Label, err)
		}
	}
	return table, nil
}

func addColumn(table *report.Section, size Size, column report.Section) {
	for _, row := range column.Rows {
		row.Cell = report.Cell{Operation: row.Name, Size: size.Label}
		row.Name += "/n=" + size.Label
		table.Rows = append(table.Rows, row)
	}
	for _, note := range column.Notes {
		if !slices.Contains(table.Notes, note) {
			table.Notes = append(table.Notes, note)
		}
	}
}
