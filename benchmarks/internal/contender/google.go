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

func (s *googleTree[K]) GetMany(keys []K) measure.Answer { return s.Get(keys) }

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
		if t.add(entry.Key, entry.Value); t.text {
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
		if t.add(entry.Key, entry.Value); t.text {
			t.readLast()
		}
		length--
		return length > 0
	})
	return t.answer()
}

func (s *googleTree[K]) Mix(ops []Op[K]) (answer measure.Answer) {
	for i := range ops {
		switch op := &ops[i]; op.Kind {
		case OpGet:
			entry, found := s.tree.Get(Entry[K]{Key: op.Key})
			answer = withLookup(answer, entry.Value, found)
		case OpSet:
			s.tree.ReplaceOrInsert(op.Entry)
		case OpAdd:
			old, _ := s.tree.Get(op.Entry)
			s.tree.ReplaceOrInsert(Entry[K]{op.Key, old.Value + op.Value})
		case OpScan:
			answer += s.read(op.Key, int(op.Length))
		}
	}
	return answer
}

func (s *googleTree[K]) CloneAndSet(entries []Entry[K]) (answer measure.Answer) {
	for _, entry := range entries {
		old, replaced := s.tree.Clone().ReplaceOrInsert(entry)
		answer = withLookup(answer, old.Value, replaced)
	}
	return answer
}
