package mem

import (
	"reflect"
	"unsafe"
)

// ValueAt returns the variable of type t at p. If p may point into a stack, the
// result must not be kept or reach a method of t: use [ValueCopy] for that.
func ValueAt(t reflect.Type, p *byte) reflect.Value {
	return reflect.NewAt(t, unsafe.Pointer(p)).Elem()
}

// ValueCopy returns a new variable on the heap that holds the t at p.
func ValueCopy(t reflect.Type, p *byte) reflect.Value {
	v := reflect.New(t).Elem()
	v.Set(ValueAt(t, p))
	return v
}

// AddressOf returns the address of the variable v.
func AddressOf(v reflect.Value) *byte { return (*byte)(v.Addr().UnsafePointer()) }

// Elements returns the address of a slice's first element.
func Elements(slice reflect.Value) *byte { return (*byte)(slice.UnsafePointer()) }
