package compare

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"runtime"
	"slices"

	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
	"github.com/fpbtree/fpbtree/benchmarks/internal/keygen"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
	"github.com/fpbtree/fpbtree/index"
)

// A bench is the state of one run over one set of keys.
type bench[K any] struct {
	Plan
	dataset[K]
	ctx     context.Context
	runner  measure.Runner
	chosen  []contender.Contender[K]
	shared  map[contender.Name]contender.Store[K] // each holds every key
	section report.Section
}

func newBench[K any](ctx context.Context, runner measure.Runner, plan Plan, data dataset[K]) *bench[K] {
	b := &bench[K]{Plan: plan, dataset: data, ctx: ctx, runner: runner, shared: map[contender.Name]contender.Store[K]{}}
	for _, name := range plan.contenders() {
		c, err := data.keyType.Contender(name, plan.Config)
		switch maps := len(data.sorted) / data.keysEach; {
		case err != nil:
			b.notef("%v", err)
		case maps > 1:
			b.chosen = append(b.chosen, contender.InCrowds(c, maps, data.keysEach))
		default:
			b.chosen = append(b.chosen, c)
		}
	}
	return b
}

var errNoContender = fmt.Errorf("%w by every chosen contender", errors.ErrUnsupported)

func (b *bench[K]) run(workloads []workload[K]) (_ report.Section, err error) {
	defer func() { err = errors.Join(err, b.dropShared()) }()
	for _, w := range workloads {
		b.runner.Progress.Show("%s: preparing", w.name)
		err := guarded(func() error { return w.run(b, w.name) })
		if errors.Is(err, errNoContender) {
			b.notef("%s was skipped: %v", w.name, err)
		} else if err != nil {
			return report.Section{}, err
		}
	}
	return b.section, nil
}

// guarded returns f's error, or the one that the map panicked with.
func guarded(f func() error) error {
	var err error
	panicked := index.Try(func() { err = f() })
	return errors.Join(panicked, err)
}

func (b *bench[K]) notef(format string, args ...any) {
	b.section.Notes = append(b.section.Notes, fmt.Sprintf(format, args...))
}

func (b *bench[K]) addRow(name string, unit report.Unit, series ...measure.Series) {
	b.section.Rows = append(b.section.Rows, report.Row{Name: name, Unit: unit, Series: series})
}

// rand returns the generator for one round of a workload, whichever others are run.
func (b *bench[K]) rand(workload string, round int) *rand.Rand {
	return keygen.NewRand(b.Seed, uint64(crc32.ChecksumIEEE([]byte(workload)))<<32+uint64(round))
}

// perRound returns a function that makes a round's input once, for all the contenders.
func perRound[K, T any](b *bench[K], workload string, generate func(*rand.Rand) T) func(round int) T {
	var input T
	current := -1
	return func(round int) T {
		if round != current {
			input, current = generate(b.rand(workload, round)), round
			runtime.GC() // or a cycle that this started would run on the first contender's clock
		}
		return input
	}
}

// able returns the chosen contenders that have a trait.
func (b *bench[K]) able(has func(contender.Traits) bool) []contender.Contender[K] {
	return slices.DeleteFunc(slices.Clone(b.chosen), func(c contender.Contender[K]) bool { return !has(c.Traits) })
}

// named returns the contenders of a workload that picks its own. Each must suit every key type.
func (b *bench[K]) named(names ...contender.Name) []contender.Contender[K] {
	contenders := make([]contender.Contender[K], len(names))
	for i, name := range names {
		c, err := b.keyType.Contender(name, b.Config)
		if err != nil {
			panic(err)
		}
		contenders[i] = c
	}
	return contenders
}

// runTrials adds a row with the trials' results.
func (b *bench[K]) runTrials(name string, unit report.Unit, trials ...measure.Trial) error {
	runtime.GC() // of what came before
	series, err := b.runner.Run(b.ctx, name, trials)
	if err == nil {
		b.addRow(name, unit, series...)
	}
	return err
}

// A turn is one store's part in one round.
type turn[K any] func(store contender.Store[K], round int) measure.Sample

func (play turn[K]) trial(name string, store contender.Store[K]) measure.Trial {
	return measure.Trial{Name: name, Run: func(round int) (measure.Sample, error) {
		sample := play(store, round)
		return sample, store.Settle()
	}}
}

// race gives each contender's shared store a turn in every round, and adds a row.
func (b *bench[K]) race(name string, unit report.Unit, contenders []contender.Contender[K], play turn[K]) error {
	if len(contenders) == 0 {
		return errNoContender
	}
	var trials []measure.Trial
	for _, c := range contenders {
		store, err := b.share(c)
		if err != nil {
			return err
		}
		trials = append(trials, play.trial(string(c.Name), store))
	}
	return b.runTrials(name, unit, trials...)
}

// share returns a contender's shared store. If there is none yet, it fills one
// in random order; or under a budget, where that would take minutes, in key order.
func (b *bench[K]) share(c contender.Contender[K]) (contender.Store[K], error) {
	if store := b.shared[c.Name]; store != nil {
		return store, nil
	}
	store, err := c.Open()
	if err != nil {
		return nil, err
	}
	b.shared[c.Name] = store
	entries, add := b.shuffled, store.Set
	if b.Budget != 0 {
		entries, add = b.sorted, store.Load
	}
	for batch := range slices.Chunk(entries, contender.AscendingWritesPerTx) {
		if err := b.ctx.Err(); err != nil {
			return nil, err
		}
		add(batch)
	}
	return store, store.Settle()
}

func (b *bench[K]) dropShared() (err error) {
	for _, store := range b.shared {
		err = errors.Join(err, store.Close())
	}
	clear(b.shared)
	return err
}
