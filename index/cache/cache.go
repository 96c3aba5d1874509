package cache

import (
	"fmt"
	"iter"
	"math"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
	"weak"

	"github.com/fpbtree/fpbtree/index"
	"github.com/fpbtree/fpbtree/index/internal/savefile"
)

// A Cache maps keys to values, in key order, and forgets entries to stay within
// its limits. K is as for [index.Map]. Every method is safe from any goroutine.
//
// Make one with [New]. Close releases it at once. One that is dropped without
// Close is released when it is collected, unless a value in it refers to it.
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
	closed bool

	// The calls in progress that a write to their keys must overrule.
	loads    map[string]*load[V]
	updates  map[string]*update
	restores []*restore

	// The goroutines hold none but weak references to the cache, so that it can be collected.
	closing    chan struct{}
	goroutines *sync.WaitGroup
	cleanup    runtime.Cleanup

	// The front counts its own hits.
	indexHits, diskHits, misses atomic.Uint64
	loadCalls, loadErrors       atomic.Uint64
}

// A tier is what the cache needs of the part that has every entry.
type tier[V any] interface {
	Len() int
	Stats() index.Stats
	List(r keyRange, want detail) iter.Seq2[string, listed[V]]
	Remove(key string, why Reason)
	Clear(r keyRange)
	ExpireOne(now instant) (more bool)
}

// A listed value is what a tier yields for a key, unless there was a fault.
type listed[V any] struct {
	held[V]
	diskBytes int64
	fault     error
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
		keys:       keys,
		cost:       cfg.cost(),
		clock:      clock{time.Now()},
		schema:     cfg.schema(),
		loads:      make(map[string]*load[V]),
		updates:    make(map[string]*update),
		closing:    make(chan struct{}),
		goroutines: new(sync.WaitGroup),
	}
	c.ledger.clock = c.clock
	c.all, c.memory.onLeave = &c.memory, c.ledger.record
	if cfg.Disk.MaxBytes > 0 {
		c.values, err = cfg.valueCodec()
		if err != nil {
			return nil, err
		}
		c.disk, err = openDisk(cfg.Disk, &c.memory, &c.ledger)
		if err != nil {
			return nil, err
		}
		c.all, c.memory.onLeave = c.disk, c.disk.noteLeftMemory
	}
	c.memory.hash = keys.hash
	c.memory.front = &front[V]{clock: c.clock, hashIsKey: keys.kind == integerKeys}
	c.memory.start(cfg.MaxCost, c.cost != nil)
	if cfg.OnRemove != nil {
		c.ledger.notifier, c.ledger.deliver = newNotifier[V](), c.deliverTo(cfg.OnRemove)
		c.goroutines.Go(c.ledger.notifier.run)
	}
	self, closing := weak.Make(c), c.closing
	c.goroutines.Go(func() { janitor(self, closing) })
	c.cleanup = runtime.AddCleanup(c, func(w workers[V]) { go w.stop() }, c.workers())
	return c, nil
}

// workers are the parts of a cache that have goroutines. They do not refer to it.
// The disk's map is not among them: it has a cleanup of its own.
type workers[V any] struct {
	front    *front[V]
	notifier *notifier[V]
	closing  chan struct{}
}

func (c *Cache[K, V]) workers() workers[V] {
	return workers[V]{c.memory.front, c.ledger.notifier, c.closing}
}

func (w workers[V]) stop() {
	close(w.closing)
	w.front.stop()
	if w.notifier != nil {
		w.notifier.close()
	}
}

// exclusively runs f under the write lock, unless the cache is closed. If f's
// removals leave OnRemove too far behind, it then waits for it.
func (c *Cache[K, V]) exclusively(f func()) (ran bool) {
	ran, behind := c.locked(f)
	if behind {
		c.ledger.notifier.awaitRoom(nil)
	}
	return ran
}

// locked is exclusively for a caller that does its own waiting, or must do none.
func (c *Cache[K, V]) locked(f func()) (ran, behind bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return false, false
	}
	f()
	return true, c.ledger.report(c.memory.capacity)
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

// Len returns the number of unexpired entries. It first does the work of Wait,
// but waits for OnRemove only as a write does.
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
		c.closed, c.loads, c.ledger.clearings = true, nil, nil
		c.cleanup.Stop()
		c.workers().stop()
		c.memory.close()
		if c.disk != nil {
			err = c.disk.close()
		}
	})
	if !c.inOnRemove() {
		c.goroutines.Wait()
	}
	if err != nil {
		return fmt.Errorf("cache: closing the disk tier: %w", err)
	}
	return nil
}
