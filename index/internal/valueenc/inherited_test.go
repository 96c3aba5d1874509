package valueenc

import (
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

func TestInheritedMethodsAreRefused(t *testing.T) {
	for i, err := range []error{
		refusal[event](),
		refusal[*event](),
		refusal[genericEvent[int]](),
		refusal[*genericEvent[string]](),
		refusal[halfDeclared](),
		refusal[struct{ keeper }](),
		refusal[struct{ *keeper }](),
		refusal[struct{ marshaler }](),
		refusal[struct{ event }](),
		refusal[struct{ declared }](),
		refusal[struct{ genericDeclared[int] }](),
	} {
		assert.ErrorContains(t, err, "only inherits", "case %d", i)
		assert.ErrorContains(t, err, "Options.ValueCodec is needed", "case %d", i)
	}
}

func TestDeclaredMethodsOverrideInheritedOnes(t *testing.T) {
	inner := keeper{[]byte("abc")}
	roundTrip(t, declared{inner, 7})
	roundTrip(t, &declared{inner, 7})
	roundTrip(t, genericDeclared[int]{inner})
	roundTrip(t, &genericDeclared[*string]{inner})
}
