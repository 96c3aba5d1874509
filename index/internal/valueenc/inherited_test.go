package valueenc

import (
	"math/big"
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

type (
	// event would lose its Name to the methods of Time.
	event struct {
		time.Time
		Name string
	}
	genericEvent[T any] struct {
		keeper
		Extra T
	}

	halfDeclared struct{ keeper }
	declared     struct {
		keeper
		Flag byte
	}
	genericDeclared[T any] struct{ keeper }
)

func (halfDeclared) MarshalBinary() ([]byte, error) { return nil, nil }

func (d declared) MarshalBinary() ([]byte, error) { return append([]byte{d.Flag}, d.data...), nil }
func (d *declared) UnmarshalBinary(data []byte) error {
	d.Flag, d.data = data[0], data[1:]
	return nil
}

// These are no more than the inlined methods of keeper, like promoted ones.
func (g genericDeclared[T]) MarshalBinary() ([]byte, error) { return g.keeper.MarshalBinary() }
func (g *genericDeclared[T]) UnmarshalBinary(data []byte) error {
	return g.keeper.UnmarshalBinary(data)
}

func TestInheritedMethodsDropNoField(t *testing.T) {
	type with[T any] struct {
		Embedding T
		Name      string
	}
	inner, launch := keeper{[]byte("abc")}, event{time.Unix(5, 6).UTC(), "launch"}
	roundTrip(t, launch)
	roundTrip(t, &launch)
	roundTrip(t, with[event]{launch, "outer"})
	roundTrip(t, genericEvent[int]{inner, 7})
	roundTrip(t, &genericEvent[string]{inner, "extra"})
	roundTrip(t, halfDeclared{inner})
	roundTrip(t, struct{ *keeper }{})
	roundTrip(t, struct{ event }{launch})
	for _, v := range []any{
		struct{ keeper }{}, struct{ *keeper }{}, struct{ marshaler }{}, struct{ declared }{},
		struct{ genericDeclared[int] }{}, struct{ *big.Int }{},
	} {
		methods, _ := marshalingOf(reflect.TypeOf(v))
		assert.Nil(t, methods, "%T", v)
	}
}

func TestDeclaredMethodsOverrideInheritedOnes(t *testing.T) {
	inner := keeper{[]byte("abc")}
	roundTrip(t, declared{inner, 7})
	roundTrip(t, &declared{inner, 7})
	roundTrip(t, genericDeclared[int]{inner})
	roundTrip(t, &genericDeclared[*string]{inner})
}
