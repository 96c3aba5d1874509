package compare

import (
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
)

const (
	clonesInOps = 100 // a round makes one clone for every so many of Ops
	cloneShrink = 100 // the smaller map has one in so many of the keys
)

// clone times a Clone and one Set in the clone, and then how that cost grows with the map.
func (b *bench[K]) clone(name string) (err error) {
	// A cloned store copies on its next writes, which no later workload should pay for.
	defer func() { err = errors.Join(err, b.dropShared()) }()
	cloners := b.able(clones)
	entrants, err := b.share(cloners)
	if err != nil {
		return err
	}
	onAll := b.cloning(name, b.sorted())
	if err := b.race(name, report.NsPerOp, entrants, onAll); err != nil {
		return err
	}

	few := b.usualFilling()
	few.entries = few.entries[:max(b.Count/cloneShrink, 1)]
	onFew := b.cloning(name, few.entries)
	return b.withOwn(cloners[:1], few, func(own []entrant[K]) error {
		small := entrant[K]{fmt.Sprintf("%d-keys", len(few.entries)), own[0].Store}
		large := entrant[K]{"all-keys", entrants[0].Store}
		return b.race(name+"/of=growth", report.NsPerOp, []entrant[K]{small, large}, func(e entrant[K], round int) measure.Sample {
			if e.name == small.name {
				return unchecked(onFew(e, round))
			}
			return unchecked(onAll(e, round))
		})
	})
}

func (b *bench[K]) cloning(name string, stored []contender.Entry[K]) turn[K] {
	writes := perRound(b, name, func(rng *rand.Rand) []contender.Entry[K] { return b.draw(rng, stored, b.part(clonesInOps)) })
	return func(e entrant[K], round int) measure.Sample {
		entries := writes(round)
		return measure.Time(len(entries), func() measure.Answer { return e.Store.(contender.Cloner[K]).CloneAndSet(entries) })
	}
}

// unchecked drops the answer of an entrant that does other work than its rival.
func unchecked(sample measure.Sample) measure.Sample { return measure.Sample{Value: sample.Value} }
