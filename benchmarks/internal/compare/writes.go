package compare

import (
	"math/rand/v2"

	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
)

// timeSettled times work and the flushes and compactions that it leaves behind.
func timeSettled[K any](s contender.Store[K], ops int, work func() measure.Answer) measure.Sample {
	return measure.Time(ops, func() measure.Answer {
		answer := work()
		_ = s.Settle() // a store keeps its error for the Settle that ends the turn
		return answer
	})
}

// timeWrites times work, which sets or deletes the entries. Not every contender
// says what a write replaced, so the answer comes from reading some of them afterwards.
func timeWrites[K any](s contender.Store[K], entries []contender.Entry[K], work func()) measure.Sample {
	sample := timeSettled(s, len(entries), func() measure.Answer { work(); return 0 })
	const checked = 500
	var keys []K
	for i := 0; i < len(entries); i += 1 + len(entries)/checked {
		keys = append(keys, entries[i].Key)
	}
	sample.Answer = s.Get(keys)
	return sample
}

func timeSets[K any](s contender.Store[K], entries []contender.Entry[K]) measure.Sample {
	return timeWrites(s, entries, func() { s.Set(entries) })
}

// update overwrites uniformly random keys.
func (b *bench[K]) update(name string) error {
	updates := perRound(b, name, func(rng *rand.Rand) []contender.Entry[K] {
		entries := b.draw(rng, b.sorted(), b.writes())
		for i := range entries {
			entries[i].Value = rng.Uint64()
		}
		return entries
	})
	return b.raceShared(name, report.NsPerOp, b.chosen, func(e entrant[K], round int) measure.Sample {
		return timeSets(e.Store, updates(round))
	})
}

// newEntries returns each round's entries, up to n of them, with keys that are not stored.
func (b *bench[K]) newEntries(name string, n int) (func(round int) []contender.Entry[K], error) {
	if len(b.absent()) == 0 {
		return nil, errNoAbsentKey
	}
	return perRound(b, name, func(rng *rand.Rand) []contender.Entry[K] { return b.stretch(rng, b.absent(), n) }), nil
}

// setNew adds keys to a full store, and takes them out again once the clock has stopped.
func (b *bench[K]) setNew(name string) error {
	additions, err := b.newEntries(name, b.writes())
	if err != nil {
		return err
	}
	return b.raceShared(name, report.NsPerOp, b.chosen, func(e entrant[K], round int) measure.Sample {
		entries := additions(round)
		defer e.Delete(keysOf(entries))
		return timeSets(e.Store, entries)
	})
}

// modify adds to the values of uniformly random keys: by Update, or a peer's Get and Set.
func (b *bench[K]) modify(name string) error {
	additions := perRound(b, name, func(rng *rand.Rand) []contender.Entry[K] { return b.draw(rng, b.sorted(), b.writes()) })
	return b.raceShared(name, report.NsPerOp, b.chosen, func(e entrant[K], round int) measure.Sample {
		entries := additions(round)
		ops := make([]contender.Op[K], len(entries))
		for i, entry := range entries {
			ops[i] = contender.Op[K]{Entry: entry, Kind: contender.OpAdd}
		}
		return timeWrites(e.Store, entries, func() { e.Mix(ops) })
	})
}
