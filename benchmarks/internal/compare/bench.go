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
	*dataset[K]
	ctx     context.Context
	runner  measure.Runner
	chosen  []contender.Contender[K]
	shared  map[contender.Name]contender.Store[K] // each holds every key
	crowd   crowd[K]                              // nil unless maps of this size are measured many at a time
	section report.Section
}

func newBench[K any](ctx context.Context, runner measure.Runner, plan Plan, keys Keys[K]) *bench[K] {
	b := &bench[K]{
		Plan: plan, dataset: newDataset(keys, plan.Seed), ctx: ctx, runner: runner,
		shared: map[contender.Name]contender.Store[K]{},
	}
	for _, name := range plan.contenders() {
		if c, err := keys.Type.Contender(name, plan.Config); err != nil {
			b.notef("%v", err)
		} else {
			b.chosen = append(b.chosen, c)
		}
	}
	return b
}

// Run carries out a valid plan.
func Run[K any](ctx context.Context, runner measure.Runner, plan Plan, keys Keys[K]) (report.Section, error) {
	if len(plan.Sizes) > 0 {
		return runBySize(ctx, runner, plan, keys)
	}
	return newBench(ctx, runner, plan, keys).run()
}

func (b *bench[K]) run() (_ report.Section, err error) {
	defer func() { err = errors.Join(err, b.dropShared()) }()
	for _, w := range workloads[K]() {
		if !b.includes(w.name, w.use) {
			continue
		}
		b.runner.Progress.Show("%s: preparing", w.name)
		err := guarded(func() error { return w.run(b, w.name) })
		if errors.Is(err, errors.ErrUnsupported) {
			b.notef("%s was skipped: %v", w.name, err)
		} else if err != nil {
			return report.Section{}, err
		}
	}
	return b.section, nil
}

var errNoContender = fmt.Errorf("%w by every chosen contender", errors.ErrUnsupported)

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
		}
		return input
	}
}

// able returns the chosen contenders that have a trait.
func (b *bench[K]) able(has func(contender.Traits) bool) []contender.Contender[K] {
	return slices.DeleteFunc(slices.Clone(b.chosen), func(c contender.Contender[K]) bool { return !has(c.Traits) })
}

func ordered(t contender.Traits) bool  { return t.Ordered }
func clones(t contender.Traits) bool   { return t.Clones }
func onDisk(t contender.Traits) bool   { return t.OnDisk }
func inMemory(t contender.Traits) bool { return !t.OnDisk }

// named returns the contenders of a workload that picks its own. Each must suit every key type.
func (b *bench[K]) named(names ...contender.Name) []contender.Contender[K] {
	contenders := make([]contender.Contender[K], len(names))
	for i, name := range names {
		var err error
		if contenders[i], err = b.Type.Contender(name, b.Config); err != nil {
			panic(err)
		}
	}
	return contenders
}

// runTrials adds a row with the trials' results.
func (b *bench[K]) runTrials(name string, unit report.Unit, trials []measure.Trial) error {
	series, err := b.runner.Run(b.ctx, name, trials)
	if err == nil {
		b.addRow(name, unit, series...)
	}
	return err
}

// An entrant is a store under the name that its results get.
type entrant[K any] struct {
	name string
	contender.Store[K]
}

// A turn is one entrant's part in one round.
type turn[K any] func(e entrant[K], round int) measure.Sample

// rounds gives each entrant a turn in every round.
func (b *bench[K]) rounds(name string, entrants []entrant[K], play turn[K]) ([]measure.Series, error) {
	trials := make([]measure.Trial, len(entrants))
	for i, e := range entrants {
		trials[i] = measure.Trial{Name: e.name, Run: func(round int) (measure.Sample, error) {
			sample := play(e, round)
			return sample, e.Settle()
		}}
	}
	runtime.GC() // of what came before
	return b.runner.Run(b.ctx, name, trials)
}

// race adds a row with the entrants' results.
func (b *bench[K]) race(name string, unit report.Unit, entrants []entrant[K], play turn[K]) error {
	series, err := b.rounds(name, entrants, play)
	if err == nil {
		b.addRow(name, unit, series...)
	}
	return err
}

// raceShared is race on the contenders' shared stores.
func (b *bench[K]) raceShared(name string, unit report.Unit, contenders []contender.Contender[K], play turn[K]) error {
	entrants, err := b.share(contenders)
	if err != nil {
		return err
	}
	return b.race(name, unit, entrants, play)
}

// raceFigures is raceShared for a turn that yields several figures, each of which gets a row.
func (b *bench[K]) raceFigures(name string, unit report.Unit, labels []string,
	play func(s contender.Store[K], round int) ([]float64, measure.Answer),
) error {
	entrants, err := b.share(b.chosen)
	if err != nil {
		return err
	}
	figures := map[string][][]float64{}
	_, err = b.rounds(name, entrants, func(e entrant[K], round int) measure.Sample {
		values, answer := play(e.Store, round)
		figures[e.name] = append(figures[e.name], values)
		return measure.Sample{Answer: answer}
	})
	if err != nil {
		return err
	}
	for i, label := range labels {
		b.addRow(name+"/"+label, unit, figureSeries(entrants, figures, i)...)
	}
	return nil
}

// figureSeries picks the ith figure of each round, from figures by entrant and round.
func figureSeries[K any](entrants []entrant[K], figures map[string][][]float64, i int) []measure.Series {
	series := make([]measure.Series, len(entrants))
	for j, e := range entrants {
		series[j].Name = e.name
		for _, values := range figures[e.name] {
			series[j].Values = append(series[j].Values, values[i])
		}
	}
	return series
}
