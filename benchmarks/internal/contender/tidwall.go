package contender

import (
	"github.com/tidwall/btree"

	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
)

// tidwallTree is tidwall/btree's BTreeG, which takes a comparator and can lock.
type tidwallTree[K any] struct {
	inMemory
	tree    *btree.BTreeG[Entry[K]]
	text    bool
	options btree.Options
	less    func(a, b Entry[K]) bool
}

// newTidwall prefers the faster Map wherever it can serve.
func newTidwall[K any](keys KeyType[K], degree int, locked bool) Store[K] {
	if keys.tidwallMap != nil && !locked {
		return keys.tidwallMap(degree, keys.text)
	}
	options := btree.Options{Degree: degree, NoLocks: !locked}
	return &tidwallTree[K]{tree: btree.NewBTreeGOptions(keys.less, options), text: keys.text, options: options, less: keys.less}
}

func (s *tidwallTree[K]) Renew() any {
	s.tree = btree.NewBTreeGOptions(s.less, s.options)
	return s.tree
}

func (s *tidwallTree[K]) Get(keys []K) (answer measure.Answer) {
	for _, key := range keys {
		entry, found := s.tree.Get(Entry[K]{Key: key})
		answer = withLookup(answer, entry.Value, found)
	}
	return answer
}

func (s *tidwallTree[K]) Set(entries []Entry[K]) {
	for _, entry := range entries {
		s.tree.Set(entry)
	}
}

func (s *tidwallTree[K]) Load(entries []Entry[K]) {
	for _, entry := range entries {
		s.tree.Load(entry)
	}
}

func (s *tidwallTree[K]) Delete(keys []K) {
	for _, key := range keys {
		s.tree.Delete(Entry[K]{Key: key})
	}
}

func (s *tidwallTree[K]) Scan() measure.Answer {
	t := tally[K]{text: s.text}
	s.tree.Scan(func(entry Entry[K]) bool {
		t.add(entry.Key, entry.Value)
		if t.text {
			t.readLast()
		}
		return true
	})
	return t.answer()
}

func (s *tidwallTree[K]) Seek(starts []K, length int) (answer measure.Answer) {
	for _, start := range starts {
		answer += s.read(start, length)
	}
	return answer
}

func (s *tidwallTree[K]) read(start K, length int) measure.Answer {
	t := tally[K]{text: s.text}
	s.tree.Ascend(Entry[K]{Key: start}, func(entry Entry[K]) bool {
		t.add(entry.Key, entry.Value)
		if t.text {
			t.readLast()
		}
		length--
		return length > 0
	})
	return t.answer()
}

func (s *tidwallTree[K]) Clone() any { return s.tree.Copy() }
