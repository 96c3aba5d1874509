package cache

import (
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fpbtree/fpbtree/index"
)

// A Cache maps keys to values, in key order, and forgets entries to stay within
// its limits. K is as for [index.Map]. Every method is safe from any goroutine.
//
// Make one with [New], and Close it when it is no longer needed.
type Cache[K, V any] struct {
	// These do not change after New.
	keys   *keyCoder[K]
	cost   func(V) int64
	values index.Codec[V] // nil without a disk
	disk   *disk[V]       // nil without a disk
	clock  clock

	memory memory[V]

	mu         sync.RWMutex
	generation generation // of the latest write
	loads      index.Map[string, *load[V]]
	closed     bool

	closing     chan struct{}
	janitorDone chan struct{}

	// The front counts its own hits.
	indexHits, diskHits, misses atomic.Uint64
}

// Stats counts what a cache has done.
type Stats struct {
	Hits     uint64 // calls of Get and GetOrLoad that found a value; includes DiskHits
	DiskHits uint64 // hits that decoded the value from the disk tier
	Misses   uint64

	// Evictions counts the entries that the cache gave up before they expired.
	// With a Disk, an entry that only leaves memory is not one of them.
	Evictions uint64

	// DiskErrors counts failed reads and writes, damaged records, and the
	// errors of ValueCodec.
	DiskErrors uint64

	// Index describes the map that has every key: the disk tier's, if there is one.
	Index index.Stats
}

// New returns an empty cache, or an error that names the invalid field of cfg.
func New[K, V any](cfg Config[K, V]) (*Cache[K, V], error) {
	if err := cfg.validate(); err != nil {
		return nil, err
	}
	keys, err := newKeyCoder(cfg.KeyCodec)
	if err != nil {
		return nil, err
	}
	c := &Cache[K, V]{
		keys:        keys,
		cost:        cfg.Cost,
		clock:       clock{time.Now()},
		closing:     make(chan struct{}),
		janitorDone: make(chan struct{}),
	}
	if cfg.Disk.MaxBytes > 0 {
		if c.values, err = cfg.valueCodec(); err != nil {
			return nil, err
		}
		if c.disk, err = openDisk(cfg.Disk, &c.memory); err != nil {
			return nil, err
		}
	}
	c.memory.front.clock, c.memory.front.hashIsKey = c.clock, keys.kind == integerKeys
	c.memory.start(cfg.MaxCost, cfg.Cost != nil)
	go c.janitor()
	return c, nil
}

// exclusively runs f under the write lock, unless the cache is closed.
func (c *Cache[K, V]) exclusively(f func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.closed {
		f()
	}
}

// Len returns the number of unexpired entries. It waits as Wait does.
func (c *Cache[K, V]) Len() (n int) {
	c.exclusively(func() {
		c.settle()
		if c.disk != nil {
			n = c.disk.entries
		} else {
			n = c.memory.entries.Len()
		}
	})
	return n
}

// Stats returns the cache's counters. It still answers after Close.
func (c *Cache[K, V]) Stats() Stats {
	c.mu.RLock()
	defer c.mu.RUnlock()
	s := Stats{DiskHits: c.diskHits.Load(), Misses: c.misses.Load()}
	s.Hits = c.memory.front.readers.hits() + c.indexHits.Load() + s.DiskHits
	if c.disk != nil {
		s.Evictions, s.DiskErrors, s.Index = c.disk.evictions, c.disk.faults.Load(), c.disk.stats()
	} else {
		s.Evictions, s.Index = c.memory.evictions, c.memory.entries.Stats()
	}
	return s
}

// Close empties the cache, ends its goroutines, cancels its loads and removes
// its file. It may be called more than once, and during other calls. Afterwards
// Get misses, Set returns false and GetOrLoad returns [index.ErrClosed].
func (c *Cache[K, V]) Close() (err error) {
	c.exclusively(func() {
		c.closed = true
		close(c.closing)
		c.loads.Clear()
		c.memory.close()
		if c.disk != nil {
			err = c.disk.close()
		}
	})
	<-c.janitorDone
	if err != nil {
		return fmt.Errorf("cache: closing the disk tier: %w", err)
	}
	return nil
}
