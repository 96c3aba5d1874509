package simd

import (
	"math/bits"
	"unsafe"
)

// Go has no portable prefetch instruction, so the twins leave that part out.

func portable64(keys *int64, n int, key int64, _ *byte, _ int) int {
	return below(unsafe.Slice(keys, n), key)
}

func portable32(keys *int32, n int, key int32, _ *byte, _ int) int {
	return below(unsafe.Slice(keys, n), key)
}

// below is a binary search with no branch on the keys.
func below[W int32 | int64](keys []W, key W) int {
	if len(keys) == 0 {
		return 0
	}
	base := 0
	for n := len(keys); n > 1; n -= n / 2 {
		base += n / 2 & -less(keys[base+n/2-1], key)
	}
	return base + less(keys[base], key)
}

// less returns 1 if a < b and 0 otherwise. The compiler would turn a
// comparison that feeds an address into a branch; a borrow stays arithmetic.
func less[W int32 | int64](a, b W) int {
	_, borrow := bits.Sub64(uint64(a)^1<<63, uint64(b)^1<<63, 0)
	return int(borrow)
}
