package compare

import (
	"errors"
	"runtime"

	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
	"github.com/fpbtree/fpbtree/benchmarks/internal/keygen"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
)

// A sweep is a workload that passes every entry through a store once: it fills or empties it.
//
// A pass over many keys takes too long to repeat in every round. It is then cut
// into slices, which the contenders take in turn. A round's figure is the mean
// of slices from all along the pass, so that no round has only a small map.
type sweep[K any] struct {
	entries []contender.Entry[K]
	write   func(s contender.Store[K], from, to int)
	empties bool // the stores start full
	keep    bool // the stores that it fills become the shared ones
}

const stepsPerRound = 8

// schedule returns the number of slices in a pass, and of slices in all.
func (b *bench[K]) schedule() (perPass, steps int) {
	steps = b.runner.Rounds * stepsPerRound
	if b.keysEach > 2*b.Ops && b.keysEach >= steps {
		return steps, steps
	}
	return 1, b.runner.Rounds * min(max(b.Ops/len(b.sorted), 1), stepsPerRound)
}

func (b *bench[K]) sweep(name string, w sweep[K]) (err error) {
	if len(b.chosen) == 0 {
		return errNoContender
	}
	own := *b // its shared stores are this sweep's
	own.shared = map[contender.Name]contender.Store[K]{}
	defer func() { err = errors.Join(err, own.dropShared()) }()
	perPass, steps := b.schedule()
	bound := func(slice int) int { return int(int64(len(w.entries)) * int64(slice) / int64(perPass)) }
	var trials []measure.Trial
	for _, c := range b.chosen {
		trials = append(trials, measure.Trial{Name: string(c.Name), Run: func(step int) (measure.Sample, error) {
			slice := step % perPass
			if slice == 0 {
				if err := own.restart(c, w.empties); err != nil {
					return measure.Sample{}, err
				}
			}
			store, from, to := own.shared[c.Name], bound(slice), bound(slice+1)
			return timeWrites(store, w.entries[from:to], func() { w.write(store, from, to) }), store.Settle()
		}})
	}
	own.runner.Rounds = steps
	series, err := own.runner.Run(b.ctx, name, trials)
	if err != nil {
		return err
	}
	for i := range series {
		series[i].Values = foldSteps(series[i].Values, b.runner.Rounds)
	}
	b.addRow(name, report.NsPerOp, series...)
	if w.keep {
		b.shared, own.shared = own.shared, b.shared
	}
	return nil
}

// restart replaces a contender's shared store with a new one, which is full or empty.
func (b *bench[K]) restart(c contender.Contender[K], full bool) error {
	defer runtime.GC() // of the old store, before the clock starts
	if old := b.shared[c.Name]; old != nil {
		delete(b.shared, c.Name)
		if err := old.Close(); err != nil {
			return err
		}
	}
	if full {
		_, err := b.share(c)
		return err
	}
	store, err := c.Open()
	if err == nil {
		b.shared[c.Name] = store
	}
	return err
}

// foldSteps deals the steps out to the rounds, and returns each round's mean.
func foldSteps(steps []float64, rounds int) []float64 {
	means := make([]float64, rounds)
	for step, value := range steps {
		means[step%rounds] += value / float64(len(steps)/rounds)
	}
	return means
}

func (b *bench[K]) sweepSets(name string, entries []contender.Entry[K], keep bool) error {
	return b.sweep(name, sweep[K]{entries: entries, keep: keep, write: func(s contender.Store[K], from, to int) {
		if crowd, ok := s.(*contender.Crowd[K]); ok {
			crowd.Refill(entries) // making a small map is part of its cost
		} else {
			s.Set(entries[from:to])
		}
	}})
}

func (b *bench[K]) set(name string) error          { return b.sweepSets(name, b.shuffled, true) }
func (b *bench[K]) setAscending(name string) error { return b.sweepSets(name, b.sorted, false) }

// streams has 50 series append in turn, each at its own end.
func (b *bench[K]) streams(name string) error {
	return b.sweepSets(name, keygen.Interleaved(b.sorted, 50), false)
}

func (b *bench[K]) load(name string) error {
	write := func(s contender.Store[K], from, to int) { s.Load(b.sorted[from:to]) }
	return b.sweep(name, sweep[K]{entries: b.sorted, write: write, keep: b.Budget != 0})
}

func (b *bench[K]) delete(name string) error {
	if err := b.dropShared(); err != nil {
		return err
	}
	victims := b.shuffle(b.rand(name, 0))
	keys := contender.Keys(victims)
	write := func(s contender.Store[K], from, to int) { s.Delete(keys[from:to]) }
	return b.sweep(name, sweep[K]{entries: victims, write: write, empties: true})
}
