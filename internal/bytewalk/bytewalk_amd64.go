//go:build !purego

package bytewalk

import (
	"unsafe"

	"github.com/fpbtree/fpbtree/arch"
)

// Available reports whether Find can run here.
var Available = arch.HasVectors()

// Find descends from the node at root, whose level is in an array that starts
// with the leaves'. ref, groups and step are as in a simd.Walk and its Route. It
// returns the key's payload, or nil, and the reference to its leaf. A walk that
// ends early returns only the reference to the next node.
//
//go:noescape
func Find(level *Level, groups *unsafe.Pointer, root *byte, ref uint64, key *byte, length int, step *byte) (payload *byte, leaf uint64)

// firstHeads has, for each n, the bits of a window's mask that belong to its
// first n heads. Packing shuffles the heads by pairs.
var firstHeads = func() (masks [17]uint32) { //nolint:unused // read by the assembly
	for head := range 16 {
		position := head/2%2*8 + head/4*2 + head%2
		masks[head+1] = masks[head] | 3<<(2*position)
	}
	return masks
}()
