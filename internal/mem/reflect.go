package mem

import (
	"fmt"
	"reflect"
	"strings"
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

// Layout describes how a pointer-free type lies in memory, as in "16{A int32 at 0; B int64 at 8}".
func Layout(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), Layout(t.Elem()))
	case reflect.Struct:
		fields := make([]string, t.NumField())
		for i := range fields {
			fields[i] = fmt.Sprintf("%s %s at %d", t.Field(i).Name, Layout(t.Field(i).Type), t.Field(i).Offset)
		}
		return fmt.Sprintf("%d{%s}", t.Size(), strings.Join(fields, "; "))
	case reflect.Int, reflect.Uint, reflect.Uintptr:
		return fmt.Sprint(t.Kind(), t.Bits())
	default:
		return t.Kind().String()
	}
}
