package spill

import (
	"slices"
	"sync/atomic"
	"unsafe"
)

// directory has one word for each of a table's chunks, and is all that Clone
// copies. The word points into the chunk, at its addresses, so a lookup needs
// nothing else and the rest of the chunk is a fixed distance away:
//
//	directory[n] ───────────┐
//	               [ chunk ][ address 0 | address 1 | … ]
type directory []unsafe.Pointer

const addressesOffset = int(unsafe.Sizeof(chunk{}))

func (d directory) chunk(number int) *chunk { return (*chunk)(unsafe.Add(d[number], -addressesOffset)) }

func (c *chunk) inDirectory() unsafe.Pointer { return unsafe.Add(unsafe.Pointer(c), addressesOffset) }

// newChunk returns an empty chunk with room for at least that many addresses.
func newChunk(groups int) *chunk {
	switch {
	case groups <= 4:
		return newChunkBefore[[4]*byte]()
	case groups <= 16:
		return newChunkBefore[[16]*byte]()
	case groups <= 64:
		return newChunkBefore[[64]*byte]()
	default:
		return newChunkBefore[[chunkGroups]*byte]()
	}
}

func newChunkBefore[Addresses any]() *chunk {
	both := new(struct {
		chunk chunk
		room  Addresses
	})
	c := &both.chunk
	c.addresses = unsafe.Slice((**byte)(c.inDirectory()), unsafe.Sizeof(both.room)/unsafe.Sizeof(c))[:0]
	return c
}

// moved returns c in new memory, with room for that many groups. It has c's entries and sides.
func (c *chunk) moved(groups int) *chunk {
	moved := newChunk(groups)
	room := moved.addresses[:len(c.addresses)]
	copy(room, c.addresses)
	*moved = *c
	moved.addresses = room
	return moved
}

// owner names a table from one Clone to the next. A table may change in place
// only the chunks that bear its name, so a new name disowns them all at once.
type owner uint64

var lastOwner atomic.Uint64

func newOwner() owner { return owner(lastOwner.Add(1)) }

func (t *Table) chunk(g Group) *chunk { return t.directory.chunk(int(g / chunkGroups)) }

func (t *Table) has(g Group) bool {
	return uint(g/chunkGroups) < uint(len(t.directory)) && int(g%chunkGroups) < len(t.chunk(g).entries)
}

func (t *Table) entry(g Group) *entry { return &t.chunk(g).entries[g%chunkGroups] }

// own returns g's chunk, after copying it if it may be shared, and g's index in it.
func (t *Table) own(g Group) (*chunk, int) {
	c := t.chunk(g)
	if c.owner != t.owner {
		if t.backend().mayBeShared(c) {
			c = c.moved(len(c.addresses))
			c.sides, c.borrowsEntries = slices.Clone(c.sides), true
			t.replaceChunk(int(g/chunkGroups), c)
		}
		c.owner, c.ownsBytes, c.ownsSide = t.owner, groupSet{}, groupSet{}
	}
	return c, int(g % chunkGroups)
}

// replaceChunk adds before it drops, so that the groups in both always have a holder.
func (t *Table) replaceChunk(number int, c *chunk) {
	t.backend().addChunk(number, c)
	t.backend().dropChunk(number, t.directory.chunk(number))
	t.directory[number] = c.inDirectory()
}
