package index

import (
	"iter"

	"github.com/fpbtree/fpbtree/index/internal/raw"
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
		w := walker[K, V]{span: s, name: name, direction: d, parts: p}
		for keys, values := w.next(); len(keys) > 0; keys, values = w.next() {
			t, version := w.tree, w.version
			values, w.given = values[:len(keys)], len(keys)
			for i, k := range keys {
				if !yield(k, values[i]) {
					w.finish()
					return
				}
				if t.Version() != version {
					w.given = i + 1
					break
				}
			}
		}
		w.finish()
	}
}

// walker gives a loop its batches. Setting up a reader would cost a short scan
// more than its entries do, so an ascending loop over a map that nothing can
// spill or lock reads the values in place, until its body first writes.
type walker[K, V any] struct {
	span      Span[K, V]
	name      string
	direction tree.Direction
	parts     parts

	tree    *tree.Tree
	version uint64
	given   int // of the last batch
	reader  *reader[K, V]
	scan    tree.Scan
	keys    [4 * firstBatch]int64 // room for as many plain keys
}

func (w *walker[K, V]) next() ([]K, []V) {
	if m := w.span.m; w.reader == nil && w.direction == tree.Forward && m.route == direct {
		if w.tree == nil {
			w.tree, w.version = &m.core.Tree, m.core.Version()
			w.tree.Start(&w.scan, &w.span.lo, tree.Forward)
			return w.inPlace(firstBatch)
		}
		if w.tree.Version() == w.version {
			return w.inPlace(len(w.keys))
		}
	}
	if w.reader == nil {
		if w.given > 0 {
			last := w.span.m.schema.keys.word(w.plainKeys(w.given)[w.given-1])
			w.span.lo = tree.Gap{Key: node.Key{Word: last}, After: true, Set: true}
		}
		w.reader, w.given = borrowReader(w.span, w.name, w.direction, w.parts), 0
	}
	r := w.reader
	r.given = w.given
	r.fill(nil)
	w.tree, w.version = r.tree, r.version
	return r.keys, r.values
}

func (w *walker[K, V]) plainKeys(n int) []K { return raw.Slice[K](raw.Cast[byte](&w.keys), n) }

func (w *walker[K, V]) inPlace(most int) ([]K, []V) {
	s := w.tree.Next(&w.scan, &w.span.hi, most)
	if s.Len() == 0 {
		return nil, nil
	}
	keys := w.plainKeys(s.Len())
	w.span.m.schema.keys.decodeWords(keys, &s)
	return keys, raw.Slice[V](s.Entry(0).Payload, len(keys))
}

func (w *walker[K, V]) finish() {
	if w.reader != nil {
		w.reader.giveBack()
	}
}

func borrowReader[K, V any](s Span[K, V], name string, d tree.Direction, p parts) (r *reader[K, V]) {
	if s.m.schema != nil {
		r, _ = s.m.schema.readers.Get().(*reader[K, V])
	}
	if r == nil {
		r = new(reader[K, V])
	}
	r.span, r.name, r.parts = s, name, p
	from, _ := r.span.ends(d)
	r.start(*from, d)
	return r
}

func (r *reader[K, V]) giveBack() {
	schema := r.span.m.schema
	if schema == nil || cap(r.encoded) > maxPooledBytes {
		return
	}
	// A pooled reader must keep nothing alive.
	if r.dropBatch(); schema.keys.kind == node.Slotted {
		clear(r.keys[:cap(r.keys)])
	}
	r.span, r.tree = Span[K, V]{}, nil
	schema.readers.Put(r)
}
