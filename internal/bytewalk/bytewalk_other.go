//go:build purego || !amd64

package bytewalk

import "unsafe"

// Available reports whether Find can run here.
const Available = false

// Find needs AVX2.
func Find(*Level, *unsafe.Pointer, *byte, uint64, *byte, int, *byte) (*byte, uint64) {
	panic("bytewalk: not available")
}
