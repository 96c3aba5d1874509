package durable

import (
	"errors"
	"time"

	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
	"github.com/fpbtree/fpbtree/benchmarks/internal/keygen"
	"github.com/fpbtree/fpbtree/benchmarks/internal/race"
)

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

func (b *bench[K, V]) openAfterClose(sides ...contender.Name) error {
	if err := b.loadAndClose(sides...); err != nil {
		return err
	}
	return b.race(sides, b.timeOpening)
}

func (b *bench[K, V]) openAfterKill(sides ...contender.Name) error {
	if err := b.loadAndClose(sides...); err != nil {
		return err
	}
	return b.race(sides, func(who contender.Name, round int) ([]race.Figure, error) {
		// The rounds die at different points between two checkpoints.
		life := 2*b.Spell + 3*b.Spell*time.Duration(round+1)/time.Duration(b.runner.Rounds)
		if _, err := b.runChild(who, round, life); err != nil {
			return nil, err
		}
		return b.timeOpening(who, round)
	})
}

// timeOpening times the opening of a store and its first Get, and then checks more entries.
func (b *bench[K, V]) timeOpening(who contender.Name, round int) ([]race.Figure, error) {
	const checkedEntries = 1000
	rng, start := keygen.NewRand(b.seed(round), 0), time.Now()
	s, err := b.open(who, everySecond)
	if err != nil {
		return nil, err
	}
	err = s.Get(rng.IntN(b.Entries))
	took := time.Since(start)
	for i := 0; i < checkedEntries && err == nil; i++ {
		err = s.Get(rng.IntN(b.Entries))
	}
	return []race.Figure{{Unit: "ms", Value: milliseconds(took)}}, errors.Join(err, s.Close())
}
