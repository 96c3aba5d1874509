package cache

import (
	"iter"
	"slices"

	"github.com/fpbtree/fpbtree/index"
)

// pendingShare bounds the cost that awaits admission, beside the newest entry's,
// to this fraction of MaxCost.
const pendingShare = 16

// memory is the tier of decoded values, in key order. Each is in the window, or
// held by ristretto, or waits for its decision. After settle none waits.
type memory[V any] struct {
	front   *front[V]
	entries index.Map[string, *entry[V]]
	timers  timers[V]
	sizing
	balance balance

	cost        uint64 // of entries; with those pending it can pass the largest int64
	pendingRoom int64  // cost that may be offered before the next settle

	// Ristretto evicts only when it admits, so it can hold more than its limit
	// for a while. The window has the room that ristretto cannot be holding.
	ristrettoLimit, ristrettoMost uint64

	hash func(key string) keyHash
	// onLeave is told of each entry that leaves.
	onLeave func(*entry[V], Reason)
}

func (m *memory[V]) Len() int { return m.entries.Len() }

func (m *memory[V]) Stats() index.Stats { return m.entries.Stats() }

func (m *memory[V]) List(r keyRange, _ detail) iter.Seq2[string, listed[V]] {
	return func(yield func(string, listed[V]) bool) {
		for e := range within(&m.entries, r).Values() {
			if !yield(e.key(), listed[V]{held: inMemory(e)}) {
				return
			}
		}
	}
}

func (m *memory[V]) close() {
	m.front.window.reset()
	m.entries.Clear()
	m.timers, m.cost, m.balance = nil, 0, balance{}
}

// hasRoom reports whether so much more cost fits without an eviction.
func (m *memory[V]) hasRoom(cost int64) bool {
	return cost <= m.maxCost && m.cost <= uint64(m.maxCost-cost)
}

// put makes e its key's entry, unless it can never fit; the old one goes anyway.
func (m *memory[V]) put(hash keyHash, e *entry[V]) (stored bool) {
	if e.cost > m.maxCost {
		m.Remove(e.key(), Replaced)
		return false
	}
	if m.pendingRoom < 0 || m.front.queued >= maxQueued {
		m.settle()
	}
	m.sampleCost(e.cost)
	old, replaced := m.entries.Set(e.key(), e)
	if replaced {
		m.retire(old, Replaced)
		m.replace(hash, old, e)
	} else {
		m.balance.noteNewKey(hash, float64(e.cost)/float64(m.maxCost), m.front.offers)
		m.timers.start(e)
		m.admit(hash, e)
	}
	m.drainWindow()
	return true
}

// touch gives the value of key a new entry with this deadline, and returns it. It
// returns nil if key is not in memory. No value leaves, so onLeave is not told.
func (m *memory[V]) touch(key cacheKey, deadline instant) *entry[V] {
	old, found := m.entries.Get(key.encoded)
	if !found {
		return nil
	}
	if m.front.queued >= maxQueued {
		m.front.flush()
	}
	e := newEntry[V](key.encoded)
	e.value, e.cost, e.deadline = old.value, old.cost, deadline
	m.entries.Set(e.key(), e)
	old.dead.Store(true)
	m.cost -= uint64(old.cost)
	m.replace(key.hash, old, e)
	m.drainWindow()
	return e
}

// admit finds a place for e. The window is for a cache that is full or nearly
// so, and for entries that would not push everything else out of it.
func (m *memory[V]) admit(hash keyHash, e *entry[V]) {
	m.cost += uint64(e.cost)
	capacity := uint64(m.capacity)
	oversized := m.cost > capacity && m.ristrettoMost+uint64(e.cost) > capacity
	if m.cost <= m.ristrettoLimit || oversized {
		m.offer(hash, e)
	} else {
		m.front.window.add(hash, e)
	}
}

// offer lets ristretto decide on e. A very large entry may take the window's room too.
func (m *memory[V]) offer(hash keyHash, e *entry[V]) {
	if cost := uint64(min(e.cost, m.capacity)); cost > m.ristrettoLimit {
		m.limitRistretto(cost, m.ristrettoMost)
	}
	if m.front.queued >= maxQueued {
		m.front.flush()
	}
	m.pendingRoom -= e.cost
	m.front.offer(hash, e, nil)
}

