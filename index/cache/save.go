package cache

import (
	"cmp"
	"io"
	"math"
	"reflect"
	"time"

	"github.com/fpbtree/fpbtree/index"
	"github.com/fpbtree/fpbtree/index/internal/atomicfile"
	"github.com/fpbtree/fpbtree/index/internal/savefile"
	"github.com/fpbtree/fpbtree/index/internal/valueenc"
	"github.com/fpbtree/fpbtree/internal/mem"
)

// WriteTo writes the entries that [Cache.All] would yield, with their expiry as
// wall-clock time. Other calls go on meanwhile. Keys and values must be plain
// data or have a codec in the Config.
func (c *Cache[K, V]) WriteTo(w io.Writer) (int64, error) {
	n, err := c.writeTo(w)
	return n, opError("WriteTo", err)
}

// Save is WriteTo for the file at path. After a crash or an error at any point,
// the path holds the old file or the new one, whole.
func (c *Cache[K, V]) Save(path string) error {
	return opError("Save", atomicfile.Save(path, func(w io.Writer) error {
		_, err := c.writeTo(w)
		return err
	}))
}

// ReadFrom reads one saved cache, and adds the entries that have not expired, as
// far as they fit without an eviction. Keys already present keep their values.
// If the input is damaged, the entries before the damage stay added.
func (c *Cache[K, V]) ReadFrom(r io.Reader) (n int64, err error) {
	if err = c.beginRestore(); err == nil {
		n, err = savefile.Read(r, c.schema, c.restore)
	}
	return n, opError("ReadFrom", err)
}

// Load is ReadFrom for the file at path, and also refuses trailing bytes. A
// missing file is an error that matches [io/fs.ErrNotExist].
func (c *Cache[K, V]) Load(path string) error {
	err := c.beginRestore()
	if err == nil {
		err = savefile.Load(path, c.schema, c.restore)
	}
	return opError("Load", err)
}

func (cfg *Config[K, V]) schema() savefile.Schema {
	return savefile.Schema{
		Key: reflect.TypeFor[K](), KeyCodec: valueenc.FromCodec[K](cfg.KeyCodec),
		Value: reflect.TypeFor[V](), ValueCodec: valueenc.FromCodec[V](cfg.ValueCodec),
		Expiries: true,
	}
}

func (c *Cache[K, V]) writeTo(to io.Writer) (int64, error) {
	w, err := savefile.NewWriter(to, c.schema)
	if err != nil {
		return 0, err
	}
	var (
		k      K
		v      V
		expiry [1]int64
	)
	batch := savefile.Batch{Len: 1, Keys: mem.Cast[byte](&k), Values: mem.Cast[byte](&v), Expiries: expiry[:]}
	now, wall := c.clock.now(), time.Now()
	c.whole().walk(withValue, func(key string, h held[V]) bool {
		var intact bool
		if v, intact = c.decode(h); !intact {
			return true
		}
		if k, err = c.keys.decode(key); err == nil {
			expiry[0] = unixExpiry(h.deadline, now, wall)
			err = w.Write(batch)
		}
		return err == nil
	})
	// Closing ends the walk early, and what it left must not pass for the whole cache.
	if err = cmp.Or(err, c.errIfClosed()); err == nil {
		err = w.Close()
	}
	return w.Written(), err
}

// unixExpiry converts a deadline to a file's time, given one moment on both clocks.
func unixExpiry(deadline, now instant, wall time.Time) int64 {
	if deadline == never {
		return 0
	}
	return wall.UnixNano() + min(int64(deadline-now), math.MaxInt64-wall.UnixNano())
}

func (c *Cache[K, V]) errIfClosed() error {
	select {
	case <-c.closing:
		return index.ErrClosed
	default:
		return nil
	}
}

// beginRestore frees the room of entries that have expired or been evicted.
func (c *Cache[K, V]) beginRestore() error {
	c.settleThen(func() {})
	return c.errIfClosed()
}

func (c *Cache[K, V]) restore(b savefile.Batch) error {
	keys, values := mem.Slice[K](b.Keys, b.Len), mem.Slice[V](b.Values, b.Len)
	for i, expiry := range b.Expiries {
		if expiry == 0 {
			c.addIfRoom(keys[i], values[i], 0)
		} else if ttl := time.Until(time.Unix(0, expiry)); ttl > 0 {
			c.addIfRoom(keys[i], values[i], ttl)
		}
	}
	return c.errIfClosed()
}

// addIfRoom leaves alone a key that is present, or is about to get a fresher
// value from a load.
func (c *Cache[K, V]) addIfRoom(k K, v V, ttl time.Duration) {
	key, buffer, err := c.storableKey(k)
	defer c.keys.release(buffer)
	if err != nil {
		return
	}
	w := c.prepare(k, key, v, ttl)
	w.ifRoom = true
	c.exclusively(func() {
		if _, present := c.find(key.encoded, withoutValue); !present && c.loads[key.encoded] == nil {
			c.apply(w)
		}
	})
}
