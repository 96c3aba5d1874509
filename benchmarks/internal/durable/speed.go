package durable

import (
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/numbered"
	"github.com/fpbtree/fpbtree/benchmarks/internal/race"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
)

// sustainedSpells is the length of a turn that must take in checkpoints and compactions.
const sustainedSpells = 5

// A pattern is what goroutines do over and over in a turn.
type pattern struct {
	goroutines int
	durability durability
	sustained  bool // the turn is longer, and includes the background work that it leaves
	step       func(numbered.Store, *rand.Rand) error
}

func (p Plan) get(s numbered.Store, rng *rand.Rand) error { return s.Get(rng.IntN(p.Entries)) }

func (p Plan) set(s numbered.Store, rng *rand.Rand) error {
	return s.Set(rng.IntN(p.Entries), rng.Uint64())
}

func (p Plan) getAndSet(s numbered.Store, rng *rand.Rand) error {
	i := rng.IntN(p.Entries)
	return errors.Join(s.Get(i), s.Set(i, rng.Uint64()))
}

func (p pattern) repeat(s numbered.Store, length time.Duration, seed uint64) (steps int, err error) {
	return race.Repeat(p.goroutines, length, seed, func(rng *rand.Rand) error { return p.step(s, rng) })()
}

// timePattern warms each store with an untimed spell, and then races them.
func (b *bench[K, V]) timePattern(sides []contender.Name, p pattern) error {
	return b.withStores(sides, p.durability, func(stores map[contender.Name]numbered.Store) error {
		for _, who := range sides {
			b.runner.Progress.Show("%s: warming %s", b.workload, who)
			_, err := p.repeat(stores[who], b.Spell, b.seed(b.runner.Rounds))
			if err := errors.Join(err, stores[who].Settle()); err != nil {
				return err
			}
		}
		return b.race(sides, func(who contender.Name, round int) ([]race.Figure, error) {
			if err := b.warm(who); err != nil {
				return nil, err
			}
			length, start := b.Spell, time.Now()
			if p.sustained {
				length *= sustainedSpells
			}
			steps, err := p.repeat(stores[who], length, b.seed(round))
			took := time.Since(start)
			err = errors.Join(err, stores[who].Settle())
			if p.sustained {
				took = time.Since(start)
			}
			return []race.Figure{{Unit: "ns/op", Value: float64(took) / float64(steps)}}, err
		})
	})
}

func (b *bench[K, V]) syncedWrites(goroutines int, sides ...contender.Name) error {
	return b.timePattern(sides, pattern{goroutines: goroutines, durability: everyWrite, step: b.set})
}

func (b *bench[K, V]) getsAndSets(sides ...contender.Name) (err error) {
	defer b.remove(&err, noFile)
	return b.timePattern(sides, pattern{goroutines: 1, durability: everySecond, sustained: true, step: b.getAndSet})
}

// getReopened has two maps, so that before and after can be interleaved.
func (b *bench[K, V]) getReopened() (err error) {
	defer b.remove(&err, reopened, neverClosed)
	if err := b.loadAndClose(reopened); err != nil {
		return err
	}
	return b.timePattern([]contender.Name{reopened, neverClosed}, pattern{goroutines: 1, durability: everySecond, step: b.get})
}

func (b *bench[K, V]) longestWrite(sides ...contender.Name) error {
	err := b.withStores(sides, everySecond, func(stores map[contender.Name]numbered.Store) error {
		return b.race(sides, func(who contender.Name, round int) ([]race.Figure, error) {
			if err := b.warm(who); err != nil {
				return nil, err
			}
			var longest time.Duration
			_, err := race.Repeat(1, sustainedSpells*b.Spell, b.seed(round), func(rng *rand.Rand) error {
				start := time.Now()
				err := b.set(stores[who], rng)
				longest = max(longest, time.Since(start))
				return err
			})()
			return []race.Figure{{Unit: "ms", Value: milliseconds(longest)}}, errors.Join(err, stores[who].Settle())
		})
	})
	if err != nil {
		return err
	}
	// A median would hide a stall that only one round met.
	byRound := b.section.Rows[len(b.section.Rows)-1]
	worst := report.Row{Name: byRound.Name + "/of=all-rounds", Unit: byRound.Unit}
	for _, series := range byRound.Series {
		worst.Series = append(worst.Series, measure.Exact(series.Name, slices.Max(series.Values)))
	}
	b.section.Rows = append(b.section.Rows, worst)
	return nil
}
