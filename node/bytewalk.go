package node

import "unsafe"

// The byte walk is to slotted keys what a Walk is to words: a whole descent in one
// assembly call. It trusts what it reads, so every node on its way must be in memory.

// ByteLevel describes the nodes of one level to the byte walk.
type ByteLevel struct {
	top, payloadBytes int // top is the offset of the trailer
	lead              int // 1 for inner nodes, which have a payload more than keys, and else 0
	lengthMask        int
	longestPrefix     int // that lies in the node
	headed            bool
	// Prefetch is how many of a node's first bytes to prefetch, with its last line.
	Prefetch int
	// Unread means that the walk ends once it has prefetched a node of this level.
	Unread bool
}

// ByteLevel describes the layout to the byte walk, and reports whether that can search it.
func (l *Layout) ByteLevel() (level ByteLevel, walkable bool) {
	level = ByteLevel{top: l.size - trailerBytes, payloadBytes: l.shape.PayloadBytes, lead: l.extraPayloads, lengthMask: int(l.lengthMask)}
	level.longestPrefix, level.headed = l.size, l.shape.Kind == Headed
	if level.headed {
		level.longestPrefix = prefixRoom
	}
	return level, hasAssembly && l.shape.Kind == Slotted && !l.shape.NoPrefixSkip
}

// CanWalkTo reports whether the byte walk can seek a key. It reads up to 16 bytes
// past the key's end, which is harmless if they lie in the same page.
func CanWalkTo(key []byte) bool {
	const pageBytes = 4096
	last := uintptr(unsafe.Pointer(unsafe.SliceData(key))) + uintptr(len(key)) - 1
	return len(key) > 0 && last%pageBytes < pageBytes-16
}

// Walk descends from root, a node of this level, which lies in an array that starts with
// the leaves'. at refers to root, and groups and step are as in a Route. It returns the leaf, and:
//
//   - for a slotted one, the address of the key's payload, or nil;
//   - for one that is Unread, its address;
//   - for a headed one, its address and a slot and head for SettleHead, or a slot of -1.
//
// Either the key must be short enough for a node to hold whole, or the walk must meet no long
// key and no slotted leaf. Long keys sort rightly against a short one by what the node holds of them.
func (level *ByteLevel) Walk(groups *unsafe.Pointer, root Node, at Child, key []byte, step *Step) (address *byte, leaf Child, slot int, head int64) {
	return walkBytes(level, groups, root, at, unsafe.SliceData(key), len(key), step)
}
