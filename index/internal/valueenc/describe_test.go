package valueenc

import (
	"math/big"
	"net/netip"
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestDescriptions(t *testing.T) {
	type row struct {
		ID    [2]byte `json:"id"`
		at    []*time.Time
		Inner struct{ Sums map[netip.Addr]big.Int }
		_     [0]func()
	}
	assert.Equal(t, "struct{ID [2]uint8; at []*time; Inner struct{Sums map[binary]gob}; _ [0]}", Describe(reflect.TypeOf(row{at: nil}), Style{Nameless: true}))
	assert.Equal(t, "map[binary(net/netip.Addr)]*gob(math/big.Rat)", Describe(reflect.TypeFor[map[netip.Addr]*big.Rat](), Style{}))
	assert.Equal(t, "binary", Describe(reflect.TypeFor[keeper](), Style{}))
	assert.Equal(t, "*struct{ID [2]uint8; at []*time; Inner struct; _ [0]}", Describe(reflect.TypeFor[*row](), Style{Outline: true}))

	type nest []nest
	assert.Equal(t, "map[interface][]recursive", Describe(reflect.TypeFor[map[any]nest](), Style{Outline: true}))
}

func TestDifferingField(t *testing.T) {
	for _, c := range []struct{ a, b, inA, inB string }{
		{"int", "int8", "", ""},
		{"struct{A int}", "string", "", ""},
		{"struct{}", "struct{A int}", "", "A"},
		{"struct{A int}", "struct{A int8}", "A", "A"},
		{"struct{A int}", "struct{AB int}", "A", "AB"},
		{"struct{A int}", "struct{A int; B int}", "", "B"},
		{"struct{A struct{}; B []struct{X int; Y int}}", "struct{A struct{}; B []struct{X int; Y uint}}", "B.Y", "B.Y"},
		{"struct{A map[struct{X int}]int}", "struct{A map[struct{X int}]bool}", "A", "A"},
		{"struct{A int}", "struct{A int}}};", "", ""},
	} {
		assert.Equal(t, c.inA, DifferingField(c.a, c.b), c)
		assert.Equal(t, c.inB, DifferingField(c.b, c.a), c)
	}
}
