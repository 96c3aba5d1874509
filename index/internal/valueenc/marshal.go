package valueenc

import (
	"encoding"
	"errors"
	"fmt"
	"reflect"

	"github.com/fpbtree/fpbtree/index/internal/raw"
)

type marshaler interface {
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
}

// marshalingCodec returns a codec that calls the methods of V, whose type is t.
func marshalingCodec[V any](t reflect.Type) (Codec[V], error) {
	var codec Codec[V] = valueCodec[V]{isMap: t.Kind() == reflect.Map}
	receiver := reflect.PointerTo(t)
	if t.Kind() == reflect.Pointer {
		codec, receiver = pointerCodec[V]{target: t.Elem()}, t
	}
	if t.Kind() == reflect.Interface {
		return nil, errors.New("it is an interface, which leaves open the type to decode into")
	}
	if !receiver.Implements(reflect.TypeFor[marshaler]()) {
		return nil, errors.New("it holds pointers and lacks MarshalBinary or UnmarshalBinary")
	}
	return codec, checkNotInherited(receiver.Elem())
}

// valueCodec stores a V as what MarshalBinary returns.
type valueCodec[V any] struct{ isMap bool }

func (valueCodec[V]) Append(dst []byte, v V) ([]byte, error) {
	return appendMarshaled(dst, any(&v).(marshaler))
}

func (c valueCodec[V]) Decode(src []byte) (V, error) {
	var v V
	if c.isMap {
		// With a value receiver, UnmarshalBinary can only fill a map that exists.
		v = reflect.MakeMap(reflect.TypeFor[V]()).Interface().(V)
	}
	if err := unmarshal(any(&v).(marshaler), src); err != nil {
		var zero V
		return zero, err
	}
	return v, nil
}

// pointerCodec stores a nil V as no bytes, and any other as markPresent and
// then what MarshalBinary returns.
type pointerCodec[V any] struct{ target reflect.Type }

const markPresent = 1

func (pointerCodec[V]) Append(dst []byte, v V) ([]byte, error) {
	if *raw.Cast[*byte](&v) == nil {
		return dst, nil
	}
	out, err := appendMarshaled(append(dst, markPresent), any(v).(marshaler))
	if err != nil {
		return dst, err
	}
	return out, nil
}

func (c pointerCodec[V]) Decode(src []byte) (V, error) {
	var null V
	if len(src) == 0 {
		return null, nil
	}
	if src[0] != markPresent {
		return null, fmt.Errorf("a %T value cannot start with byte %#x", null, src[0])
	}
	v := reflect.New(c.target).Interface()
	if err := unmarshal(v.(marshaler), src[1:]); err != nil {
		return null, err
	}
	return v.(V), nil
}

func appendMarshaled(dst []byte, m marshaler) ([]byte, error) {
	data, err := m.MarshalBinary()
	if err != nil {
		return dst, fmt.Errorf("(%T).MarshalBinary: %w", m, err)
	}
	return append(dst, data...), nil
}

// unmarshal passes a copy: src may be read-only or about to be reused, and
// many UnmarshalBinary methods keep their argument although they should not.
func unmarshal(m marshaler, src []byte) error {
	if err := m.UnmarshalBinary(copyOf(src)); err != nil {
		return fmt.Errorf("(%T).UnmarshalBinary: %w", m, err)
	}
	return nil
}
