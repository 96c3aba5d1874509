package compare

import (
	"errors"
	"math/rand/v2"
	"runtime"

	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
)

// timeWrites times work, which writes the entries, and the flushes and
// compactions that it leaves behind. Not every contender says what a write
// replaced, so the answer comes from reading the entries, or a sample, afterwards.
func timeWrites[K any](s contender.Store[K], entries []contender.Entry[K], work func()) measure.Sample {
	sample := measure.Time(len(entries), func() measure.Answer {
		work()
		_ = s.Settle() // a store keeps its error for the Settle that ends the turn
		return 0
	})
	const sampled = 500
	stride := 1
	if len(entries) > mostCrowdKeys { // a crowd can look up only whole batches
		stride = len(entries) / sampled
	}
	var keys []K
	for i := 0; i < len(entries); i += stride {
		keys = append(keys, entries[i].Key)
	}
	sample.Answer = s.Get(keys)
	return sample
}

// overwrite times write on n random stored keys with random values. The stores
// are then dropped, since one that is built later would not agree with them.
func (b *bench[K]) overwrite(name string, n int, contenders []contender.Contender[K], write func(contender.Store[K], []contender.Entry[K])) error {
	input := perRound(b, name, func(rng *rand.Rand) []contender.Entry[K] {
		entries := b.draw(rng, n)
		for i := range entries {
			entries[i].Value = rng.Uint64()
		}
		return entries
	})
	err := b.race(name, report.NsPerOp, contenders, func(store contender.Store[K], round int) measure.Sample {
		entries := input(round)
		runtime.GC() // of the last contender's garbage
		return timeWrites(store, entries, func() { write(store, entries) })
	})
	return errors.Join(err, b.dropShared())
}

func (b *bench[K]) update(name string) error {
	return b.overwrite(name, b.writes(), b.chosen, contender.Store[K].Set)
}

// modify adds to values: by Update, or pebble's Get and Set.
func (b *bench[K]) modify(name string) error {
	updaters := b.able(func(t contender.Traits) bool { return t.Updates })
	return b.overwrite(name, b.writes(), updaters, func(s contender.Store[K], entries []contender.Entry[K]) {
		s.(contender.Updater[K]).Add(entries)
	})
}

// versions clones the map before each Set, as a store with snapshots does, and
// keeps the Ops/100 clones of a round. It times that, and then weighs the clones.
func (b *bench[K]) versions(name string) error {
	cloners, n := b.able(func(t contender.Traits) bool { return t.Clones && !t.OnDisk }), b.part(100)
	write := func(s contender.Store[K], entries []contender.Entry[K]) []any {
		kept := make([]any, len(entries))
		for i := range entries {
			kept[i] = s.(contender.Cloner).Clone()
			s.Set(entries[i : i+1])
		}
		return kept
	}
	err := b.overwrite(name, n, cloners, func(s contender.Store[K], entries []contender.Entry[K]) { write(s, entries) })
	if err != nil {
		return err
	}
	err = b.race(name+"/of=retained", report.MiB, cloners, func(s contender.Store[K], round int) measure.Sample {
		entries := b.draw(b.rand(name, round), n)
		before := measure.LiveHeap()
		kept := write(s, entries)
		defer runtime.KeepAlive(kept)
		return measure.Sample{Value: float64(measure.LiveHeap()-before) / (1 << 20), Answer: s.Get(contender.Keys(entries))}
	})
	return errors.Join(err, b.dropShared())
}
