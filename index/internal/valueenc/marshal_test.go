package valueenc

import (
	"math/big"
	"net/netip"
	"reflect"
	"testing"
	"unique"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// checkBorrows checks that Defined is stored as Base is, and returns the copy of v.
func checkBorrows[Defined, Base any](t *testing.T, v Defined, base Base) Defined {
	assert.Equal(t, Describe(reflect.TypeFor[Base](), Style{}), Describe(reflect.TypeFor[Defined](), Style{}))
	want, err := planned[Base](t).Append(nil, base)
	require.NoError(t, err)
	got, err := planned[Defined](t).Append(nil, v)
	require.NoError(t, err)
	assert.Equal(t, want, got)

	spilled, err := For[Defined]()
	require.NoError(t, err)
	encoded, err := spilled.Append(nil, v)
	require.NoError(t, err)
	decoded, err := spilled.Decode(encoded)
	require.NoError(t, err)
	return decoded
}

func TestDefinedTypesBorrowMethods(t *testing.T) {
	type (
		address  netip.Addr
		amount   big.Int
		fraction big.Float
	)
	for _, text := range []string{"192.0.2.1", "::1", "fe80::1%eth0"} {
		addr := netip.MustParseAddr(text)
		assert.Equal(t, text, netip.Addr(checkBorrows(t, address(addr), addr)).String())
	}
	n, f := big.NewInt(-1<<40), big.NewFloat(0.1)
	assert.Zero(t, n.Cmp((*big.Int)(checkBorrows(t, (*amount)(n), n))))
	assert.Zero(t, f.Cmp((*big.Float)(checkBorrows(t, (*fraction)(f), f))))
}

func TestHandlesNeedACodec(t *testing.T) {
	type symbol unique.Handle[string]
	_, err := For[struct{ Name unique.Handle[string] }]()
	require.ErrorContains(t, err, "field Name holds unique.Handle[string]")
	_, err = For[symbol]()
	require.ErrorContains(t, err, "it is a unique.Handle")
}
