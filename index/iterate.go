package index

import (
	"iter"

	"github.com/fpbtree/fpbtree/index/internal/engine"
	"github.com/fpbtree/fpbtree/index/internal/raw"
)

// All yields the entries in ascending order. The loop's body may call any
// method of the map: each step goes to the key that then follows the last one,
// with its current value.
func (s Span[K, V]) All() iter.Seq2[K, V] { return s.scan(&scanAll) }

// Backward is All in descending order.
func (s Span[K, V]) Backward() iter.Seq2[K, V] {
	return s.scan(&scanBackward)
}

// Keys yields the keys in ascending order, and decodes no value.
func (s Span[K, V]) Keys() iter.Seq[K] {
	return func(yield func(K) bool) {
		s.scan(&scanKeys)(func(k K, _ V) bool { return yield(k) })
	}
}

// Values yields the values in the order of their keys.
func (s Span[K, V]) Values() iter.Seq[V] {
	return func(yield func(V) bool) {
		s.scan(&scanValues)(func(_ K, v V) bool { return yield(v) })
	}
}

var (
	scanAll      = engine.Scan{Name: "All", Direction: engine.Forward, Keys: true, Values: true}
	scanBackward = engine.Scan{Name: "Backward", Direction: engine.Backward, Keys: true, Values: true}
	scanKeys     = engine.Scan{Name: "Keys", Direction: engine.Forward, Keys: true}
	scanValues   = engine.Scan{Name: "Values", Direction: engine.Forward, Values: true}
)

// scan has no defer, and calls yield in one place, so that it can be inlined with
// the loop's body into the caller. A panic only keeps the reader's memory from reuse.
func (s Span[K, V]) scan(what *engine.Scan) iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		var (
			r    engine.Reader
			last K
		)
		r.Bounds, r.Scan = s.bounds, *what
		for r.Fill(s.m.e.ForReading(types[K, V]{}), raw.Cast[byte](&last), nil) {
			for i, step := r.Next, r.Step; ; {
				var scratch K
				k := flipped(*raw.Cast[K](r.Key(i, raw.Size[K](), raw.Cast[byte](&scratch))), r.Flip)
				if !yield(k, *raw.Cast[V](r.Value(i, raw.Size[V]()))) {
					r.Release()
					return
				}
				if i += step; uint(i) >= uint(r.Len) || r.Stale() {
					r.Next, last = i, k
					break
				}
			}
		}
		r.Release()
	}
}

// flipped undoes the flip of an unsigned integer's word. With no flip, k may be any key.
func flipped[K any](k K, flip int64) K {
	if flip != 0 {
		if raw.Size[K]() == 8 {
			*raw.Cast[int64](&k) ^= flip
		} else if raw.Size[K]() == 4 {
			*raw.Cast[int32](&k) ^= int32(flip)
		}
	}
	return k
}
