package disk

import (
	"errors"
	"io"
	"sync/atomic"

	"github.com/fpbtree/fpbtree/benchmarks/internal/compare"
	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
	"github.com/fpbtree/fpbtree/benchmarks/internal/keygen"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
	"github.com/fpbtree/fpbtree/index"
)

// These two have maps of their own, sized by the plan's, whose files stay in the page cache.

const leastBudget = 1 << 20

// saveBesideAWriter times WriteTo while the map is idle, and while a goroutine overwrites its entries.
func (b *bench) saveBesideAWriter() (err error) {
	m, err := index.Open(index.Options[uint64, [200]byte]{Concurrent: true, MemoryBudget: max(b.Budget/8, leastBudget), SpillDir: b.Dir})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, m.SpillErr(), m.Close()) }()
	n, rng := uint64(b.Entries/16+1), keygen.NewRand(b.Seed, 0)
	for i := range n {
		if _, _, err := m.TrySet(i, [200]byte{}); err != nil {
			return err
		}
	}
	save := func(int) (sample measure.Sample, err error) {
		sample = measure.Time(int(n), func() measure.Answer {
			_, err = m.WriteTo(io.Discard)
			return 0
		})
		return sample, err
	}
	series, err := b.runner.Run(b.ctx, "save", []measure.Trial{{Name: "idle", Run: save}, {Name: "beside-a-writer", Run: func(int) (measure.Sample, error) {
		var saved atomic.Bool
		written := make(chan error)
		go func() {
			var err error
			for err == nil && !saved.Load() {
				_, _, err = m.TrySet(rng.Uint64N(n), [200]byte{1})
			}
			written <- err
		}()
		sample, err := save(0)
		saved.Store(true)
		return sample, errors.Join(err, <-written)
	}}})
	b.section.Rows = append(b.section.Rows, report.Row{Name: "save", Unit: report.NsPerEntry, Series: series})
	return err
}

// cachedGet times Get of uint64 pairs against bbolt.
func (b *bench) cachedGet() error {
	n := b.Entries + b.Entries/4
	section, err := compare.Run(b.ctx, b.runner, compare.Plan{
		Workloads: []string{"get"}, Contenders: []contender.Name{contender.Fpbtree, contender.Bbolt}, Ops: min(n, 200_000), Seed: b.Seed,
		Config: contender.Config{Budget: max(b.Budget/4, leastBudget), Dir: b.Dir},
	}, contender.Uint64, keygen.Ints[uint64](keygen.Random, n, b.Seed))
	for _, row := range section.Rows {
		row.Name = "cached-get"
		b.section.Rows = append(b.section.Rows, row)
	}
	return err
}
