package index

import (
	"iter"
	"math"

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

// walk has no defer, so that it can be inlined, with the loop's body, into the
// caller. A panic only keeps the reader from being reused.
func (s Span[K, V]) walk(name string, d tree.Direction, p parts) iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		s := s // the sequence may be used again
		if s.m.route == direct && s.walkInPlace(d, yield) {
			return
		}
		r := borrowReader(s, name, d, p)
	batches:
		for r.fill(nil) {
			values, t, version := r.values[:len(r.keys)], r.tree, r.version
			r.given = len(values)
			for i, k := range r.keys {
				if !yield(k, values[i]) {
					break batches
				}
				if t.Version() != version {
					r.given = i + 1
					break
				}
			}
		}
		r.giveBack()
	}
}

// walkInPlace is walk with no copying, for plain maps that nothing can spill or
// lock. If the loop's body writes, it narrows the span to what remains, and
// reports that it has not finished.
func (s *Span[K, V]) walkInPlace(d tree.Direction, yield func(K, V) bool) (finished bool) {
	t, coder := &s.m.core.Tree, &s.m.schema.keys
	from, end := s.ends(d)
	var scan tree.Scan
	t.Start(&scan, from, d)
	for version := t.Version(); ; {
		slice := t.Next(&scan, end, math.MaxInt16)
		if slice.Len() == 0 {
			return true
		}
		var last int64
		if raw.Size[K]() == 8 {
			last, finished = yieldWords(coder, t, tree.Words[int64](&slice), &slice, d, yield)
		} else {
			last, finished = yieldWords(coder, t, tree.Words[int32](&slice), &slice, d, yield)
		}
		if finished || t.Version() != version {
			*from = tree.Gap{Key: node.Key{Word: last}, After: d == tree.Forward, Set: true}
			return finished
		}
	}
}

// yieldWords yields a slice's entries until the tree changes, and returns the last word.
func yieldWords[K, V any, W int32 | int64](
	c *keyCoder[K], t *tree.Tree, words []W, s *tree.Slice, d tree.Direction, yield func(K, V) bool,
) (last int64, stopped bool) {
	values := raw.Slice[V](s.Entry(0).Payload, len(words))
	flip, magnitude, version := W(c.flip), W(c.magnitude), t.Version()
	var word W
	for i := (len(words) - 1) * (1 - int(d)) / 2; uint(i) < uint(len(words)); i += int(d) {
		word = words[i]
		if !yield(fromWord[K](word, flip, magnitude), values[i]) {
			return 0, true
		}
		if t.Version() != version {
			break
		}
	}
	return int64(word), false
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
