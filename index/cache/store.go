package cache

import (
	"fmt"

	"github.com/dgraph-io/ristretto/v2"

	"github.com/fpbtree/fpbtree/index/internal/raw"
)

const (
	// These two are ristretto's recommended settings.
	countersPerEntry = 10
	readBatch        = 64

	// maxCounters holds the frequency counters to 64 MiB, whatever MaxCost is.
	maxCounters = 1 << 24

	// fewEntries stay in the processor's caches, where a key is quicker to
	// follow than to copy.
	fewEntries = 1 << 12
)

// A store is a ristretto cache of entries, by hash.
type store[V any] interface {
	// Find returns the value and the entry of key, or a nil entry.
	Find(key cacheKey) (V, *entry[V])
	Put(e *entry[V]) bool
	Del(hash keyHash)
	Wait()
	Close()
}

// A resident is what ristretto holds. It repeats the entry's value, and its key
// if that fits in a Copy, because reading the entry would add a cache miss that
// costs about as much as all the rest of a hit.
type resident[V, Copy any] struct {
	key   Copy // a length and that many bytes, or nothing
	value V
	entry *entry[V]
}

// keyNotCopied is the length of a key that is too long for its resident.
const keyNotCopied = 0xFF

type storeConfig[V any] struct {
	maxCost, entries int64
	hashIsKey        bool
	onExit           func(*entry[V]) // the entry may be nil
}

// newStore chooses the layout of a resident. Ristretto returns one through four
// calls, and that is quick only if it fits in four registers or is copied in
// whole 16-byte words; otherwise store forwarding fails at each call.
func newStore[V any](cfg storeConfig[V]) store[V] {
	switch {
	case cfg.hashIsKey || cfg.entries <= fewEntries:
		return newResidents[V, struct{}](cfg)
	case raw.Size[resident[V, [48]byte]]()%16 == 0:
		return newResidents[V, [48]byte](cfg)
	default:
		return newResidents[V, [56]byte](cfg)
	}
}

// residents is the store for one layout.
type residents[V, Copy any] struct {
	*ristretto.Cache[keyHash, resident[V, Copy]]
	hashIsKey bool
}

func newResidents[V, Copy any](cfg storeConfig[V]) *residents[V, Copy] {
	c, err := ristretto.NewCache(&ristretto.Config[keyHash, resident[V, Copy]]{
		MaxCost:            cfg.maxCost,
		IgnoreInternalCost: true,
		NumCounters:        min(cfg.entries, maxCounters/countersPerEntry) * countersPerEntry,
		BufferItems:        readBatch,
		KeyToHash:          func(h keyHash) (uint64, uint64) { return uint64(h), 0 },
		OnExit:             func(r resident[V, Copy]) { cfg.onExit(r.entry) },
	})
	if err != nil { // only for a setting that is not positive
		panic(fmt.Errorf("cache: starting ristretto: %w", err))
	}
	return &residents[V, Copy]{c, cfg.hashIsKey}
}

func (s *residents[V, Copy]) Find(key cacheKey) (v V, e *entry[V]) {
	r, found := s.Get(key.hash)
	if found && !s.hashIsKey {
		if copied := raw.Bytes(&r.key); len(copied) > 0 && copied[0] != keyNotCopied {
			found = string(copied[1:][:copied[0]]) == key.encoded
		} else {
			found = r.entry.key.encoded == key.encoded
		}
	}
	if !found {
		return v, nil
	}
	return r.value, r.entry
}

func (s *residents[V, Copy]) Put(e *entry[V]) bool {
	r := resident[V, Copy]{value: e.value, entry: e}
	if copied := raw.Bytes(&r.key); len(e.key.encoded) < len(copied) {
		copied[0] = byte(copy(copied[1:], e.key.encoded))
	} else if len(copied) > 0 {
		copied[0] = keyNotCopied
	}
	return s.Set(e.key.hash, r, e.cost)
}
