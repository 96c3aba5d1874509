package index

import (
	"iter"

	"github.com/fpbtree/fpbtree/index/internal/engine"
	"github.com/fpbtree/fpbtree/internal/mem"
)

// These are the methods of a Span, on the span of the whole map.

func (m *Map[K, V]) whole() Span[K, V] { return Span[K, V]{m: m} }

// From returns the span of keys that are at least k.
func (m *Map[K, V]) From(k K) (s Span[K, V]) {
	s.m = m
	m.reader().Narrow("From", &s.bounds, engine.From, mem.Cast[mem.Key](&k))
	return s
}

// Above returns the span of keys greater than k.
func (m *Map[K, V]) Above(k K) (s Span[K, V]) {
	s.m = m
	m.reader().Narrow("Above", &s.bounds, engine.Above, mem.Cast[mem.Key](&k))
	return s
}

// To returns the span of keys that are at most k.
func (m *Map[K, V]) To(k K) (s Span[K, V]) {
	s.m = m
	m.reader().Narrow("To", &s.bounds, engine.To, mem.Cast[mem.Key](&k))
	return s
}

// Below returns the span of keys less than k.
func (m *Map[K, V]) Below(k K) (s Span[K, V]) {
	s.m = m
	m.reader().Narrow("Below", &s.bounds, engine.Below, mem.Cast[mem.Key](&k))
	return s
}

// All yields the entries in ascending order. The loop's body may use the map.
func (m *Map[K, V]) All() iter.Seq2[K, V] { return m.whole().All() }

// Backward yields the entries in descending order.
func (m *Map[K, V]) Backward() iter.Seq2[K, V] { return m.whole().Backward() }

// Keys yields the keys in ascending order.
func (m *Map[K, V]) Keys() iter.Seq[K] { return m.whole().Keys() }

// Values yields the values in the order of their keys.
func (m *Map[K, V]) Values() iter.Seq[V] { return m.whole().Values() }

// Min returns the entry with the least key.
func (m *Map[K, V]) Min() (K, V, bool) { return m.whole().Min() }

// Max returns the entry with the greatest key.
func (m *Map[K, V]) Max() (K, V, bool) { return m.whole().Max() }

// Nth returns the entry that has i others before it, in O(log n).
func (m *Map[K, V]) Nth(i int) (K, V, bool) { return m.whole().Nth(i) }

// Len returns the number of entries, in O(1).
func (m *Map[K, V]) Len() int {
	return m.reader().Len()
}

// Clear removes all entries, and returns how many there were.
func (m *Map[K, V]) Clear() int { return m.whole().Clear() }

// Cursor returns a cursor over the whole map.
func (m *Map[K, V]) Cursor() *Cursor[K, V] { return m.whole().Cursor() }
