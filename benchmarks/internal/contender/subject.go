package contender

import (
	"errors"
	"os"

	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/index"
)

// getManyBatch is the number of keys in each call of GetMany.
const getManyBatch = 256

// Subject is the Store of the map under test and of its variants.
type Subject[K any] struct {
	Map  *index.Map[K, uint64]
	dir  string
	text bool
	open func() *index.Map[K, uint64] // for Renew
}

func openSubject[K any](keys KeyType[K], options index.Options[K, uint64]) (_ Store[K], err error) {
	if options.MemoryBudget != 0 {
		if options.SpillDir, err = os.MkdirTemp(options.SpillDir, "spill-"); err != nil {
			return nil, err
		}
	}
	m, err := index.Open(options)
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(options.SpillDir))
	}
	s := &Subject[K]{Map: m, dir: options.SpillDir, text: keys.text, open: keys.newMap}
	if s.open == nil || options != (index.Options[K, uint64]{}) {
		s.open = func() *index.Map[K, uint64] {
			m, _ := index.Open(options) // it has accepted these options once
			return m
		}
	}
	return s, nil
}

// Renew implements Renewer, for a map without a budget.
func (s *Subject[K]) Renew() any {
	s.Map = s.open()
	return s.Map
}

// Get implements Store.
func (s *Subject[K]) Get(keys []K) (answer measure.Answer) {
	for _, key := range keys {
		value, found := s.Map.Get(key)
		answer = withLookup(answer, value, found)
	}
	return answer
}

// GetMany answers as Get does, in batches.
func (s *Subject[K]) GetMany(keys []K) (answer measure.Answer) {
	values, found := make([]uint64, getManyBatch), make([]bool, getManyBatch)
	for len(keys) > 0 {
		n := min(len(keys), getManyBatch)
		clear(values)
		s.Map.GetMany(keys[:n], values[:n], found[:n])
		for i := range n {
			answer = withLookup(answer, values[i], found[i])
		}
		keys = keys[n:]
	}
	return answer
}

// Set implements Store.
func (s *Subject[K]) Set(entries []Entry[K]) {
	for _, entry := range entries {
		s.Map.Set(entry.Key, entry.Value)
	}
}

// Load implements Store.
func (s *Subject[K]) Load(entries []Entry[K]) {
	err := s.Map.SetAll(func(yield func(K, uint64) bool) {
		for _, entry := range entries {
			if !yield(entry.Key, entry.Value) {
				return
			}
		}
	})
	if err != nil {
		panic(&index.Error{Op: "Load", Err: err})
	}
}

// Delete implements Store.
func (s *Subject[K]) Delete(keys []K) {
	for _, key := range keys {
		s.Map.Delete(key)
	}
}

// Scan implements Store.
func (s *Subject[K]) Scan() measure.Answer {
	t := tally[K]{text: s.text}
	for key, value := range s.Map.All() {
		t.add(key, value)
		if t.text {
			t.readLast()
		}
	}
	return t.answer()
}

// Seek implements Store.
func (s *Subject[K]) Seek(starts []K, length int) (answer measure.Answer) {
	for _, start := range starts {
		answer += s.read(start, length)
	}
	return answer
}

func (s *Subject[K]) read(start K, length int) measure.Answer {
	t := tally[K]{text: s.text}
	for key, value := range s.Map.From(start).All() {
		t.add(key, value)
		if t.text {
			t.readLast()
		}
		length--
		if length == 0 {
			break
		}
	}
	return t.answer()
}

// Add implements Updater.
func (s *Subject[K]) Add(entries []Entry[K]) {
	for _, entry := range entries {
		s.Map.Update(entry.Key, func(old uint64, _ bool) (uint64, bool) { return old + entry.Value, true })
	}
}

// Clone implements Cloner. The clone is left to the collector, and never closed.
func (s *Subject[K]) Clone() any { return s.Map.Clone() }

// Settle implements Store. A map that cannot spill goes over its budget, which would flatter it.
func (s *Subject[K]) Settle() error { return s.Map.SpillErr() }

// Close implements Store.
func (s *Subject[K]) Close() error { return errors.Join(s.Map.Close(), os.RemoveAll(s.dir)) }
