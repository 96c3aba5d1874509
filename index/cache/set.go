package cache

import (
	"fmt"
	"time"

	"github.com/fpbtree/fpbtree/index"
)

// Set stores v under k, to stay until it is evicted. If it returns false, v was
// not stored and any older value of k is gone: the key is over 32 KiB, the cost
// is negative, the value is too large, a codec or the disk failed, or the cache
// is closed. Without a [Disk], too large means a cost over MaxCost.
func (c *Cache[K, V]) Set(k K, v V) bool { return c.SetWithTTL(k, v, 0) }

// SetWithTTL is Set for a value that expires after ttl. A ttl of 0 means never;
// with a negative one the value is not stored.
func (c *Cache[K, V]) SetWithTTL(k K, v V, ttl time.Duration) (stored bool) {
	key, buffer, err := c.storableKey(k)
	defer c.keys.release(buffer)
	if err != nil {
		return false
	}
	w := c.prepare(k, key, v, ttl)
	c.exclusively(func() { stored = c.apply(w) })
	return stored
}

// SetIfAbsent is SetWithTTL for a key that has no value, in one atomic step. It
// returns the existing value and false, or else v and whether it was stored. It
// counts no hit or miss.
func (c *Cache[K, V]) SetIfAbsent(k K, v V, ttl time.Duration) (actual V, stored bool) {
	key, buffer, err := c.storableKey(k)
	defer c.keys.release(buffer)
	if err != nil {
		return v, false
	}
	w := c.prepare(k, key, v, ttl)
	// A value on the disk that cannot be decoded is a miss to Get, so it is absent here.
	var undecodable generation
	for {
		var h held[V]
		var present bool
		c.afterUpdates(key.encoded, func() {
			h, present = c.find(key.encoded, withValue)
			present = present && (h.entry != nil || h.written != undecodable)
			if !present {
				stored = c.apply(w)
			}
		})
		if !present {
			return v, stored
		}
		if actual, err := c.decode(h); err == nil {
			return actual, false
		}
		undecodable = h.written
	}
}

// Delete removes k, for good: a running GetOrLoad, Load or ReadFrom does not bring it back.
func (c *Cache[K, V]) Delete(k K) {
	key, buffer, err := c.storableKey(k)
	defer c.keys.release(buffer)
	if err == nil {
		c.exclusively(func() { c.remove(key) })
	}
}

func (c *Cache[K, V]) remove(key cacheKey) {
	c.supersede(key, Deleted)
	c.all.Remove(key.encoded, Deleted)
}

// supersede keeps the calls in progress from undoing a write of key.
func (c *Cache[K, V]) supersede(key cacheKey, why Reason) {
	delete(c.loads, key.encoded)
	c.overtakeUpdate(key.encoded, why)
	c.supersedeRestores(key.hash)
}

// storableKey borrows the encoding of k, as keyCoder.borrow does, and checks its size.
func (c *Cache[K, V]) storableKey(k K) (key cacheKey, buffer *[]byte, err error) {
	limit := maxKeyBytes
	if c.disk != nil {
		limit -= len(entryTag)
	}
	key, buffer, err = c.keys.borrow(k)
	if err == nil && len(key.encoded) > limit {
		err = fmt.Errorf("a key of at least %d bytes is over the limit of %d: %w", len(key.encoded), limit, index.ErrTooLarge)
	}
	return key, buffer, err
}

// A write is a Set that is ready to be applied under the lock.
type write[V any] struct {
	key     cacheKey
	entry   *entry[V] // nil: the value cannot be stored, and the write only removes the older one
	encoded []byte    // the value, for the disk
	// restored marks a saved value, which is given up rather than evict for it.
	restored bool
}

// prepare runs the caller's cost function and ValueCodec.
func (c *Cache[K, V]) prepare(k K, key cacheKey, v V, ttl time.Duration) write[V] {
	w := write[V]{key: key}
	if ttl < 0 {
		return w
	}
	w.entry = c.entryFor(k, key, v, c.clock.deadline(ttl))
	if w.entry != nil && c.disk != nil {
		var err error
		w.encoded, err = c.values.Append(nil, v)
		if err != nil {
			c.disk.faults.Add(1)
			w.entry = nil
		}
	}
	return w
}

// entryFor returns a new entry, or nil for a value of negative cost.
func (c *Cache[K, V]) entryFor(k K, key cacheKey, v V, deadline instant) *entry[V] {
	var cost int64
	if c.cost != nil {
		cost = c.cost(k, v)
	}
	if cost < 0 {
		return nil
	}
	e := newEntry[V](key.encoded)
	// The cost is at least 1, or free values could pile up without limit.
	e.value, e.cost, e.deadline = v, max(cost, 1), deadline
	return e
}

// apply carries out w under the lock, and reports whether it stored a value.
func (c *Cache[K, V]) apply(w write[V]) (stored bool) {
	if !w.restored {
		c.supersede(w.key, Replaced)
	}
	c.spare(w.key.encoded)
	e := w.entry
	if e == nil {
		c.all.Remove(w.key.encoded, Replaced)
		return false
	}
	c.expireForRoom(e.cost)
	written := generation(c.writes.Add(1))
	if c.disk != nil && !c.disk.put(e.key(), lifetime{written, e.deadline}, w.encoded, !w.restored) {
		return false
	}
	if !w.restored || c.memory.hasRoom(e.cost) {
		return c.putInMemory(w.key.hash, e)
	}
	c.memory.Remove(e.key(), Replaced)
	return c.disk != nil
}

// putInMemory offers memory an entry that the disk, if there is one, already
// has. It reports whether either tier has the entry afterwards.
func (c *Cache[K, V]) putInMemory(hash keyHash, e *entry[V]) (stored bool) {
	stored = c.memory.put(hash, e)
	if c.disk == nil {
		return stored
	}
	// Memory may have evicted a stranded entry, which changes the disk. If a fault
	// emptied the disk then, e must not stay in memory alone.
	if c.disk.Len() == 0 {
		c.memory.Remove(e.key(), Replaced)
		return false
	}
	return true
}
