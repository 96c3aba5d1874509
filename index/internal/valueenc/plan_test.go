package valueenc

import (
	"encoding/binary"
	"encoding/json"
	"math"
	"math/big"
	"net/netip"
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/fpbtree/fpbtree/internal/allocs"
	"github.com/fpbtree/fpbtree/internal/mem"
)

// planned returns the portable encoding of V.
func planned[V any](t require.TestingT) Codec[V] {
	plan, err := PlanFor(reflect.TypeFor[V]())
	require.NoError(t, err)
	return encodingCodec[V]{spilled{plan}}
}

type everyKind struct {
	Bool    bool
	Int     int
	Int8    int8
	Int16   int16
	Uint    uint
	Uintptr uintptr
	Uint32  uint32
	Float32 float32
	Float64 float64
	String  string
	Bytes   []byte
	Array   [2]struct {
		A int8
		B int64
	}
	Texts   [2]string
	Nested  [][]int16
	Nothing []struct{}
	Map     map[[2]int8]*string
	Set     map[struct{}]struct{}
	Pointer **struct{ A, B int32 }
	Last    struct{}
}

func TestPlainDataComesBack(t *testing.T) {
	codec := planned[everyKind](t)
	rapid.Check(t, func(t *rapid.T) {
		v := rapid.Make[everyKind]().Draw(t, "value")
		encoded := checkRoundTrip(t, codec, v)
		require.Equal(t, encoded, checkRoundTrip(t, codec, v), "maps are written in one order")
		_, err := codec.Decode([]byte(encoded[:rapid.IntRange(0, len(encoded)-1).Draw(t, "cut")]))
		require.Error(t, err)
		_, err = codec.Decode([]byte(encoded + "\x00"))
		require.EqualError(t, err, "1 bytes follow the value")
	})
}

func TestEdgesOfPlainData(t *testing.T) {
	type private struct {
		_      [0]func()
		number complex128
		none   []int
		empty  map[int]int
		big    big.Int
		addrs  map[netip.Addr][]netip.Addr
		set    byteSet
	}
	loopback := netip.IPv6Loopback()
	roundTrip(t, private{number: 1i, none: nil, empty: map[int]int{}, big: *big.NewInt(-5), set: byteSet{1: true},
		addrs: map[netip.Addr][]netip.Addr{loopback: {{}, loopback}}})
	roundTrip(t, [][]byte{nil, {}})

	nothing := planned[[]struct{}](t)
	encoded, err := nothing.Append(nil, make([]struct{}, math.MaxInt))
	require.NoError(t, err)
	decoded, err := nothing.Decode(encoded)
	require.NoError(t, err)
	assert.Equal(t, math.MaxInt, len(decoded))
}

func TestNaNKeepsItsBits(t *testing.T) {
	const signaling = 0x7f800001
	codec := planned[map[float32]int8](t)
	nan := math.Float32frombits(signaling)
	encoded, err := codec.Append(nil, map[float32]int8{nan: 2, -(-nan): 1})
	require.NoError(t, err)
	assert.Equal(t, []byte{3, 1, 0, 0x80, 0x7f, 1, 1, 0, 0x80, 0x7f, 2}, encoded)
	decoded, err := codec.Decode(encoded)
	require.NoError(t, err)
	require.Len(t, decoded, 2)
	for k := range decoded {
		assert.EqualValues(t, signaling, math.Float32bits(k))
	}
}

// located tells where its methods were called, and is pointer-free.
type located struct{ N byte }

var locatedAt *located

func (l *located) MarshalBinary() ([]byte, error) {
	locatedAt = l
	return []byte{'n', l.N}, nil
}

func (l *located) UnmarshalBinary(data []byte) error {
	locatedAt, l.N = l, data[1]
	return nil
}

func TestOwnMethodsArePreferredExceptToOwnBytes(t *testing.T) {
	assert.Equal(t, "\x02n\x07", checkRoundTrip(t, planned[located](t), located{7}))
	assert.Equal(t, "\x07", roundTrip(t, located{7}))
}

func TestMethodsNeverSeeTheCallersAddress(t *testing.T) {
	v := struct{ Array [1]located }{}
	plan, err := PlanFor(reflect.TypeOf(v))
	require.NoError(t, err)
	encoded, err := plan.AppendArray(nil, mem.Cast[byte](&v), 1, 100)
	require.NoError(t, err)
	assert.NotSame(t, &v.Array[0], locatedAt)
	require.NoError(t, plan.Decode(encoded, mem.Cast[byte](&v)))
	assert.NotSame(t, &v.Array[0], locatedAt)

	// The target of a pointer may hold a lock, and is not copied.
	target := new(located)
	_, err = planned[*located](t).Append(nil, target)
	require.NoError(t, err)
	assert.Same(t, target, locatedAt)
}

