package node

import (
	"encoding/binary"
	"math/bits"
	"unsafe"
)

// Compare orders a and b as bytes.Compare does, and also returns the number of
// leading bytes that they share. The first skip are known to be among those.
func Compare(a, b []byte, skip int) (order, shared int) {
	n := min(len(a), len(b))
	if n < 8 {
		for i := skip; i < n; i++ {
			if a[i] != b[i] {
				return int(a[i]) - int(b[i]), i
			}
		}
		return len(a) - len(b), n
	}
	pa, pb := unsafe.Pointer(&a[0]), unsafe.Pointer(&b[0])
	for i := skip; ; i += 8 {
		i = min(i, n-8) // the last word overlaps bytes that are equal
		if diff := read64(pa, i) ^ read64(pb, i); diff != 0 {
			i += bits.TrailingZeros64(diff) / 8
			return int(a[i]) - int(b[i]), i
		}
		if i == n-8 {
			return len(a) - len(b), n
		}
	}
}

func read64(p unsafe.Pointer, offset int) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(p, offset))[:])
}
