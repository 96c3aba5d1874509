package index

import (
	"iter"
	"reflect"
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
			left int
		)
		kind := reflect.TypeFor[K]().Kind() // a constant once inlined, so integers pay nothing for floats
		l.Bounds, l.Request = s.bounds, what
		l.Open(s.m.reader())
	batches:
		for l.Len > 0 {
			// As few variables as can be, since the loop's body needs registers too.
			key, value := unsafe.Add(unsafe.Pointer(l.Keys), l.Next*l.KeyStride), unsafe.Add(unsafe.Pointer(l.Values), l.Next*l.ValueStride)
			keyStep, valueStep, mask := l.Step*l.KeyStride, l.Step*l.ValueStride, l.Flip|l.Magnitude
			version, end := l.VersionAddress, l.Version+uint64(l.Len)
			for {
				k := *(*K)(key)
				given := &k
				switch size := unsafe.Sizeof(k); { // mask is 0 unless K is a number
				case size == 8:
					word := *(*int64)(unsafe.Pointer(&k))
					if kind == reflect.Float64 {
						word ^= mask & (word >> 63)
					} else {
						word ^= mask
					}
					given = (*K)(unsafe.Pointer(&word))
				case size == 4:
					word := *(*int32)(unsafe.Pointer(&k))
					if kind == reflect.Float32 {
						word ^= int32(mask) & (word >> 31)
					} else {
						word ^= int32(mask)
					}
					given = (*K)(unsafe.Pointer(&word))
				case size > 32: // loads from the fresh copy of so wide a key would stall
					given = (*K)(key)
				}
				if !yield(*given, *(*V)(value)) {
					break batches
				}
				// A write adds more to the version than any batch is long, so one test finds it and the batch's end.
				end--
				if end <= atomic.LoadUint64(version) {
					last, left = k, int(end-l.Version)
					break
				}
				key, value = unsafe.Add(key, keyStep), unsafe.Add(value, valueStep)
			}
			if l.IsLast && atomic.LoadUint64(version) == l.Version {
				break
			}
			l.Continue(left, (*mem.Key)(unsafe.Pointer(&last)))
		}
		l.Close()
	}
}
