package cache

import (
	"strconv"
	"sync"
)

// A Reason says why a value left the cache; see [Config.OnRemove].
type Reason uint8

// The reasons. A value whose TTL has passed is Expired, whatever removed it.
const (
	Evicted  Reason = iota // to make room
	Expired                // its TTL passed
	Replaced               // its key was set again, even by a Set that returned false
	Deleted                // by Delete or Clear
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

// ledger counts removals, and queues them for OnRemove. The cache's lock guards it.
type ledger[V any] struct {
	clock                  clock
	evictions, expirations uint64
	notifier               *notifier[V] // nil without OnRemove
	// unreported waits for the end of the locked step that made it. Until then a
	// hit, which takes no lock, may still find those values.
	unreported []removal[V]
}

// report hands the removals of a finished step to the notifier.
func (l *ledger[V]) report() {
	if len(l.unreported) > 0 {
		l.notifier.add(l.unreported)
		l.unreported = nil
	}
}

// count returns the reason to report for the removal of a value with this deadline.
func (l *ledger[V]) count(deadline instant, why Reason) Reason {
	if why == Expired || l.clock.passed(deadline) {
		l.expirations++
		return Expired
	}
	if why == Evicted {
		l.evictions++
	}
	return why
}

// record accounts for an entry of a cache that has no disk.
func (l *ledger[V]) record(e *entry[V], why Reason) Reason {
	why = l.count(e.deadline, why)
	if l.notifier != nil {
		l.unreported = append(l.unreported, removal[V]{e.key(), held[V]{entry: e}, why})
	}
	return why
}

// A notifier reports removals in order, on a goroutine of its own, so that the
// callback runs under no lock: neither the cache's nor any of the caller's.
type notifier[V any] struct {
	mu               sync.Mutex
	changed          sync.Cond
	queue            []removal[V]
	added, delivered uint64
	closed           bool
}

func newNotifier[V any]() *notifier[V] {
	n := new(notifier[V])
	n.changed.L = &n.mu
	return n
}

func (n *notifier[V]) add(removals []removal[V]) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.queue = append(n.queue, removals...)
	n.added += uint64(len(removals))
	n.changed.Broadcast()
}

// run returns once the notifier is closed and has delivered everything.
func (n *notifier[V]) run(deliver func(removal[V])) {
	for batch := n.take(0); len(batch) > 0; batch = n.take(len(batch)) {
		for i, r := range batch {
			batch[i] = removal[V]{}
			deliver(r)
		}
	}
}

// take counts so many removals as delivered, and waits for more.
func (n *notifier[V]) take(delivered int) (batch []removal[V]) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.delivered += uint64(delivered)
	n.changed.Broadcast()
	for len(n.queue) == 0 && !n.closed {
		n.changed.Wait()
	}
	batch, n.queue = n.queue, nil
	return batch
}

// wait returns once all that was added before the call has been delivered.
func (n *notifier[V]) wait() {
	n.mu.Lock()
	defer n.mu.Unlock()
	for added := n.added; n.delivered < added; {
		n.changed.Wait()
	}
}

func (n *notifier[V]) close() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.closed = true
	n.changed.Broadcast()
}

// notify calls onRemove for each removal that a codec can still decode.
func (c *Cache[K, V]) notify(onRemove func(K, V, Reason)) {
	c.ledger.notifier.run(func(r removal[V]) {
		k, err := c.keys.decode(r.key)
		if v, ok := c.decode(r.value); ok && err == nil {
			onRemove(k, v, r.why)
		}
	})
}
