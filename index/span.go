package index

import (
	"github.com/fpbtree/fpbtree/index/internal/engine"
	"github.com/fpbtree/fpbtree/internal/mem"
)

// Span is a live view of a range of a map's keys. It is a small value with its
// own copy of the bounds, and comes from a method of Map or of another Span.
type Span[K, V any] struct {
	m      *Map[K, V]
	bounds engine.Bounds
}

// From narrows the span to keys that are at least k.
func (s Span[K, V]) From(k K) Span[K, V] {
	s.m.reader().Narrow("From", &s.bounds, engine.From, mem.Cast[mem.Key](&k))
	return s
}

// Above narrows the span to keys greater than k.
func (s Span[K, V]) Above(k K) Span[K, V] {
	s.m.reader().Narrow("Above", &s.bounds, engine.Above, mem.Cast[mem.Key](&k))
	return s
}

// To narrows the span to keys that are at most k.
func (s Span[K, V]) To(k K) Span[K, V] {
	s.m.reader().Narrow("To", &s.bounds, engine.To, mem.Cast[mem.Key](&k))
	return s
}

// Below narrows the span to keys less than k.
func (s Span[K, V]) Below(k K) Span[K, V] {
	s.m.reader().Narrow("Below", &s.bounds, engine.Below, mem.Cast[mem.Key](&k))
	return s
}

// Range returns the span of keys from lo up to, but not including, hi. It panics
// if hi is a nil slice or pointer: for no upper bound use [Map.From].
func (m *Map[K, V]) Range(lo, hi K) (s Span[K, V]) {
	s.m = m
	m.reader().Range(&s.bounds, mem.Cast[mem.Key](&lo), mem.Cast[mem.Key](&hi))
	return s
}

// Prefix returns the span of string or slice keys that start with p. A slice
// matches by whole elements. A struct key must match p's last string or slice
// column by prefix, and the columns before it exactly. Prefix panics where that
// has no meaning: for a collated column, a KeyCodec, a comparison function or method,
// a number, or a net.IP of 1 to 3 bytes. A net.IP of 4 bytes is a whole IPv4 address.
func (m *Map[K, V]) Prefix(p K) Span[K, V] {
	return Span[K, V]{m, m.reader().Prefix(mem.Cast[mem.Key](&p))}
}

// Leading returns the span of struct keys whose first top-level fields, that
// many, equal k's. For an array key, not of bytes, it counts elements. It panics
// for other keys, or more columns than there are.
func (m *Map[K, V]) Leading(k K, columns int) Span[K, V] {
	return Span[K, V]{m, m.reader().Leading(mem.Cast[mem.Key](&k), columns)}
}

// Min returns the entry with the least key.
func (s Span[K, V]) Min() (k K, v V, ok bool) {
	ok = s.m.reader().First("Min", &s.bounds, engine.Forward, mem.Cast[mem.Key](&k), mem.Cast[mem.Value](&v))
	return k, v, ok
}

// Max returns the entry with the greatest key.
func (s Span[K, V]) Max() (k K, v V, ok bool) {
	ok = s.m.reader().First("Max", &s.bounds, engine.Backward, mem.Cast[mem.Key](&k), mem.Cast[mem.Value](&v))
	return k, v, ok
}

// Len returns the number of entries, in O(log n).
func (s Span[K, V]) Len() int {
	return s.m.reader().Count(&s.bounds)
}

// Nth returns the entry that has i others before it in the span, in O(log n).
func (s Span[K, V]) Nth(i int) (k K, v V, ok bool) {
	ok = s.m.reader().Nth(&s.bounds, i, mem.Cast[mem.Key](&k), mem.Cast[mem.Value](&v))
	return k, v, ok
}

// Clear removes the entries, whole subtrees at a time, and returns how many.
func (s Span[K, V]) Clear() int {
	return s.m.writer().Clear(&s.bounds)
}
