// Package bytewalk runs a whole descent through slotted nodes in one assembly
// call, as simd.Walk does for words. It is only an accelerator: the tree's own
// loop gives the same answers. It trusts what it reads, so every node that it reads
// must be in memory. The key that is sought must be short enough for a node to hold whole;
// longer ones in the tree then sort rightly by what the node holds of them.
package bytewalk

import (
	"math/bits"
	"unsafe"
)

// The layout that the assembly reads. Package node asserts that it is its own.
const (
	TrailerBytes  = 16
	PrefixBytesAt = 2 // in the trailer
	HeadBytes     = 8
	SlotBytes     = 4
	TagMixer      = 0x9E3779B97F4A7C15
)

// Level describes the nodes of one level.
type Level struct {
	// Top is the offset of the trailer.
	Top, PayloadBytes int
	// Lead is 1 for inner nodes, which have a payload more than keys, and else 0.
	Lead int
	// LengthMask is the bits of a slot's tag that hold the key's length.
	LengthMask int
	// Prefetch is how many of a node's first bytes to prefetch, with its last line.
	Prefetch int
	// Last means that the walk ends before it reads the child of a node of this level.
	Last bool
}

// LengthMask returns a Level's LengthMask, given the length of the longest stored key.
func LengthMask(longest int) int { return 1<<bits.Len(uint(longest)) - 1 }

// CanSeek reports whether Find can seek a key. It reads up to 16 bytes past the
// key's end, which is harmless if they lie in the same page.
func CanSeek(key []byte) bool {
	const pageBytes = 4096
	last := uintptr(unsafe.Pointer(unsafe.SliceData(key))) + uintptr(len(key)) - 1
	return len(key) > 0 && last%pageBytes < pageBytes-16
}
