package cache

import (
	"math"
	"time"
)

// An instant is a time in nanoseconds since the cache was made. It comes from
// the monotonic clock, so setting the wall clock expires nothing.
type instant int64

// never is the deadline of an entry without a TTL.
const never instant = 0

type clock struct{ start time.Time }

func (c clock) now() instant { return instant(time.Since(c.start)) }

// deadline returns the end of a TTL that begins now.
func (c clock) deadline(ttl time.Duration) instant {
	if ttl == 0 {
		return never
	}
	now := c.now()
	return now + min(instant(ttl), math.MaxInt64-now)
}

// passed reads the clock only for an entry that has a TTL.
func (c clock) passed(deadline instant) bool {
	return deadline != never && deadline <= c.now()
}

// A generation numbers the writes to a cache. It tells the values of one key
// apart, and measures age in writes.
type generation uint64

// A lifetime says when a value was written and when it expires.
type lifetime struct {
	written  generation
	deadline instant
}
