package mem

import (
	"reflect"
	"unsafe"
)

// Memory is the little that needs a type parameter. Of implements it.
type Memory interface {
	reflectType() reflect.Type
	allocate(count int) *byte
	move(dst, src *byte, count int)
	clear(p *byte, count int)
	copyOne(dst, src *byte)
	gather(dst, src *byte, stride, count int)
}

// Of is the Memory of T.
type Of[T any] struct{}

func (Of[T]) reflectType() reflect.Type { return reflect.TypeOf((*T)(nil)).Elem() }

func (Of[T]) allocate(count int) *byte {
	return (*byte)(unsafe.Pointer(unsafe.SliceData(make([]T, count))))
}

func (Of[T]) move(dst, src *byte, count int) {
	copy(unsafe.Slice((*T)(unsafe.Pointer(dst)), count), unsafe.Slice((*T)(unsafe.Pointer(src)), count))
}

func (Of[T]) clear(p *byte, count int) { clear(unsafe.Slice((*T)(unsafe.Pointer(p)), count)) }

func (Of[T]) copyOne(dst, src *byte) { *(*T)(unsafe.Pointer(dst)) = *(*T)(unsafe.Pointer(src)) }

func (Of[T]) gather(dst, src *byte, stride, count int) {
	values := unsafe.Slice((*T)(unsafe.Pointer(dst)), count)
	for i := range values {
		values[i] = *(*T)(unsafe.Add(unsafe.Pointer(src), i*stride))
	}
}

// Type allocates, copies and clears the values of one Go type, in a way that the
// collector can follow. No method keeps an address that it is given.
type Type struct {
	Size        int
	HasPointers bool
	Reflect     reflect.Type
	memory      Memory
}

// NewType returns the Type of a Memory.
func NewType(m Memory) *Type {
	t := m.reflectType()
	return &Type{Size: int(t.Size()), HasPointers: !PointerFree(t), Reflect: t, memory: m}
}

// PointerType is the Type of any pointer.
var PointerType = NewType(Of[*byte]{})

// Allocate returns the first of count new zero values.
func (t *Type) Allocate(count int) *byte { return t.memory.allocate(count) }

// At returns the address of value i of an array.
func (t *Type) At(array *byte, i int) *byte {
	return (*byte)(unsafe.Add(unsafe.Pointer(array), i*t.Size))
}

// Copy is Move of one value. The commonest kind needs no call.
func (t *Type) Copy(dst, src *byte) {
	if t.Size == 8 && !t.HasPointers {
		*(*[8]byte)(unsafe.Pointer(dst)) = *(*[8]byte)(unsafe.Pointer(src))
	} else {
		t.memory.copyOne(Lend(dst), Lend(src))
	}
}

// Move copies count values, which may overlap.
func (t *Type) Move(dst, src *byte, count int) {
	if t.HasPointers {
		t.memory.move(Lend(dst), Lend(src), count)
	} else {
		copy(unsafe.Slice(dst, count*t.Size), unsafe.Slice(src, count*t.Size))
	}
}

// Gather copies count values that lie stride bytes apart into an array.
func (t *Type) Gather(dst, src *byte, stride, count int) {
	if stride == t.Size {
		t.Move(dst, src, count)
	} else {
		t.memory.gather(Lend(dst), Lend(src), stride, count)
	}
}

// IfPointers returns t if its values have pointers, and else nil.
func (t *Type) IfPointers() *Type {
	if t.HasPointers {
		return t
	}
	return nil
}

// Clear zeroes count values.
func (t *Type) Clear(p *byte, count int) {
	if t.HasPointers {
		t.memory.clear(Lend(p), count)
	} else {
		clear(unsafe.Slice(p, count*t.Size))
	}
}

// Clone returns a copy of a value on the heap.
func (t *Type) Clone(p *byte) *byte {
	clone := t.Allocate(1)
	t.Copy(clone, p)
	return clone
}

var (
	neverTrue bool
	escaped   unsafe.Pointer //nolint:unused // only escape analysis reads it
)

// Lend returns p, for an indirect call that will not keep it. The compiler would
// otherwise move *p to the heap. Whatever *p points to still goes there, so the
// callee may keep a copy of *p.
//
// While the address is an integer the stack must not move, so no call may be added here.
//
//go:nosplit
//go:nocheckptr
func Lend(p *byte) *byte {
	if neverTrue {
		escaped = *(*unsafe.Pointer)(unsafe.Pointer(p))
	}
	address := uintptr(unsafe.Pointer(p))
	return *(**byte)(unsafe.Pointer(&address))
}

// LendBytes is Lend of a slice's array.
//
//go:nosplit
//go:nocheckptr
func LendBytes(b []byte) []byte {
	header := *(*[3]uintptr)(unsafe.Pointer(&b))
	return *(*[]byte)(unsafe.Pointer(&header))
}

// PointerFree reports whether a value of type t holds nothing that the garbage
// collector must see.
func PointerFree(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return t.Len() == 0 || PointerFree(t.Elem())
	case reflect.Struct:
		for i := range t.NumField() {
			if !PointerFree(t.Field(i).Type) {
				return false
			}
		}
		return true
	case reflect.Chan, reflect.Func, reflect.Interface, reflect.Map, reflect.Pointer,
		reflect.Slice, reflect.String, reflect.UnsafePointer:
		return false
	default:
		return true
	}
}
