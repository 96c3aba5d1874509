package contender

import (
	"github.com/google/btree"

	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
)

// googleTree is google/btree's generic tree.
type googleTree[K any] struct {
	inMemory
	tree   *btree.BTreeG[Entry[K]]
	text   bool
	degree int
	less   func(a, b Entry[K]) bool
}

func newGoogle[K any](keys KeyType[K], degree int) Store[K] {
	return &googleTree[K]{tree: btree.NewG(degree, keys.less), text: keys.text, degree: degree, less: keys.less}
}

func (s *googleTree[K]) Renew() any {
	s.tree = btree.NewG(s.degree, s.less)
	return s.tree
}

func (s *googleTree[K]) Get(keys []K) (answer measure.Answer) {
	for _, key := range keys {
		entry, found := s.tree.Get(Entry[K]{Key: key})
		answer = withLookup(answer, entry.Value, found)
	}
	return answer
}

func (s *googleTree[K]) Set(entries []Entry[K]) {
	for _, entry := range entries {
		s.tree.ReplaceOrInsert(entry)
	}
}

func (s *googleTree[K]) Load(entries []Entry[K]) { s.Set(entries) }

func (s *googleTree[K]) Delete(keys []K) {
	for _, key := range keys {
		s.tree.Delete(Entry[K]{Key: key})
	}
}

func (s *googleTree[K]) Scan() measure.Answer {
	t := tally[K]{text: s.text}
	s.tree.Ascend(func(entry Entry[K]) bool {
		t.add(entry.Key, entry.Value)
		if t.text {
			t.readLast()
		}
		return true
	})
	return t.answer()
}

func (s *googleTree[K]) Seek(starts []K, length int) (answer measure.Answer) {
	for _, start := range starts {
		answer += s.read(start, length)
	}
	return answer
}

func (s *googleTree[K]) read(start K, length int) measure.Answer {
	t := tally[K]{text: s.text}
	s.tree.AscendGreaterOrEqual(Entry[K]{Key: start}, func(entry Entry[K]) bool {
		t.add(entry.Key, entry.Value)
		if t.text {
			t.readLast()
		}
		length--
		return length > 0
	})
	return t.answer()
}

func (s *googleTree[K]) Clone() any { return s.tree.Clone() }
