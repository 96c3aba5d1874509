// Package mem lets code without type parameters work on Go values by address.
// Nothing here checks a type: the caller has done that once, by reflection.
package mem

import (
	"reflect"
	"unsafe"
)

// Size returns the size of a T. It is a constant in each instantiation, so
// branches on it cost nothing.
func Size[T any]() int {
	var v T
	return int(unsafe.Sizeof(v))
}

// Cast views *p as a T.
func Cast[T, S any](p *S) *T { return (*T)(unsafe.Pointer(p)) }

// Signed returns the bits of a numeric key of 1, 2, 4 or 8 bytes as a signed integer.
func Signed(p *Key, size int) int64 {
	switch size {
	case 8:
		return *(*int64)(unsafe.Pointer(p))
	case 4:
		return int64(*(*int32)(unsafe.Pointer(p)))
	case 2:
		return int64(*(*int16)(unsafe.Pointer(p)))
	}
	return int64(int8(*p))
}

// SetSigned is the inverse of Signed.
func SetSigned(p *Key, size int, bits int64) {
	switch size {
	case 8:
		*(*int64)(unsafe.Pointer(p)) = bits
	case 4:
		*(*int32)(unsafe.Pointer(p)) = int32(bits)
	case 2:
		*(*int16)(unsafe.Pointer(p)) = int16(bits)
	default:
		*p = Key(bits)
	}
}

// New allocates a zero value of type t and returns its address.
func New(t reflect.Type) *byte { return (*byte)(reflect.New(t).UnsafePointer()) }

// First returns the address of a slice's array, which is nil for a nil slice.
func First[T any](s []T) *byte { return (*byte)(unsafe.Pointer(unsafe.SliceData(s))) }

// DynamicType returns a number that no other dynamic type of the interface at p has.
func DynamicType[Interface any](p *Interface) uintptr { return *(*uintptr)(unsafe.Pointer(p)) }

// Add returns the address offset bytes after p, in the same object.
func Add[P ~byte](p *P, offset int) *P { return (*P)(unsafe.Add(unsafe.Pointer(p), offset)) }

// Slice views the memory at p as n values of type T.
func Slice[T any, P ~byte](p *P, n int) []T { return unsafe.Slice((*T)(unsafe.Pointer(p)), n) }

// Bytes views the pointer-free *p as its bytes.
func Bytes[T any](p *T) []byte { return unsafe.Slice((*byte)(unsafe.Pointer(p)), unsafe.Sizeof(*p)) }

// StringBytes views s as bytes, which must not be written.
func StringBytes(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

// StringData returns the address of a string's bytes, which must not be written.
func StringData(s string) *byte { return unsafe.StringData(s) }

// StringHeader is the layout of a string. Making one needs no bounds check.
type StringHeader struct {
	Data *byte
	Len  int
}

// String views b as a string; b must not change while the string is in use.
func String(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// StackAddress returns an address in the calling goroutine's stack, which
// tells goroutines apart without asking the runtime.
func StackAddress() uintptr {
	var local byte
	return uintptr(unsafe.Pointer(&local))
}
