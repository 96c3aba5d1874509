// Package numbered puts the map, pebble and bbolt behind one interface, in which an
// entry is known by its number, so that every answer can be checked without a model.
package numbered

import (
	"encoding/binary"
	"fmt"
	"unsafe"

	"github.com/fpbtree/fpbtree/benchmarks/internal/keygen"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
)

// Key lists the types of keys.
type Key interface{ uint64 | [16]byte }

// Value lists the types of values. Each is a whole number of words, with no pointers.
type Value interface{ uint64 | [104]byte | [184]byte }

// EntryBytes returns the size of a key and its value.
func EntryBytes[K Key, V Value]() int { return int(unsafe.Sizeof(*new(K)) + unsafe.Sizeof(*new(V))) }

// bytesOf views a key or a value in place, so that a timed call allocates nothing.
func bytesOf[T Key | Value](p *T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(p)), unsafe.Sizeof(*p))
}

// KeyAt returns the ith key in order.
func KeyAt[K Key](i int) (k K) {
	head := uint64(i)<<32 | keygen.Mix(uint64(i))>>32
	switch k := any(&k).(type) {
	case *uint64:
		*k = head
	case *[16]byte:
		binary.BigEndian.PutUint64(k[:], head)
		binary.BigEndian.PutUint64(k[8:], keygen.Mix(^uint64(i)))
	}
	return k
}

// peerKeyAt returns a K whose bytes sort as KeyAt's keys do.
func peerKeyAt[K Key](i int) (k K) {
	long := KeyAt[[16]byte](i)
	copy(bytesOf(&k), long[:])
	return k
}

// valueAt returns a version of the ith value. Every version starts with i.
func valueAt[V Value](i int, version uint64) (v V) {
	b, version := bytesOf(&v), keygen.Mix(version+uint64(i))
	for at := 0; at < len(b); at += 8 {
		binary.LittleEndian.PutUint64(b[at:], version*uint64(at+1))
	}
	binary.BigEndian.PutUint32(b, uint32(i))
	return v
}

// check reports a value that is not the ith entry's.
func check[V Value](i int, v []byte) error {
	if len(v) != int(unsafe.Sizeof(*new(V))) || binary.BigEndian.Uint32(v) != uint32(i) {
		return fmt.Errorf("%w: entry %d is missing, or has another's value", measure.ErrDisagree, i)
	}
	return nil
}
