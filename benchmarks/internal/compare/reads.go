package compare

import (
	"math/rand/v2"

	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
)

// lookups returns each round's n stored keys.
func (b *bench[K]) lookups(name string, n int) func(round int) []K {
	return perRound(b, name, func(rng *rand.Rand) []K { return contender.Keys(b.draw(rng, n)) })
}

func (b *bench[K]) raceLookups(name string, get func(contender.Store[K], []K) measure.Answer) error {
	lookups := b.lookups(name, b.Ops)
	return b.race(name, report.NsPerOp, b.chosen, func(store contender.Store[K], round int) measure.Sample {
		keys := lookups(round)
		return measure.Time(len(keys), func() measure.Answer { return get(store, keys) })
	})
}

func (b *bench[K]) get(name string) error { return b.raceLookups(name, contender.Store[K].Get) }

// getMany sets GetMany against the peers' loops of Get.
func (b *bench[K]) getMany(name string) error {
	return b.raceLookups(name, func(store contender.Store[K], keys []K) measure.Answer {
		if subject, ok := store.(*contender.Subject[K]); ok {
			return subject.GetMany(keys)
		}
		return store.Get(keys)
	})
}

func ordered(t contender.Traits) bool { return t.Ordered }

func (b *bench[K]) scan(name string) error {
	const entriesPerLookup = 10 // makes a round long enough to time
	passes := max(entriesPerLookup*(b.Ops/len(b.sorted)), 1)
	return b.race(name, report.NsPerEntry, b.able(ordered), func(store contender.Store[K], _ int) measure.Sample {
		return measure.Time(passes*len(b.sorted), func() (answer measure.Answer) {
			for range passes {
				answer += store.Scan()
			}
			return answer
		})
	})
}

// seek returns the workload that reads length entries from each of Ops/parts random keys.
func seek[K any](length, parts int) func(*bench[K], string) error {
	return func(b *bench[K], name string) error {
		lookups := b.lookups(name, b.part(parts))
		return b.race(name, report.NsPerOp, b.able(ordered), func(store contender.Store[K], round int) measure.Sample {
			starts := lookups(round)
			return measure.Time(len(starts), func() measure.Answer { return store.Seek(starts, length) })
		})
	}
}
