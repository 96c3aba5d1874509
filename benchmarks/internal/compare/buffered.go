package compare

import (
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
	"github.com/fpbtree/fpbtree/benchmarks/internal/machine"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
)

// fillingWrites returns enough random writes to fill any buffer that the budget
// can pay for, but no more than a quarter of the keys.
func (b *bench[K]) fillingWrites() int {
	const leastEntryBytes = 16
	return int(min(b.Budget/leastEntryBytes, int64(b.Count/4)))
}

// fullBuffer reads the same entries from a map that has just taken many random
// inserts, and from one that was loaded in order.
func (b *bench[K]) fullBuffer(name string) error {
	return b.withOwn(b.named(contender.Fpbtree, contender.Fpbtree), filling[K]{}, func(entrants []entrant[K]) error {
		entrants[0].name, entrants[1].name = "after-writes", "after-load"
		var loaded, inserted []contender.Entry[K]
		rng := b.rand(name, 0)
		for _, entry := range b.sorted() {
			if rng.IntN(b.Count) < b.fillingWrites() {
				inserted = append(inserted, entry)
			} else {
				loaded = append(loaded, entry)
			}
		}
		rng.Shuffle(len(inserted), func(i, j int) { inserted[i], inserted[j] = inserted[j], inserted[i] })
		err := errors.Join(b.fill(entrants[1].Store, b.inOrder()),
			b.fill(entrants[0].Store, filling[K]{loaded, true}), b.fill(entrants[0].Store, filling[K]{inserted, false}))
		if err != nil {
			return err
		}
		lookups := b.lookups(name, b.sorted(), b.Ops)
		err = b.race(name+"/op=get", report.NsPerOp, entrants, func(e entrant[K], round int) measure.Sample {
			keys := lookups(round)
			return measure.Time(len(keys), func() measure.Answer { return e.Get(keys) })
		})
		if err != nil {
			return err
		}
		return b.race(name+"/op=scan", report.NsPerEntry, entrants, func(e entrant[K], _ int) measure.Sample {
			return measure.Time(b.Count, e.Scan)
		})
	})
}

// coldWrites finds the steady cost of random writes, in time and in bytes. Its
// uint64 keys are streamed, so there may be more than would fit in memory.
func (b *bench[K]) coldWrites(name string) error {
	if _, err := machine.WrittenBytes(); err != nil {
		return err
	}
	plan := b.Plan
	plan.Contenders = nil
	for _, c := range b.able(onDisk) {
		plan.Contenders = append(plan.Contenders, c.Name)
	}
	if len(plan.Contenders) == 0 {
		return errNoContender
	}
	streamed := newBench(b.ctx, b.runner, plan, Keys[uint64]{Type: contender.Uint64, Count: b.Count})
	err := streamed.withOwn(streamed.chosen, filling[uint64]{}, func(entrants []entrant[uint64]) error {
		return raceColdWrites(streamed, name, entrants)
	})
	b.section.Rows = append(b.section.Rows, streamed.section.Rows...)
	return err
}

// A coldRound is the input of one round of coldWrites.
type coldRound struct {
	lookups, victims []uint64
	additions        []contender.Entry[uint64]
}

func (s stream) coldRound(rng *rand.Rand, n int) (r coldRound) {
	for range n {
		r.lookups = append(r.lookups, s.entry(rng.IntN(s.Count), 0).Key)
		r.victims = append(r.victims, s.entry(rng.IntN(s.Count), 0).Key)
		r.additions = append(r.additions, s.entry(rng.IntN(s.Count), 1))
	}
	return r
}

// coldFigures lists what a turn of coldWrites yields.
var coldFigures = []report.Row{
	{Name: "/op=get", Unit: report.NsPerOp},
	{Name: "/op=set", Unit: report.NsPerOp},
	{Name: "/op=delete", Unit: report.NsPerOp},
	{Name: "/of=write-in-gets", Unit: report.Unit{Name: "gets/op"}},
	{Name: "/of=written", Unit: bytesPerOp},
}

var bytesPerOp = report.Unit{Name: "B/op"}

func raceColdWrites(b *bench[uint64], name string, entrants []entrant[uint64]) error {
	keys := stream{Count: b.Count, Seed: b.Seed}
	warmUp := keys.coldRound(b.rand(name+"/warm-up", 0), b.fillingWrites()/2)
	for _, e := range entrants {
		b.runner.Progress.Show("%s: filling %s", name, e.name)
		inBatches(b.Count, contender.AscendingWritesPerTx, func(i int) contender.Entry[uint64] { return keys.entry(i, 0) }, e.Load)
		e.Set(warmUp.additions)
		e.Delete(warmUp.victims)
		if err := errors.Join(e.Settle(), b.ctx.Err()); err != nil {
			return err
		}
	}
	spilledBefore := make([]float64, len(entrants))
	for i, e := range entrants {
		spilledBefore[i] = spilledBytes(e)
	}

	n := b.writes()
	input := perRound(b, name, func(rng *rand.Rand) coldRound { return keys.coldRound(rng, n) })
	figures := map[string][][]float64{}
	_, err := b.rounds(name, entrants, func(e entrant[uint64], round int) measure.Sample {
		r := input(round)
		get := measure.Time(n, func() measure.Answer { return e.Get(r.lookups) })
		before, _ := machine.WrittenBytes() // coldWrites has tried it
		set := timeSets(e.Store, r.additions)
		remove := timeSettled(e.Store, n, func() measure.Answer { e.Delete(r.victims); return 0 })
		after, _ := machine.WrittenBytes()
		figures[e.name] = append(figures[e.name], []float64{
			get.Value, set.Value, remove.Value, (set.Value + remove.Value) / 2 / get.Value, float64(after-before) / float64(2*n),
		})
		return measure.Sample{Answer: get.Answer.With(uint64(set.Answer))}
	})
	if err != nil {
		return err
	}
	for i, row := range coldFigures {
		b.addRow(name+row.Name, row.Unit, figureSeries(entrants, figures, i)...)
	}
	if i := slices.IndexFunc(entrants, func(e entrant[uint64]) bool { return e.name == string(contender.Fpbtree) }); i >= 0 {
		perWrite := (spilledBytes(entrants[i]) - spilledBefore[i]) / float64(2*n*b.runner.Rounds)
		b.addRow(name+"/of=spilled", bytesPerOp, measure.Exact(entrants[i].name, perWrite))
	}
	return nil
}

// spilledBytes returns what the map's own Stats say that it has written, or 0 for a peer.
func spilledBytes(e entrant[uint64]) float64 {
	inspector, ok := e.Store.(contender.Inspector[uint64])
	if !ok {
		return 0
	}
	stats := inspector.Stats()
	return float64(stats.Spills) * float64(stats.GroupBytes)
}
