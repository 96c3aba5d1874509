package cache

import (
	"fmt"
	"time"

	"github.com/fpbtree/fpbtree/index"
)

// Set stores v under k, to stay until it is evicted. If it returns false, v was
// not stored and any older value of k is gone: the key or the value is too
// large, a codec or the disk failed, or the cache is closed.
func (c *Cache[K, V]) Set(k K, v V) bool { return c.SetWithTTL(k, v, 0) }

// SetWithTTL is Set for a value that expires after ttl. A ttl of 0 means never;
// with a negative one the value is not stored.
func (c *Cache[K, V]) SetWithTTL(k K, v V, ttl time.Duration) (stored bool) {
	key, err := c.storableKey(k)
	if err != nil {
		return false
	}
	w := c.prepare(key, v, ttl)
	c.exclusively(func() { stored = c.apply(w) })
	return stored
}

// Delete removes k, and keeps a running load of k from storing its result.
func (c *Cache[K, V]) Delete(k K) {
	if key, err := c.storableKey(k); err == nil {
		c.exclusively(func() { c.apply(write[V]{key: key.encoded}) })
	}
}

func (c *Cache[K, V]) storableKey(k K) (cacheKey, error) {
	limit := maxKeyBytes
	if c.disk != nil {
		limit -= len(entryTag)
	}
	key, err := c.keys.encode(k)
	if err == nil && len(key.encoded) > limit {
		err = fmt.Errorf("a key of %d bytes is over the limit of %d: %w", len(key.encoded), limit, index.ErrTooLarge)
	}
	return key, err
}

// A write is a change to one key, ready to be applied under the lock.
type write[V any] struct {
	key     string
	entry   *entry[V] // nil: the key is removed
	encoded []byte    // the value, for the disk
}

// prepare runs the caller's Cost and ValueCodec. For a value that cannot be
// stored it returns a removal.
func (c *Cache[K, V]) prepare(key cacheKey, v V, ttl time.Duration) write[V] {
	w := write[V]{key: key.encoded}
	if ttl < 0 {
		return w
	}
	cost, ok := c.costOf(v)
	if !ok || (c.disk == nil && cost > c.memory.maxCost) {
		return w
	}
	if c.disk != nil {
		var err error
		if w.encoded, err = c.values.Append(nil, v); err != nil {
			c.disk.faults.Add(1)
			return w
		}
	}
	w.entry = &entry[V]{key: key, lifetime: lifetime{deadline: c.clock.deadline(ttl)}, cost: cost, value: v}
	return w
}

// costOf charges at least 1, or free values could pile up without limit.
func (c *Cache[K, V]) costOf(v V) (cost int64, valid bool) {
	if c.cost == nil {
		return 1, true
	}
	cost = c.cost(v)
	return max(cost, 1), cost >= 0
}

// apply reports whether w stored a value.
func (c *Cache[K, V]) apply(w write[V]) bool {
	c.loads.Delete(w.key)
	e := w.entry
	if e == nil {
		if c.disk != nil {
			c.disk.remove(w.key)
		} else {
			c.memory.remove(w.key)
		}
		return false
	}
	c.generation++
	e.written = c.generation
	if c.disk != nil && !c.disk.put(w.key, record{e.lifetime, w.encoded}) {
		return false
	}
	c.memory.put(e)
	return true
}
