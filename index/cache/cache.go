package cache

import (
	"fmt"
	"iter"
	"math"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fpbtree/fpbtree/index"
	"github.com/fpbtree/fpbtree/index/internal/savefile"
)

// A Cache maps keys to values, in key order, and forgets entries to stay within
// its limits. K is as for [index.Map]. Every method is safe from any goroutine.
//
// Make one with [New], and Close it when it is no longer needed.
type Cache[K, V any] struct {
	// These do not change after New.
	keys   *keyCoder[K]
	cost   func(K, V) int64 // nil: 1 each
	values index.Codec[V]   // nil without a disk
	disk   *disk[V]         // nil without a disk
	all    tier[V]          // the disk if there is one, and else memory
	clock  clock
	schema savefile.Schema

	memory memory[V]

	mu     sync.RWMutex
	writes atomic.Uint64 // the latest generation; changed only under mu
	ledger ledger[V]
	loads  map[string]*load[V]
	closed bool

	closing    chan struct{}
	goroutines sync.WaitGroup

	// The front counts its own hits.
	indexHits, diskHits, misses atomic.Uint64
	loadCalls, loadErrors       atomic.Uint64
}

// A tier is what the cache needs of the part that has every entry.
type tier[V any] interface {
	Len() int
	Stats() index.Stats
	List(r keyRange, want detail) iter.Seq2[string, held[V]]
	Remove(key string, why Reason)
	Clear(r keyRange) (unexpired int)
	ExpireOne(now instant) (more bool)
}

// Stats counts what a cache has done.
type Stats struct {
	Hits     uint64 // calls of Get and GetOrLoad that found a value; includes DiskHits
	DiskHits uint64 // hits that decoded the value from the disk tier
	Misses   uint64

	// Evictions counts the entries that the cache gave up before they expired.
	// With a Disk, an entry that only leaves memory is not one of them.
	Evictions uint64

	// Expirations counts the entries that were removed after their TTL had passed.
	Expirations uint64

	// Loads counts the loads that GetOrLoad started, and LoadErrors those of
	// them that returned an error or panicked.
	Loads, LoadErrors uint64

	// Cost is the total cost of the values now in memory. Until Wait, it
	// includes those that await admission.
	Cost int64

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
		keys:    keys,
		cost:    cfg.cost(),
		clock:   clock{time.Now()},
		schema:  cfg.schema(),
		loads:   make(map[string]*load[V]),
		closing: make(chan struct{}),
	}
	c.ledger.clock = c.clock
	c.all, c.memory.onLeave = &c.memory, c.ledger.record
	if cfg.Disk.MaxBytes > 0 {
		if c.values, err = cfg.valueCodec(); err != nil {
			return nil, err
		}
		if c.disk, err = openDisk(cfg.Disk, &c.memory, &c.ledger); err != nil {
			return nil, err
		}
		c.all, c.memory.onLeave = c.disk, c.disk.noteLeftMemory
	}
	c.memory.hash = keys.hash
	c.memory.front = &front[V]{clock: c.clock, hashIsKey: keys.kind == integerKeys}
	c.memory.start(cfg.MaxCost, c.cost != nil)
	if cfg.OnRemove != nil {
		c.ledger.notifier = newNotifier[V]()
		c.goroutines.Go(func() { c.notify(cfg.OnRemove) })
	}
	c.goroutines.Go(c.janitor)
	return c, nil
}

// exclusively runs f under the write lock, unless the cache is closed.
func (c *Cache[K, V]) exclusively(f func()) (ran bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return false
	}
	defer c.ledger.report()
	f()
	return true
}

// inBatches runs a long job under the write lock, and lets other callers have
// the lock between its batches.
func (c *Cache[K, V]) inBatches(batch func() (more bool)) {
	var more bool
	for c.exclusively(func() { more = batch() }) && more {
		runtime.Gosched()
	}
}

// opError names the operation that failed, if err is not nil.
func opError(op string, err error) error {
	if err == nil {
		return nil
	}
	return &index.Error{Op: op, Err: err}
}

// Len returns the number of unexpired entries. It waits as Wait does, but not
// for OnRemove.
func (c *Cache[K, V]) Len() (n int) {
	c.settleThen(func() { n = c.all.Len() })
	return n
}

// Stats returns the cache's counters. It still answers after Close.
func (c *Cache[K, V]) Stats() Stats {
	c.mu.RLock()
	defer c.mu.RUnlock()
	s := Stats{
		DiskHits: c.diskHits.Load(), Misses: c.misses.Load(),
		Evictions: c.ledger.evictions, Expirations: c.ledger.expirations,
		LoadErrors: c.loadErrors.Load(), Loads: c.loadCalls.Load(),
		Cost: int64(min(c.memory.cost, math.MaxInt64)), Index: c.all.Stats(),
	}
	s.Hits = c.memory.front.hits() + c.indexHits.Load() + s.DiskHits
	if c.disk != nil {
		s.DiskErrors = c.disk.faults.Load()
	}
	return s
}

// Close empties the cache, ends its goroutines, cancels its loads and removes
// its file. It waits for OnRemove to learn of earlier removals, but reports none
// of its own. It may be called more than once, and during other calls. Afterwards
// Get misses, Set returns false and GetOrLoad returns [index.ErrClosed].
func (c *Cache[K, V]) Close() (err error) {
	c.exclusively(func() {
		c.closed, c.loads = true, nil
		close(c.closing)
		c.memory.close()
		if c.disk != nil {
			err = c.disk.close()
		}
		if c.ledger.notifier != nil {
			c.ledger.notifier.close()
		}
	})
	c.goroutines.Wait()
	if err != nil {
		return fmt.Errorf("cache: closing the disk tier: %w", err)
	}
	return nil
}
