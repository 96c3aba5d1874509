package cache

import (
	"iter"
	"strconv"
)

// A Reason says why a value left the cache; see [Config.OnRemove].
type Reason uint8

// The reasons. A value whose TTL has passed is Expired, whatever removed it.
const (
	Evicted  Reason = iota // to make room, or because it was not admitted
	Expired                // its TTL passed
	Replaced               // its key was set or updated, even by a call that returned false
	Deleted                // by Delete, Clear or Update
)

var reasonNames = [...]string{"Evicted", "Expired", "Replaced", "Deleted"}

// String returns the name of the constant.
func (r Reason) String() string {
	if int(r) < len(reasonNames) {
		return reasonNames[r]
	}
	return "Reason(" + strconv.Itoa(int(r)) + ")"
}

// A removal is a value that has left the cache altogether.
type removal[V any] struct {
	key   string
	value held[V]
	why   Reason
}

// size is what r adds to the backlog.
func (r removal[V]) size() backlog {
	if e := r.value.entry; e != nil {
		return backlog{cost: uint64(e.cost)}
	}
	return backlog{bytes: uint64(removalBytes + len(r.key) + len(r.value.encoded))}
}

// ledger counts removals, and queues them for OnRemove. The cache's lock guards it.
type ledger[V any] struct {
	clock                  clock
	evictions, expirations uint64
	// clearings have a claim on the entries that they hide, whatever removes them.
	clearings clearings[V]

	notifier *notifier[V] // nil without OnRemove
	deliver  func(removal[V])
	// unreported waits for the end of the locked step that made it. Until then a
	// hit, which takes no lock, may still find those values.
	unreported     []removal[V]
	unreportedSize backlog
}

func (l *ledger[V]) queue(r removal[V]) {
	l.unreported, l.unreportedSize = append(l.unreported, r), l.unreportedSize.plus(r.size())
}

// report hands the removals of a finished step to the notifier, and tells whether
// they have left it too far behind.
func (l *ledger[V]) report(maxCost int64) (behind bool) {
	if len(l.unreported) == 0 {
		return false
	}
	behind = l.notifier.add(l.unreported, l.unreportedSize, maxCost, l.deliver)
	l.unreported, l.unreportedSize = nil, backlog{}
	return behind
}

// count returns the reason to report for the removal of a value with this deadline.
func (l *ledger[V]) count(key string, deadline instant, why Reason) Reason {
	if why == Expired || l.clock.passed(deadline) {
		l.expirations++
		return Expired
	}
	if cl := l.clearings.hiding(key); cl != nil {
		cl.removed++
		return Deleted
	}
	if why == Evicted {
		l.evictions++
	}
	return why
}

// record accounts for an entry of a cache that has no disk.
func (l *ledger[V]) record(e *entry[V], why Reason) {
	l.tell(e, l.count(e.key(), e.deadline, why))
}

// tell queues e for OnRemove, if there is one, and counts nothing.
func (l *ledger[V]) tell(e *entry[V], why Reason) {
	if l.notifier != nil {
		l.queue(removal[V]{e.key(), held[V]{entry: e}, why})
	}
}

// tellOfAll queues the entries that a fault takes with it, but for those that the
// step which it interrupted has queued already.
func (l *ledger[V]) tellOfAll(entries iter.Seq[*entry[V]]) {
	if l.notifier == nil {
		return
	}
	queued := make(map[*entry[V]]bool)
	for _, r := range l.unreported {
		queued[r.value.entry] = true
	}
	for e := range entries {
		if !queued[e] {
			l.tell(e, Evicted)
		}
	}
}

// deliverTo returns a function that calls onRemove for a removal, if the codecs can still decode it.
func (c *Cache[K, V]) deliverTo(onRemove func(K, V, Reason)) func(removal[V]) {
	return func(r removal[V]) {
		k, keyErr := c.keys.decode(r.key)
		v, valueErr := c.decode(r.value)
		if keyErr == nil && valueErr == nil {
			onRemove(k, v, r.why)
		}
	}
}

// inOnRemove reports whether the caller is OnRemove, which must not wait for itself.
func (c *Cache[K, V]) inOnRemove() bool {
	return c.ledger.notifier != nil && c.ledger.notifier.calledByCallback()
}
