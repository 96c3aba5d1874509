package compare

import (
	"errors"
	"math/rand/v2"
	"runtime"
	"slices"

	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
	"github.com/fpbtree/fpbtree/benchmarks/internal/keygen"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
)

// A crowd is the entries of many small maps of one size, each in random order.
// One small map, used over and over, would teach the branch predictor its keys.
//
// A workload passes over the maps several times in a round. It makes one call
// of a store for each map in each pass, and the loop over the keys is the store's.
type crowd[K any] [][]contender.Entry[K]

// mostCrowdKeys is too many for the branch predictor, and few enough for the processor's caches.
const mostCrowdKeys = 30_000

// crowdKeys returns the number of keys in all the maps of a crowd.
func (p Plan) crowdKeys() int { return min(p.Ops, mostCrowdKeys) }

// newCrowd returns nil if one map is large enough, or if each would need a file.
func (b *bench[K]) newCrowd(keys func() *keygen.Sampler[K]) crowd[K] {
	maps := b.crowdKeys() / b.Count
	if maps < 2 || b.Budget != 0 {
		return nil
	}
	c := make(crowd[K], maps)
	for i := range c {
		c[i] = b.copies(keygen.Shuffled(withValues(keys().Sample(b.Count)), b.Seed+uint64(i)))
	}
	return c
}

func (c crowd[K]) entries() int { return len(c) * len(c[0]) }

// passes returns how many passes over the crowd make about ops operations.
func (c crowd[K]) passes(ops int) int { return max(ops/c.entries(), 1) }

// refill makes each store's map anew.
func (c crowd[K]) refill(t troop[K]) {
	for i, entries := range c {
		t.renewers[i].Renew()
		t.stores[i].Set(entries)
	}
}

// A troop is one contender's stores for a crowd.
type troop[K any] struct {
	stores   []contender.Store[K]
	renewers []contender.Renewer // the same, so that no timed loop asserts a type
}

// raceCrowd gives each contender a full store for each map of the crowd, and adds a row.
func (b *bench[K]) raceCrowd(name string, unit report.Unit, contenders []contender.Contender[K],
	play func(t troop[K], round int) measure.Sample,
) (err error) {
	if len(contenders) == 0 {
		return errNoContender
	}
	var opened []entrant[K]
	defer func() { err = errors.Join(err, closeAll(opened)) }()
	trials := make([]measure.Trial, len(contenders))
	for i, c := range contenders {
		var t troop[K]
		for range b.crowd {
			store, err := c.Open()
			if err != nil {
				return err
			}
			opened = append(opened, entrant[K]{Store: store})
			t.stores, t.renewers = append(t.stores, store), append(t.renewers, store.(contender.Renewer))
		}
		b.crowd.refill(t)
		trials[i] = measure.Trial{Name: string(c.Name), Run: func(round int) (measure.Sample, error) { return play(t, round), nil }}
	}
	runtime.GC() // of what came before
	return b.runTrials(name, unit, trials)
}

// contents looks every key up, to check a write workload.
func (c crowd[K]) contents(t troop[K]) (answer measure.Answer) {
	for i, entries := range c {
		answer = answer.With(uint64(t.stores[i].Get(keysOf(entries))))
	}
	return answer
}

// crowdSet times the making of each map too.
func (b *bench[K]) crowdSet(name string) error {
	passes := b.crowd.passes(b.Ops)
	return b.raceCrowd(name, report.NsPerOp, b.chosen, func(t troop[K], _ int) measure.Sample {
		runtime.GC() // of the last contender's maps
		sample := measure.Time(passes*b.crowd.entries(), func() measure.Answer {
			for range passes {
				b.crowd.refill(t)
			}
			return 0
		})
		sample.Answer = b.crowd.contents(t)
		return sample
	})
}

func (b *bench[K]) crowdDelete(name string) error {
	victims := perRound(b, name, func(rng *rand.Rand) (keys [][]K) {
		for _, entries := range b.crowd {
			keys = append(keys, keysOf(b.copies(keygen.Shuffled(entries, rng.Uint64()))))
		}
		return keys
	})
	passes := b.crowd.passes(b.part(2))
	return b.raceCrowd(name, report.NsPerOp, b.chosen, func(t troop[K], round int) (sample measure.Sample) {
		keys := victims(round)
		for range passes {
			b.crowd.refill(t)
			runtime.GC() // or a cycle that the refill started would run on the clock
			sample.Value += measure.Time(passes*b.crowd.entries(), func() measure.Answer {
				for i, store := range t.stores {
					store.Delete(keys[i])
				}
				return 0
			}).Value
		}
		sample.Answer = b.crowd.contents(t)
		return sample
	})
}

// crowdReads times read on about ops random stored keys: in each pass, as many for each map as it holds.
func (b *bench[K]) crowdReads(name string, contenders []contender.Contender[K], style loopStyle[K], ops int,
	read func(stores []contender.Store[K], keys []K) measure.Answer,
) error {
	lookups := perRound(b, name, func(rng *rand.Rand) (keys []K) {
		for range b.crowd.passes(ops) {
			for _, entries := range b.crowd {
				keys = append(keys, keysOf(b.draw(rng, entries, b.Count))...)
			}
		}
		runtime.GC() // or a cycle that the drawing started would run on the first contender's clock
		return keys
	})
	return b.raceCrowd(name, report.NsPerOp, contenders, func(t troop[K], round int) measure.Sample {
		stores, keys := style(t.stores...), lookups(round)
		return measure.Time(len(keys), func() (answer measure.Answer) {
			for pass := range slices.Chunk(keys, b.crowd.entries()) {
				answer += read(stores, pass)
			}
			return answer
		})
	})
}

func (b *bench[K]) crowdGet(name string) error {
	n := b.Count
	return b.crowdReads(name, b.chosen, inlined[K], b.Ops, func(stores []contender.Store[K], keys []K) (answer measure.Answer) {
		for i, store := range stores {
			answer += store.Get(keys[i*n:][:n])
		}
		return answer
	})
}

func (b *bench[K]) crowdSeek(name string, style loopStyle[K], length, ops int) error {
	n := b.Count
	return b.crowdReads(name, b.able(ordered), style, ops, func(stores []contender.Store[K], starts []K) (answer measure.Answer) {
		for i, store := range stores {
			answer += store.Seek(starts[i*n:][:n], length)
		}
		return answer
	})
}

func (b *bench[K]) crowdScan(name string, style loopStyle[K]) error {
	passes := b.scanPasses(b.crowd.entries())
	return b.raceCrowd(name, report.NsPerEntry, b.able(ordered), func(t troop[K], _ int) measure.Sample {
		stores := style(t.stores...)
		return measure.Time(passes*b.crowd.entries(), func() (answer measure.Answer) {
			for range passes {
				for _, store := range stores {
					answer += store.Scan()
				}
			}
			return answer
		})
	})
}
