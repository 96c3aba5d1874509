package node

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestShiftsEqualCopy(t *testing.T) {
	if !hasAssembly {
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
					shiftUp(&got[8], (*Payload)(&got[half+8]), length, distance)
				} else {
					shiftDown(&got[8], (*Payload)(&got[half+8]), length, distance)
				}
				want := bytes.Clone(pattern)
				for _, at := range []int{8, half + 8} {
					copy(want[at+to:], pattern[at+from:][:length])
					copy(want[at+to+length:][:shiftBlockBytes], got[at+to+length:]) // which it may overwrite
				}
				require.Equal(t, want, got, "length %d, up: %v", length, up)
			}
		}
	}
}
