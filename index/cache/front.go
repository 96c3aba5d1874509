package cache

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// maxQueued keeps ristretto's queue, which drops Sets when it is full, nearly empty.
const maxQueued = 1024

// An offerNumber counts the entries offered to ristretto. It wraps around.
type offerNumber uint32

// front answers hits from ristretto and the window, and collects ristretto's evictions.
//
// Ristretto applies a Del or an update at once but queues an admission, so an
// entry removed while it is queued comes back for a moment. Removed entries are
// therefore marked dead, and a hit ignores them.
//
// Only get and hits may be called without the cache's lock.
type front[V any] struct {
	readers gate
	running atomic.Bool // readers may use store
	// mustCheck is set while store may yield an entry that is dead, expired or hidden.
	mustCheck atomic.Bool
	// hidden has the keys that a running Clear has yet to reach. Only the index
	// knows which of them were written since.
	hidden    atomic.Pointer[keyRanges]
	store     store[V]
	clock     clock
	hashIsKey bool
	window    window[V] // its padding keeps writes to what follows from slowing the readers of the above

	hadTTL          bool
	offers, decided offerNumber // the latest offer, and the latest before the last flush
	queued          int         // operations since the last flush
	updating        *entry[V]   // what the Put in progress may overwrite

	falseFinds atomic.Uint64 // entries found that were dead, expired, hidden or another key's
	hitsMu     sync.Mutex
	mostHits   uint64

	evictedMu sync.Mutex
	evicted   []*entry[V]
}

// start makes an empty ristretto, with counters for so many entries.
func (f *front[V]) start(maxCost, entries int64) {
	f.store = newStore(storeConfig[V]{maxCost, entries, f.hashIsKey, f.mayUpdate, f.onExit})
	f.running.Store(true)
}

// stop ends ristretto's goroutines and lets go of its memory.
func (f *front[V]) stop() {
	f.running.Store(false)
	f.readers.drain()
	f.store.Close()
	f.store, f.queued = nil, 0
	f.takeEvicted()
}

// get returns the unexpired value of key if it is at hand, and counts the
// access towards the key's admission either way. If the hash is the key, the
// encoding may be left out.
func (f *front[V]) get(key cacheKey) (v V, ok bool) {
	lane := f.readers.enter()
	// If mustCheck is clear before the lookup, whatever the lookup finds was valid
	// at some moment of this call, and an integer key need not read its entry.
	trusted := f.hashIsKey && !f.mustCheck.Load()
	var ref entryRef[V]
	if f.running.Load() {
		v, ref = f.store.Find(key.hash)
	}
	if ref.isNil() {
		recent := f.window.find(key.hash)
		if recent == nil {
			lane.missed.Add(1)
			return v, false
		}
		ref, trusted = refTo(recent), false
	}
	if trusted {
		lane.found.Add(1)
		return v, true
	}

	// Reading the entry is likely a cache miss, for which an atomic add or the
	// clock would wait. So both come first, while the entry is on its way.
	ref.prefetch()
	lane.found.Add(1)
	var now instant
	if ref.hasDeadline() {
		now = f.clock.now()
	}
	e := ref.entry()
	// A Clear marks an entry dead before it stops hiding it, so hidden is read first.
	hidden := f.hidden.Load()
	visible := hidden == nil || !hidden.contains(e.key())
	if visible && (f.hashIsKey || e.key() == key.encoded) && !e.dead.Load() && (e.deadline == never || now < e.deadline) {
		return e.value, true
	}
	f.falseFinds.Add(1)
	var none V
	return none, false
}

// hits returns how many calls of get have returned a value. It may be ahead by
// the calls in progress, but never falls.
func (f *front[V]) hits() uint64 {
	f.hitsMu.Lock()
	defer f.hitsMu.Unlock()
	falseFinds := f.falseFinds.Load() // first, so that each is among the finds
	f.mostHits = max(f.mostHits, f.readers.found()-falseFinds)
	return f.mostHits
}

// setMustCheck avoids needless stores, which would take the line from readers.
func (f *front[V]) setMustCheck(must bool) {
	if f.mustCheck.Load() != must {
		f.mustCheck.Store(must)
	}
}

// hide makes get miss these keys, in place of those that it hid before.
func (f *front[V]) hide(keys keyRanges) {
	switch {
	case len(keys) > 0:
		published := keys // only this branch allocates
		f.hidden.Store(&published)
		f.setMustCheck(true)
	case f.hidden.Load() != nil:
		f.hidden.Store(nil)
		f.setMustCheck(f.hadTTL || f.queued > 0)
	}
}

// pending reports whether e may still be in ristretto's queue.
func (f *front[V]) pending(e *entry[V]) bool { return f.offers-e.offered < f.offers-f.decided }

// offer asks ristretto to admit e. If old is not nil it must not be pending,
// and if ristretto still has it, e takes its place at once and evicts nothing.
func (f *front[V]) offer(hash keyHash, e, old *entry[V]) {
	if e.deadline != never {
		f.hadTTL = true
		f.setMustCheck(true)
	}
	f.updating = old
	if !f.store.Put(hash, e, e.cost) {
		f.onExit(e)
	}
	if updated := f.updating != old; updated {
		e.offered = old.offered
	} else {
		f.offers++
		e.offered = f.offers
	}
	f.updating = nil
	f.queued++
}

// mayUpdate lets Put overwrite only the entry that offer means to replace, and
// clears updating to say that it did. It runs inside Put, on the caller's goroutine.
func (f *front[V]) mayUpdate(present *entry[V]) bool {
	if present == nil || present != f.updating {
		return false
	}
	f.updating = nil
	return true
}

// remove takes whatever has this hash out of ristretto.
func (f *front[V]) remove(hash keyHash) {
	if f.offers != f.decided {
		f.setMustCheck(true)
	}
	f.store.Del(hash)
	f.queued++
}

// flush waits until ristretto has admitted or rejected all that was offered.
func (f *front[V]) flush() {
	if f.queued > 0 {
		f.store.Wait()
		f.decided, f.queued = f.offers, 0
		f.setMustCheck(f.hadTTL || f.hidden.Load() != nil)
	}
}

// evict makes ristretto, which holds entries of this total cost, evict down to
// goal in about so many steps. It leaves goal as ristretto's limit.
//
// Ristretto evicts only to admit something at least as popular as its victims,
// so a placeholder is read, and then admitted and removed with a growing cost.
// The steps are small because ristretto chooses only an admission's first few
// victims well. Reads are counted in the background and may be lost, so the
// placeholder may be rejected, and then less is evicted.
func (f *front[V]) evict(held, goal, steps int64) {
	const placeholder = keyHash(1 << 63)
	for range 2 * readBatch {
		f.store.Find(placeholder)
	}
	runtime.Gosched()
	f.store.UpdateMaxCost(held)
	excess := held - goal
	for left := steps - 1; left >= 0; left-- {
		f.store.Put(placeholder, nil, excess-left*(excess/steps))
		f.remove(placeholder)
	}
	f.flush()
	f.store.UpdateMaxCost(goal)
}

// onExit may run on ristretto's goroutine, for which the holder of the cache's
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
