// Package scenario has the workloads that need keys, values or calls of their
// own, and so cannot go through a contender.Store. Each is written out for the
// map and for its peer, with the timed loop calling them directly.
package scenario

import (
	"context"
	"errors"
	"math/rand/v2"
	"runtime"

	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
	"github.com/fpbtree/fpbtree/benchmarks/internal/keygen"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
	"github.com/fpbtree/fpbtree/index"
)

// A Stage is the settings of one scenario, and the place for its results.
type Stage struct {
	Context context.Context
	Runner  measure.Runner
	Section *report.Section
	Name    string // starts the name of each row
	Count   int    // keys
	Ops     int    // lookups in a round
	Seed    uint64
	contender.Config
}

const kibibyte, mebibyte = 1 << 10, 1 << 20

var kib = report.Unit{Name: "KiB"}

// rand returns the generator of a round, which is the same for every contender.
func (s *Stage) rand(round int) *rand.Rand { return keygen.NewRand(s.Seed, 1<<32+uint64(round)) }

// part returns Ops divided by parts, and at least 1.
func (s *Stage) part(parts int) int { return max(s.Ops/parts, 1) }

func (s *Stage) addRow(suffix string, unit report.Unit, series ...measure.Series) {
	s.Section.Rows = append(s.Section.Rows, report.Row{Name: s.Name + suffix, Unit: unit, Series: series})
}

// race runs the trials in interleaved rounds, and adds their row.
func (s *Stage) race(suffix string, unit report.Unit, trials ...measure.Trial) error {
	runtime.GC() // of what came before
	series, err := s.Runner.Run(s.Context, s.Name+suffix, trials)
	if err == nil {
		s.addRow(suffix, unit, series...)
	}
	return err
}

// once is race for figures that are counted, and so need one round.
func (s *Stage) once(suffix string, unit report.Unit, trials ...measure.Trial) error {
	single := *s
	single.Runner.Rounds = 1
	return single.race(suffix, unit, trials...)
}

// trial returns a trial that fails only by panicking, as the map does.
func trial[Name ~string](name Name, run func(round int) measure.Sample) measure.Trial {
	return measure.Trial{Name: string(name), Run: func(round int) (measure.Sample, error) { return run(round), nil }}
}

// withBudgeted opens so many maps under the stage's budget, which last as long as use.
func withBudgeted[K, V any](s *Stage, n int, use func(maps []*index.Map[K, V]) error) (err error) {
	maps := make([]*index.Map[K, V], n)
	for i := range maps {
		if maps[i], err = index.Open(index.Options[K, V]{MemoryBudget: s.Budget, SpillDir: s.Dir, Tuning: s.Tuning}); err != nil {
			return err
		}
		// A map that could not spill has gone over its budget, which would flatter it.
		defer func() { err = errors.Join(err, maps[i].SpillErr(), maps[i].Close()) }()
	}
	return use(maps)
}
