package index

import (
	"github.com/fpbtree/fpbtree/index/internal/engine"
	"github.com/fpbtree/fpbtree/index/internal/raw"
)

// Cursor steps through a span in either direction. It holds no lock, and the map
// may change between steps: each goes to the key that then follows, or precedes,
// the cursor's last key. A move that fails returns false, so check [Cursor.Err]
// after a loop. A Cursor is for one goroutine at a time.
type Cursor[K, V any] struct {
	m     *Map[K, V]
	key   K
	value V
	steps engine.Cursor
}

// Cursor returns a cursor over the span. It is on no entry until its first move.
func (s Span[K, V]) Cursor() *Cursor[K, V] {
	c := &Cursor[K, V]{m: s.m}
	c.steps.Init(&s.bounds)
	return c
}

// First moves to the least key, and reports whether there is one.
func (c *Cursor[K, V]) First() bool {
	return c.stand(c.steps.Begin(c.m.e.ForReading(types[K, V]{}), engine.Forward))
}

// Last moves to the greatest key, and reports whether there is one.
func (c *Cursor[K, V]) Last() bool {
	return c.stand(c.steps.Begin(c.m.e.ForReading(types[K, V]{}), engine.Backward))
}

// Seek moves to the least key in the span that is at least k, and reports
// whether there is one.
func (c *Cursor[K, V]) Seek(k K) bool {
	return c.stand(c.steps.Seek(c.m.e.ForReading(types[K, V]{}), raw.Cast[byte](&k), raw.Cast[byte](&c.key)))
}

// Next moves to the following key, and reports whether there is one. On a new
// cursor, or one that has run off the start, it is First. One that has run off
// the end stays there, even if keys are added.
func (c *Cursor[K, V]) Next() bool {
	return c.move(engine.Forward)
}

// Prev moves to the preceding key, and reports whether there is one. On a new
// cursor, or one that has run off the end, it is Last.
func (c *Cursor[K, V]) Prev() bool {
	return c.move(engine.Backward)
}

// Key returns the key that the last move reached, or the zero value.
func (c *Cursor[K, V]) Key() K { return c.key }

// Value returns the value that Key had at the last move, or the zero value.
func (c *Cursor[K, V]) Value() V { return c.value }

// Err returns the *Error that made the last move fail, or nil.
func (c *Cursor[K, V]) Err() error { return c.steps.Err }

// move is Next or Prev.
func (c *Cursor[K, V]) move(d engine.Direction) bool {
	return c.stand(c.steps.Continues(d) || c.steps.Move(c.m.e.ForReading(types[K, V]{}), d, raw.Cast[byte](&c.key)))
}

// stand copies the entry that a move reached into c, or zeros if it reached none,
// and returns reached.
func (c *Cursor[K, V]) stand(reached bool) bool {
	r := &c.steps
	if !reached {
		c.key, c.value = *new(K), *new(V)
		return false
	}
	if r.Keys == nil {
		*raw.Cast[string](&c.key) = r.LentKey(r.At)
	} else if c.key = *raw.Cast[K](raw.Add(r.Keys, r.At*raw.Size[K]())); r.Flip != 0 {
		key := raw.Cast[byte](&c.key)
		raw.SetSigned(key, raw.Size[K](), raw.Signed(key, raw.Size[K]())^r.Flip)
	}
	c.value = *raw.Cast[V](r.Value(r.At, raw.Size[V]()))
	return true
}
