package index

import (
	"iter"

	"github.com/fpbtree/fpbtree/index/internal/tree"
	"github.com/fpbtree/fpbtree/node"
)

// All yields the entries in ascending order. The loop's body may call any
// method of the map: each step goes to the key that then follows the last one,
// with its current value.
func (s Span[K, V]) All() iter.Seq2[K, V] { return s.walk("All", tree.Forward, withKeys|withValues) }

// Backward is All in descending order.
func (s Span[K, V]) Backward() iter.Seq2[K, V] {
	return s.walk("Backward", tree.Backward, withKeys|withValues)
}

// Keys yields the keys in ascending order, and decodes no value.
func (s Span[K, V]) Keys() iter.Seq[K] {
	return func(yield func(K) bool) {
		s.walk("Keys", tree.Forward, withKeys)(func(k K, _ V) bool { return yield(k) })
	}
}

// Values yields the values in the order of their keys.
func (s Span[K, V]) Values() iter.Seq[V] {
	return func(yield func(V) bool) {
		s.walk("Values", tree.Forward, withValues)(func(_ K, v V) bool { return yield(v) })
	}
}

// walk has no defer, and calls yield in one place, so that it can be inlined
// with the loop's body into the caller. A panic only keeps a reader from reuse.
func (s Span[K, V]) walk(name string, d tree.Direction, p parts) iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		var own reader[K, V]
		r, borrowed := &own, s.m.borrowReader()
		if borrowed != nil {
			r = borrowed
		}
		r.span, r.name, r.parts = s, name, p
		from, _ := r.span.ends(d)
		for r.start(from, d); r.fill(nil); {
			keys, values, flip := r.keys, r.values[:len(r.keys)], r.flip
			t, version := r.tree, r.version
			var k K
			i := r.next
			for uint(i) < uint(len(keys)) {
				if k = flipped(keys[i], flip); !yield(k, values[i]) {
					borrowed.giveBack()
					return
				}
				if i += int(d); t.Version() != version {
					break
				}
			}
			r.gave(k, i)
		}
		borrowed.giveBack()
	}
}

// borrowReader returns a reader with buffers, or nil if a loop will need none.
func (m *Map[K, V]) borrowReader() *reader[K, V] {
	if m.schema == nil || m.readsInPlace() {
		return nil
	}
	if r, ok := m.schema.readers.Get().(*reader[K, V]); ok {
		return r
	}
	return new(reader[K, V])
}

func (r *reader[K, V]) giveBack() {
	if r == nil || cap(r.encoded) > maxPooledBytes {
		return
	}
	// A pooled reader must keep nothing alive.
	schema := r.span.m.schema
	r.dropBatch()
	if schema.keys.kind == node.Slotted {
		clear(r.keys[:cap(r.keys)])
	}
	var none K
	r.span, r.tree, r.last = Span[K, V]{}, nil, none
	schema.readers.Put(r)
}
