//go:build !purego && (amd64 || arm64)

package simd

import "github.com/fpbtree/fpbtree/arch"

// The assembly reads these, and jumps to the portable twins without vectors.
var (
	vectors  = arch.HasVectors()
	lineSize = arch.LineSize() //nolint:unused // read by the assembly
)

//go:noescape
func prefetch(fetch *byte, fetchBytes int)

//go:noescape
func below64(keys *int64, n int, key int64, fetch *byte, fetchBytes int) int

//go:noescape
func below32(keys *int32, n int, key int32, fetch *byte, fetchBytes int) int
