package valueenc

import (
	"encoding"
	"fmt"
	"math/big"
	"net/netip"
	"reflect"
	"time"

	"github.com/fpbtree/fpbtree/index/internal/method"
	"github.com/fpbtree/fpbtree/internal/fault"
	"github.com/fpbtree/fpbtree/internal/mem"
)

// A marshaling is a pair of methods by which a type encodes itself.
type marshaling struct {
	name                   string // in a type's description
	pair                   reflect.Type
	encodeName, decodeName string
	lookups                []method.Lookup
	encode                 func(receiver any) ([]byte, error)
	decode                 func(receiver any, src []byte) error
}

type marshaler interface {
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
}

// gobMarshaler spares programs the import of encoding/gob.
type gobMarshaler interface {
	GobEncode() ([]byte, error)
	GobDecode([]byte) error
}

// marshalings is in order of preference.
var marshalings = []*marshaling{{
	name: "binary", pair: reflect.TypeFor[marshaler](),
	encodeName: "MarshalBinary", decodeName: "UnmarshalBinary",
	lookups: []method.Lookup{
		func(t reflect.Type) (reflect.Method, bool) { return t.MethodByName("MarshalBinary") },
		func(t reflect.Type) (reflect.Method, bool) { return t.MethodByName("UnmarshalBinary") },
	},
	encode: func(receiver any) ([]byte, error) { return receiver.(marshaler).MarshalBinary() },
	decode: func(receiver any, src []byte) error { return receiver.(marshaler).UnmarshalBinary(src) },
}, {
	name: "gob", pair: reflect.TypeFor[gobMarshaler](),
	encodeName: "GobEncode", decodeName: "GobDecode",
	lookups: []method.Lookup{
		func(t reflect.Type) (reflect.Method, bool) { return t.MethodByName("GobEncode") },
		func(t reflect.Type) (reflect.Method, bool) { return t.MethodByName("GobDecode") },
	},
	encode: func(receiver any) ([]byte, error) { return receiver.(gobMarshaler).GobEncode() },
	decode: func(receiver any, src []byte) error { return receiver.(gobMarshaler).GobDecode(src) },
}}

// lenders are types whose fields cannot be stored: an address is told by the
// identity of a pointer, and a number's digits have the processor's word size.
// A type defined from one has those fields but no methods, so it borrows them.
var lenders = []reflect.Type{reflect.TypeFor[netip.Addr](), reflect.TypeFor[big.Int](), reflect.TypeFor[big.Float]()}

// marshalingOf returns the methods that encode a t, and the type that has them:
// t, or the one that it is defined from. It returns nil if there are none to use.
func marshalingOf(t reflect.Type) (methods *marshaling, receiver reflect.Type) {
	if t == reflect.TypeFor[time.Time]() {
		return nil, nil
	}
	for _, methods := range marshalings {
		if reflect.PointerTo(t).Implements(methods.pair) && !method.InheritsAny(t, methods.lookups) {
			return methods, t
		}
	}
	for _, lender := range lenders {
		if t != lender && definedFrom(t, lender) {
			return marshalingOf(lender)
		}
	}
	return nil, nil
}

// CallsMethods reports whether decoding a t, which is plain data, calls a method of it or of one of its parts.
func CallsMethods(t reflect.Type) bool {
	if methods, _ := marshalingOf(t); methods != nil || isTime(t) {
		return methods != nil
	}
	switch t.Kind() {
	case reflect.Map:
		return CallsMethods(t.Key()) || CallsMethods(t.Elem())
	case reflect.Pointer, reflect.Slice:
		return CallsMethods(t.Elem())
	case reflect.Array:
		return t.Len() > 0 && CallsMethods(t.Elem())
	case reflect.Struct:
		for i := range t.NumField() {
			if t.Field(i).Name != "_" && CallsMethods(t.Field(i).Type) {
				return true
			}
		}
	}
	return false
}

// definedFrom reports whether t is base, a struct with unexported fields, or is
// defined from it. No other struct converts to such a one.
func definedFrom(t, base reflect.Type) bool {
	return t.Kind() == reflect.Struct && t.ConvertibleTo(base)
}

// marshaled stores a value as what its own method returns.
type marshaled struct {
	t       reflect.Type
	methods *marshaling
	// onHeap lets the methods have the value itself, which may hold a lock or a
	// pointer to itself. Otherwise they get a copy.
	onHeap bool
	// nested means that t is an index.Map.
	nested bool
}

func newMarshaled(t reflect.Type, methods *marshaling, onHeap bool) marshaled {
	return marshaled{t, methods, onHeap, IsNestedMap(t)}
}

func (e marshaled) receiver(v *byte) reflect.Value {
	if e.onHeap {
		return mem.ValueAt(e.t, v)
	}
	return mem.ValueCopy(e.t, v)
}

func (e marshaled) Append(dst []byte, v *byte) ([]byte, error) {
	data, err := e.methods.encode(e.receiver(v).Addr().Interface())
	if err != nil {
		return dst, fmt.Errorf("(*%v).%s: %w", e.t, e.methods.encodeName, fault.Brief(err))
	}
	return append(dst, data...), nil
}

func (e marshaled) Decode(src []byte, v *byte) error {
	receiver := e.receiver(v)
	if e.t.Kind() == reflect.Map {
		// With a value receiver, the method can only fill a map that exists.
		receiver.Set(reflect.MakeMap(e.t))
	}
	// src may be read-only or about to be reused, and many of these methods keep
	// their argument although they should not.
	if err := e.methods.decode(receiver.Addr().Interface(), copyOf(src)); err != nil {
		return fmt.Errorf("(*%v).%s: %w", e.t, e.methods.decodeName, fault.Brief(err))
	}
	if !e.onHeap {
		mem.ValueAt(e.t, v).Set(receiver)
	}
	return nil
}
