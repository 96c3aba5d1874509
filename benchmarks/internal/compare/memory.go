package compare

import (
	"errors"
	"math/rand/v2"
	"runtime"
	"slices"

	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
)

// allocs counts allocations. Its writes are too few and far between to split or merge many nodes.
func (b *bench[K]) allocs(name string) error {
	n := min(max(b.Count/1000, 1), 1000)
	samples := perRound(b, name, func(rng *rand.Rand) []contender.Entry[K] { return b.stretch(rng, b.shuffled(), n) })
	return b.raceFigures(name, report.Unit{Name: "allocs/op"}, []string{"op=get", "op=delete", "op=set"},
		func(s contender.Store[K], round int) (_ []float64, answer measure.Answer) {
			entries := samples(round)
			keys := keysOf(entries)
			figures := []float64{
				measure.Allocations(func() { answer = s.Get(keys) }) / float64(n),
				measure.Allocations(func() { s.Delete(keys) }) / float64(n),
				measure.Allocations(func() { s.Set(entries) }) / float64(n),
			}
			return figures, answer
		})
}

// memory weighs each contender's store, with its slack and the bytes of its keys.
func (b *bench[K]) memory(name string) error {
	contenders := b.able(inMemory)
	if len(contenders) == 0 {
		return errNoContender
	}
	if err := b.dropShared(); err != nil { // so that each collection is short
		return err
	}
	const tinyEntries, tinyStores = 10, 1000
	tiny := b.shuffled()[:min(tinyEntries, b.Count)]
	var random, mean4, ascending, small []measure.Series
	for _, c := range contenders {
		b.runner.Progress.Show("%s: %s", name, c.Name)
		// How full nodes are swings as a tree doubles, so four sizes across one doubling are averaged.
		growing, err1 := b.weigh(c, 1, b.shuffled(), 4.0/7, 5.0/7, 6.0/7, 1)
		inOrder, err2 := b.weigh(c, 1, b.sorted(), 1)
		each, err3 := b.weigh(c, tinyStores, tiny, 1)
		if err := errors.Join(err1, err2, err3); err != nil {
			return err
		}
		random = append(random, measure.Exact(string(c.Name), growing[len(growing)-1]))
		mean4 = append(mean4, measure.Exact(string(c.Name), mean(growing)))
		ascending = append(ascending, measure.Exact(string(c.Name), inOrder[0]))
		small = append(small, measure.Exact(string(c.Name), each[0]*float64(len(tiny))))
	}
	b.addRow(name+"/of=random", report.BytesPerEntry, random...)
	b.addRow(name+"/of=random-mean", report.BytesPerEntry, mean4...)
	b.addRow(name+"/of=ascending", report.BytesPerEntry, ascending...)
	b.addRow(name+"/of=tiny-map", report.Unit{Name: "B/map"}, small...)
	return nil
}

// weigh sets entries in so many stores, and returns the bytes for each entry
// when each of the given shares of them is in.
func (b *bench[K]) weigh(c contender.Contender[K], stores int, entries []contender.Entry[K], shares ...float64) (weights []float64, err error) {
	entrants := make([]entrant[K], stores)
	defer func() { err = errors.Join(err, closeAll(entrants)) }()
	empty := measure.LiveHeap()
	for i := range entrants {
		if entrants[i].Store, err = c.Open(); err != nil {
			return nil, err
		}
	}
	done := 0
	for _, share := range shares {
		end := max(int(share*float64(len(entries))), 1)
		var declared int64
		for _, e := range entrants {
			for batch := range slices.Chunk(entries[done:end], contender.AscendingWritesPerTx) {
				if err := b.ctx.Err(); err != nil {
					return nil, err
				}
				e.Set(b.copies(slices.Clone(batch))) // a store that keeps a key's bytes then answers for them
			}
			if s, ok := e.Store.(contender.Inspector[K]); ok {
				declared += s.Stats().MemoryBytes
			}
		}
		done = end
		// The heap would miss frames that the map keeps outside it, or reuses from an earlier map.
		weights = append(weights, float64(max(measure.LiveHeap()-empty, declared))/float64(stores*end))
	}
	return weights, nil
}

// footprint weighs whole maps, without the harness's stores around them.
func (b *bench[K]) footprint(name string) error {
	if err := b.dropShared(); err != nil { // so that each collection is short
		return err
	}
	maps := b.crowd
	if maps == nil {
		maps = slices.Repeat(crowd[K]{b.shuffled()}, max(b.crowdKeys()/b.Count, 1))
	}
	return b.withOwn(b.able(inMemory), filling[K]{}, func(entrants []entrant[K]) error {
		var weights []measure.Series
		for _, e := range entrants {
			kept := make([]any, len(maps))
			empty, declared := measure.LiveHeap(), int64(0)
			for i, entries := range maps {
				kept[i] = e.Store.(contender.Renewer).Renew()
				e.Set(b.copies(slices.Clone(entries))) // a map that keeps a key's bytes then answers for them
				if s, ok := e.Store.(contender.Inspector[K]); ok {
					declared += s.Stats().MemoryBytes
				}
			}
			weights = append(weights, measure.Exact(e.name, float64(max(measure.LiveHeap()-empty, declared))/float64(len(maps))))
			runtime.KeepAlive(kept)
		}
		b.addRow(name, report.Unit{Name: "B/map"}, weights...)
		return b.ctx.Err()
	})
}
