package durable

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
	"github.com/fpbtree/fpbtree/benchmarks/internal/keygen"
	"github.com/fpbtree/fpbtree/benchmarks/internal/machine"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/numbered"
	"github.com/fpbtree/fpbtree/benchmarks/internal/race"
	"github.com/fpbtree/fpbtree/index"
)

// peakDuring returns the highest reading of a gauge while work runs.
func peakDuring(gauge func() (int64, error), work func() error) (peak int64, err error) {
	const period = 5 * time.Millisecond
	done := make(chan error)
	go func() { done <- work() }()
	for working := true; working; {
		select {
		case workErr := <-done:
			working, err = false, errors.Join(err, workErr)
		case <-time.After(period):
		}
		if err == nil {
			var reading int64
			reading, err = gauge()
			peak = max(peak, reading)
		}
	}
	return peak, err
}

// fileBytes adds up the lengths of a store's files.
func (b *bench[K, V]) fileBytes(who contender.Name) (total int64, err error) {
	files, err := os.ReadDir(b.dir(who))
	for _, file := range files {
		// A store may remove an obsolete file at any time.
		if info, err := file.Info(); err == nil {
			total += info.Size()
		}
	}
	return total, err
}

// peakSize watches the files during as many random overwrites as there are entries.
func (b *bench[K, V]) peakSize() ([]race.Figure, error) {
	s, err := b.openLoaded(contender.Fpbtree, everySecond)
	if err != nil {
		return nil, err
	}
	peak, err := peakDuring(func() (int64, error) { return b.fileBytes(contender.Fpbtree) }, func() (err error) {
		rng := keygen.NewRand(b.seed(0), 0)
		for i := 0; i < b.Entries && err == nil; i++ {
			err = b.set(s, rng)
		}
		return errors.Join(err, s.Close())
	})
	return []race.Figure{{Unit: "x-entries", Value: float64(peak) / float64(b.Entries) / float64(numbered.EntryBytes[K, V]())}}, err
}

// sizeAfterDeletes compares a map that has lost nine entries in ten with a closed copy of the rest.
func (b *bench[K, V]) sizeAfterDeletes() (_ []race.Figure, err error) {
	defer b.remove(&err, thinned, freshCopy)
	s, err := b.openMap(thinned, everySecond)
	if err != nil {
		return nil, err
	}
	err = s.Load(b.Entries)
	doomed := keygen.NewRand(b.seed(0), 0).Perm(b.Entries)[(b.Entries+9)/10:]
	if err == nil {
		err = deleteAll(s, doomed)
	}
	if err := errors.Join(err, s.Settle()); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	time.Sleep(2 * b.Spell) // for work in the background
	whileOpen, openErr := b.fileBytes(thinned)
	fresh, err := b.openMap(freshCopy, everySecond)
	if err == nil {
		err = errors.Join(fresh.Map.SetAll(s.Map.All()), fresh.Close())
	}
	err = errors.Join(err, s.Close())
	closed, closedErr := b.fileBytes(thinned)
	least, freshErr := b.fileBytes(freshCopy)
	return []race.Figure{
		{Suffix: "/when=open", Unit: "x-fresh", Value: float64(whileOpen) / float64(least)},
		{Suffix: "/when=closed", Unit: "x-fresh", Value: float64(closed) / float64(least)},
	}, errors.Join(err, openErr, closedErr, freshErr)
}

func deleteAll[K numbered.Key, V numbered.Value](s numbered.Map[K, V], doomed []int) (err error) {
	panicked := index.Try(func() {
		for _, i := range doomed {
			if _, deleted := s.Map.Delete(numbered.KeyAt[K](i)); !deleted {
				err = fmt.Errorf("%w: entry %d is missing", measure.ErrDisagree, i)
				return
			}
		}
	})
	return errors.Join(panicked, err)
}

func (b *bench[K, V]) peakMemory() (_ []race.Figure, err error) {
	const mib = 1 << 20
	defer b.remove(&err, watched)
	var peak int64
	output, err := b.runChild(watched, 0, 0)
	if err == nil {
		peak, err = strconv.ParseInt(output, 10, 64)
	}
	return []race.Figure{
		{Unit: "MiB", Value: float64(peak) / mib},
		{Suffix: "/of=beyond-budget", Unit: "MiB", Value: float64(peak-b.Budget) / mib},
	}, err
}

// watchMemory runs in a child. It returns by how much the process grows as a
// map is loaded, read and written, and is then reopened, read and written.
func (b *bench[K, V]) watchMemory() (int64, error) {
	before, err := machine.AnonymousBytes()
	if err != nil {
		return 0, err
	}
	use := func(round int) error {
		return b.withStores([]contender.Name{watched}, everySecond, func(stores map[contender.Name]numbered.Store) error {
			_, err := pattern{goroutines: 1, step: b.getAndSet}.repeat(stores[watched], sustainedSpells*b.Spell, b.seed(round))
			return err
		})
	}
	peak, err := peakDuring(machine.AnonymousBytes, func() error { return errors.Join(use(0), use(1)) })
	return peak - before, err
}
