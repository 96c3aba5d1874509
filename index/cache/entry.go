package cache

import (
	"strings"
	"sync/atomic"

	"github.com/fpbtree/fpbtree/index/internal/raw"
)

// An entry is one value of a key, in memory. A new value gets a new entry, so a
// hit can read the key, value and deadline without a lock.
//
// The encoded key follows the entry in one allocation, which saves memory, a Set
// an allocation and a hit a cache miss. So only newEntry may make one:
//
//	| entry | the key's bytes |    or, for a long key,    | entry | string |
type entry[V any] struct {
	deadline instant
	cost     int64
	dead     atomic.Bool // it has left the index, though ristretto may still have it
	offered  offerNumber
	timer    int32 // its position in memory.timers, if it has a deadline
	keyBytes uint8 // or longKey
	collided bool  // ristretto refused it because another key has its hash
	value    V
}

const longKey = 0xFF

type entryAndKey[V, Key any] struct {
	entry entry[V]
	key   Key
}

// newEntry returns an entry with its own copy of key.
func newEntry[V any](key string) *entry[V] {
	// With a value of one word, these lengths fill the allocator's size classes.
	switch n := len(key); {
	case n <= 8:
		return newShortEntry[V, [8]byte](key)
	case n <= 24:
		return newShortEntry[V, [24]byte](key)
	case n <= 40:
		return newShortEntry[V, [40]byte](key)
	case n <= 56:
		return newShortEntry[V, [56]byte](key)
	case n <= 72:
		return newShortEntry[V, [72]byte](key)
	default:
		both := &entryAndKey[V, string]{key: strings.Clone(key)}
		both.entry.keyBytes = longKey
		return &both.entry
	}
}

func newShortEntry[V, Key any](key string) *entry[V] {
	both := new(entryAndKey[V, Key])
	both.entry.keyBytes = uint8(copy(raw.Bytes(&both.key), key))
	return &both.entry
}

func (e *entry[V]) key() string {
	after := raw.Add(raw.Cast[byte](e), raw.Size[entry[V]]())
	if e.keyBytes == longKey {
		return *raw.Cast[string](after)
	}
	return raw.String(raw.Slice[byte](after, int(e.keyBytes)))
}
