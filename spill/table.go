// Package spill keeps page groups: blocks of bytes that are named by number,
// shared between clones until one writes, and moved to a file when memory is
// short. It knows nothing of keys. It is a building block of package index,
// which is what programs should use.
//
//   - A Table maps one map's group numbers to their bytes.
//   - A hot group is in memory: under a budget, in a frame. A cold one is in an
//     extent of the file. To spill a group makes it cold; to promote it, hot.
//   - A pool is the budget, frames and file that a Table shares with its
//     clones. A Table without one keeps its groups on the Go heap.
//
// Nothing here locks. A Table that cannot read or allocate a group panics;
// Table.Recover turns that, or a fault in the mapped file, into an error.
package spill

import (
	"math/bits"
	"slices"
	"unsafe"

	"github.com/fpbtree/fpbtree/internal/fault"
)

// Group is the number of a group in a Table.
type Group uint32

// Class says how readily a group spills.
type Class uint8

// Data groups spill before Routing groups, which every search passes through.
// Blob groups spill as Data groups do; the class lets a sealer tell the two apart.
// Pending groups hold writes that wait for cold groups, and spill as Routing groups do.
const (
	Data Class = iota
	Routing
	Blob
	Pending
)

// Side is Go data that belongs to a group. It stays in memory, and is copied
// when a clone writes it.
type Side interface {
	Clone() Side
	// Bytes returns the memory that the Side holds. Under a budget it must not vary.
	Bytes() int
}

// Table is one map's groups. Its zero value is not usable.
type Table struct {
	directory    []unsafe.Pointer // each chunk's addresses, to save a lookup one hop
	chunks       []chunkRef
	pool         *pool
	groupBytes   int
	firstNotFull int // no chunk before this one has a free number
	limit        Limit
	private      bool
	huge         hugePager
	allocator    Allocator
}

// NewTable returns an empty table whose groups stay on the Go heap.
func NewTable(groupBytes int) Table { return Table{groupBytes: groupBytes, private: true} }

// Address returns the bytes of a group for reading. They are valid until the
// next change to the table or, under a budget, to any of its clones. Where
// HasCold reports true, use Read.
func (t *Table) Address(g Group) *byte {
	return *(**byte)(unsafe.Add(t.directory[g/chunkGroups], uintptr(g%chunkGroups)*unsafe.Sizeof(t)))
}

// Directory returns the table of addresses in the form that a node.Walk reads.
func (t *Table) Directory() *unsafe.Pointer { return unsafe.SliceData(t.directory) }

// Private reports whether every group is writable as it is, because the table
// has no budget and has never been shared.
func (t *Table) Private() bool { return t.private }

// HasCold reports whether any group of the table or its clones is in the file.
func (t *Table) HasCold() bool { return t.pool != nil && t.pool.file.extents.used > 0 }

// RoutingIsHot reports whether a search can use Address for every group: no
// Routing group is cold, and the whole file is mapped.
func (t *Table) RoutingIsHot() bool {
	return t.pool == nil || t.pool.coldRouting == 0 && !t.pool.file.unmapped
}

// Read is Address for a number that may have come from a damaged file. It
// also checks that the group holds length bytes at offset.
func (t *Table) Read(g Group, offset, length int) *byte {
	if !t.has(g) || offset < 0 || offset+length > t.groupBytes {
		fault.Corrupt("reference to bytes %d to %d of group %d", offset, offset+length, g)
	}
	if address := t.Address(g); address != nil {
		return address
	}
	e := t.entry(g)
	if e.home != inFile {
		fault.Corrupt("reference to the free group %d", g)
	}
	return &t.pool.file.read(extent(e.location))[0]
}

// Writable returns the bytes of a group for writing, after copying it if it is
// shared and promoting it if it is cold. They are valid until Trim, Grow or Clone.
func (t *Table) Writable(g Group) *byte {
	ref, i := &t.chunks[g/chunkGroups], int(g%chunkGroups)
	if !ref.owned || !ref.ownsBytes.has(i) {
		return t.makeWritable(g)
	}
	if t.pool != nil {
		ref.entries[i].heat = writtenHeat
	}
	return ref.addresses[i]
}

func (t *Table) makeWritable(g Group) *byte {
	c, i := t.own(g)
	e := c.entries[i]
	address := c.addresses[i]
	if t.pool != nil {
		address, e = t.pool.makeWritable(g, address, e, t.limit)
	} else {
		address = t.copyOnHeap(e.class, address, int(e.location), int(e.location))
	}
	c.ownsBytes.add(i)
	c.set(i, address, e)
	t.OwnSide(g)
	return address
}

