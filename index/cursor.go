package index

import "github.com/fpbtree/fpbtree/index/internal/tree"

// Cursor walks a span step by step, either way. It holds no lock, and the map
// may change between steps: each goes to the key that then follows, or precedes,
// the last one it gave. A Cursor is for one goroutine at a time.
type Cursor[K, V any] struct {
	reader reader[K, V]
	state  cursorState
	key    K
	value  V
	err    error
}

type cursorState uint8

const (
	unmoved cursorState = iota
	walking
	ranOff // the end that the reader's direction points to
)

// Cursor returns a cursor that stands on no entry yet.
func (s Span[K, V]) Cursor() *Cursor[K, V] {
	return &Cursor[K, V]{reader: reader[K, V]{span: s, name: "Cursor", parts: withKeys | withValues}}
}

// First moves to the least key, and reports whether there is one.
func (c *Cursor[K, V]) First() bool { return c.begin(&c.reader.span.lo, tree.Forward) }

// Last moves to the greatest key, and reports whether there is one.
func (c *Cursor[K, V]) Last() bool { return c.begin(&c.reader.span.hi, tree.Backward) }

// Seek moves to the least key in the span that is at least k, and reports
// whether there is one.
func (c *Cursor[K, V]) Seek(k K) bool {
	var from tree.Gap
	span := &c.reader.span
	if c.err = Try(func() { from = span.m.gap("Seek", k, false) }); c.err != nil {
		return c.standOnNothing()
	}
	if span.lo.Set && from.Before(&span.lo) {
		return c.First()
	}
	return c.begin(&from, tree.Forward)
}

// Next moves to the following key, and reports whether there is one. On a new
// cursor, or one that has run off the start, it is First. One that has run off
// the end stays there, even if keys are added.
func (c *Cursor[K, V]) Next() bool { return c.move(tree.Forward) }

// Prev moves to the preceding key, and reports whether there is one. On a new
// cursor, or one that has run off the end, it is Last.
func (c *Cursor[K, V]) Prev() bool { return c.move(tree.Backward) }

// Key returns the key that the last move reached, or the zero value.
func (c *Cursor[K, V]) Key() K { return c.key }

// Value returns that key's value, as it was then.
func (c *Cursor[K, V]) Value() V { return c.value }

// Err returns the *Error that made the last move fail, or nil.
func (c *Cursor[K, V]) Err() error { return c.err }

func (c *Cursor[K, V]) begin(from *tree.Gap, d tree.Direction) bool {
	c.reader.start(from, d)
	c.state = walking
	return c.step()
}

func (c *Cursor[K, V]) move(d tree.Direction) bool {
	r := &c.reader
	switch {
	case c.state == walking && d == r.direction:
	case c.state == ranOff && d == r.direction:
		c.err = r.span.m.checkUsable(r.name)
		return false
	case c.state == walking && (r.hasGiven || r.fromKey):
		r.turn()
	default:
		from, _ := r.span.ends(d)
		return c.begin(from, d)
	}
	return c.step()
}

func (c *Cursor[K, V]) step() bool {
	r := &c.reader
	c.err = nil
	if (r.usedUp() || r.stale()) && !r.fill(&c.err) {
		if c.err == nil {
			c.state = ranOff
		}
		return c.standOnNothing()
	}
	c.key, c.value = flipped(r.keys[r.next], r.flip), r.values[r.next]
	r.gave(c.key, r.next+int(r.direction))
	return true
}

func (c *Cursor[K, V]) standOnNothing() bool {
	var (
		key   K
		value V
	)
	c.key, c.value = key, value
	return false
}

// checkUsable returns the error that any read would begin with.
func (m *Map[K, V]) checkUsable(name string) (err error) {
	op := operation{name: name}
	defer m.end(&op, &err)
	m.read(&op)
	return nil
}
