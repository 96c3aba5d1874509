package cache

import (
	"slices"
	"sync/atomic"

	"github.com/fpbtree/fpbtree/index"
)

const (
	// costSamples is how many costs are averaged to tell how many entries
	// MaxCost will hold.
	costSamples = 256

	// pendingShare bounds the cost that awaits admission, beside the newest
	// entry's, to this fraction of MaxCost.
	pendingShare = 16
)

// An entry is one generation of a key's value. Once it is in the cache, only
// its dead flag changes.
type entry[V any] struct {
	key cacheKey
	lifetime
	cost  int64
	dead  atomic.Bool // it has left the index, where its key may have a newer entry
	value V
}

// memory is the tier of decoded values: those that ristretto holds or has yet
// to decide on, in key order. After settle the two agree exactly.
type memory[V any] struct {
	front   front[V]
	entries index.Map[string, *entry[V]]
	timers  index.Map[timer, *entry[V]]

	maxCost     int64
	pendingRoom int64 // cost that may be offered before the next settle
	evictions   uint64
	onEvict     func(*entry[V]) // may be nil

	samplesWanted int
	sampledCost   float64
}

// start readies the tier. If costs vary, the number of entries is a guess
// until some have been seen.
func (m *memory[V]) start(maxCost int64, costsVary bool) {
	m.maxCost, m.pendingRoom = maxCost, maxCost/pendingShare
	entries := maxCost
	if costsVary {
		m.samplesWanted, entries = costSamples, min(maxCost, costSamples)
	}
	m.front.start(maxCost, entries)
}

func (m *memory[V]) close() {
	m.front.stop()
	m.entries.Clear()
	m.timers.Clear()
}

// put makes e its key's entry, unless it can never fit; the old one goes anyway.
func (m *memory[V]) put(e *entry[V]) {
	if e.cost > m.maxCost {
		m.remove(e.key.encoded)
		return
	}
	if m.pendingRoom < 0 || m.front.queued >= maxQueued {
		m.settle()
	}
	if m.samplesWanted > 0 {
		m.sampleCost(e.cost)
	}
	if old, replaced := m.entries.Set(e.key.encoded, e); replaced {
		m.retire(old)
	}
	if e.deadline != never {
		m.timers.Set(e.timer(), e)
	}
	m.pendingRoom -= e.cost
	m.front.offer(e)
}

// sampleCost replaces ristretto once, early, when the mean cost is known. Its
// counters must suit the number of entries: too few cannot tell keys apart, and
// too many remember keys long after they have gone cold.
func (m *memory[V]) sampleCost(cost int64) {
	m.sampledCost += float64(cost)
	if m.samplesWanted--; m.samplesWanted > 0 {
		return
	}
	entries := float64(m.maxCost) / (m.sampledCost / costSamples)
	m.settle()
	m.front.stop()
	m.front.start(m.maxCost, int64(min(max(entries, 1), maxCounters)))
	for e := range m.entries.Values() {
		m.front.offer(e)
	}
}

func (m *memory[V]) remove(key string) {
	if e, found := m.entries.Delete(key); found {
		m.retire(e)
		m.front.remove(e.key.hash)
	}
}

func (m *memory[V]) clear(r keyRange) int {
	span := within(&m.entries, r)
	entries := slices.Collect(span.Values())
	// In a loop of their own, with no lock or atomic between them, the cache
	// misses on the entries overlap.
	hashes := make([]keyHash, len(entries))
	for i, e := range entries {
		hashes[i] = e.key.hash
	}
	for i, e := range entries {
		m.retire(e)
		m.front.remove(hashes[i])
	}
	return span.Clear()
}

// retire accounts for an entry that leaves the index.
func (m *memory[V]) retire(e *entry[V]) {
	e.dead.Store(true)
	if e.deadline != never {
		m.timers.Delete(e.timer())
	}
}

// settle waits for ristretto's decisions and applies them to the index.
func (m *memory[V]) settle() {
	m.front.flush()
	m.pendingRoom = m.maxCost / pendingShare
	for _, e := range m.front.takeEvicted() {
		if !e.dead.Load() {
			m.entries.Delete(e.key.encoded)
			m.retire(e)
			m.evictions++
			if m.onEvict != nil {
				m.onEvict(e)
			}
		}
	}
}

// expireOne removes the entry that expires first, if it has by now.
func (m *memory[V]) expireOne(now instant) bool {
	_, e, found := m.timers.Min()
	if !found || e.deadline > now {
		return false
	}
	m.remove(e.key.encoded)
	return true
}
