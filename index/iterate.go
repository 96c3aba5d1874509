package index

import (
	"iter"
	"sync/atomic"
	"unsafe"

	"github.com/fpbtree/fpbtree/index/internal/engine"
	"github.com/fpbtree/fpbtree/internal/mem"
)

// All yields the entries in ascending order. The loop's body may call any
// method of the map: each step goes to the key that then follows the last one,
// with its current value.
func (s Span[K, V]) All() iter.Seq2[K, V] { return scan(s, &scanAll) }

// Backward is All in descending order.
func (s Span[K, V]) Backward() iter.Seq2[K, V] {
	return scan(s, &scanBackward)
}

// Keys yields the keys in ascending order, and decodes no value.
func (s Span[K, V]) Keys() iter.Seq[K] {
	return func(yield func(K) bool) {
		scan(s, &scanKeys)(func(k K, _ V) bool { return yield(k) })
	}
}

// Values yields the values in the order of their keys.
func (s Span[K, V]) Values() iter.Seq[V] {
	return func(yield func(V) bool) {
		scan(s, &scanValues)(func(_ K, v V) bool { return yield(v) })
	}
}

var (
	scanAll      = engine.Request{Name: "All", Direction: engine.Forward, Keys: true, Values: true}
	scanBackward = engine.Request{Name: "Backward", Direction: engine.Backward, Keys: true, Values: true}
	scanKeys     = engine.Request{Name: "Keys", Direction: engine.Forward, Keys: true}
	scanValues   = engine.Request{Name: "Values", Direction: engine.Forward, Values: true}
)

// scan has no defer, and calls yield in one place, so that it can be inlined with
// the loop's body into the caller.
//
// Where the compiler copies the closure and then cannot inline it, it inlines
// nothing into the copy either. So the inner loop is written with few helpers.
// It is a function, since a method also gets wrappers that add to the compile time.
func scan[K, V any](s Span[K, V], what *engine.Request) iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		var (
			l    engine.Loop
			last K
		)
		l.Bounds, l.Request = s.bounds, what
		l.Open(s.m.reader())
	batches:
		for l.Len > 0 {
			keys, values, version := unsafe.Pointer(l.Keys), unsafe.Pointer(l.Values), l.VersionAddress
			i, length, advance := uint64(l.Next), uint64(l.Len), l.Advance
			keyStride, valueStride, flip, magnitude := uint64(l.KeyStride), uint64(l.ValueStride), l.Flip, l.Magnitude
			for {
				k := *(*K)(unsafe.Add(keys, i*keyStride))
				switch unsafe.Sizeof(k) { // flip and magnitude are 0 unless K is a number
				case 8:
					word := (*int64)(unsafe.Pointer(&k))
					*word ^= flip ^ *word>>63&magnitude
				case 4:
					word := (*int32)(unsafe.Pointer(&k))
					*word ^= int32(flip) ^ *word>>31&int32(magnitude)
				}
				if !yield(k, *(*V)(unsafe.Add(values, i*valueStride))) {
					break batches
				}
				// One test finds both the batch's end and a write: see Batch.Advance.
				i += atomic.LoadUint64(version) + advance
				if i >= length {
					last = k
					break
				}
			}
			if l.IsLast && atomic.LoadUint64(version) == l.Version {
				break
			}
			l.Continue(i, (*mem.Key)(unsafe.Pointer(&last)))
		}
		l.Close()
	}
}
