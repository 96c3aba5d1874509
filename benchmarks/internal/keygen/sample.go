package keygen

import (
	"math/rand/v2"
	"slices"
)

// A Sampler draws random samples of a set of keys. Its samples share no key until the set is used up.
type Sampler[K any] struct {
	keys  []K
	rng   *rand.Rand
	order []int32 // positions in keys; the first drawn of them are taken
	drawn int
}

// NewSampler returns a Sampler of keys, which it does not change.
func NewSampler[K any](keys []K, seed uint64) *Sampler[K] {
	return &Sampler[K]{keys: keys, rng: NewRand(seed, 2)}
}

// Sample returns n of the keys, in the order that they have in the set.
func (s *Sampler[K]) Sample(n int) []K {
	if n == len(s.keys) {
		return s.keys
	}
	if s.order == nil {
		s.order = make([]int32, len(s.keys))
		for i := range s.order {
			s.order[i] = int32(i)
		}
	}
	if s.drawn+n > len(s.order) {
		s.drawn = 0
	}
	rest := s.order[s.drawn:]
	for i := range n {
		j := i + s.rng.IntN(len(rest)-i)
		rest[i], rest[j] = rest[j], rest[i]
	}
	s.drawn += n
	slices.Sort(rest[:n])
	sample := make([]K, n)
	for i, position := range rest[:n] {
		sample[i] = s.keys[position]
	}
	return sample
}
