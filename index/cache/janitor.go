package cache

import (
	"time"
	"weak"
)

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

// settleThen removes the cleared and expired entries, and applies ristretto's
// decisions. It calls settled under the lock, unless the cache is closed.
func (c *Cache[K, V]) settleThen(settled func()) {
	now := c.clock.now()
	c.inBatches(func() (more bool) {
		if len(c.ledger.clearings) > 0 {
			c.continueClear(c.ledger.clearings[0])
			return true
		}
		for n := 0; n < expiryBatch && c.ledger.unreportedSize.bytes < clearBatchBytes; n++ {
			if !c.all.ExpireOne(now) {
				c.memory.settle()
				settled()
				return false
			}
		}
		return true
	})
}

// expireForRoom keeps a write from evicting live entries while expired ones wait for the janitor.
// The disk's come out at once, since their room is only free once the log has been compacted.
func (c *Cache[K, V]) expireForRoom(cost int64) {
	for range expiryBatch {
		wanted := len(c.memory.timers) > 0 && !c.memory.hasRoom(cost)
		if c.disk != nil {
			wanted = c.disk.timers > 0
		}
		if !wanted || c.ledger.unreportedSize.bytes >= clearBatchBytes || !c.all.ExpireOne(c.clock.now()) {
			return
		}
	}
}

// janitor settles and compacts a cache that no one is calling.
func janitor[K, V any](cache weak.Pointer[Cache[K, V]], closing <-chan struct{}) {
	ticker := time.NewTicker(janitorPeriod)
	defer ticker.Stop()
	for {
		select {
		case <-closing:
			return
		case <-ticker.C:
		}
		if c := cache.Value(); c != nil {
			c.tidy()
		}
	}
}

func (c *Cache[K, V]) tidy() {
	c.settleThen(func() {})
	if c.disk != nil {
		until := c.clock.deadline(janitorPeriod) // the next tick, so that compaction cannot hold up expiry
		c.inBatches(func() bool { return c.disk.compact() && !c.clock.passed(until) })
	}
}
