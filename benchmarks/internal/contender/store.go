// Package contender puts the map and each of its peers behind one interface.
//
// The interface takes batches. The loop over a batch is written out for each
// contender and calls it directly, because an indirect call for each operation
// would add the same few nanoseconds to all of them and so shrink every ratio.
package contender

import (
	"math/bits"

	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
)

// An Entry is a key and its value.
type Entry[K any] struct {
	Key   K
	Value uint64
}

// Keys returns the entries' keys.
func Keys[K any](entries []Entry[K]) []K {
	keys := make([]K, len(entries))
	for i, entry := range entries {
		keys[i] = entry.Key
	}
	return keys
}

// A Store is one contender's map.
//
// A batch reports no error. The map under test panics with an *index.Error, as
// it does for any caller; the stores on disk keep their first error for Settle.
type Store[K any] interface {
	Get(keys []K) measure.Answer
	Set(entries []Entry[K])
	// Load adds ascending entries beyond the greatest key, in the fastest way there is.
	Load(entries []Entry[K])
	Delete(keys []K)
	// Scan reads every entry in order. It needs Traits.Ordered, as does Seek.
	Scan() measure.Answer
	// Seek reads up to length entries from each start.
	Seek(starts []K, length int) measure.Answer
	// Settle waits for background work, which would otherwise be timed as the next contender's.
	Settle() error
	Close() error
}

// A Renewer is a Store in memory.
type Renewer interface {
	// Renew replaces the store's map with a new, empty one. It returns that map
	// so that a caller can keep it alive, and weigh it, without the store.
	Renew() any
}

// A Cloner is a Store with Traits.Clones.
type Cloner interface {
	// Clone returns a copy-on-write clone of the map, for the caller to keep alive.
	Clone() any
}

// An Updater is a Store with Traits.Updates.
type Updater[K any] interface {
	// Add adds each entry's value to the stored one.
	Add(entries []Entry[K])
}

// fold is cheaper than Answer.With, whose multiplication would limit the speed of a scan.
func fold(answer measure.Answer, value uint64) measure.Answer {
	return measure.Answer(bits.RotateLeft64(uint64(answer), 7) + value)
}

// withLookup folds in the result of a lookup, in which a miss has the value 0.
func withLookup(answer measure.Answer, value uint64, found bool) measure.Answer {
	if found {
		value++
	}
	return fold(answer, value)
}

// A tally consumes the entries of a scan.
type tally[K any] struct {
	values  measure.Answer
	text    bool // whether keys point to bytes, which a scan then reads
	textSum uint64
	last    K // kept so that no contender's loading of keys is optimised away
}

func (t *tally[K]) add(key K, value uint64) {
	t.values, t.last = fold(t.values, value), key
}

// readLast reads the bytes of the last key. Callers test t.text themselves,
// which keeps add small enough to inline.
func (t *tally[K]) readLast() {
	switch key := any(&t.last).(type) {
	case *string:
		t.textSum += sumBytes(*key)
	case *[]byte:
		t.textSum += sumBytes(*key)
	}
}

func (t *tally[K]) answer() measure.Answer { return fold(t.values, t.textSum) }

func sumBytes[T string | []byte](text T) (sum uint64) {
	for i := range len(text) {
		sum += uint64(text[i])
	}
	return sum
}

// inMemory completes a Store that has no files and no background work.
type inMemory struct{}

func (inMemory) Settle() error { return nil }
func (inMemory) Close() error  { return nil }
