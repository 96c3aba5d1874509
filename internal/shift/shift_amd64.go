//go:build !purego

package shift

import "github.com/fpbtree/fpbtree/arch"

// Available reports whether the shifts can run here.
var Available = arch.HasVectors()

// Up moves length bytes at both a and b to distance bytes higher.
//
//go:noescape
func Up(a, b *byte, length, distance int)

// Down moves length bytes to both a and b from distance bytes higher.
//
//go:noescape
func Down(a, b *byte, length, distance int)

// UpThree opens gaps for a head (8 bytes), a payload and a slot (4 bytes) in one
// pass; distance is the size of the first two together. Of the length bytes at to,
// those before second come from 8 bytes lower, those before third from distance
// lower, and the rest from distance+4 lower. The int arguments are multiples of 4.
//
//go:noescape
func UpThree(to *byte, second, third, length, distance int)

// DownThree is UpThree from higher addresses, and so closes three gaps.
//
//go:noescape
func DownThree(to *byte, second, third, length, distance int)
