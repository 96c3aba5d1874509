package index

import (
	"github.com/fpbtree/fpbtree/index/internal/engine"
	"github.com/fpbtree/fpbtree/internal/mem"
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
	c.steps.Rewind(engine.Forward)
	return c.Next()
}

// Last moves to the greatest key, and reports whether there is one.
func (c *Cursor[K, V]) Last() bool {
	c.steps.Rewind(engine.Backward)
	return c.Prev()
}

// Seek moves to the least key in the span that is at least k, and reports
// whether there is one.
func (c *Cursor[K, V]) Seek(k K) bool {
	if !c.steps.Seek(c.m.reader(), mem.Cast[mem.Key](&k), mem.Cast[mem.Key](&c.key)) {
		c.key, c.value = *new(K), *new(V)
		return false
	}
	return c.Next()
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

// move is Next or Prev. It copies the entry that it reaches into c, or zeros if there is none.
func (c *Cursor[K, V]) move(d engine.Direction) bool {
	r := &c.steps
	if !r.Continues(d) && !r.Move(c.m.reader(), d, mem.Cast[mem.Key](&c.key)) {
		c.key, c.value = *new(K), *new(V)
		return false
	}
	c.key, c.value = *mem.Cast[K](mem.Add(r.Keys, r.At*r.KeyStride)), *mem.Cast[V](mem.Add(r.Values, r.At*r.ValueStride))
	if size := mem.Size[K](); size <= 8 && r.Flip|r.Magnitude != 0 {
		word := mem.Signed(mem.Cast[mem.Key](&c.key), size)
		mem.SetSigned(mem.Cast[mem.Key](&c.key), size, word^r.Flip^word>>63&r.Magnitude)
	}
	return true
}