func (m *memory[V]) limitRistretto(limit, held uint64) {
	m.ristrettoLimit, m.ristrettoMost = limit, max(limit, held)
	m.front.store.UpdateMaxCost(int64(limit))
}

// offeredCost is that of the entries that ristretto holds or has been offered.
func (m *memory[V]) offeredCost() uint64 { return m.cost - m.front.window.cost }

// drainWindow offers ristretto the entries for which the window has no room.
func (m *memory[V]) drainWindow() {
	w := &m.front.window
	for w.nodes > 0 && w.cost+min(m.offeredCost(), m.ristrettoMost) > uint64(m.capacity) {
		m.offer(w.takeOldest())
	}
}

// replace gives e the place of old, which is dead and no longer counted in cost.
func (m *memory[V]) replace(hash keyHash, old, e *entry[V]) {
	m.timers.replace(old, e)
	fits := e.cost <= old.cost || m.hasRoom(e.cost)
	switch {
	case old.inWindow:
		m.cost += uint64(e.cost)
		m.front.window.replace(hash, old, e)
	case fits && !m.front.pending(old):
		m.cost += uint64(e.cost)
		if growth := e.cost - old.cost; growth > 0 {
			m.pendingRoom -= growth
			m.ristrettoMost = max(m.ristrettoMost, m.offeredCost())
		}
		m.front.offer(hash, e, old)
	default: // ristretto cannot update what it has not admitted yet, and makes no room for an update
		m.front.remove(hash)
		m.admit(hash, e)
	}
}

func (m *memory[V]) Remove(key string, why Reason) {
	e, found := m.entries.Delete(key)
	if found {
		m.withdraw(e, m.hash(key), why)
	}
}

func (m *memory[V]) Clear(r keyRange) {
	span := within(&m.entries, r)
	entries := slices.Collect(span.Values())
	// In a loop of their own, with no lock or atomic between them, the cache
	// misses on the entries overlap.
	hashes := make([]keyHash, len(entries))
	for i, e := range entries {
		hashes[i] = m.hash(e.key())
	}
	for i, e := range entries {
		m.withdraw(e, hashes[i], Deleted)
	}
	span.Clear()
}

// withdraw takes an entry that is leaving the index out of everything else.
func (m *memory[V]) withdraw(e *entry[V], hash keyHash, why Reason) {
	m.timers.stop(e)
	m.retire(e, why)
	if e.inWindow {
		m.front.window.remove(hash, e)
	} else {
		m.front.remove(hash)
	}
}

func (m *memory[V]) retire(e *entry[V], why Reason) {
	e.dead.Store(true)
	m.cost -= uint64(e.cost)
	m.onLeave(e, why)
}

// settle waits for ristretto's decisions, applies them to the index, and moves
// the border between ristretto and the window.
func (m *memory[V]) settle() {
	for again := true; again; again = m.front.queued > 0 {
		m.front.flush()
		for _, e := range m.front.takeEvicted() {
			m.applyEviction(e)
		}
		windowCost := uint64(m.balance.windowShare * float64(m.capacity))
		m.limitRistretto(uint64(m.capacity)-windowCost, m.offeredCost())
		m.drainWindow()
	}
	m.pendingRoom = m.maxCost / pendingShare
}

func (m *memory[V]) applyEviction(e *entry[V]) {
	if e.dead.Load() {
		return
	}
	hash, verdict := m.hash(e.key()), e.verdict
	e.verdict = evicted
	switch {
	case verdict == collided: // the newer key gets the hash, and the older is evicted
		m.front.remove(hash)
		m.offer(hash, e)
	case m.cost <= uint64(m.capacity): // ristretto gave way to a window that is not yet full
		m.front.window.add(hash, e)
	default:
		m.balance.noteLoss(hash, verdict, e.offered)
		m.entries.Delete(e.key())
		m.timers.stop(e)
		m.retire(e, Evicted)
	}
}

// ExpireOne handles the first timer, and reports whether it was due.
func (m *memory[V]) ExpireOne(now instant) bool {
	expired, due := m.timers.next(now)
	if expired != nil {
		m.Remove(expired.key(), Expired)
	}
	return due
}
