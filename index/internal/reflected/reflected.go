// Package reflected converts between addresses and reflect values.
package reflected

import (
	"reflect"
	"unsafe"
)

// At returns the variable of type t at p. If p may point into a stack, the
// result must not be kept or reach a method of t: use [Copy] for that.
func At(t reflect.Type, p *byte) reflect.Value { return reflect.NewAt(t, unsafe.Pointer(p)).Elem() }

// Copy returns a new variable on the heap that holds the t at p.
func Copy(t reflect.Type, p *byte) reflect.Value {
	v := reflect.New(t).Elem()
	v.Set(At(t, p))
	return v
}

// Address returns the address of the variable v.
func Address(v reflect.Value) *byte { return (*byte)(v.Addr().UnsafePointer()) }

// Elements returns the address of a slice's first element.
func Elements(slice reflect.Value) *byte { return (*byte)(slice.UnsafePointer()) }
