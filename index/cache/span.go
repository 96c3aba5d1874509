package cache

import (
	"errors"
	"iter"

	"github.com/fpbtree/fpbtree/index"
)

// A Span is a live view of a range of a cache's keys, with its own copy of the
// bounds. The zero Span is not usable.
//
// As in package index, making a span panics with an [*index.Error] if its bounds
// have no meaning, and so does any use of a span in which KeyCodec fails.
type Span[K, V any] struct {
	cache *Cache[K, V]
	keys  keyRange
}

func must[T any](op string, v T, err error) T {
	if err != nil {
		panic(&index.Error{Op: op, Err: err})
	}
	return v
}

func (c *Cache[K, V]) whole() Span[K, V] { return Span[K, V]{cache: c} }

func (c *Cache[K, V]) bound(op string, k K) string {
	key, err := c.keys.bound(k)
	return must(op, key, err)
}

var errNilBound = errors.New("the upper bound is nil, which does not mean that there is none: use From")

// Range returns the entries with lo <= key < hi. It panics if hi is a nil slice
// or pointer: for no upper bound use [Cache.From].
func (c *Cache[K, V]) Range(lo, hi K) Span[K, V] {
	if c.keys.isNil(hi) {
		panic(&index.Error{Op: "Range", Err: errNilBound})
	}
	return Span[K, V]{c, keyRange{c.bound("Range", lo), c.bound("Range", hi), true}}
}

// Prefix returns the entries whose keys begin with p, as [index.Map.Prefix] does.
func (c *Cache[K, V]) Prefix(p K) Span[K, V] {
	prefix, err := c.keys.prefix(p)
	return Span[K, V]{c, prefixRange(must("Prefix", prefix, err))}
}

// Leading returns the entries whose struct keys begin with the same top-level
// fields as k. columns says how many fields are compared.
func (c *Cache[K, V]) Leading(k K, columns int) Span[K, V] {
	prefix, err := c.keys.leading(k, columns)
	return Span[K, V]{c, prefixRange(must("Leading", prefix, err))}
}

// From returns the entries with key >= k.
func (c *Cache[K, V]) From(k K) Span[K, V] { return Span[K, V]{c, keyRange{lo: c.bound("From", k)}} }

// Above returns the entries with key > k.
func (c *Cache[K, V]) Above(k K) Span[K, V] { return c.whole().Above(k) }

// All yields every entry; see [Span.All].
func (c *Cache[K, V]) All() iter.Seq2[K, V] { return c.whole().All() }

// Keys yields every key; see [Span.Keys].
func (c *Cache[K, V]) Keys() iter.Seq[K] { return c.whole().Keys() }

// Clear removes every entry; see [Span.Clear].
func (c *Cache[K, V]) Clear() int { return c.whole().Clear() }

// Above narrows s to the keys greater than k. Given the last key of one page,
// it gives the next.
func (s Span[K, V]) Above(k K) Span[K, V] {
	s.keys = s.keys.above(s.cache.bound("Above", k))
	return s
}

// All yields the unexpired entries in key order. It counts no hits and makes no
// entry more likely to stay. No lock is held while the loop's body runs, so the
// body may call any method; each step goes to the key that then comes next.
func (s Span[K, V]) All() iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		s.walk(withValue, func(key string, l listed[V]) bool {
			if l.fault != nil {
				return true
			}
			v, err := s.cache.decode(l.held)
			return err != nil || yield(s.key(key), v)
		})
	}
}

// Keys is All for the keys alone. It reads no values, so it also yields a key
// whose value on the disk is damaged or cannot be decoded.
func (s Span[K, V]) Keys() iter.Seq[K] {
	return func(yield func(K) bool) {
		s.walk(withoutValue, func(key string, l listed[V]) bool { return l.fault != nil || yield(s.key(key)) })
	}
}

func (s Span[K, V]) key(encoded string) K {
	k, err := s.cache.keys.decode(encoded)
	return must("All", k, err)
}

// walk visits each live entry and each fault. It holds the read lock except while it visits.
func (s Span[K, V]) walk(want detail, visit func(key string, l listed[V]) bool) {
	c := s.cache
	step := func(key string, l listed[V]) bool {
		hidden := l.fault == nil && c.ledger.clearings.hiding(key) != nil
		c.mu.RUnlock()
		defer c.mu.RLock()
		return hidden || c.clock.passed(l.deadline) || visit(key, l)
	}
	c.mu.RLock()
	defer c.mu.RUnlock()
	c.all.List(s.keys, want)(step)
}
