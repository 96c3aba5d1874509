package cache

import (
	"strings"
	"time"
)

// Touch gives the entry of k a new TTL, from now, and reports whether there was
// one to give it to. A ttl of 0 means never. It calls no OnRemove and counts no
// hit. With a negative ttl the entry expires at once, and Touch returns false.
func (c *Cache[K, V]) Touch(k K, ttl time.Duration) (touched bool) {
	key, buffer, err := c.storableKey(k)
	defer c.keys.release(buffer)
	if err != nil {
		return false
	}
	c.exclusively(func() {
		if _, found := c.find(key.encoded, withoutValue); !found {
			return
		}
		c.supersedeRestores(key.hash)
		if ttl < 0 {
			c.overtakeUpdate(key.encoded, Expired)
			c.all.Remove(key.encoded, Expired)
			return
		}
		deadline := c.clock.deadline(ttl)
		if u := c.updates[key.encoded]; u != nil && !u.overtaken {
			u.deadline = deadline
		}
		if c.disk != nil {
			touched = c.disk.touch(key, deadline)
		} else {
			touched = c.memory.touch(key, deadline) != nil
		}
	})
	return touched
}

// An update is a running call of Update. Other calls that depend on its key's
// value wait for it. Those that only write do not: they overtake it, and it
// counts as having come just before them, so that its value is gone at once.
type update struct {
	key      string
	deadline instant // of the entry, and so of the new value
	done     chan struct{}

	overtaken bool
	why       Reason // what OnRemove is then told of the new value
}

func (u *update) overtake(why Reason) {
	if !u.overtaken {
		u.overtaken, u.why = true, why
	}
}

func (c *Cache[K, V]) overtakeUpdate(key string, why Reason) {
	if u := c.updates[key]; u != nil {
		u.overtake(why)
	}
}

// Update replaces the value of k with f's result, or deletes k if keep is false,
// in one atomic step. It reports whether it stored a value, as Set does. The entry
// keeps its expiry, and a new one has none. It counts no hit or miss.
//
// f runs once, under no lock, unless the cache is closed or k cannot be stored.
// It may use the cache, but must not call Update or SetIfAbsent for k, which wait
// for it. If it panics, the entry is as it was. OnRemove is given the old value.
func (c *Cache[K, V]) Update(k K, f func(old V, found bool) (v V, keep bool)) (stored bool) {
	key, buffer, err := c.storableKey(k)
	defer c.keys.release(buffer)
	if err != nil {
		return false
	}
	u := &update{key: strings.Clone(key.encoded), done: make(chan struct{})}
	var h held[V]
	var found bool
	began := c.afterUpdates(u.key, func() {
		h, found = c.find(u.key, withValue)
		if found {
			u.deadline = h.deadline
		}
		c.updates[u.key] = u
	})
	if !began {
		return false
	}
	end := func() {
		delete(c.updates, u.key)
		close(u.done)
	}
	ended := false
	defer func() {
		if !ended { // one of the caller's functions panicked
			c.exclusively(end)
		}
	}()

	var old V
	if found {
		old, err = c.decode(h)
		found = err == nil
	}
	undecodable := err != nil // such a value is absent, and its expiry with it
	var v V
	var keep bool
	holdingKey(func() { v, keep = f(old, found) })
	var w write[V]
	if keep {
		w = c.prepare(k, key, v, 0)
	}
	c.exclusively(func() {
		end()
		if w.entry != nil && !undecodable {
			w.entry.deadline = u.deadline
		}
		switch {
		case u.overtaken:
			stored = w.entry != nil
			if stored {
				c.ledger.tell(w.entry, u.why)
			}
		case keep:
			stored = c.apply(w)
		default:
			c.remove(key)
		}
	})
	ended = true
	return stored
}

// afterUpdates is exclusively, at a moment when no Update of key is running.
func (c *Cache[K, V]) afterUpdates(key string, f func()) (ran bool) {
	for {
		var running *update
		open := c.exclusively(func() {
			running = c.updates[key]
			if running == nil {
				f()
			}
		})
		if running == nil {
			return open
		}
		endWait := c.ledger.notifier.beginKeyWait()
		select {
		case <-running.done:
		case <-c.closing:
		}
		endWait()
	}
}
