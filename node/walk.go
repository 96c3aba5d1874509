package node

import "unsafe"

// A lookup is so short that the calls for each node would take as long as its
// searches, and would keep the processor from starting on the next lookup while
// this one waits for memory. So where the processor has AVX2, one call runs the whole
// descent. It is only an accelerator: the tree's own loop gives the same answers.

// Level describes the nodes of one level. Their keys are at their start.
type Level struct {
	PayloadsAt, PayloadBytes int
	// Lead is 1 for inner nodes, which have a payload more than keys, and else 0.
	Lead int
	// Last is the offset of a node's last byte, or 0 to prefetch nothing.
	Last int
}

// Walk is a descent in progress.
type Walk struct {
	Key, Low, High int64
	// At is the next node.
	At Child
	// Level is that node's, in an array that starts with the leaves'.
	Level *Level
	// Payload is the key's, once the walk has found it in the leaf that At names.
	Payload *Payload
}

// Route is what walks that run together have in common.
type Route struct {
	// Groups holds the address of group g at [g/256][g%256].
	Groups *unsafe.Pointer
	// A walk pauses at the level Locate once it has prefetched the node's
	// address, and at the level Fetch once it has prefetched the node.
	Locate, Fetch *Level
	// KeysOnly is a level at which no payload is prefetched until it is found.
	KeysOnly *Level
	// Step, unless nil, receives the first node and its slot. Each lower level's go in the Step before.
	Step *Step
	// Reach is how many entries past the likely slot to prefetch in the leaf.
	Reach int
}

// Walk64 continues the count walks at walks, over 8-byte keys in nodes of at
// least a window's size. It needs walkable levels, and a count of at least 1.
func (r *Route) Walk64(walks *Walk, count int) { walk64(r, walks, count) }

// Walk32 is Walk64 for 4-byte keys.
func (r *Route) Walk32(walks *Walk, count int) { walk32(r, walks, count) }
