package cache

import "time"

const (
	janitorPeriod = 250 * time.Millisecond

	// expiryBatch is how many entries are expired before other callers get the lock.
	expiryBatch = 256
)

// Wait returns once pending admissions and evictions have been applied, expired
// entries removed, and OnRemove called for every removal so far. Nothing needs
// it in order to be correct: a Get sees a Set at once.
func (c *Cache[K, V]) Wait() {
	c.settleThen(func() {})
	if c.ledger.notifier != nil {
		c.ledger.notifier.wait()
	}
}

// settleThen removes the expired entries and applies ristretto's decisions. It
// calls settled under the lock, unless the cache is closed.
func (c *Cache[K, V]) settleThen(settled func()) {
	now := c.clock.now()
	c.inBatches(func() (more bool) {
		for range expiryBatch {
			if !c.all.ExpireOne(now) {
				c.memory.settle()
				settled()
				return false
			}
		}
		return true
	})
}

// janitor settles and compacts a cache that no one is calling.
func (c *Cache[K, V]) janitor() {
	ticker := time.NewTicker(janitorPeriod)
	defer ticker.Stop()
	for {
		select {
		case <-c.closing:
			return
		case <-ticker.C:
		}
		c.settleThen(func() {})
		// Compaction stops at the next tick, so that it cannot hold up expiry.
		if until := c.clock.deadline(janitorPeriod); c.disk != nil {
			c.inBatches(func() bool { return c.disk.compact() && !c.clock.passed(until) })
		}
	}
}
