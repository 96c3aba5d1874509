package cache

import (
	"strings"
	"sync/atomic"

	"github.com/fpbtree/fpbtree/index/internal/raw"
)

// An entry is one value of a key, in memory. A new value gets a new entry, so a
// hit can read the key, value and deadline without a lock.
type entry[V any] struct {
	key      string // encoded
	deadline instant
	dead     atomic.Bool // it has left the index, though ristretto may still have it
	offered  offerNumber
	timer    int32 // its position in memory.timers, if it has a deadline
	collided bool  // ristretto refused it because another key has its hash
	cost     int64
	value    V
}

// newEntry returns an entry with its own copy of key. A short key shares the
// entry's allocation, which saves a Set an allocation and a hit a cache miss.
func newEntry[V any](key string) *entry[V] {
	switch n := len(key); {
	case n <= 8:
		return entryWithKey[V, [8]byte](key)
	case n <= 24:
		return entryWithKey[V, [24]byte](key)
	case n <= 40:
		return entryWithKey[V, [40]byte](key)
	case n <= 56:
		return entryWithKey[V, [56]byte](key)
	case n <= 72:
		return entryWithKey[V, [72]byte](key)
	default:
		return &entry[V]{key: strings.Clone(key)}
	}
}

func entryWithKey[V, KeyBytes any](key string) *entry[V] {
	both := new(struct {
		entry    entry[V]
		keyBytes KeyBytes
	})
	keyBytes := raw.Bytes(&both.keyBytes)
	both.entry.key = raw.String(keyBytes[:copy(keyBytes, key)])
	return &both.entry
}
