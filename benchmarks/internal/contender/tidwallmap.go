package contender

import (
	"cmp"

	"github.com/tidwall/btree"

	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
)

// tidwallMap is tidwall/btree's Map, which compares keys inline.
type tidwallMap[K cmp.Ordered] struct {
	inMemory
	tree   *btree.Map[K, uint64]
	text   bool
	degree int
}

func newTidwallMap[K cmp.Ordered](degree int, text bool) Store[K] {
	return &tidwallMap[K]{tree: btree.NewMap[K, uint64](degree), text: text, degree: degree}
}

func (s *tidwallMap[K]) Renew() any {
	s.tree = btree.NewMap[K, uint64](s.degree)
	return s.tree
}

func (s *tidwallMap[K]) Get(keys []K) (answer measure.Answer) {
	for _, key := range keys {
		value, found := s.tree.Get(key)
		answer = withLookup(answer, value, found)
	}
	return answer
}

func (s *tidwallMap[K]) Set(entries []Entry[K]) {
	for _, entry := range entries {
		s.tree.Set(entry.Key, entry.Value)
	}
}

func (s *tidwallMap[K]) Load(entries []Entry[K]) {
	for _, entry := range entries {
		s.tree.Load(entry.Key, entry.Value)
	}
}

func (s *tidwallMap[K]) Delete(keys []K) {
	for _, key := range keys {
		s.tree.Delete(key)
	}
}

func (s *tidwallMap[K]) Scan() measure.Answer {
	t := tally[K]{text: s.text}
	s.tree.Scan(func(key K, value uint64) bool {
		t.add(key, value)
		if t.text {
			t.readLast()
		}
		return true
	})
	return t.answer()
}

func (s *tidwallMap[K]) Seek(starts []K, length int) (answer measure.Answer) {
	for _, start := range starts {
		answer += s.read(start, length)
	}
	return answer
}

func (s *tidwallMap[K]) read(start K, length int) measure.Answer {
	t := tally[K]{text: s.text}
	s.tree.Ascend(start, func(key K, value uint64) bool {
		t.add(key, value)
		if t.text {
			t.readLast()
		}
		length--
		return length > 0
	})
	return t.answer()
}

func (s *tidwallMap[K]) Clone() any { return s.tree.Copy() }
