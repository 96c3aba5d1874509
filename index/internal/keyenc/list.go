package keyenc

import (
	"reflect"

	"github.com/fpbtree/fpbtree/internal/mem"
)

// An array is its elements, one after another. A slice has a mark before each
// element and a lower one at its end, so it sorts before any that it begins:
//
//	[2]uint16{7, 8} → 00 07 00 08    []uint16{7, 8} → 01 00 07 01 00 08 00
const (
	markEnd     = 0
	markElement = 1
)

// sliceHeader is how Go lays out a slice of any type.
type sliceHeader struct {
	first            *byte
	length, capacity int
}

// cutTuple fills the zero array at first.
func cutTuple(src string, c *column, first *byte) (rest string, ok bool) {
	for i := range c.length {
		if src, ok = decodeColumns(src, c.target, mem.Add(first, i*c.stride)); !ok {
			return "", false
		}
	}
	return src, true
}

// cutList decodes a slice into fresh memory; an empty one is nil. It counts
// first, so it allocates once, and only for elements that src really holds.
func cutList(src string, c *column) (list sliceHeader, rest string, ok bool) {
	n, rest, ok := skipList(src, c)
	if !ok || n == 0 {
		return sliceHeader{}, rest, ok
	}
	list = sliceHeader{c.newElements(n), n, n}
	for i := range n {
		if src, ok = decodeColumns(src[1:], c.target, mem.Add(list.first, i*c.stride)); !ok {
			return sliceHeader{}, "", false
		}
	}
	return list, rest, true
}

// elementAllocator returns a function that allocates the zero elements of a
// slice of type t. The commonest avoid reflect, which would allocate twice.
func elementAllocator(t reflect.Type) func(n int) *byte {
	switch k, ok := kindOf(t.Elem()); {
	case ok && k == kindString:
		return allocateElements[string]
	case ok && (k == kindBool || k == kindUint || k == kindInt || k == kindFloat):
		size := int(t.Elem().Size())
		return func(n int) *byte { return allocateElements[uint64]((n*size + 7) / 8) }
	default:
		return func(n int) *byte { return (*byte)(reflect.MakeSlice(t, n, n).UnsafePointer()) }
	}
}

func allocateElements[T any](n int) *byte { return mem.Cast[byte](&make([]T, n)[0]) }
