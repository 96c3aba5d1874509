// Package race runs stores in interleaved turns, each of which may find several figures.
package race

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
	"github.com/fpbtree/fpbtree/benchmarks/internal/keygen"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
)

// A Figure is one thing that a turn found. It gets a row.
type Figure struct {
	Suffix, Unit string
	Value        float64
}

// A Turn is one contender's part in one round. All turns find the same figures, in the same order.
type Turn func(who contender.Name, round int) ([]Figure, error)

// Run gives each contender a turn in every round, and returns a row for each figure.
func Run(ctx context.Context, runner measure.Runner, name string, sides []contender.Name, turn Turn) ([]report.Row, error) {
	var rows []report.Row
	var trials []measure.Trial
	for side, who := range sides {
		trials = append(trials, measure.Trial{Name: string(who), Run: func(round int) (measure.Sample, error) {
			found, err := turn(who, round)
			for i, f := range found {
				if i == len(rows) {
					rows = append(rows, report.Row{Name: name + f.Suffix, Unit: report.Unit{Name: f.Unit}, Series: make([]measure.Series, len(sides))})
				}
				series := &rows[i].Series[side]
				series.Name, series.Values = string(who), append(series.Values, f.Value)
			}
			return measure.Sample{}, err
		}})
	}
	_, err := runner.Run(ctx, name, trials)
	return rows, err
}

// Repeat starts goroutines that each take one step, and more until the time is up or one of its steps fails.
func Repeat(goroutines int, length time.Duration, seed uint64, step func(*rand.Rand) error) (wait func() (steps int, err error)) {
	var steps atomic.Int64
	var group sync.WaitGroup
	errs, start := make([]error, goroutines), time.Now()
	for g := range errs {
		group.Go(func() {
			rng := keygen.NewRand(seed, uint64(g))
			for more := true; more; more = errs[g] == nil && time.Since(start) < length {
				errs[g] = step(rng)
				steps.Add(1)
			}
		})
	}
	return func() (int, error) {
		group.Wait()
		return int(steps.Load()), errors.Join(errs...)
	}
}
