package contender

import (
	"iter"

	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
)

// Opaque returns the store as one whose Scan and Seek the compiler can inline
// nothing of, as when an iterator is passed to another function. It is for one
// goroutine. A peer comes back as it is: the peers never inline their loops.
func Opaque[K any](store Store[K]) Store[K] { return newLoopBody[K]().wrap(store) }

func (b *loopBody[K]) wrap(store Store[K]) Store[K] {
	switch s := store.(type) {
	case *Subject[K]:
		return &opaqueSubject[K]{*s, b}
	case *Crowd[K]:
		wrapped := &Crowd[K]{keysEach: s.keysEach}
		for _, member := range s.members {
			wrapped.members = append(wrapped.members, b.wrap(member))
		}
		return wrapped
	}
	return store
}

// A loopBody holds the peers' callbacks as function values. They are made once,
// because one made for each loop would escape, which the peers' do not.
type loopBody[K any] struct {
	tally      tally[K]
	left       int
	all, until func(K, uint64) bool // until stops when left runs out
}

// newLoopBody is not inlined, because calls inside an inlined copy of a closure may stay calls.
//
//go:noinline
func newLoopBody[K any]() *loopBody[K] {
	b := new(loopBody[K])
	b.all = func(key K, value uint64) bool {
		b.tally.add(key, value)
		if b.tally.text {
			b.tally.readLast()
		}
		return true
	}
	b.until = func(key K, value uint64) bool {
		b.tally.add(key, value)
		if b.tally.text {
			b.tally.readLast()
		}
		b.left--
		return b.left > 0
	}
	return b
}

//go:noinline
func iterate[K any](entries iter.Seq2[K, uint64], body func(K, uint64) bool) { entries(body) }

type opaqueSubject[K any] struct {
	Subject[K]
	body *loopBody[K]
}

func (s *opaqueSubject[K]) Scan() measure.Answer {
	s.body.tally = tally[K]{text: s.text}
	iterate(s.Map.All(), s.body.all)
	return s.body.tally.answer()
}

func (s *opaqueSubject[K]) Seek(starts []K, length int) (answer measure.Answer) {
	for _, start := range starts {
		s.body.tally, s.body.left = tally[K]{text: s.text}, length
		iterate(s.Map.From(start).All(), s.body.until)
		answer += s.body.tally.answer()
	}
	return answer
}
