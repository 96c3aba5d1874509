package cache

import (
	"sync"
	"time"
)

const (
	// Writers wait while the values that OnRemove has yet to see cost more than
	// MaxCost, or than minBacklogCost, or while more than maxBacklogBytes of them
	// were read from the disk.
	minBacklogCost  = 64
	maxBacklogBytes = 4 << 20
	// removalBytes is about what a removal takes beside its key and value.
	removalBytes = 128

	// OnRemove may be blocked by the very writer that waits for it, as through a
	// lock. So a writer goes on if no call returns in this time, multiplied by how
	// many times too large the backlog is. A slow OnRemove then still bounds it.
	patience = time.Second
)

// A backlog measures removals that OnRemove has yet to see.
type backlog struct{ cost, bytes uint64 }

func (b backlog) plus(other backlog) backlog {
	return backlog{b.cost + other.cost, b.bytes + other.bytes}
}
func (b backlog) minus(other backlog) backlog {
	return backlog{b.cost - other.cost, b.bytes - other.bytes}
}

// A notifier reports removals in order, on a goroutine of its own, so that the
// callback runs under no lock of the cache's.
type notifier[V any] struct {
	mu      sync.Mutex
	changed sync.Cond // removals were added, or a batch of them was delivered
	closed  bool
	runner  goroutineID

	queue []removal[V]
	// deliver refers to the cache, so it is set only while there is a queue. An
	// idle notifier lets the cache be collected.
	deliver          func(removal[V])
	added, delivered uint64

	backlog backlog
	maxCost uint64
	relief  chan struct{} // set while writers wait, and closed to let them go on

	// While the callback waits for an Update or a load, the functions of those
	// must not wait for it. awaitsKey is then set, and keyAwaited closed.
	awaitsKey  bool
	keyAwaited chan struct{}
}

func newNotifier[V any]() *notifier[V] {
	n := &notifier[V]{keyAwaited: make(chan struct{})}
	n.changed.L = &n.mu
	return n
}

// excess is the backlog as a multiple of its limit.
func (n *notifier[V]) excess() float64 {
	return max(float64(n.backlog.cost)/float64(max(n.maxCost, minBacklogCost)), float64(n.backlog.bytes)/maxBacklogBytes)
}

// add queues removals, and reports whether the caller must then awaitRoom.
func (n *notifier[V]) add(removals []removal[V], size backlog, maxCost int64, deliver func(removal[V])) (full bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.queue, n.deliver = append(n.queue, removals...), deliver
	n.added += uint64(len(removals))
	n.backlog, n.maxCost = n.backlog.plus(size), uint64(maxCost)
	n.changed.Broadcast()
	return n.excess() > 1
}

// run returns once the notifier is closed and has delivered everything.
func (n *notifier[V]) run() {
	n.mu.Lock()
	n.runner = currentGoroutine().id
	n.mu.Unlock()
	for {
		batch, deliver := n.take()
		if len(batch) == 0 {
			return
		}
		for i, r := range batch {
			batch[i] = removal[V]{}
			deliver(r)
			n.markDelivered(r.size())
		}
	}
}

// take waits for removals.
func (n *notifier[V]) take() (batch []removal[V], deliver func(removal[V])) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.changed.Broadcast()
	for len(n.queue) == 0 && !n.closed {
		n.changed.Wait()
	}
	batch, deliver = n.queue, n.deliver
	n.queue, n.deliver = nil, nil
	return batch, deliver
}

func (n *notifier[V]) markDelivered(size backlog) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.delivered++
	n.backlog = n.backlog.minus(size)
	if n.relief != nil && n.excess() <= 1 {
		n.releaseWriters()
	}
}

func (n *notifier[V]) releaseWriters() {
	if n.relief != nil {
		close(n.relief)
		n.relief = nil
	}
}

// awaitRoom returns once the backlog is within its limit, or cancel is closed.
// The callback and the goroutines that it starts would wait for themselves, so they do not.
func (n *notifier[V]) awaitRoom(cancel <-chan struct{}) {
	caller := currentGoroutine()
	n.mu.Lock()
	defer n.mu.Unlock()
	if caller.id == n.runner || caller.parent == n.runner {
		return
	}
	for !n.closed && n.excess() > 1 {
		if n.relief == nil {
			n.relief = make(chan struct{})
		}
		relief, delivered := n.relief, n.delivered
		limit := time.Duration(min(n.excess()*float64(patience), float64(time.Hour)))
		var keyAwaited <-chan struct{}
		if caller.holdsKey {
			keyAwaited = n.keyAwaited
		}
		n.mu.Unlock()
		timedOut := false
		select {
		case <-relief:
		case <-cancel:
		case <-keyAwaited:
		case <-time.After(limit):
			timedOut = true
		}
		n.mu.Lock()
		if !timedOut || n.delivered == delivered {
			return
		}
	}
}

// calledByCallback reports whether the caller is inside OnRemove.
func (n *notifier[V]) calledByCallback() bool {
	n.mu.Lock()
	busy, runner := n.delivered < n.added, n.runner
	n.mu.Unlock()
	if !busy {
		return false
	}
	return currentGoroutine().id == runner
}

// beginKeyWait is called before a wait for another's Update or load, and end after it. n may be nil.
func (n *notifier[V]) beginKeyWait() (end func()) {
	if n == nil || !n.calledByCallback() {
		return func() {}
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.awaitsKey = true
	close(n.keyAwaited)
	n.changed.Broadcast()
	return func() {
		n.mu.Lock()
		defer n.mu.Unlock()
		n.awaitsKey, n.keyAwaited = false, make(chan struct{})
	}
}

// wait returns once all that was added before the call has been delivered,
// or once the callback may be waiting for the caller.
func (n *notifier[V]) wait() {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.delivered == n.added {
		return
	}
	caller := currentGoroutine()
	for added := n.added; n.delivered < added; {
		if caller.id == n.runner || caller.holdsKey && (n.awaitsKey || caller.parent == n.runner) {
			return
		}
		n.changed.Wait()
	}
}

func (n *notifier[V]) close() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.closed = true
	n.changed.Broadcast()
	n.releaseWriters()
}
