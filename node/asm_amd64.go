//go:build !purego

package node

import (
	"unsafe"

	"github.com/fpbtree/fpbtree/arch"
)

// hasAssembly reports whether the walks and the shifts can run here.
var hasAssembly = arch.HasVectors()

//go:noescape
func walk64(r *Route, walks *Walk, count int)

//go:noescape
func walk32(r *Route, walks *Walk, count int)

//go:noescape
func walkBytes(level *ByteLevel, groups *unsafe.Pointer, root Node, at Child, key *byte, length int, step *Step) (address *byte, leaf Child, slot int, head int64)

// shiftUp moves length bytes at both keys and payloads to distance bytes higher.
//
//go:noescape
func shiftUp(keys *byte, payloads *Payload, length, distance int)

// shiftDown moves length bytes to both keys and payloads from distance bytes higher.
//
//go:noescape
func shiftDown(keys *byte, payloads *Payload, length, distance int)

// The bits of a window's mask that belong to its first n keys. Packing shuffles
// the keys: by pairs if they have 8 bytes, and by fours if they have 4.
var firstKeys64, firstKeys32 = firstKeys(2), firstKeys(4) //nolint:unused // read by the assembly

func firstKeys(together int) (masks [window + 1]uint32) { //nolint:unused // the same
	for key := range window {
		cluster := key / together
		position := cluster%2*window/2 + cluster/2*together + key%together
		masks[key+1] = masks[key] | 3<<(2*position)
	}
	return masks
}