// Alloc returns a new writable group. On the heap it holds at least size bytes
// and can Grow; under a budget it always has the full size of a group.
func (t *Table) Alloc(class Class, size int) Group {
	e := entry{class: class}
	if t.pool != nil {
		t.pool.reserve(t.limit)
	}
	g := t.newNumber()
	var address *byte
	if t.pool != nil {
		address = t.pool.take(g, &e)
	} else {
		size = t.heapSize(size)
		address, e.home, e.location = t.copyOnHeap(class, nil, 0, size), onHeap, uint32(size)
		if size == t.groupBytes {
			t.huge.add(address, size, int64(g)*int64(size))
		}
	}
	c, i := t.own(g)
	c.set(i, address, e)
	c.ownsBytes.add(i)
	c.ownsSide.add(i)
	return g
}

// Grow makes a group writable, and at least size bytes long.
func (t *Table) Grow(g Group, size int) {
	address := t.Writable(g)
	c, i := t.own(g)
	if e := c.entries[i]; e.home == onHeap && int(e.location) < size {
		size = t.heapSize(size)
		address = t.copyOnHeap(e.class, address, int(e.location), size)
		e.location = uint32(size)
		c.set(i, address, e)
	}
}

// heapSize rounds up to a power of two, which Go's allocator aligns to lines.
func (t *Table) heapSize(size int) int { return min(1<<bits.Len(uint(size-1)), t.groupBytes) }

func heapCopy(address *byte, length, size int) *byte {
	from := unsafe.Slice(address, length)
	frame := make([]byte, size)
	copy(frame, from)
	return &frame[0]
}

// Free gives up a group, without reading it.
func (t *Table) Free(g Group) {
	t.SetSide(g, nil)
	old := *t.entry(g)
	t.freeNumber(g)
	if t.pool != nil {
		t.pool.release(g, old)
	}
}

// Note returns the word that the caller keeps for a group; at first 0. Like a
// Side, it is read and written without touching the group's bytes.
func (t *Table) Note(g Group) uint32 { return t.entry(g).note }

// SetNote sets what Note returns.
func (t *Table) SetNote(g Group, note uint32) {
	c, i := t.own(g)
	c.ownEntries()
	c.entries[i].note = note
}

// Side returns a group's side data, or nil. Change it only if the group is
// writable or OwnSide returned it.
func (t *Table) Side(g Group) Side {
	if sides := t.chunks[g/chunkGroups].sides; int(g%chunkGroups) < len(sides) {
		return sides[g%chunkGroups]
	}
	return nil
}

// OwnSide returns a group's side data for writing.
func (t *Table) OwnSide(g Group) Side {
	c, i := t.own(g)
	side := t.Side(g)
	if side != nil && !c.ownsSide.has(i) {
		side = side.Clone()
		c.sides[i] = side
	}
	c.ownsSide.add(i)
	return side
}

// SetSide attaches side data to a group.
func (t *Table) SetSide(g Group, side Side) {
	old := t.Side(g)
	if old == nil && side == nil {
		return
	}
	c, i := t.own(g)
	if len(c.sides) <= i {
		c.sides = append(c.sides, make([]Side, cap(c.entries)-len(c.sides))...)
	}
	c.sides[i] = side
	c.ownsSide.add(i)
	if t.pool != nil {
		c.sideBytes += sideBytes(side) - sideBytes(old)
		t.pool.recharge(c)
	}
}

func sideBytes(side Side) int {
	if side == nil {
		return 0
	}
	return side.Bytes()
}

// Clone returns a table that shares all of t's groups. Whichever of the two
// writes to a group first gets a copy of it.
func (t *Table) Clone() Table {
	for i := range t.chunks {
		t.chunks[i].owned = false
		if t.pool != nil {
			t.chunks[i].tables++
		}
	}
	t.private = false
	clone := *t
	clone.chunks, clone.directory = slices.Clone(t.chunks), slices.Clone(t.directory)
	if t.pool != nil {
		t.pool.tables++
	}
	return clone
}

// Clear frees every group.
func (t *Table) Clear() {
	if t.pool != nil {
		for i, ref := range t.chunks {
			t.pool.dropChunk(i, ref.chunk)
		}
	}
	t.chunks, t.directory, t.firstNotFull, t.private = nil, nil, 0, t.pool == nil
}

// Close frees every group and, with the last of the clones, the memory and the
// file. It must be called once for each table under a budget. The table is then
// empty and has no budget.
func (t *Table) Close() error {
	t.Clear()
	p := t.pool
	t.pool = nil
	if p == nil {
		return nil
	}
	if p.tables--; p.tables > 0 {
		p.trim()
		return nil
	}
	return p.close()
}
