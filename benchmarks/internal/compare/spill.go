package compare

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
	"github.com/fpbtree/fpbtree/benchmarks/internal/machine"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
)

// updateHot sets keys of which nine in ten lie in a range half the budget in
// size, beside uniformly random ones.
func (b *bench[K]) updateHot(name string) error {
	return b.withOwn(b.named(contender.Fpbtree, contender.Fpbtree), b.inOrder(), func(entrants []entrant[K]) error {
		entrants[0].name, entrants[1].name = "hot-range", "uniform"
		stats := subject(entrants[0]).Stats()
		dataBytes := float64(stats.HotGroups+stats.ColdGroups) * float64(stats.GroupBytes)
		length := max(int(min(float64(b.Budget)/2/dataBytes, 1)*float64(b.Count)), 1)
		hot := b.sorted()[(b.Count-length)/2:][:length]
		entrants[0].Set(hot) // the steady state is what is timed

		return b.race(name, report.NsPerOp, entrants, func(e entrant[K], round int) measure.Sample {
			rng := b.rand(name, round)
			entries := b.draw(rng, b.sorted(), b.writes())
			if e.name == entrants[0].name {
				for i, entry := range b.draw(rng, hot, len(entries)) {
					if rng.IntN(10) != 0 {
						entries[i] = entry
					}
				}
			}
			return unchecked(timeSets(e.Store, entries))
		})
	})
}

// scanCold scans a map whose groups lie all over its file, with none of the file in the page cache.
func (b *bench[K]) scanCold(name string) error {
	return b.withOwn(b.named(contender.Fpbtree, contender.NoPrefetch), b.atRandom(), func(entrants []entrant[K]) error {
		trials := make([]measure.Trial, len(entrants))
		for i, e := range entrants {
			trials[i] = measure.Trial{Name: e.name, Run: func(int) (measure.Sample, error) {
				if err := machine.Evict(subject(e).SpillDir()); err != nil {
					return measure.Sample{}, err
				}
				return measure.Time(b.Count, e.Scan), nil
			}}
		}
		return b.runTrials(name, report.NsPerEntry, trials)
	})
}

const churnRounds = 20

// churn deletes a random half of the keys and puts them back, over and over, and
// watches the files. Both go in key order, which touches every page at a fraction of the cost.
func (b *bench[K]) churn(name string) error {
	return b.withOwn(b.able(onDisk), b.inOrder(), func(entrants []entrant[K]) error {
		halves := perRound(b, name, func(rng *rand.Rand) []contender.Entry[K] {
			return slices.DeleteFunc(slices.Clone(b.sorted()), func(contender.Entry[K]) bool { return rng.IntN(2) == 0 })
		})
		churning := *b
		churning.runner.Rounds = churnRounds
		sizes, err := churning.rounds(name, entrants, func(e entrant[K], round int) measure.Sample {
			half := halves(round)
			e.Delete(keysOf(half))
			e.Set(half)
			return measure.Sample{Value: float64(e.Store.(contender.Filer).FileBytes()) / mebibyte, Answer: e.Scan()}
		})
		if err != nil {
			return err
		}
		for _, round := range []int{1, churnRounds} {
			row := fmt.Sprintf("%s/round=%d", name, round)
			b.addRow(row, report.MiB, reduce(sizes, func(v []float64) float64 { return v[round-1] })...)
		}
		growth := func(v []float64) float64 { return v[churnRounds-1] / max(v[0], onePage) }
		b.addRow(name+"/of=growth", report.Unit{Name: "x-first"}, reduce(sizes, growth)...)
		return nil
	})
}
