package contender

import "github.com/fpbtree/fpbtree/benchmarks/internal/measure"

const unordered = "contender: the built-in map has no order"

// builtinMap is Go's map. It has no order, so it shows what order costs.
type builtinMap[K comparable] struct {
	inMemory
	values map[K]uint64
}

func newBuiltin[K comparable]() Store[K] { return &builtinMap[K]{values: map[K]uint64{}} }

func (s *builtinMap[K]) Renew() any {
	s.values = map[K]uint64{}
	return s.values
}

func (s *builtinMap[K]) Get(keys []K) (answer measure.Answer) {
	for _, key := range keys {
		value, found := s.values[key]
		answer = withLookup(answer, value, found)
	}
	return answer
}

func (s *builtinMap[K]) Set(entries []Entry[K]) {
	for _, entry := range entries {
		s.values[entry.Key] = entry.Value
	}
}

func (s *builtinMap[K]) Load(entries []Entry[K]) { s.Set(entries) }

func (s *builtinMap[K]) Delete(keys []K) {
	for _, key := range keys {
		delete(s.values, key)
	}
}

func (s *builtinMap[K]) Scan() measure.Answer { panic(unordered) }

func (s *builtinMap[K]) Seek([]K, int) measure.Answer { panic(unordered) }
