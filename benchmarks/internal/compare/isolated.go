package compare

import (
	"errors"
	"slices"

	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
)

// fillChild sets every entry in a child's store, and leaves it no garbage.
func (b *bench[K]) fillChild(p *process[K]) error {
	for batch := range slices.Chunk(b.shuffled(), streamBatch) {
		if _, err := p.ask(request[K]{Verb: verbSet, Entries: batch}); err != nil {
			return err
		}
	}
	_, err := p.ask(request[K]{Verb: verbRelease})
	return err
}

// collector times a forced collection in a process that holds one store and nothing else.
func (b *bench[K]) collector(name string) (err error) {
	var trials []measure.Trial
	for _, c := range b.able(inMemory) {
		b.runner.Progress.Show("%s: filling %s", name, c.Name)
		p, startErr := startProcess(b.ctx, b.Type, c.Name, b.Config)
		if startErr != nil {
			return startErr
		}
		defer func() { err = errors.Join(err, p.stop()) }()
		if err := b.fillChild(p); err != nil {
			return err
		}
		trials = append(trials, measure.Trial{Name: string(c.Name), Run: func(int) (measure.Sample, error) {
			return p.ask(request[K]{Verb: verbCollect})
		}})
	}
	if len(trials) == 0 {
		return errNoContender
	}
	return b.runTrials(name, report.Unit{Name: "ms/cycle"}, trials)
}

// onceInChild runs each contender once in a process of its own. The measurement
// is given that process's resident MiB while it was still empty.
func onceInChild[K, ChildKey any](b *bench[K], name string, unit report.Unit, contenders []contender.Contender[K],
	keys contender.KeyType[ChildKey], measurement func(c contender.Name, p *process[ChildKey], empty float64) (measure.Sample, error),
) error {
	if len(contenders) == 0 {
		return errNoContender
	}
	trials := make([]measure.Trial, len(contenders))
	for i, c := range contenders {
		trials[i] = measure.Trial{Name: string(c.Name), Run: func(int) (_ measure.Sample, err error) {
			p, err := startProcess(b.ctx, keys, c.Name, b.Config)
			if err != nil {
				return measure.Sample{}, err
			}
			defer func() { err = errors.Join(err, p.stop()) }()
			empty, err := p.resident()
			if err != nil {
				return measure.Sample{}, err
			}
			return measurement(c.Name, p, empty)
		}}
	}
	once := b.runner
	once.Rounds = 1
	series, err := once.Run(b.ctx, name, trials)
	if err == nil {
		b.addRow(name, unit, series...)
	}
	return err
}

// resident finds the peak memory of a store that is loaded, written, read and scanned.
// Its uint64 keys are streamed, so there may be more than would fit in memory.
func (b *bench[K]) resident(name string) error {
	if b.Type.Name != contender.Uint64.Name {
		b.notef("%s streams uint64 keys of its own", name)
	}
	return onceInChild(b, name, report.MiB, b.able(onDisk), contender.Uint64,
		func(c contender.Name, p *process[uint64], empty float64) (measure.Sample, error) {
			life := stream{Count: b.Count, Lookups: b.Ops, Writes: b.writes(), LoadBatch: streamBatch, Seed: b.Seed}
			if c == contender.Bbolt {
				life.LoadBatch = contender.AscendingWritesPerTx
			}
			peak, err := p.askWatching(request[uint64]{Verb: verbStream, Stream: life})
			peak.Value -= empty
			return peak, err
		})
}

const mostDroppedClones = 200_000

// cloneResident finds the peak memory, as a multiple of the map's own, while clones are written and dropped.
func (b *bench[K]) cloneResident(name string) error {
	writes := b.draw(b.rand(name, 0), b.sorted(), min(b.Ops, mostDroppedClones))
	return onceInChild(b, name, report.Unit{Name: "x-map"}, b.able(clones), b.Type,
		func(_ contender.Name, p *process[K], empty float64) (measure.Sample, error) {
			if err := b.fillChild(p); err != nil {
				return measure.Sample{}, err
			}
			full, err := p.resident()
			if err != nil {
				return measure.Sample{}, err
			}
			peak, err := p.askWatching(request[K]{Verb: verbClone, Entries: writes})
			peak.Value = (peak.Value - empty) / max(full-empty, onePage)
			return peak, err
		})
}
