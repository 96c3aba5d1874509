package valueenc

import (
	"encoding"
	"errors"
	"net/netip"
	"net/url"
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/fpbtree/fpbtree/internal/mem"
)

func codecFor[V any](t *testing.T) Codec[V] {
	t.Helper()
	codec, err := For[V]()
	require.NoError(t, err)
	return codec
}

// checkRoundTrip returns the encoding of v, having checked that it decodes to
// a value that does not depend on those bytes.
func checkRoundTrip[V any](t require.TestingT, codec Codec[V], v V) string {
	buffer, err := codec.Append([]byte("kept"), v)
	require.NoError(t, err)
	require.Equal(t, "kept", string(buffer[:4]))
	encoded := string(buffer[4:])
	decoded, err := codec.Decode(buffer[4:])
	require.NoError(t, err)
	clear(buffer)
	require.Equal(t, v, decoded)
	return encoded
}

func roundTrip[V any](t *testing.T, v V) string {
	t.Helper()
	return checkRoundTrip(t, codecFor[V](t), v)
}

func TestPointerFree(t *testing.T) {
	type record struct {
		A [2]struct{ B complex64 }
		C uintptr
	}
	for _, v := range []any{0, true, struct{}{}, record{}, [0]*int{}} {
		assert.True(t, mem.PointerFree(reflect.TypeOf(v)), "%T", v)
	}
	for _, v := range []any{"", []int{}, new(int), map[int]int{}, make(chan int), func() {}, [1]any{}, time.Time{}} {
		assert.False(t, mem.PointerFree(reflect.TypeOf(v)), "%T", v)
	}
}

func TestPlainValuesAreTheirBytes(t *testing.T) {
	type text string
	type blob []byte
	type record struct {
		A int8
		B uint64
		C [3]bool
	}
	texts, blobs, records := codecFor[text](t), codecFor[blob](t), codecFor[record](t)
	rapid.Check(t, func(t *rapid.T) {
		s := string(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes"))
		require.Equal(t, s, checkRoundTrip(t, texts, text(s)))
		require.Equal(t, s, checkRoundTrip(t, blobs, blob(s)))
		checkRoundTrip(t, records, rapid.Make[record]().Draw(t, "record"))
	})
	assert.Empty(t, roundTrip(t, struct{}{}))
	assert.Empty(t, roundTrip(t, []byte{}))
	assert.Len(t, roundTrip(t, [200_000]byte{199_999: 1}), 200_000)

	_, err := codecFor[uint32](t).Decode([]byte{1})
	assert.EqualError(t, err, "a uint32 value has 4 bytes, not 1")
}

var errEmpty = errors.New("empty")

// keeper holds on to the bytes that it is given.
type keeper struct{ data []byte }

func (k *keeper) MarshalBinary() ([]byte, error) { return k.data, nil }
func (k *keeper) UnmarshalBinary(data []byte) error {
	k.data = data
	return nil
}

// byteSet has value receivers, and refuses to be empty.
type byteSet map[byte]bool

func (s byteSet) MarshalBinary() (data []byte, err error) {
	for b := range s {
		data = append(data, b)
	}
	return data, s.check()
}

func (s byteSet) UnmarshalBinary(data []byte) error {
	for _, b := range data {
		s[b] = true
	}
	return s.check()
}

func (s byteSet) check() error {
	if len(s) == 0 {
		return errEmpty
	}
	return nil
}

func TestMarshalingValues(t *testing.T) {
	roundTrip(t, time.Unix(5, 6).UTC())
	roundTrip(t, netip.MustParseAddr("fe80::1%eth0"))
	roundTrip(t, url.URL{Scheme: "https", Host: "example.com"})
	roundTrip(t, keeper{[]byte("abc")})
	roundTrip(t, &keeper{[]byte("abc")})
	roundTrip(t, &keeper{[]byte{}})
	roundTrip(t, (*keeper)(nil))
	roundTrip(t, (*time.Time)(nil))
	roundTrip(t, byteSet{1: true, 2: true})
	roundTrip(t, &byteSet{1: true, 2: true})
}

func TestMarshalingErrorsAreReturned(t *testing.T) {
	_, err := codecFor[byteSet](t).Append(nil, nil)
	assert.ErrorIs(t, err, errEmpty)
	_, err = codecFor[byteSet](t).Decode([]byte{0})
	assert.ErrorIs(t, err, errEmpty)

	pointers := codecFor[*byteSet](t)
	dst, err := pointers.Append([]byte("kept"), &byteSet{})
	assert.ErrorIs(t, err, errEmpty)
	assert.Equal(t, "kept", string(dst))
	_, err = pointers.Decode([]byte{1, 0})
	assert.ErrorIs(t, err, errEmpty)
	_, err = pointers.Decode([]byte{9})
	assert.ErrorContains(t, err, "cannot start with byte 0x9")
}

func refusal[V any]() error {
	_, err := For[V]()
	return err
}

func TestRefusalsNameTheField(t *testing.T) {
	type onlyMarshals struct{ encoding.BinaryMarshaler }
	type list struct{ Next *list }
	type nest []nest
	type deep struct {
		A []struct{ b map[string]*[2]chan int }
	}
	for want, err := range map[string]error{
		"valueenc.marshaler: it is an interface":                                                             refusal[marshaler](),
		"func(): it is not plain data":                                                                       refusal[func()](),
		"valueenc.nest: it is recursive":                                                                     refusal[nest](),
		"map[error]int: it holds error, which is an interface":                                               refusal[map[error]int](),
		"valueenc.list: field Next holds valueenc.list, which is recursive":                                  refusal[list](),
		"valueenc.deep: field A.b holds chan int, which is not plain data":                                   refusal[deep](),
		"valueenc.onlyMarshals: field BinaryMarshaler holds encoding.BinaryMarshaler, which is an interface": refusal[onlyMarshals](),
	} {
		assert.EqualError(t, err, "value type "+want)
	}
}
