package index

import (
	"iter"
	"sync/atomic"
	"unsafe"

	"github.com/fpbtree/fpbtree/index/internal/engine"
	"github.com/fpbtree/fpbtree/index/internal/tree"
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
	scanAll      = engine.Scan{Name: "All", Direction: engine.Forward, Keys: true, Values: true}
	scanBackward = engine.Scan{Name: "Backward", Direction: engine.Backward, Keys: true, Values: true}
	scanKeys     = engine.Scan{Name: "Keys", Direction: engine.Forward, Keys: true}
	scanValues   = engine.Scan{Name: "Values", Direction: engine.Forward, Values: true}
)

// scan has no defer, and calls yield in one place, so that it can be inlined with
// the loop's body into the caller.
//
// Where the compiler copies the closure and then cannot inline it, it inlines
// nothing into the copy either. So the inner loop is written with few helpers.
// It is a function, since a method also gets wrappers that add to the compile time.
func scan[K, V any](s Span[K, V], what *engine.Scan) iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		var (
			l    engine.Loop
			last K
		)
		l.Bounds, l.Scan = s.bounds, what
		l.Open(s.m.reader())
	batches:
		for l.Len > 0 {
			keys, values, places, version := unsafe.Pointer(l.Keys), unsafe.Pointer(l.Values), unsafe.Pointer(l.Places), l.VersionAddress
			i, length, stride, flip := uint64(l.Next), uint64(l.Len), l.Stride, l.Flip
			for {
				var stored K
				if size := uint64(unsafe.Sizeof(stored)); (size == uint64(unsafe.Sizeof("")) || size == uint64(unsafe.Sizeof([]byte{}))) && keys == nil {
					text := l.LentKey(int(i)) // a string is laid out as the start of a slice
					stored = *(*K)(unsafe.Pointer(&text))
				} else {
					stored = *(*K)(unsafe.Add(keys, i*size))
				}
				k := stored
				switch unsafe.Sizeof(k) { // flip is 0 unless K is unsigned
				case 8:
					*(*int64)(unsafe.Pointer(&k)) ^= flip
				case 4:
					*(*int32)(unsafe.Pointer(&k)) ^= int32(flip)
				}
				var v *V
				switch size := uint64(unsafe.Sizeof(*v)); {
				case size < uint64(unsafe.Sizeof(v)): // too small to have a pointer, and so never in a box
					v = (*V)(unsafe.Add(values, i*size))
				case size <= engine.MaxBoxedValueBytes:
					v = (*V)(unsafe.Add(values, uint64(*(*tree.BoxIndex)(unsafe.Add(places, i*uint64(unsafe.Sizeof(tree.BoxIndex(0))))))*size))
				default:
					v = (*V)(unsafe.Pointer(l.Value(int(i), int(size))))
				}
				if !yield(k, *v) {
					break batches
				}
				// One test finds both the batch's end and a write: see Batch.Stride.
				if i += atomic.LoadUint64(version) + stride; i >= length {
					last = stored
					break
				}
			}
			if l.IsLast && atomic.LoadUint64(version) == l.Version {
				break
			}
			l.Continue(i, (*byte)(unsafe.Pointer(&last)))
		}
		l.Close()
	}
}
