package cache

import "time"

const (
	janitorPeriod = 250 * time.Millisecond

	// expiryBatch is how many entries the janitor removes before it lets other
	// callers have the lock.
	expiryBatch = 256
)

// Wait returns once pending admissions and evictions have been applied, and
// expired entries removed. Nothing needs it in order to be correct: a Get sees
// a Set at once.
func (c *Cache[K, V]) Wait() { c.exclusively(c.settle) }

func (c *Cache[K, V]) settle() {
	c.expireAll()
	c.memory.settle()
}

func (c *Cache[K, V]) expireAll() {
	for more := true; more; {
		more = c.expireBatch()
	}
}

// expireBatch removes some expired entries, and reports whether more may remain.
func (c *Cache[K, V]) expireBatch() bool {
	expireOne := c.memory.expireOne
	if c.disk != nil {
		expireOne = c.disk.expireOne
	}
	now := c.clock.now()
	for range expiryBatch {
		if !expireOne(now) {
			return false
		}
	}
	return true
}

// janitor does the work of Wait for a cache that no one is calling.
func (c *Cache[K, V]) janitor() {
	defer close(c.janitorDone)
	ticker := time.NewTicker(janitorPeriod)
	defer ticker.Stop()
	for {
		select {
		case <-c.closing:
			return
		case <-ticker.C:
		}
		for more := true; more; {
			more = false
			c.exclusively(func() {
				more = c.expireBatch()
				c.memory.settle()
			})
		}
	}
}
