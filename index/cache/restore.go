package cache

import (
	"io"
	"slices"
	"time"

	"github.com/fpbtree/fpbtree/index"
	"github.com/fpbtree/fpbtree/index/internal/savefile"
	"github.com/fpbtree/fpbtree/internal/mem"
)

// A restore is a running Load or ReadFrom. It remembers the keys that have been
// written or removed since it began, whose saved values are out of date.
type restore struct {
	written map[keyHash]struct{} // a collision only leaves one more entry out
	cleared keyRanges
}

func (r *restore) isStale(key cacheKey) bool {
	_, written := r.written[key.hash]
	return written || r.cleared.contains(key.encoded)
}

func (c *Cache[K, V]) supersedeRestores(hash keyHash) {
	for _, r := range c.restores {
		r.written[hash] = struct{}{}
	}
}

// ReadFrom reads one saved cache, and adds the entries that have not expired, as
// far as they fit without an eviction. It leaves alone the keys that are present,
// and those that are set, deleted or cleared while it runs. If the input is
// damaged, the entries before the damage stay added.
func (c *Cache[K, V]) ReadFrom(r io.Reader) (n int64, err error) {
	err = c.restoreFrom(func(add func(savefile.Batch) error) (err error) {
		n, err = savefile.Read(r, c.schema, add)
		return err
	})
	return n, opError("ReadFrom", err)
}

// Load is ReadFrom for the file at path, and also refuses trailing bytes. A
// missing file is an error that matches [io/fs.ErrNotExist].
func (c *Cache[K, V]) Load(path string) error {
	return opError("Load", c.restoreFrom(func(add func(savefile.Batch) error) error {
		return savefile.Load(path, c.schema, add)
	}))
}

func (c *Cache[K, V]) restoreFrom(read func(add func(savefile.Batch) error) error) error {
	r := &restore{written: make(map[keyHash]struct{})}
	if !c.exclusively(func() { c.restores = append(c.restores, r) }) {
		return index.ErrClosed
	}
	defer c.exclusively(func() {
		c.restores = slices.DeleteFunc(c.restores, func(other *restore) bool { return other == r })
	})
	c.settleThen(func() {}) // frees the room of entries that have expired or been evicted
	return read(func(b savefile.Batch) error {
		keys, values := mem.Slice[K](b.Keys, b.Len), mem.Slice[V](b.Values, b.Len)
		for i, expiry := range b.Expiries {
			if expiry == 0 {
				c.addIfRoom(r, keys[i], values[i], 0)
			} else if ttl := time.Until(time.Unix(0, expiry)); ttl > 0 {
				c.addIfRoom(r, keys[i], values[i], ttl)
			}
		}
		return c.errIfClosed()
	})
}

// addIfRoom leaves alone a key that has, has had or is about to get a fresher value.
func (c *Cache[K, V]) addIfRoom(r *restore, k K, v V, ttl time.Duration) {
	key, buffer, err := c.storableKey(k)
	defer c.keys.release(buffer)
	if err != nil {
		return
	}
	w := c.prepare(k, key, v, ttl)
	w.restored = true
	c.exclusively(func() {
		if r.isStale(key) || c.loads[key.encoded] != nil || c.updates[key.encoded] != nil {
			return
		}
		if _, present := c.find(key.encoded, withoutValue); !present {
			c.apply(w)
		}
	})
}
