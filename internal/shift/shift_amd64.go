//go:build !purego

package shift

import "github.com/fpbtree/fpbtree/arch"

// Available reports whether Up and Down can run here.
var Available = arch.HasVectors()

// Up moves length bytes at both a and b to distance bytes higher.
//
//go:noescape
func Up(a, b *byte, length, distance int)

// Down moves length bytes to both a and b from distance bytes higher.
//
//go:noescape
func Down(a, b *byte, length, distance int)
