package tune

import (
	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
	"github.com/fpbtree/fpbtree/benchmarks/internal/keygen"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/index"
)

// A Variant is the map under one Tuning.
type Variant struct {
	Name   string
	Tuning index.Tuning
}

// A Map is an open Variant. It is in memory, so it needs no Close.
type Map[K any] struct {
	Variant
	*contender.Subject[K]
}

// Maps hold the same entries under different Tunings.
type Maps[K any] []Map[K]

// Build opens a map for each variant and calls fill on it.
func Build[K any](keyType contender.KeyType[K], variants []Variant, fill func(Map[K])) (Maps[K], error) {
	maps := make(Maps[K], len(variants))
	for i, v := range variants {
		c, err := contender.New(contender.Fpbtree, keyType, contender.Config{Tuning: v.Tuning})
		if err != nil {
			return nil, err
		}
		store, err := c.Open()
		if err != nil {
			return nil, err
		}
		maps[i] = Map[K]{v, store.(*contender.Subject[K])}
		if err := index.Try(func() { fill(maps[i]) }); err != nil {
			return nil, err
		}
	}
	return maps, nil
}

// Timed returns a trial for each map that times work, which performs ops operations.
func (maps Maps[K]) Timed(ops int, work func(m Map[K]) measure.Answer) []measure.Trial {
	trials := make([]measure.Trial, len(maps))
	for i, m := range maps {
		trials[i] = measure.Trial{Name: m.Name, Run: func(int) (measure.Sample, error) {
			return measure.Time(ops, func() measure.Answer { return work(m) }), nil
		}}
	}
	return trials
}

// Gets returns trials that look up the probes.
func (maps Maps[K]) Gets(probes []K) []measure.Trial {
	return maps.Timed(len(probes), func(m Map[K]) measure.Answer { return m.Get(probes) })
}

// Scans returns trials that read every entry.
func (maps Maps[K]) Scans() []measure.Trial {
	return maps.Timed(maps[0].Map.Len(), Map[K].Scan)
}

// Counted returns a figure for each map that does not depend on the clock.
func (maps Maps[K]) Counted(count func(m *index.Map[K, uint64]) float64) []measure.Series {
	series := make([]measure.Series, len(maps))
	for i, m := range maps {
		series[i] = measure.Exact(m.Name, count(m.Map))
	}
	return series
}

// BytesPerEntry is a figure for Counted.
func BytesPerEntry[K any](m *index.Map[K, uint64]) float64 {
	return float64(m.Stats().MemoryBytes) / float64(m.Len())
}

// Inserts returns trials that time filling a new map of each variant. prepare is not timed.
func Inserts[K any](keyType contender.KeyType[K], variants []Variant, ops int, prepare, fill func(Map[K])) []measure.Trial {
	trials := make([]measure.Trial, len(variants))
	for i, v := range variants {
		trials[i] = measure.Trial{Name: v.Name, Run: func(int) (sample measure.Sample, err error) {
			_, err = Build(keyType, []Variant{v}, func(m Map[K]) {
				prepare(m)
				sample = measure.Time(ops, func() measure.Answer { fill(m); return 0 })
				sample.Answer = m.Scan()
			})
			return sample, err
		}}
	}
	return trials
}

// Entries pairs each key with its position.
func Entries[K any](keys []K) []contender.Entry[K] {
	entries := make([]contender.Entry[K], len(keys))
	for i, key := range keys {
		entries[i] = contender.Entry[K]{Key: key, Value: uint64(i)}
	}
	return entries
}

// Probes draws n of the keys at random.
func Probes[K any](keys []K, n int, seed uint64) []K {
	const stream = 7 // apart from those that make and shuffle keys
	rng := keygen.NewRand(seed, stream)
	probes := make([]K, n)
	for i := range probes {
		probes[i] = keys[rng.IntN(len(keys))]
	}
	return probes
}
