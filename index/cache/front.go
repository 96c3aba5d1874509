package cache

import (
	"sync"
	"sync/atomic"
)

// maxQueued keeps the table of pending entries small, and ristretto's own queue,
// which drops Sets when it is full, nearly empty.
const maxQueued = 256

// front makes ristretto's removals immediate and its evictions known.
//
// Ristretto applies a Del at once but queues a Set, so an entry deleted while
// its Set is queued would come back. The front therefore knows which hashes are
// pending, and waits for the queue before it touches one of them again. Nothing
// removed can then be found, and a hit need not ask whether its entry is dead.
//
// Only get may be called without the cache's lock.
type front[V any] struct {
	readers   gate
	running   atomic.Bool // readers may use store
	mortal    atomic.Bool // some entry has had a TTL, so hits must look at deadlines
	store     store[V]
	clock     clock
	hashIsKey bool

	pending map[keyHash]struct{}
	queued  int // operations since the last flush

	evictedMu sync.Mutex
	evicted   []*entry[V]
}

// start makes an empty ristretto, with counters for so many entries.
func (f *front[V]) start(maxCost, entries int64) {
	f.store = newStore(storeConfig[V]{maxCost, entries, f.hashIsKey, f.onExit})
	f.pending = make(map[keyHash]struct{})
	f.running.Store(true)
}

// stop ends ristretto's goroutines and forgets what it held.
func (f *front[V]) stop() {
	f.running.Store(false)
	f.readers.drain()
	f.store.Close()
	f.takeEvicted()
	f.queued = 0
}

// get returns the unexpired value of key if ristretto has it, and counts the
// access towards the key's admission either way. If the hash is the key, the
// encoding may be left out.
func (f *front[V]) get(key cacheKey) (v V, ok bool) {
	lane := f.readers.enter()
	if f.running.Load() {
		if v, e := f.store.Find(key); e != nil && (!f.mortal.Load() || !f.clock.passed(e.deadline)) {
			lane.hits.Add(1)
			return v, true
		}
	}
	lane.misses.Add(1)
	return v, false
}

// offer asks ristretto to admit e, in place of whatever has the same hash.
func (f *front[V]) offer(e *entry[V]) {
	// A Set over a present hash would be an update, which evicts nothing
	// however much the cost grows.
	f.remove(e.key.hash)
	if e.deadline != never && !f.mortal.Load() {
		f.mortal.Store(true)
	}
	if !f.store.Put(e) {
		f.onExit(e)
	}
	f.pending[e.key.hash] = struct{}{}
	f.queued++
}

// remove makes sure that no later get finds what has this hash now.
func (f *front[V]) remove(hash keyHash) {
	if _, pending := f.pending[hash]; pending {
		f.flush()
	}
	f.store.Del(hash)
	f.queued++
}

// flush waits until ristretto has admitted or rejected all that was offered.
func (f *front[V]) flush() {
	if f.queued > 0 {
		f.store.Wait()
		clear(f.pending)
		f.queued = 0
	}
}

// onExit runs on ristretto's goroutine, for which the holder of the cache's
// lock may be waiting, so it only takes a note.
func (f *front[V]) onExit(e *entry[V]) {
	if e == nil || e.dead.Load() {
		return
	}
	f.evictedMu.Lock()
	defer f.evictedMu.Unlock()
	f.evicted = append(f.evicted, e)
}

// takeEvicted returns the entries that ristretto has evicted or rejected since
// the last call.
func (f *front[V]) takeEvicted() []*entry[V] {
	f.evictedMu.Lock()
	defer f.evictedMu.Unlock()
	evicted := f.evicted
	f.evicted = nil
	return evicted
}
