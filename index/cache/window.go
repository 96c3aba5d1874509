package cache

import "sync/atomic"

const minWindowBuckets = 16

// A window holds the recent entries of a full cache, so that they can be read a
// few times before ristretto judges them by their popularity. They leave in the
// order of their coming, but one that was read goes round again (the CLOCK rule).
//
// It is a queue whose nodes are also chained into a hash table. Only find may be
// called without the cache's lock. It can miss an entry while the table is being
// resized, which is harmless: every miss asks the index next.
type window[V any] struct {
	buckets atomic.Pointer[[]windowLink[V]] // a power of two of them

	_ [128]byte // writes to what follows must not slow the readers of the above

	queue windowNode[V] // holds no entry: its newer is the oldest node, and its older the newest
	nodes int
	cost  uint64
}

type windowLink[V any] struct{ atomic.Pointer[windowNode[V]] }

type windowNode[V any] struct {
	hash         keyHash
	entry        atomic.Pointer[entry[V]]
	nextInBucket windowLink[V]
	read         atomic.Bool
	older, newer *windowNode[V]
}

// reset leaves the window empty.
func (w *window[V]) reset() {
	w.queue.older, w.queue.newer = &w.queue, &w.queue
	w.nodes, w.cost = 0, 0
	w.resize(minWindowBuckets)
}

func (w *window[V]) bucket(hash keyHash) *windowLink[V] {
	buckets := *w.buckets.Load()
	return &buckets[hash&keyHash(len(buckets)-1)]
}

// find returns an entry that has this hash, or nil, and notes that it was read.
func (w *window[V]) find(hash keyHash) *entry[V] {
	for n := w.bucket(hash).Load(); n != nil; n = n.nextInBucket.Load() {
		if n.hash == hash {
			if !n.read.Load() { // a needless store would take the line from other readers
				n.read.Store(true)
			}
			return n.entry.Load()
		}
	}
	return nil
}

// linkTo returns the link that points at the node of e.
func (w *window[V]) linkTo(hash keyHash, e *entry[V]) *windowLink[V] {
	link := w.bucket(hash)
	for link.Load().entry.Load() != e {
		link = &link.Load().nextInBucket
	}
	return link
}

func (w *window[V]) add(hash keyHash, e *entry[V]) {
	// The table is resized only here, to between a half and an eighth full.
	switch buckets := len(*w.buckets.Load()); {
	case w.nodes > buckets/2:
		w.resize(2 * buckets)
	case w.nodes < buckets/8 && buckets > minWindowBuckets:
		w.resize(buckets / 2)
	}
	n := &windowNode[V]{hash: hash}
	n.entry.Store(e)
	w.enqueue(n)
	w.bucket(hash).prepend(n)
	e.inWindow = true
	w.nodes++
	w.cost += uint64(e.cost)
}

// replace gives e the place of old, which has the same key.
func (w *window[V]) replace(hash keyHash, old, e *entry[V]) {
	w.linkTo(hash, old).Load().entry.Store(e)
	e.inWindow, e.readInWindow = true, old.readInWindow
	w.cost += uint64(e.cost) - uint64(old.cost)
}

func (w *window[V]) remove(hash keyHash, e *entry[V]) {
	link := w.linkTo(hash, e)
	n := link.Load()
	link.Store(n.nextInBucket.Load())
	n.dequeue()
	e.inWindow = false
	w.nodes--
	w.cost -= uint64(e.cost)
}

// takeOldest removes the entry whose turn it is to leave. There must be one.
func (w *window[V]) takeOldest() (keyHash, *entry[V]) {
	const mostSpared = 64 // bounds the work of one Set when everything has been read
	// The newest has had no chance to be read, so it must not leave in place of all the others.
	n, newest := w.queue.newer, w.queue.older
	for spared := 0; spared < mostSpared && (n.read.Load() || n == newest && w.nodes > 1); spared++ {
		if n.read.Swap(false) {
			n.entry.Load().readInWindow = true
		}
		n.dequeue()
		w.enqueue(n)
		n = w.queue.newer
	}
	e := n.entry.Load()
	w.remove(n.hash, e)
	return n.hash, e
}

func (w *window[V]) resize(size int) {
	buckets := make([]windowLink[V], size)
	for n := w.queue.newer; n != &w.queue; n = n.newer {
		buckets[n.hash&keyHash(size-1)].prepend(n)
	}
	w.buckets.Store(&buckets)
}

func (w *window[V]) enqueue(n *windowNode[V]) {
	n.older, n.newer = w.queue.older, &w.queue
	n.older.newer, n.newer.older = n, n
}

func (n *windowNode[V]) dequeue() { n.older.newer, n.newer.older = n.newer, n.older }

func (l *windowLink[V]) prepend(n *windowNode[V]) {
	n.nextInBucket.Store(l.Load())
	l.Store(n)
}
