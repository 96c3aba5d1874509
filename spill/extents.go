package spill

import "math/bits"

// extent numbers a group-sized place in the file.
type extent uint32

// extents records which extents are in use. It gives out the lowest free one,
// so the end of the file empties first.
type extents struct {
	bitmap []uint64
	used   int
	lowest int // no word before this one has a free bit
}

func (x *extents) overhead() int64 { return int64(cap(x.bitmap)) * 8 }

func (x *extents) has(e extent) bool {
	return int(e/64) < len(x.bitmap) && x.bitmap[e/64]&(1<<(e%64)) != 0
}

func (x *extents) lowestFree() extent {
	for ; x.lowest < len(x.bitmap); x.lowest++ {
		if word := ^x.bitmap[x.lowest]; word != 0 {
			return extent(x.lowest*64 + bits.TrailingZeros64(word))
		}
	}
	return extent(x.lowest * 64)
}

func (x *extents) take(e extent) {
	for int(e/64) >= len(x.bitmap) {
		x.bitmap = append(x.bitmap, 0)
	}
	x.bitmap[e/64] |= 1 << (e % 64)
	x.used++
}

func (x *extents) free(e extent) {
	x.bitmap[e/64] &^= 1 << (e % 64)
	x.used--
	x.lowest = min(x.lowest, int(e/64))
	for len(x.bitmap) > 0 && x.bitmap[len(x.bitmap)-1] == 0 {
		x.bitmap = x.bitmap[:len(x.bitmap)-1]
	}
	x.lowest = min(x.lowest, len(x.bitmap))
}

// end returns the extent after the last one in use.
func (x *extents) end() int {
	last := len(x.bitmap) - 1
	if last < 0 {
		return 0
	}
	return last*64 + bits.Len64(x.bitmap[last])
}
