package valueenc

import (
	"reflect"

	"github.com/fpbtree/fpbtree/internal/mem"
)

// A Codec converts between a T and its bytes. Decode must not keep src.
type Codec[T any] interface {
	Append(dst []byte, v T) ([]byte, error)
	Decode(src []byte) (T, error)
}

// For returns [ForType]'s encoding of V as a codec.
func For[V any]() (Codec[V], error) {
	encoding, err := ForType(reflect.TypeFor[V]())
	if err != nil {
		return nil, err
	}
	return encodingCodec[V]{encoding}, nil
}

type encodingCodec[V any] struct{ encoding Encoding }

func (c encodingCodec[V]) Append(dst []byte, v V) ([]byte, error) {
	return c.encoding.Append(dst, mem.Cast[byte](&v))
}

func (c encodingCodec[V]) Decode(src []byte) (v V, err error) {
	err = c.encoding.Decode(src, mem.Cast[byte](&v))
	return v, err
}

// FromCodec returns a user's codec as an Encoding, and nil for a nil codec.
func FromCodec[T any](codec Codec[T]) Encoding {
	if codec == nil {
		return nil
	}
	return codecEncoding[T]{codec}
}

type codecEncoding[T any] struct{ codec Codec[T] }

func (e codecEncoding[T]) Append(dst []byte, v *byte) ([]byte, error) {
	return e.codec.Append(dst, *mem.Cast[T](v))
}

func (e codecEncoding[T]) Decode(src []byte, v *byte) (err error) {
	*mem.Cast[T](v), err = e.codec.Decode(src)
	return err
}
