package cache

import (
	"strings"
	"sync/atomic"

	"github.com/fpbtree/fpbtree/internal/mem"
	"github.com/fpbtree/fpbtree/simd"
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
	timer    int32   // its position in memory.timers, if it has a deadline
	keyBytes uint8   // or longKey
	verdict  verdict // written by ristretto's goroutine

	inWindow, readInWindow bool

	value V
}

// A verdict says why ristretto let go of an entry.
type verdict uint8

const (
	evicted  verdict = iota // it was admitted, and later made room for another
	rejected                // it was less popular than those it would have displaced
	collided                // another key has its hash
)

const (
	longKey      = 0xFF
	leastKeyRoom = 8
)

type entryAndKey[V, Key any] struct {
	entry entry[V]
	key   Key
}

// newEntry returns an entry with its own copy of key.
func newEntry[V any](key string) *entry[V] {
	// With a value of one word, these lengths fill the allocator's size classes.
	switch n := len(key); {
	case n <= leastKeyRoom:
		return newShortEntry[V, [leastKeyRoom]byte](key)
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
	both.entry.keyBytes = uint8(copy(mem.Bytes(&both.key), key))
	return &both.entry
}

func (e *entry[V]) key() string {
	after := mem.Add(mem.Cast[byte](e), mem.Size[entry[V]]())
	if e.keyBytes == longKey {
		return *mem.Cast[string](after)
	}
	return mem.String(mem.Slice[byte](after, int(e.keyBytes)))
}

// An entryRef points at an entry's first byte or, if the entry has a deadline,
// its second. A hit so learns whether it needs the clock before it reads the
// entry, and ristretto's table is no larger for it.
type entryRef[V any] struct{ at *byte }

func refTo[V any](e *entry[V]) entryRef[V] {
	at := mem.Cast[byte](e)
	if e != nil && e.deadline != never {
		at = mem.Add(at, 1)
	}
	return entryRef[V]{at}
}

func (r entryRef[V]) isNil() bool       { return r.at == nil }
func (r entryRef[V]) offset() int       { return int(*mem.Cast[uintptr](&r.at) & 1) }
func (r entryRef[V]) hasDeadline() bool { return r.offset() != 0 }
func (r entryRef[V]) entry() *entry[V]  { return mem.Cast[entry[V]](mem.Add(r.at, -r.offset())) }

// prefetch asks for the entry and the start of its key.
func (r entryRef[V]) prefetch() {
	simd.Prefetch(mem.Slice[byte](r.at, mem.Size[entry[V]]()+leastKeyRoom-1))
}
