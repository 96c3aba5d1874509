//go:build purego || !amd64

package node

import "unsafe"

const (
	hasAssembly = false
	needsAVX2   = "node: the walks and the shifts need AVX2"
)

func walk64(*Route, *Walk, int) { panic(needsAVX2) }

func walk32(*Route, *Walk, int) { panic(needsAVX2) }

func walkBytes(*ByteLevel, *unsafe.Pointer, Node, Child, *byte, int, *Step) (*byte, Child, int, int64) {
	panic(needsAVX2)
}

func shiftUp(*byte, *Payload, int, int) { panic(needsAVX2) }

func shiftDown(*byte, *Payload, int, int) { panic(needsAVX2) }
