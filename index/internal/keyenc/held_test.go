package keyenc

import (
	"bytes"
	"math"
	"math/rand/v2"
	"net"
	"net/netip"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/internal/mem"
)

func heldOf[K any](t *testing.T) *Held {
	e, err := ForType(reflect.TypeFor[K]())
	require.NoError(t, err)
	return e.Held()
}

func oneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func TestHeldKeysAgreeWithTheirEncodings(t *testing.T) {
	type key struct {
		Flag   bool
		Small  int8 `index:"desc"`
		Counts [2]uint16
		Wide   int64
		Name   string
		Back   string `index:"desc"`
		Gain   float32
		Level  float64   `index:"desc"`
		At     time.Time `index:"desc"`
		Addr   netip.Addr
		ID     [3]byte
	}
	h, r := heldOf[key](t), rand.New(rand.NewPCG(1, 1))
	texts := []string{"", "\x00", "a", "a\x01", "ab", strings.Repeat("long", 40)}
	floats := []float64{math.NaN(), -math.NaN(), math.Inf(-1), -1, math.Copysign(0, -1), 0, 2}
	random := func() key {
		return key{
			r.IntN(2) == 0, oneOf[int8](r, -128, -1, 0, 127), [2]uint16{oneOf[uint16](r, 0, 0xFFFF), oneOf[uint16](r, 1, 256)},
			oneOf[int64](r, math.MinInt64, -1, 0, math.MaxInt64), oneOf(r, texts...), oneOf(r, texts...), float32(oneOf(r, floats...)), oneOf(r, floats...),
			oneOf(r, time.Time{}, time.Unix(-5, 1), time.Unix(5, 0).In(time.FixedZone("", 60)), time.Now()),
			oneOf(r, netip.Addr{}, netip.MustParseAddr("1.2.3.4"), netip.MustParseAddr("::1"), netip.MustParseAddr("::1%eth0")), [3]byte{2: byte(r.IntN(2))},
		}
	}
	for i := range 20_000 {
		a, b := random(), random()
		if shared := i % 8; shared > 0 {
			fields := []func(){
				func() { b.Name = a.Name }, func() { b.Back = a.Back }, func() { b.Gain = a.Gain }, func() { b.Level = a.Level },
				func() { b.At = a.At }, func() { b.Addr = a.Addr }, func() { b.ID = a.ID },
			}
			b.Flag, b.Small, b.Counts, b.Wide = a.Flag, a.Small, a.Counts, a.Wide
			for _, share := range fields[:shared] {
				share()
			}
		}
		x, y := mem.Cast[byte](&a), mem.Cast[byte](&b)
		encoded := h.Encoding.Append(nil, x)
		require.Equal(t, encoded, h.Append(make([]byte, 0, i%200), x))
		h.Normalize(x)
		require.Equal(t, encoded, h.Encoding.Append(nil, x))
		require.Equal(t, bytes.Compare(encoded, h.Encoding.Append(nil, y)), h.Compare(x, y), "%v, %v", a, b)
	}
}

func TestKeysThatCanChangeAreNotHeld(t *testing.T) {
	require.Nil(t, heldOf[[]int](t))
	require.Nil(t, heldOf[struct{ A []byte }](t))
	require.Nil(t, heldOf[struct{ A *int }](t))
	require.Nil(t, heldOf[struct{ A net.IP }](t))
	require.Nil(t, heldOf[struct{ A, _ int }](t))
	require.Nil(t, heldOf[struct {
		A string `index:"collate=en"`
	}](t))
}
