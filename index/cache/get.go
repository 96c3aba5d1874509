package cache

import "time"

// Get returns the value of k, if the cache has one that has not expired. A value
// found in memory is the one that was set, not a copy.
func (c *Cache[K, V]) Get(k K) (V, bool) {
	if v, ok := c.hit(k); ok {
		return v, true
	}
	return c.getIndexed(k)
}

// hit asks ristretto alone, and takes no lock.
func (c *Cache[K, V]) hit(k K) (v V, ok bool) {
	switch c.keys.kind {
	case integerKeys:
		return c.memory.front.get(cacheKey{hash: integerHash(k)})
	case verbatimKeys:
		return c.memory.front.get(c.keys.hashed(verbatim(k)))
	}
	key, buffer, err := c.keys.borrow(k)
	if err == nil {
		v, ok = c.memory.front.get(key)
	}
	c.keys.release(buffer)
	return v, ok
}

// getIndexed asks the indexes, which also know the entries that await admission
// and those on the disk. It counts the hit or miss.
func (c *Cache[K, V]) getIndexed(k K) (v V, ok bool) {
	key, buffer, err := c.keys.borrow(k)
	defer c.keys.release(buffer)
	var h held[V]
	if err == nil {
		v, h, ok = c.lookUp(key.encoded)
	}
	switch {
	case !ok:
		c.misses.Add(1)
	case h.entry != nil:
		c.indexHits.Add(1)
	default:
		c.diskHits.Add(1)
		c.readmit(k, key, h.lifetime, v)
	}
	return v, ok
}

// TTL returns how long k has left, or 0 if it never expires. It counts no hit,
// and does not make the entry more likely to stay.
func (c *Cache[K, V]) TTL(k K) (left time.Duration, found bool) {
	key, buffer, err := c.keys.borrow(k)
	defer c.keys.release(buffer)
	if err != nil {
		return 0, false
	}
	c.mu.RLock()
	defer c.mu.RUnlock()
	h, found := c.find(key.encoded, withoutValue)
	if !found || h.deadline == never {
		return 0, found
	}
	return max(time.Duration(h.deadline-c.clock.now()), 1), true
}

// A held value is one as a tier holds it: an entry in memory, or else the bytes
// from the disk, to be decoded once the lock is released.
type held[V any] struct {
	lifetime
	entry   *entry[V]
	encoded []byte
}

func inMemory[V any](e *entry[V]) held[V] {
	return held[V]{lifetime: lifetime{deadline: e.deadline}, entry: e}
}

// A detail says whether a read of the disk needs the value's bytes.
type detail bool

const withValue, withoutValue detail = true, false

// lookUp returns the unexpired value of key, which may be borrowed.
func (c *Cache[K, V]) lookUp(key string) (v V, h held[V], ok bool) {
	c.mu.RLock()
	var p preview
	if c.disk != nil && !c.closed && !c.memory.entries.Contains(key) {
		p = c.disk.beginPreview()
		c.mu.RUnlock()
		p.read(key)
		c.mu.RLock()
	}
	h, ok = c.findAfter(&p, key, withValue)
	if ok && h.entry == nil {
		c.disk.usage.noteRead(key)
	}
	c.mu.RUnlock()
	if !ok {
		return v, h, false
	}
	v, err := c.decode(h)
	return v, h, err == nil
}

// find returns what the cache holds for key, unless it has expired or was
// cleared. The caller holds the lock.
func (c *Cache[K, V]) find(key string, want detail) (h held[V], found bool) {
	return c.findAfter(&preview{}, key, want)
}

func (c *Cache[K, V]) findAfter(p *preview, key string, want detail) (h held[V], found bool) {
	if c.ledger.clearings.hiding(key) != nil {
		return h, false
	}
	if e, ok := c.memory.entries.Get(key); ok {
		h, found = inMemory(e), true
	} else if c.disk != nil && !c.closed {
		h, found = c.disk.find(key, want, p)
	}
	return h, found && !c.clock.passed(h.deadline)
}

func (c *Cache[K, V]) decode(h held[V]) (v V, err error) {
	if h.entry != nil {
		return h.entry.value, nil
	}
	decoded, err := c.values.Decode(h.encoded)
	if err != nil {
		c.disk.faults.Add(1)
		return v, err
	}
	return decoded, nil
}

// readmit offers memory a value that was read from the disk, unless its key has
// changed while it was being decoded.
func (c *Cache[K, V]) readmit(k K, key cacheKey, life lifetime, v V) {
	e := c.entryFor(k, key, v, life.deadline)
	if e == nil {
		return
	}
	c.locked(func() { // a Get does not wait for OnRemove
		if h, found := c.find(e.key(), withoutValue); found && h.lifetime == life {
			c.putInMemory(key.hash, e)
		}
	})
}
