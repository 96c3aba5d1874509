package cache

import (
	"cmp"
	"fmt"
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
// wall-clock time. Other calls go on meanwhile, so it is not a snapshot. Keys
// and values must be plain data or have a codec in the Config.
//
// It fails if an entry cannot be read from the disk. It also fails after a disk
// fault has taken most of the entries, until the cache has half refilled or
// Clear has been called: what is left must not replace a good file.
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

func (cfg *Config[K, V]) schema() savefile.Schema {
	return savefile.Schema{
		Key: reflect.TypeFor[K](), KeyCodec: valueenc.FromCodec[K](cfg.KeyCodec),
		Value: reflect.TypeFor[V](), ValueCodec: valueenc.FromCodec[V](cfg.ValueCodec),
		Expiries: true,
	}
}

func (c *Cache[K, V]) writeTo(to io.Writer) (int64, error) {
	lossesBefore, err := c.losses()
	if err != nil {
		return 0, err
	}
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
	save := func(key string, l listed[V]) (err error) {
		if l.fault != nil {
			return fmt.Errorf("reading the disk tier: %w", l.fault)
		}
		if v, err = c.decode(l.held); err != nil {
			return fmt.Errorf("decoding a value of the disk tier: %w", err)
		}
		if k, err = c.keys.decode(key); err != nil {
			return err
		}
		expiry[0] = unixExpiry(l.deadline, now, wall)
		return w.Write(batch)
	}
	c.whole().walk(withValue, func(key string, l listed[V]) bool {
		err = save(key, l)
		return err == nil
	})
	// Close or a fault ends the walk early, and what it left must not pass for the whole cache.
	if err = cmp.Or(err, c.errIfClosed(), c.lossSince(lossesBefore)); err == nil {
		err = w.Close()
	}
	return w.Written(), err
}

// losses returns how often a fault has emptied the cache, and an error if it has yet to recover.
func (c *Cache[K, V]) losses() (int, error) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	switch d := c.disk; {
	case d == nil:
		return 0, nil
	case d.writesToRefill > 0:
		return d.losses, fmt.Errorf("a disk fault has emptied the cache; let it refill, or Clear it to save it empty: %w", d.lastLoss)
	case d.drained > d.entries:
		return d.losses, fmt.Errorf("failed writes have cost the cache most of its entries; let it refill, or Clear it to save it empty: %w", d.lastLoss)
	default:
		return d.losses, nil
	}
}

func (c *Cache[K, V]) lossSince(losses int) error {
	c.mu.RLock()
	defer c.mu.RUnlock()
	if d := c.disk; d == nil || d.losses == losses && d.drained <= d.entries {
		return nil
	}
	return fmt.Errorf("a disk fault emptied the cache while it was being saved: %w", c.disk.lastLoss)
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
