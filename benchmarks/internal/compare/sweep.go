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
	open    func(contender.Contender[K]) (contender.Store[K], error)
	// prepare does what should not be timed, and returns what should.
	prepare func(s contender.Store[K], slice []contender.Entry[K]) func()
	keep    bool // the stores end as share would build them
}

const stepsPerRound = 8

// schedule returns the number of slices in a pass, and of slices in all.
func (b *bench[K]) schedule() (perPass, steps int) {
	steps = b.runner.Rounds * stepsPerRound
	if b.Count > 2*b.Ops && b.Count >= steps {
		return steps, steps
	}
	return 1, b.runner.Rounds * min(max(b.Ops/b.Count, 1), stepsPerRound)
}

func (b *bench[K]) sweep(name string, w sweep[K]) (err error) {
	if len(b.chosen) == 0 {
		return errNoContender
	}
	perPass, steps := b.schedule()
	entrants := make([]entrant[K], len(b.chosen))
	defer func() { err = errors.Join(err, closeAll(entrants)) }()
	bound := func(slice int) int64 { return int64(len(w.entries)) * int64(slice) / int64(perPass) }

	trials := make([]measure.Trial, len(b.chosen))
	for i, c := range b.chosen {
		e := &entrants[i]
		e.name = string(c.Name)
		trials[i] = measure.Trial{Name: e.name, Run: func(step int) (_ measure.Sample, err error) {
			part := step % perPass
			if part == 0 {
				err, e.Store = closeAll(entrants[i:i+1]), nil
				if err == nil {
					e.Store, err = w.open(c)
				}
				if err != nil {
					return measure.Sample{}, err
				}
			}
			slice := w.entries[bound(part):bound(part+1)]
			work := w.prepare(e.Store, slice)
			if part == 0 {
				runtime.GC() // of the last pass's store
			}
			return timeWrites(e.Store, slice, work), e.Settle()
		}}
	}
	runner := b.runner
	runner.Rounds = steps
	series, err := runner.Run(b.ctx, name, trials)
	if err != nil {
		return err
	}
	for i := range series {
		series[i].Values = foldSteps(series[i].Values, b.runner.Rounds)
	}
	b.addRow(name, report.NsPerOp, series...)
	if w.keep {
		b.adopt(entrants)
		entrants = nil
	}
	return nil
}

// foldSteps deals the steps out to the rounds, and returns each round's mean.
func foldSteps(steps []float64, rounds int) []float64 {
	means := make([]float64, rounds)
	for step, value := range steps {
		means[step%rounds] += value / float64(len(steps)/rounds)
	}
	return means
}

// filler returns the sweep that gives entries to an empty store by the method add.
func filler[K any](entries []contender.Entry[K], add func(contender.Store[K], []contender.Entry[K])) sweep[K] {
	return sweep[K]{
		entries: entries,
		open:    func(c contender.Contender[K]) (contender.Store[K], error) { return c.Open() },
		prepare: func(s contender.Store[K], slice []contender.Entry[K]) func() {
			return func() { add(s, slice) }
		},
	}
}

func (b *bench[K]) set(name string) error {
	if b.crowd != nil {
		return b.crowdSet(name)
	}
	w := filler(b.shuffled(), contender.Store[K].Set)
	w.keep = b.Budget == 0
	return b.sweep(name, w)
}

func (b *bench[K]) load(name string) error {
	w := filler(b.sorted(), contender.Store[K].Load)
	w.keep = b.Budget != 0
	return b.sweep(name, w)
}

func (b *bench[K]) setAscending(name string) error {
	return b.sweep(name, filler(b.sorted(), contender.Store[K].Set))
}

func (b *bench[K]) delete(name string) error {
	if b.crowd != nil {
		return b.crowdDelete(name)
	}
	if _, err := b.share(b.chosen); err != nil {
		return err
	}
	victims := keygen.Shuffled(b.sorted(), b.rand(name, 0).Uint64())
	return b.sweep(name, sweep[K]{
		entries: b.copies(victims),
		open:    b.take,
		prepare: func(s contender.Store[K], slice []contender.Entry[K]) func() {
			keys := keysOf(slice)
			return func() { s.Delete(keys) }
		},
	})
}
