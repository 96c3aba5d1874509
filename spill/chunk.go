package spill

import (
	"slices"
	"unsafe"
)

// chunkGroups is the number of groups in a chunk.
const chunkGroups = 256

// This fails to compile unless a chunk has the size that the walks in assembly assume.
var _ = [1]struct{}{}[chunkGroups-256]

// home says where a group's bytes are, and so what its entry's location means.
type home uint8

const (
	nowhere home = iota // the group's number is free
	onHeap              // location is the length in bytes
	inFrame             // location is a frameNumber
	inFile              // location is an extent
)

// writtenHeat is the heat of a group that has just been written. Heat is the
// number of passes of the eviction clock that a group survives.
const writtenHeat = 2

// entry describes one group. It is small because a budget pays for it.
type entry struct {
	location uint32
	seal
	note  uint32 // see Table.Note; in a free entry, the next link of freeList
	home  home
	class Class
	heat  uint8
}

// groupSet has a bit for each group of a chunk.
type groupSet [chunkGroups / 64]uint64

func (s *groupSet) has(i int) bool { return s[uint8(i)/64]&(1<<(uint(i)%64)) != 0 }
func (s *groupSet) add(i int)      { s[uint8(i)/64] |= 1 << (uint(i) % 64) }
func (s *groupSet) remove(i int)   { s[uint8(i)/64] &^= 1 << (uint(i) % 64) }

func (e entry) sameBytes(other entry) bool {
	return e.home == other.home && e.location == other.location
}

// chunk is chunkGroups consecutive groups of a table. Clones share it until one
// of them changes it; that one then gets a copy, which is a new version of the chunk.
// A group has the same number in every version, so a search of the versions finds
// who shares it, with no reference count.
type chunk struct {
	addresses []*byte // kept out of entries, since a lookup reads only these; see directory
	entries   []entry
	sides     []Side

	owner owner
	// These are the groups whose bytes, and whose Side, the table may change in place.
	// They are meaningful only in a chunk that the table owns.
	ownsBytes, ownsSide groupSet
	// borrowsEntries means that entries is still an older version's. Most writes to a
	// clone without a budget change only an address, and so never copy it.
	borrowsEntries bool

	kind      chunkKind
	freeList  uint32 // the first free index plus one
	hot, cold int
	heapBytes int64

	// These mean something only under a budget; without one the collector frees chunks.
	tables             int // how many share this version
	sideBytes, charged int // charged is what the budget counts for the chunk
}

func (c *chunk) groups() int { return c.hot + c.cold }

func (c *chunk) set(i int, address *byte, e entry) {
	c.addresses[i] = address
	if e != c.entries[i] {
		c.count(c.entries[i], -1)
		c.count(e, 1)
		c.ownEntries()
		c.entries[i] = e
	}
}

func (c *chunk) ownEntries() {
	if c.borrowsEntries {
		c.entries, c.borrowsEntries = slices.Clone(c.entries), false
	}
}

func (c *chunk) count(e entry, sign int) {
	switch e.home {
	case onHeap:
		c.hot += sign
		c.heapBytes += int64(sign) * int64(e.location)
	case inFrame:
		c.hot += sign
	case inFile:
		c.cold += sign
	}
}

// overhead is the memory of the chunk itself.
func (c *chunk) overhead() int {
	return int(unsafe.Sizeof(*c)+unsafe.Sizeof(c)) +
		cap(c.addresses)*int(unsafe.Sizeof(c)) +
		cap(c.entries)*int(unsafe.Sizeof(entry{})) +
		cap(c.sides)*int(unsafe.Sizeof(Side(nil)))
}
