package cache

import (
	"iter"
	"slices"

	"github.com/fpbtree/fpbtree/index"
)

// pendingShare bounds the cost that awaits admission, beside the newest entry's,
// to this fraction of MaxCost.
const pendingShare = 16

// memory is the tier of decoded values: those that ristretto holds or has yet
// to decide on, in key order. After settle the two agree exactly.
type memory[V any] struct {
	front   front[V]
	entries index.Map[string, *entry[V]]
	timers  timers[V]
	sizing

	cost        uint64 // of entries; with those pending it can pass the largest int64
	pendingRoom int64  // cost that may be offered before the next settle

	hash func(key string) keyHash
	// onLeave is told of each entry that leaves, and returns the reason as reported.
	onLeave func(*entry[V], Reason) Reason
}

func (m *memory[V]) Len() int { return m.entries.Len() }

func (m *memory[V]) Stats() index.Stats { return m.entries.Stats() }

func (m *memory[V]) List(r keyRange, _ detail) iter.Seq2[string, held[V]] {
	return func(yield func(string, held[V]) bool) {
		for e := range within(&m.entries, r).Values() {
			if !yield(e.key(), inMemory(e)) {
				return
			}
		}
	}
}

func (m *memory[V]) close() {
	m.front.stop()
	m.entries.Clear()
	m.timers, m.cost = nil, 0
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
	if old, replaced := m.entries.Set(e.key(), e); replaced {
		m.replace(hash, old, e)
	} else {
		m.timers.start(e)
		m.admit(hash, e)
	}
	m.cost += uint64(e.cost)
	return true
}

func (m *memory[V]) admit(hash keyHash, e *entry[V]) {
	m.pendingRoom -= e.cost
	m.front.offer(hash, e, nil)
}

func (m *memory[V]) replace(hash keyHash, old, e *entry[V]) {
	m.timers.replace(old, e)
	m.retire(old, Replaced)
	// Ristretto cannot update what it has not admitted yet, and makes no room for an update.
	if !m.front.pending(old) && (e.cost <= old.cost || m.hasRoom(e.cost)) {
		m.pendingRoom -= max(e.cost-old.cost, 0)
		m.front.offer(hash, e, old)
		return
	}
	m.front.remove(hash)
	m.admit(hash, e)
}

func (m *memory[V]) Remove(key string, why Reason) {
	if e, found := m.entries.Delete(key); found {
		m.withdraw(e, m.hash(key), why)
	}
}

// Clear removes the entries in r, and returns how many had not expired.
func (m *memory[V]) Clear(r keyRange) (n int) {
	span := within(&m.entries, r)
	entries := slices.Collect(span.Values())
	// In a loop of their own, with no lock or atomic between them, the cache
	// misses on the entries overlap.
	hashes := make([]keyHash, len(entries))
	for i, e := range entries {
		hashes[i] = m.hash(e.key())
	}
	for i, e := range entries {
		if m.withdraw(e, hashes[i], Deleted) == Deleted {
			n++
		}
	}
	span.Clear()
	return n
}

// withdraw takes an entry that is leaving the index out of everything else.
func (m *memory[V]) withdraw(e *entry[V], hash keyHash, why Reason) Reason {
	m.timers.stop(e)
	why = m.retire(e, why)
	m.front.remove(hash)
	return why
}

func (m *memory[V]) retire(e *entry[V], why Reason) Reason {
	e.dead.Store(true)
	m.cost -= uint64(e.cost)
	return m.onLeave(e, why)
}

// settle waits for ristretto's decisions and applies them to the index.
func (m *memory[V]) settle() {
	for again := true; again; again = m.front.queued > 0 {
		m.front.flush()
		for _, e := range m.front.takeEvicted() {
			m.applyEviction(e)
		}
	}
	m.pendingRoom = m.maxCost / pendingShare
}

func (m *memory[V]) applyEviction(e *entry[V]) {
	switch {
	case e.dead.Load():
	case e.collided: // the newer key gets the hash, and the older is evicted
		e.collided = false
		hash := m.hash(e.key())
		m.front.remove(hash)
		m.front.offer(hash, e, nil)
	default:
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
