package cache

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/dgraph-io/ristretto/v2"
)

const (
	// These two are ristretto's recommended settings.
	countersPerEntry = 10
	readBatch        = 64

	// maxCounted entries hold the frequency counters to 64 MiB, whatever MaxCost is.
	maxCounted = 1 << 24 / countersPerEntry
)

// counters returns how many frequency counters suit so many entries. Ristretto
// halves its counts after as many reads as it has counters, and with ten for each
// entry a small cache forgets too soon: one of 1,000 loses five points of hit
// ratio on a Zipf trace. So it gets 128 for each, falling to ten at 100,000 entries.
// Up to that size the counters take at most 4 MiB.
func counters(entries int64) int64 {
	const mostPerEntry, perRootOfEntries = 128, 3200
	ample := min(entries*mostPerEntry, int64(perRootOfEntries*math.Sqrt(float64(min(entries, 100_000)))))
	return max(entries*countersPerEntry, 1<<bits.Len64(uint64(ample-1))) // its tables come in powers of two
}

// A store is a ristretto cache of entries, by hash.
type store[V any] interface {
	// Find returns the entry that has this hash, if any, and counts an access.
	// It does not read the entry, so only a valueStore returns the value too.
	Find(hash keyHash) (V, entryRef[V])
	// Put queues e for admission, unless it updates an entry. A nil e takes up
	// its cost and is never found.
	Put(hash keyHash, e *entry[V], cost int64) bool
	Del(hash keyHash)
	UpdateMaxCost(maxCost int64)
	Wait()
	Close()
}

type storeConfig[V any] struct {
	maxCost, entries int64
	hashIsKey        bool

	// mayUpdate says whether Put may overwrite the entry that has its hash.
	mayUpdate func(present *entry[V]) bool
	// onExit is told of each entry that leaves or is refused, and sometimes of nil.
	onExit func(*entry[V])
}

func newStore[V any](cfg storeConfig[V]) store[V] {
	if cfg.hashIsKey {
		return valueStore[V]{newRistretto(cfg, func(r valueAndEntry[V]) *entry[V] { return r.ref.entry() })}
	}
	return entryStore[V]{newRistretto(cfg, entryRef[V].entry)}
}

// entryStore is for keys that a hit must compare, and so reads the entry for.
type entryStore[V any] struct {
	*ristretto.Cache[keyHash, entryRef[V]]
}

func (s entryStore[V]) Find(hash keyHash) (none V, ref entryRef[V]) {
	ref, _ = s.Get(hash)
	return none, ref
}

func (s entryStore[V]) Put(hash keyHash, e *entry[V], cost int64) bool {
	return s.Set(hash, refTo(e), cost)
}

// valueStore is for keys that their hash identifies. It repeats each value in
// ristretto's table, which saves a hit the cache miss of reading the entry.
type valueStore[V any] struct {
	*ristretto.Cache[keyHash, valueAndEntry[V]]
}

type valueAndEntry[V any] struct {
	value V
	ref   entryRef[V]
}

func (s valueStore[V]) Find(hash keyHash) (V, entryRef[V]) {
	r, _ := s.Get(hash)
	return r.value, r.ref
}

func (s valueStore[V]) Put(hash keyHash, e *entry[V], cost int64) bool {
	r := valueAndEntry[V]{ref: refTo(e)}
	if e != nil {
		r.value = e.value
	}
	return s.Set(hash, r, cost)
}

func newRistretto[V, Held any](cfg storeConfig[V], entryOf func(Held) *entry[V]) *ristretto.Cache[keyHash, Held] {
	var c *ristretto.Cache[keyHash, Held]
	c, err := ristretto.NewCache(&ristretto.Config[keyHash, Held]{
		MaxCost:            cfg.maxCost,
		IgnoreInternalCost: true,
		NumCounters:        counters(cfg.entries),
		BufferItems:        readBatch,
		KeyToHash:          func(h keyHash) (uint64, uint64) { return uint64(h), 0 },
		ShouldUpdate:       func(_, present Held) bool { return cfg.mayUpdate(entryOf(present)) },
		OnExit:             func(held Held) { cfg.onExit(entryOf(held)) },
		OnReject: func(item *ristretto.Item[Held]) {
			e := entryOf(item.Value)
			if e == nil {
				return
			}
			e.verdict = rejected
			if _, taken := c.GetTTL(keyHash(item.Key)); taken { // unlike Get, it counts no access
				e.verdict = collided
			}
		},
	})
	if err != nil { // only for a setting that is not positive
		panic(fmt.Errorf("cache: starting ristretto: %w", err))
	}
	return c
}
