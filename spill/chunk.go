package spill

import (
	"slices"
	"unsafe"
)

// chunkGroups is the number of groups in a chunk.
const chunkGroups = 256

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
	addresses []*byte // kept out of entries, since a lookup reads only these
	entries   []entry
	sides     []Side
	// These are the groups whose bytes, and whose Side, the table may change in place.
	// They are meaningful only in a chunk that the table owns.
	ownsBytes, ownsSide groupSet
	// borrowsEntries means that entries is still an older version's. Most writes to a
	// clone without a budget change only an address, and so never copy it.
	borrowsEntries bool

	freeList  uint32 // the first free index plus one
	hot, cold int
	heapBytes int64

	// These are kept only under a budget; without one the collector frees chunks.
	tables             int // how many share this version
	sideBytes, charged int // charged is what the budget counts for the chunk
}

// chunkRef is a table's reference to a chunk. An owned chunk may be changed in place.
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
	if c.addresses[i] = address; e != c.entries[i] {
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
	return int(unsafe.Sizeof(*c)+unsafe.Sizeof(chunkRef{})+unsafe.Sizeof(c)) +
		cap(c.addresses)*int(unsafe.Sizeof(c)) +
		cap(c.entries)*int(unsafe.Sizeof(entry{})) +
		cap(c.sides)*int(unsafe.Sizeof(Side(nil)))
}

func (t *Table) has(g Group) bool {
	return uint(g/chunkGroups) < uint(len(t.chunks)) && int(g%chunkGroups) < len(t.chunks[g/chunkGroups].entries)
}

func (t *Table) entry(g Group) *entry { return &t.chunks[g/chunkGroups].entries[g%chunkGroups] }

// own returns g's chunk, after copying it if it may be shared, and g's index in it.
func (t *Table) own(g Group) (*chunk, int) {
	number := int(g / chunkGroups)
	ref := &t.chunks[number]
	if !ref.owned {
		c := ref.chunk
		if t.pool == nil || c.tables > 1 {
			c = c.copy()
			if t.pool != nil {
				c.ownEntries() // spilling edits entries in place, so versions cannot share them
				ref.tables--
				t.pool.addChunk(number, c)
			}
		}
		c.ownsBytes, c.ownsSide = groupSet{}, groupSet{}
		t.adopt(number, c)
	}
	return ref.chunk, int(g % chunkGroups)
}

func (c *chunk) copy() *chunk {
	return &chunk{
		addresses: slices.Clone(c.addresses), sides: slices.Clone(c.sides), entries: c.entries, borrowsEntries: true,
		freeList: c.freeList, hot: c.hot, cold: c.cold, heapBytes: c.heapBytes, sideBytes: c.sideBytes,
	}
}

// newNumber returns a free group number from the lowest chunk that has one, so that the
// later chunks empty when the map shrinks.
func (t *Table) newNumber() Group {
	for t.firstNotFull < len(t.chunks) && t.chunks[t.firstNotFull].hot+t.chunks[t.firstNotFull].cold == chunkGroups {
		t.firstNotFull++
	}
	if t.firstNotFull == len(t.chunks) {
		t.chunks, t.directory = append(t.chunks, chunkRef{new(chunk), true}), append(t.directory, nil)
		if t.pool != nil {
			t.pool.addChunk(t.firstNotFull, t.chunks[t.firstNotFull].chunk)
		}
	}
	first := Group(t.firstNotFull * chunkGroups)
	c, _ := t.own(first)
	if free := c.freeList; free != 0 {
		c.freeList = c.entries[free-1].note
		return first + Group(free-1)
	}
	c.ownEntries()
	if c.entries == nil && first > 0 { // the first chunk grows by steps, for small maps
		c.addresses, c.entries = make([]*byte, 0, chunkGroups), make([]entry, 0, chunkGroups)
	}
	c.addresses, c.entries = append(c.addresses, nil), append(c.entries, entry{})
	t.chunkResized(t.firstNotFull)
	return first + Group(len(c.entries)-1)
}

func (t *Table) freeNumber(g Group) {
	c, i := t.own(g)
	c.set(i, nil, entry{note: c.freeList})
	c.ownsBytes.remove(i)
	c.freeList = uint32(i) + 1
	number := int(g / chunkGroups)
	t.firstNotFull = min(t.firstNotFull, number)
	if c.hot+c.cold == 0 {
		c.addresses, c.entries, c.sides, c.freeList = nil, nil, nil, 0
		t.chunkResized(number)
	}
}

// chunkResized updates the directory and the budget after a chunk's slices have changed.
func (t *Table) chunkResized(number int) {
	c := t.chunks[number].chunk
	t.adopt(number, c)
	if t.pool != nil {
		t.pool.recharge(c)
	}
}
