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
	var codec Codec[V] = valueCodec[V]{}
	receiver := reflect.PointerTo(t)
	if t.Kind() == reflect.Pointer {
		codec, receiver = pointerCodec[V]{}, t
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
type valueCodec[V any] struct{}

func (valueCodec[V]) Append(dst []byte, v V) ([]byte, error) {
	return appendMarshaled(dst, any(&v).(marshaler))
}

func (valueCodec[V]) Decode(src []byte) (v V, err error) {
	m, err := unmarshal(reflect.TypeFor[V](), src)
	if err != nil {
		return v, err
	}
	return *any(m).(*V), nil
}

// pointerCodec stores a nil V as no bytes, and any other as markPresent and
// then what MarshalBinary returns.
type pointerCodec[V any] struct{}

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

func (pointerCodec[V]) Decode(src []byte) (V, error) {
	var null V
	if len(src) == 0 {
		return null, nil
	}
	if src[0] != markPresent {
		return null, fmt.Errorf("a %T value cannot start with byte %#x", null, src[0])
	}
	m, err := unmarshal(reflect.TypeFor[V]().Elem(), src[1:])
	if err != nil {
		return null, err
	}
	return m.(V), nil
}

func appendMarshaled(dst []byte, m marshaler) ([]byte, error) {
	data, err := m.MarshalBinary()
	if err != nil {
		return dst, fmt.Errorf("(%T).MarshalBinary: %w", m, err)
	}
	return append(dst, data...), nil
}

// unmarshal returns a pointer to a new t that it has filled from src.
func unmarshal(t reflect.Type, src []byte) (marshaler, error) {
	p := reflect.New(t)
	if t.Kind() == reflect.Map {
		// With a value receiver, UnmarshalBinary can only fill a map that exists.
		p.Elem().Set(reflect.MakeMap(t))
	}
	m := p.Interface().(marshaler)
	// src may be read-only or about to be reused, and many UnmarshalBinary
	// methods keep their argument although they should not.
	if err := m.UnmarshalBinary(copyOf(src)); err != nil {
		return nil, fmt.Errorf("(%T).UnmarshalBinary: %w", m, err)
	}
	return m, nil
}
