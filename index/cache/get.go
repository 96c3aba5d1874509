package cache

import (
	"strings"
	"sync/atomic"

	"github.com/fpbtree/fpbtree/index/internal/raw"
)

// Get returns the value of k, if the cache has one that has not expired. A value
// found in memory is the one that was set, not a copy.
func (c *Cache[K, V]) Get(k K) (v V, ok bool) {
	var key cacheKey
	switch c.keys.kind {
	case integerKeys:
		key.hash = integerHash(k)
	case stringKeys:
		key = c.keys.hashed(*raw.Cast[string](&k))
	case bytesKeys:
		key = c.keys.hashed(raw.String(*raw.Cast[[]byte](&k)))
	default:
		return c.getEncoded(k)
	}
	if v, ok = c.memory.front.get(key); ok {
		return v, true
	}
	return c.getEncoded(k)
}

// getEncoded is the part of Get that needs k to be encoded.
func (c *Cache[K, V]) getEncoded(k K) (v V, ok bool) {
	key, buffer, err := c.keys.borrow(k)
	defer c.keys.release(buffer)
	if err != nil {
		c.misses.Add(1)
		return v, false
	}
	if c.keys.kind == encodedKeys {
		if v, ok = c.memory.front.get(key); ok {
			return v, true
		}
	}
	v, outcome := c.lookUp(key)
	outcome.Add(1)
	return v, outcome != &c.misses
}

// lookUp asks the indexes, which also know the entries that await admission. It
// returns the counter that the outcome belongs in. The key may be borrowed.
func (c *Cache[K, V]) lookUp(key cacheKey) (v V, outcome *atomic.Uint64) {
	e, r, found := c.find(key.encoded)
	switch {
	case !found:
		return v, &c.misses
	case e != nil:
		return e.value, &c.indexHits
	}
	if v, found = c.decode(r); !found {
		return v, &c.misses
	}
	c.readmit(key, r.lifetime, v)
	return v, &c.diskHits
}

// find returns the unexpired entry of key or, if it is not in memory, its record.
func (c *Cache[K, V]) find(key string) (e *entry[V], r record, found bool) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	if e, found = c.memory.entries.Get(key); found {
		return e, r, !c.clock.passed(e.deadline)
	}
	if c.disk == nil || c.closed {
		return nil, r, false
	}
	if r, found = c.disk.read(key); !found || c.clock.passed(r.deadline) {
		return nil, r, false
	}
	c.disk.usage.noteRead(key)
	return nil, r, true
}

func (c *Cache[K, V]) decode(r record) (v V, ok bool) {
	decoded, err := c.values.Decode(r.value)
	if err != nil {
		c.disk.faults.Add(1)
		return v, false
	}
	return decoded, true
}

// readmit offers memory a value that was read from the disk, unless its key has
// changed while it was being decoded.
func (c *Cache[K, V]) readmit(key cacheKey, life lifetime, v V) {
	cost, ok := c.costOf(v)
	if !ok || cost > c.memory.maxCost {
		return
	}
	key.encoded = strings.Clone(key.encoded)
	c.exclusively(func() {
		if r, found := c.disk.read(key.encoded); found && r.lifetime == life {
			c.memory.put(&entry[V]{key: key, lifetime: life, cost: cost, value: v})
		}
	})
}
