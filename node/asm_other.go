//go:build purego || !amd64

package node

import "unsafe"

const (
	hasAssembly = false
	needsAVX2   = "node: the walks and the shifts need AVX2"
)

func walk64(*Route, *Walk, int) { panic(needsAVX2) }

func walk32(*Route, *Walk, int) { panic(needsAVX2) }

func walkBytes(*ByteLevel, *unsafe.Pointer, Node, uint64, *byte, int, *byte) (*byte, uint64) {
	panic(needsAVX2)
}

func shiftUp(_, _ *byte, _, _ int) { panic(needsAVX2) }

func shiftDown(_, _ *byte, _, _ int) { panic(needsAVX2) }
