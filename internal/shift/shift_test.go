package shift

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestShiftsEqualCopy(t *testing.T) {
	if !Available {
		t.Skip("this processor has no shift")
	}
	const half = 256
	pattern := make([]byte, 2*half)
	for i := range pattern {
		pattern[i] = byte(i * 7 / 3)
	}
	for _, distance := range []int{4, 8} {
		for length := 0; length < 200; length += distance {
			for _, up := range []bool{true, false} {
				got, to, from := bytes.Clone(pattern), 0, distance
				if up {
					to, from = from, to
					Up(&got[8], &got[half+8], length, distance)
				} else {
					Down(&got[8], &got[half+8], length, distance)
				}
				want := bytes.Clone(pattern)
				for _, at := range []int{8, half + 8} {
					copy(want[at+to:], pattern[at+from:][:length])
					copy(want[at+to+length:][:BlockBytes], got[at+to+length:]) // which it may overwrite
				}
				require.Equal(t, want, got, "length %d, up: %v", length, up)
			}
		}
	}
}

func TestThreeShiftsEqualCopy(t *testing.T) {
	if !Available {
		t.Skip("this processor has no shift")
	}
	const at = 64
	r := rand.New(rand.NewPCG(1, 1))
	pattern := make([]byte, 512)
	for i := range pattern {
		pattern[i] = byte(r.Uint32())
	}
	for range 2000 {
		second, distance := 4*r.IntN(25), 8+4*r.IntN(10)
		third := second + 4*r.IntN(25)
		length := third + 4*r.IntN(25)
		for sign, shift := range map[int]func(*byte, int, int, int, int){-1: UpThree, 1: DownThree} {
			got, want := bytes.Clone(pattern), bytes.Clone(pattern)
			shift(&got[at], second, third, length, distance)
			copy(want[at:at+second], pattern[at+sign*8:])
			copy(want[at+second:at+third], pattern[at+second+sign*distance:])
			copy(want[at+third:at+length], pattern[at+third+sign*(distance+4):])
			copy(want[at+length:][:BlockBytes], got[at+length:]) // which it may overwrite
			require.Equal(t, want, got)
		}
	}
}
