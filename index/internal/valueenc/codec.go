// Package valueenc turns values into bytes, for maps that have a memory budget
// and no ValueCodec.
package valueenc

import (
	"fmt"
	"reflect"

	"github.com/fpbtree/fpbtree/index/internal/raw"
)

// A Codec converts between a T and its bytes. Decode must not keep src.
type Codec[T any] interface {
	Append(dst []byte, v T) ([]byte, error)
	Decode(src []byte) (T, error)
}

// For returns the built-in codec for V, or says why there is none. A value that
// can be stored as its own bytes is, whatever methods it has.
func For[V any]() (Codec[V], error) {
	t := reflect.TypeFor[V]()
	switch {
	case PointerFree(t):
		return fixedCodec[V]{}, nil
	case t.Kind() == reflect.String:
		return stringCodec[V]{}, nil
	case t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return bytesCodec[V]{}, nil
	}
	codec, err := marshalingCodec[V](t)
	if err != nil {
		return nil, fmt.Errorf("value type %v: %w, so Options.ValueCodec is needed", t, err)
	}
	return codec, nil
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

// fixedCodec stores a pointer-free V as it lies in memory.
type fixedCodec[V any] struct{}

func (fixedCodec[V]) Append(dst []byte, v V) ([]byte, error) {
	return append(dst, raw.Bytes(&v)...), nil
}

func (fixedCodec[V]) Decode(src []byte) (v V, err error) {
	dst := raw.Bytes(&v)
	if len(src) != len(dst) {
		return v, fmt.Errorf("a %v value has %d bytes, not %d", reflect.TypeFor[V](), len(dst), len(src))
	}
	copy(dst, src)
	return v, nil
}

// stringCodec stores a V whose underlying type is string.
type stringCodec[V any] struct{}

func (stringCodec[V]) Append(dst []byte, v V) ([]byte, error) {
	return append(dst, *raw.Cast[string](&v)...), nil
}

func (stringCodec[V]) Decode(src []byte) (v V, err error) {
	*raw.Cast[string](&v) = string(src)
	return v, nil
}

// bytesCodec stores a V that is a slice of bytes.
type bytesCodec[V any] struct{}

func (bytesCodec[V]) Append(dst []byte, v V) ([]byte, error) {
	return append(dst, *raw.Cast[[]byte](&v)...), nil
}

func (bytesCodec[V]) Decode(src []byte) (v V, err error) {
	*raw.Cast[[]byte](&v) = copyOf(src)
	return v, nil
}

// copyOf differs from bytes.Clone in never returning nil.
func copyOf(src []byte) []byte { return append([]byte{}, src...) }
