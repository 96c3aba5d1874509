package index

import (
	"iter"
	"sync/atomic"
	"unsafe"

	"github.com/fpbtree/fpbtree/index/internal/engine"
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
// the loop's body into the caller. A panic only keeps the reader's memory from reuse.
//
// Where the compiler copies the closure and then cannot inline it, it inlines
// nothing into the copy either. So the inner loop is written with few helpers.
// It is no method, since each of those is compiled three times.
func scan[K, V any](s Span[K, V], what *engine.Scan) iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		var (
			lone engine.Batch
			r    *engine.Reader // nil while lone is all that there is to read
			last K
		)
		// The address of s itself would move it to the heap wherever the closure is not inlined.
		b, e, bounds := &lone, s.m.e.ForReading(types[K, V]{}), s.bounds
		if !e.ViewLoneLeaf(b, &bounds, what.Direction) {
			var reader engine.Reader
			reader.Bounds, reader.Scan = bounds, *what
			r, b = &reader, &reader.Batch
		} else if b.Len == 0 {
			return
		}
	batches:
		for r == nil || r.Fill(e, (*byte)(unsafe.Pointer(&last)), nil) {
			keys, flip, values := unsafe.Pointer(b.Keys), b.Flip, unsafe.Pointer(b.Values)
			i, step, length := b.Next, b.Step, uint(b.Len)
			var k K
			for current, version := b.VersionAddress, b.Version; ; {
				switch size := int(unsafe.Sizeof(k)); {
				case size == int(unsafe.Sizeof("")) && keys == nil:
					text := b.LentKey(i)
					k = *(*K)(unsafe.Pointer(&text))
				case size == 8: // any key but an unsigned integer has no flip
					word := *(*int64)(unsafe.Add(keys, i*size)) ^ flip
					k = *(*K)(unsafe.Pointer(&word))
				case size == 4:
					word := *(*int32)(unsafe.Add(keys, i*size)) ^ int32(flip)
					k = *(*K)(unsafe.Pointer(&word))
				default:
					k = *(*K)(unsafe.Add(keys, i*size))
				}
				var v *V
				if values != nil {
					v = (*V)(unsafe.Add(values, i*int(unsafe.Sizeof(*v))))
				} else {
					v = (*V)(unsafe.Pointer(b.BoxedValue(i, int(unsafe.Sizeof(*v)))))
				}
				if !yield(k, *v) {
					break batches
				}
				if i += step; uint(i) >= length {
					break
				}
				if atomic.LoadUint64(current) != version {
					break
				}
			}
			if b.Next, last = i, k; r == nil {
				if atomic.LoadUint64(b.VersionAddress) == b.Version {
					return
				}
				r = e.ReaderAfter(&bounds, what, (*byte)(unsafe.Pointer(&last)))
				b = &r.Batch
			}
		}
		if r != nil {
			r.Release()
		}
	}
}
