package index

import (
	"bytes"
	"errors"

	"github.com/fpbtree/fpbtree/index/internal/tree"
	"github.com/fpbtree/fpbtree/node"
	"github.com/fpbtree/fpbtree/spill"
)

// Span is a live view of a range of a map's keys. It is a small value with its
// own copy of the bounds, and comes from a method of Map or of another Span.
type Span[K, V any] struct {
	m      *Map[K, V]
	lo, hi tree.Gap
}

// From narrows the span to keys that are at least k.
func (s Span[K, V]) From(k K) Span[K, V] { return s.raise(s.m.gap("From", k, false)) }

// Above narrows the span to keys greater than k.
func (s Span[K, V]) Above(k K) Span[K, V] { return s.raise(s.m.gap("Above", k, true)) }

// To narrows the span to keys that are at most k.
func (s Span[K, V]) To(k K) Span[K, V] { return s.lower(s.m.gap("To", k, true)) }

// Below narrows the span to keys less than k.
func (s Span[K, V]) Below(k K) Span[K, V] { return s.lower(s.m.gap("Below", k, false)) }

func (s Span[K, V]) raise(lo tree.Gap) Span[K, V] {
	if !s.lo.Set || s.lo.Before(&lo) {
		s.lo = lo
	}
	return s
}

func (s Span[K, V]) lower(hi tree.Gap) Span[K, V] {
	if !s.hi.Set || hi.Before(&s.hi) {
		s.hi = hi
	}
	return s
}

// ends returns where a walk over the span in that direction starts and stops.
func (s *Span[K, V]) ends(d tree.Direction) (from, end *tree.Gap) {
	if d == tree.Forward {
		return &s.lo, &s.hi
	}
	return &s.hi, &s.lo
}

// keyCoder needs no lock, and works on the zero Map.
func (m *Map[K, V]) keyCoder() *keyCoder[K] {
	if m.schema == nil {
		return &defaultSchema[K, V]().keys
	}
	return &m.schema.keys
}

func (m *Map[K, V]) gap(name string, k K, after bool) tree.Gap {
	if m.route != viaOperation {
		return tree.Gap{Key: node.Key{Word: m.schema.keys.word(k)}, After: after, Set: true}
	}
	op := operation{name: name}
	defer m.end(&op, nil)
	key := m.keyCoder().encode(&op, &k)
	return tree.Gap{Key: node.Key{Word: key.Word, Bytes: bytes.Clone(key.Bytes)}, After: after, Set: true}
}

// Range returns the span of keys from lo up to, but not including, hi.
func (m *Map[K, V]) Range(lo, hi K) Span[K, V] {
	return Span[K, V]{m, m.gap("Range", lo, false), m.gap("Range", hi, false)}
}

var errNoColumns = errors.New("keys with a KeyCodec have no prefixes or columns")

// Prefix returns the span of string or []byte keys that start with p. A struct
// key must match p's last string or []byte column by prefix, and the columns
// before it exactly. Prefix panics where that has no meaning: for a collated
// column, a KeyCodec or a number.
func (m *Map[K, V]) Prefix(p K) Span[K, V] {
	return m.startingWith("Prefix", func(c *keyCoder[K]) ([]byte, error) { return c.plan.AppendPrefix(nil, p) })
}

// Leading returns the span of struct keys whose first top-level fields, that
// many, equal k's. It panics for other keys, or more columns than there are.
func (m *Map[K, V]) Leading(k K, columns int) Span[K, V] {
	return m.startingWith("Leading", func(c *keyCoder[K]) ([]byte, error) { return c.plan.AppendLeading(nil, k, columns) })
}

func (m *Map[K, V]) startingWith(name string, encode func(*keyCoder[K]) ([]byte, error)) Span[K, V] {
	op := operation{name: name}
	defer m.end(&op, nil)
	c := m.keyCoder()
	if c.plan == nil {
		spill.Fail(errNoColumns)
	}
	prefix := orFail(encode(c))
	s := Span[K, V]{m: m, lo: tree.Gap{Key: node.Key{Bytes: prefix}, Set: true}}
	// The first key past the prefix is it with its last byte below 0xFF raised.
	for last := len(prefix) - 1; last >= 0 && !s.hi.Set; last-- {
		if prefix[last] != 0xFF {
			s.hi = tree.Gap{Key: node.Key{Bytes: append(prefix[:last:last], prefix[last]+1)}, Set: true}
		}
	}
	return s
}

// Min returns the entry with the least key.
func (s Span[K, V]) Min() (K, V, bool) { return s.first("Min", tree.Forward) }

// Max returns the entry with the greatest key.
func (s Span[K, V]) Max() (K, V, bool) { return s.first("Max", tree.Backward) }

func (s *Span[K, V]) first(name string, d tree.Direction) (K, V, bool) {
	op := operation{name: name}
	defer s.m.end(&op, nil)
	from, end := s.ends(d)
	return s.m.read(&op).firstBetween(&op, from, end, d)
}

// ranks returns the number of m's entries before each end of the span.
func (s *Span[K, V]) ranks(m *Map[K, V], toWrite bool) (from, to int) {
	to = m.core.Len()
	if s.lo.Set {
		from = m.core.RankGap(&s.lo, toWrite)
	}
	if s.hi.Set {
		to = m.core.RankGap(&s.hi, toWrite)
	}
	return from, max(from, to)
}

// Len returns the number of entries, in O(log n).
func (s Span[K, V]) Len() int {
	op := operation{name: "Len"}
	defer s.m.end(&op, nil)
	from, to := s.ranks(s.m.read(&op), false)
	return to - from
}

// Nth returns the entry that has i others before it in the span, in O(log n).
func (s Span[K, V]) Nth(i int) (k K, v V, ok bool) {
	op := operation{name: "Nth"}
	defer s.m.end(&op, nil)
	m := s.m.read(&op)
	from, to := s.ranks(m, false)
	if i < 0 || i >= to-from {
		return k, v, false
	}
	var p tree.Path
	m.core.SeekRank(&p, from+i)
	return m.firstOf(&op, m.core.At(&p))
}

// Clear removes the entries, whole subtrees at a time, and returns how many.
func (s Span[K, V]) Clear() int {
	op := operation{name: "Clear"}
	defer s.m.end(&op, nil)
	s.m.write(&op)
	from, to := s.ranks(s.m, true)
	s.m.core.DeleteRanks(from, to)
	return to - from
}
