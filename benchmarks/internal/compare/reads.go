package compare

import (
	"math/rand/v2"
	"reflect"

	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
	"github.com/fpbtree/fpbtree/benchmarks/internal/machine"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
)

// lookups returns each round's n keys, drawn from pool.
func (b *bench[K]) lookups(name string, pool []contender.Entry[K], n int) func(round int) []K {
	return perRound(b, name, func(rng *rand.Rand) []K { return keysOf(b.draw(rng, pool, n)) })
}

func (b *bench[K]) raceLookups(name string, pool []contender.Entry[K], get func(contender.Store[K], []K) measure.Answer) error {
	lookups := b.lookups(name, pool, b.Ops)
	return b.raceShared(name, report.NsPerOp, b.chosen, func(e entrant[K], round int) measure.Sample {
		keys := lookups(round)
		return measure.Time(len(keys), func() measure.Answer { return get(e.Store, keys) })
	})
}

func (b *bench[K]) get(name string) error {
	if b.crowd != nil {
		return b.crowdGet(name)
	}
	return b.raceLookups(name, b.sorted(), contender.Store[K].Get)
}

func (b *bench[K]) getMany(name string) error {
	return b.raceLookups(name, b.sorted(), contender.Store[K].GetMany)
}

func (b *bench[K]) miss(name string) error {
	if len(b.absent()) == 0 {
		return errNoAbsentKey
	}
	return b.raceLookups(name, b.absent(), contender.Store[K].Get)
}

// A loopStyle gives stores the way in which their scans call the loop's body.
type loopStyle[K any] func(stores ...contender.Store[K]) []contender.Store[K]

// inlined leaves the compiler free to inline an iterator and the loop's body.
func inlined[K any](stores ...contender.Store[K]) []contender.Store[K] { return stores }

// shortSeek is the number of entries that the seek workloads read.
const shortSeek = 10

// scanPasses returns how often to scan so many entries for a round to be long enough to time.
func (p Plan) scanPasses(entries int) int {
	const entriesPerLookup = 10
	return max(entriesPerLookup*(p.Ops/entries), 1)
}

func scan[K any](style loopStyle[K]) func(*bench[K], string) error {
	return func(b *bench[K], name string) error {
		if b.crowd != nil {
			return b.crowdScan(name, style)
		}
		passes := b.scanPasses(b.Count)
		return b.raceShared(name, report.NsPerEntry, b.able(ordered), func(e entrant[K], _ int) measure.Sample {
			store := style(e.Store)[0]
			return measure.Time(passes*b.Count, func() (answer measure.Answer) {
				for range passes {
					answer += store.Scan()
				}
				return answer
			})
		})
	}
}

// seek returns the workload that reads length entries from each of Ops/parts random keys.
func seek[K any](style loopStyle[K], length, parts int) func(*bench[K], string) error {
	return func(b *bench[K], name string) error {
		if b.crowd != nil {
			return b.crowdSeek(name, style, length, b.part(parts))
		}
		lookups := b.lookups(name, b.sorted(), b.part(parts))
		return b.raceShared(name, report.NsPerOp, b.able(ordered), func(e entrant[K], round int) measure.Sample {
			store, starts := style(e.Store)[0], lookups(round)
			return measure.Time(len(starts), func() measure.Answer { return store.Seek(starts, length) })
		})
	}
}

// cacheMiss times one dependent load from as much memory as the bare entries
// fill. No single lookup in a structure of that size can cost less.
func (b *bench[K]) cacheMiss(name string) error {
	size := int64(b.Count) * int64(reflect.TypeFor[contender.Entry[K]]().Size())
	chain := machine.NewChain(size, b.rand(name, 0))
	return b.runTrials(name, report.NsPerOp, []measure.Trial{{Name: "machine", Run: func(int) (measure.Sample, error) {
		return measure.Time(b.Ops, func() measure.Answer { return measure.Answer(chain.Follow(b.Ops)) }), nil
	}}})
}
