package spill

import (
	"slices"
	"unsafe"
)

// chunkGroups is the unit in which clones share a table.
const chunkGroups = 256

// home says where a group's bytes are, and so what its place means.
type home uint8

const (
	nowhere home = iota // a free number
	onHeap              // place is the length
	inFrame             // place is a frameNumber
	inFile              // place is an extent
)

// warm is the heat of a group that has just been written: the number of passes
// of the eviction clock that it survives.
const warm = 2

// entry describes one group. It is small because a budget pays for it.
type entry struct {
	place uint32
	seal
	note  uint32 // the caller's, or the next free number
	home  home
	class Class
	heat  uint8
	owns  ownership
}

// ownership is what of a group its table may change in place. It holds only in
// a chunk that the table owns.
type ownership uint8

const (
	ownsBytes ownership = 1 << iota
	ownsSide
)

func (e entry) sameBytes(other entry) bool { return e.home == other.home && e.place == other.place }

// chunk is chunkGroups consecutive groups of a table. Clones share it until one
// of them changes it, and from then on hold versions of it. A group has the same
// number in every version, so its owners are found by looking there, and need no count.
type chunk struct {
	addresses []*byte // apart from the entries: all that a lookup reads
	entries   []entry
	sides     []Side

	freeList  uint32 // the first free index plus one
	hot, cold int
	heapBytes int64

	// These are kept only under a budget; without one the collector frees chunks.
	tables             int // that share this version
	sideBytes, charged int // charged is what the budget counts for the chunk
}

type chunkRef struct {
	*chunk
	owned bool
}

// adopt makes c the table's own chunk of that number.
func (t *Table) adopt(number int, c *chunk) {
	t.chunks[number] = chunkRef{c, true}
	t.directory[number] = unsafe.Pointer(unsafe.SliceData(c.addresses))
}

func (c *chunk) set(i int, address *byte, e entry) {
	c.count(c.entries[i], -1)
	c.count(e, 1)
	c.addresses[i], c.entries[i] = address, e
}

func (c *chunk) count(e entry, sign int) {
	switch e.home {
	case onHeap:
		c.hot += sign
		c.heapBytes += int64(sign) * int64(e.place)
	case inFrame:
		c.hot += sign
	case inFile:
		c.cold += sign
	}
}

// overhead is the memory of the chunk itself.
func (c *chunk) overhead() int {
	return int(unsafe.Sizeof(*c)+unsafe.Sizeof(chunkRef{})+unsafe.Sizeof(c)) +
		cap(c.addresses)*int(unsafe.Sizeof(c)) +
		cap(c.entries)*int(unsafe.Sizeof(entry{})) +
		cap(c.sides)*int(unsafe.Sizeof(Side(nil)))
}

func (t *Table) has(g Group) bool {
	return uint(g/chunkGroups) < uint(len(t.chunks)) && int(g%chunkGroups) < len(t.chunks[g/chunkGroups].entries)
}

func (t *Table) entry(g Group) *entry { return &t.chunks[g/chunkGroups].entries[g%chunkGroups] }

// own returns a group's chunk, for changing, and its index there.
func (t *Table) own(g Group) (*chunk, int) {
	number := int(g / chunkGroups)
	ref := &t.chunks[number]
	if !ref.owned {
		c := ref.chunk
		if t.pool == nil || c.tables > 1 {
			c = c.copy()
			if t.pool != nil {
				ref.tables--
				t.pool.addChunk(number, c)
			}
		}
		for i := range c.entries {
			c.entries[i].owns = 0
		}
		t.adopt(number, c)
	}
	return ref.chunk, int(g % chunkGroups)
}

func (c *chunk) copy() *chunk {
	return &chunk{
		addresses: slices.Clone(c.addresses), entries: slices.Clone(c.entries), sides: slices.Clone(c.sides),
		freeList: c.freeList, hot: c.hot, cold: c.cold, heapBytes: c.heapBytes, sideBytes: c.sideBytes,
	}
}

// newNumber returns a number from the lowest chunk that has one, so that the
// later chunks empty when the map shrinks.
func (t *Table) newNumber() Group {
	for t.firstOpen < len(t.chunks) && t.chunks[t.firstOpen].hot+t.chunks[t.firstOpen].cold == chunkGroups {
		t.firstOpen++
	}
	if t.firstOpen == len(t.chunks) {
		t.chunks, t.directory = append(t.chunks, chunkRef{new(chunk), true}), append(t.directory, nil)
		if t.pool != nil {
			t.pool.addChunk(t.firstOpen, t.chunks[t.firstOpen].chunk)
		}
	}
	first := Group(t.firstOpen * chunkGroups)
	c, _ := t.own(first)
	if free := c.freeList; free != 0 {
		c.freeList = c.entries[free-1].note
		return first + Group(free-1)
	}
	if c.entries == nil && first > 0 { // the first chunk grows by steps, for small maps
		c.addresses, c.entries = make([]*byte, 0, chunkGroups), make([]entry, 0, chunkGroups)
	}
	c.addresses, c.entries = append(c.addresses, nil), append(c.entries, entry{})
	t.resized(t.firstOpen)
	return first + Group(len(c.entries)-1)
}

func (t *Table) freeNumber(g Group) {
	c, i := t.own(g)
	c.set(i, nil, entry{note: c.freeList})
	c.freeList = uint32(i) + 1
	number := int(g / chunkGroups)
	t.firstOpen = min(t.firstOpen, number)
	if c.hot+c.cold == 0 {
		c.addresses, c.entries, c.sides, c.freeList = nil, nil, nil, 0
		t.resized(number)
	}
}

func (t *Table) resized(number int) {
	c := t.chunks[number].chunk
	t.adopt(number, c)
	if t.pool != nil {
		t.pool.recharge(c)
	}
}