func decodeError[V any](t *testing.T, src []byte) error {
	_, err := planned[V](t).Decode(src)
	return err
}

func TestCountsAreNotTrusted(t *testing.T) {
	for _, count := range []uint64{20, 1 << 30, 1 << 40, math.MaxInt64, math.MaxUint64} {
		src := append(binary.AppendUvarint(nil, count), 1, 1, 1)
		assert.ErrorIs(t, decodeError[string](t, src), errShort)
		assert.ErrorIs(t, decodeError[[]uint64](t, src), errShort)
		assert.ErrorIs(t, decodeError[[][]string](t, src), errShort)
		assert.ErrorIs(t, decodeError[map[int8]struct{}](t, src), errShort)
		assert.ErrorIs(t, decodeError[netip.Addr](t, src), errShort)
		assert.Error(t, decodeError[map[struct{}]struct{}](t, src))
	}
	assert.ErrorIs(t, decodeError[*[1 << 30]byte](t, []byte{1}), errShort)
	assert.ErrorContains(t, decodeError[[]bool](t, []byte{2, 2}), "cannot start with byte 0x2")
	assert.ErrorContains(t, decodeError[string](t, append(binary.AppendUvarint(nil, 1<<63)[:9], 2)), "more than 64 bits")
}

// These coders serve other processors, and are tried here on every one.
func TestWordsAndByteOrders(t *testing.T) {
	minusTwo := encodingCodec[int32]{spilled{&Plan{coder: widened[int32]{}}}}
	assert.Equal(t, "\xfe\xff\xff\xff\xff\xff\xff\xff", checkRoundTrip[int32](t, minusTwo, -2))
	_, err := minusTwo.Decode(binary.LittleEndian.AppendUint64(nil, 1<<31))
	assert.ErrorIs(t, err, ErrOverflow)
	_, err = narrow[uint32](1 << 32)
	assert.ErrorIs(t, err, ErrOverflow)

	swapped := encodingCodec[[3]byte]{spilled{&Plan{coder: reversed(3)}}}
	assert.Equal(t, "cba", checkRoundTrip[[3]byte](t, swapped, [3]byte{'a', 'b', 'c'}))
}

type order struct {
	ID             int64
	Price          float64
	Customer, City string
	Items          []int32
}

var sampleOrder = order{123456789, 19.99, "Ada Lovelace", "London", []int32{10, 200, 3000, 40000}}

func TestOnlyTheValuesOwnPartsAreAllocated(t *testing.T) {
	encoding, err := ForType(reflect.TypeFor[order]())
	require.NoError(t, err)
	buffer, decoded := make([]byte, 0, 100), new(order)
	assert.Zero(t, allocs.Count(10, func() { buffer, err = encoding.Append(buffer[:0], mem.Cast[byte](&sampleOrder)) }))
	assert.Equal(t, 3, allocs.Count(10, func() {
		*decoded = order{}
		err = encoding.Decode(buffer, mem.Cast[byte](decoded))
	}))
	require.NoError(t, err)
	assert.Equal(t, sampleOrder, *decoded)
}

func BenchmarkRoundTrip(b *testing.B) {
	b.Run("impl=plan", func(b *testing.B) {
		codec, buffer := planned[order](b), []byte(nil)
		for b.Loop() {
			buffer, _ = codec.Append(buffer[:0], sampleOrder)
			_, _ = codec.Decode(buffer)
		}
	})
	b.Run("impl=json", func(b *testing.B) {
		for b.Loop() {
			buffer, _ := json.Marshal(&sampleOrder)
			_ = json.Unmarshal(buffer, new(order))
		}
	})
}

func FuzzDecode(f *testing.F) {
	type value struct {
		At    []time.Time
		Addr  netip.Addr
		Plain *everyKind
	}
	codec := planned[value](f)
	seed, err := codec.Append(nil, value{[]time.Time{time.Unix(1, 2)}, netip.IPv6Loopback(), &everyKind{Nested: [][]int16{{1}}}})
	require.NoError(f, err)
	f.Add(seed)
	f.Fuzz(func(t *testing.T, src []byte) {
		v, err := codec.Decode(src)
		if err != nil {
			return
		}
		// Whatever decodes has an encoding that is stable from then on.
		first, err := codec.Append(nil, v)
		require.NoError(t, err)
		v, err = codec.Decode(first)
		require.NoError(t, err)
		second, err := codec.Append(nil, v)
		require.NoError(t, err)
		require.Equal(t, first, second)
	})
}
