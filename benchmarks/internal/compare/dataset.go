package compare

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"

	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
	"github.com/fpbtree/fpbtree/benchmarks/internal/keygen"
)

// Keys are what a run stores.
type Keys[K any] struct {
	Type  contender.KeyType[K]
	Count int // at least 1
	// Sorted returns Count distinct keys in ascending order. A workload that
	// streams its keys never calls it, so Count may be more than fits in memory.
	Sorted func() []K
}

// A dataset is the entries of a run, made when first needed.
type dataset[K any] struct {
	Keys[K]
	sorted   func() []contender.Entry[K]
	shuffled func() []contender.Entry[K] // with key bytes that lie in memory in this order
	absent   func() []contender.Entry[K] // distinct keys that are not stored, in a random order
}

// mostAbsent bounds the number of absent keys, and so the new keys in a round.
const mostAbsent = 4_000_000

var errNoAbsentKey = fmt.Errorf("%w: no key is free next to the stored ones", errors.ErrUnsupported)

func newDataset[K any](keys Keys[K], seed uint64) *dataset[K] {
	d := &dataset[K]{Keys: keys}
	d.sorted = sync.OnceValue(func() []contender.Entry[K] { return withValues(keys.Sorted()) })
	d.shuffled = sync.OnceValue(func() []contender.Entry[K] { return d.copies(keygen.Shuffled(d.sorted(), seed)) })
	d.absent = sync.OnceValue(func() []contender.Entry[K] {
		absent := keygen.Shuffled(d.freeNeighbours(), seed)
		return d.copies(withValues(absent[:min(len(absent), mostAbsent)]))
	})
	return d
}

// withValues gives each key its own value, so that the value vouches for the key in an answer.
func withValues[K any](keys []K) []contender.Entry[K] {
	entries := make([]contender.Entry[K], len(keys))
	for i, key := range keys {
		entries[i] = contender.Entry[K]{Key: key, Value: keygen.Mix(uint64(i))}
	}
	return entries
}

// copies replaces each key with a copy.
func (d *dataset[K]) copies(entries []contender.Entry[K]) []contender.Entry[K] {
	for i := range entries {
		entries[i].Key = d.Type.Copy(entries[i].Key)
	}
	return entries
}

// freeNeighbours returns the absent keys that come just after stored ones.
// Dense keys leave almost none, so the keys past the greatest stand in.
func (d *dataset[K]) freeNeighbours() []K {
	var free []K
	sorted := d.sorted()
	for i, entry := range sorted {
		next := d.Type.After(entry.Key)
		if d.Type.Less(entry.Key, next) && (i+1 == len(sorted) || d.Type.Less(next, sorted[i+1].Key)) {
			free = append(free, next)
		}
	}
	for last := d.Type.After(sorted[len(sorted)-1].Key); len(free) < len(sorted)/8; {
		next := d.Type.After(last)
		if !d.Type.Less(last, next) || !d.Type.Less(sorted[len(sorted)-1].Key, next) {
			break
		}
		free, last = append(free, next), next
	}
	return free
}

// draw returns n entries drawn uniformly from pool. The keys are copies: a
// peer could otherwise find a string equal by its address, or warm in the cache.
func (d *dataset[K]) draw(rng *rand.Rand, pool []contender.Entry[K], n int) []contender.Entry[K] {
	drawn := make([]contender.Entry[K], n)
	for i := range drawn {
		drawn[i] = pool[rng.IntN(len(pool))]
	}
	return d.copies(drawn)
}

// stretch returns copies of up to n consecutive entries of pool. Unlike draw's, they are distinct.
func (d *dataset[K]) stretch(rng *rand.Rand, pool []contender.Entry[K], n int) []contender.Entry[K] {
	n = min(n, len(pool))
	return d.copies(append([]contender.Entry[K](nil), pool[rng.IntN(len(pool)-n+1):][:n]...))
}

func keysOf[K any](entries []contender.Entry[K]) []K {
	keys := make([]K, len(entries))
	for i, entry := range entries {
		keys[i] = entry.Key
	}
	return keys
}
