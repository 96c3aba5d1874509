// Package spill keeps page groups: blocks of bytes that are named by number,
// shared between clones until one writes, and moved to a file when memory is
// short. It knows nothing of keys. It is a building block of package index,
// which is what programs should use.
//
//   - A Table maps one map's group numbers to their bytes.
//   - A hot group is in memory: under a budget, in a frame. A cold one is in an
//     extent of the file. To spill a group makes it cold; to promote it, hot.
//   - A Table gets its memory from one of two backends: the Go heap, or a pool,
//     which is the budget, frames and file that it shares with its clones.
//   - The file is scratch, unless the table is lasting and takes checkpoints.
//
// Nothing here locks. A Table that cannot read or allocate a group panics;
// Table.Recover turns that, or a fault in the mapped file, into an error.
package spill

import (
	"slices"
	"unsafe"
)

// Group is the number of a group in a Table.
type Group uint32

// Class says how readily a group spills.
type Class uint8

// Data groups spill before Routing groups, which every search passes through.
// Records spill as Data groups do; the class lets an Allocator tell the two apart.
// Pending groups hold writes that wait for cold groups, and spill as Routing groups do.
const (
	Data Class = iota
	Records
	Routing
	Pending
)

// Table is one map's groups. Its zero value is empty, and only for reading.
type Table struct {
	directory directory
	// The backend is pool, or heap if that is nil. What runs for every key or
	// every write looks at pool itself, and so makes no call.
	pool          *pool
	heap          heap
	owner         owner
	groupBytes    int
	firstWithRoom [chunkKinds]int // no earlier chunk has a free number for that kind
	limit         Limit
	private       bool
}

// NewTable returns an empty table whose groups stay on the Go heap.
func NewTable(groupBytes int) Table {
	return Table{groupBytes: groupBytes, heap: heap{groupBytes: groupBytes}, private: true}
}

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
	return t.pool == nil || t.pool.cold[Routing] == 0 && !t.pool.file.unmapped
}

// HasColdPending reports whether any Pending group is in the file.
func (t *Table) HasColdPending() bool { return t.pool != nil && t.pool.cold[Pending] > 0 }

// Read is Address for a group that may be cold. Verify its bytes before relying on them.
func (t *Table) Read(g Group) *byte {
	if address := t.Address(g); address != nil {
		return address
	}
	return &t.pool.file.read(extent(t.entry(g).location))[0]
}

// Writable returns the bytes of a group for writing, after copying it if it is
// shared and promoting it if it is cold. They are valid until Trim, Grow or Clone.
func (t *Table) Writable(g Group) *byte {
	if address := t.alreadyWritable(g); address != nil {
		return address
	}
	return t.makeWritable(g)
}

func (t *Table) alreadyWritable(g Group) *byte {
	c, i := t.directory.chunk(int(g/chunkGroups)), int(g%chunkGroups)
	if c.owner != t.owner || !c.ownsBytes.has(i) {
		return nil
	}
	if t.pool != nil {
		c.entries[i].heat = writtenHeat
	}
	return c.addresses[i]
}

func (t *Table) makeWritable(g Group) *byte {
	c, i := t.own(g)
	address, e := t.backend().makeWritable(g, c.addresses[i], c.entries[i], t.limit)
	c.ownsBytes.add(i)
	c.set(i, address, e)
	t.OwnSide(g)
	return address
}

// Alloc returns a new writable group. On the heap it holds at least size bytes,
// which is positive, and can Grow; under a budget it has the full size of a group.
func (t *Table) Alloc(class Class, size int) Group {
	t.backend().reserve(t.limit)
	g := t.newNumber(kindFor(class))
	address, e := t.backend().create(g, class, size)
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
	address, e := t.backend().grow(address, c.entries[i], size)
	c.set(i, address, e)
}

// Free gives up a group, without reading it.
func (t *Table) Free(g Group) {
	t.SetSide(g, nil)
	old := *t.entry(g)
	t.freeNumber(g)
	t.backend().release(g, old)
}

// Clone returns a table that shares all of t's groups. Whichever of the two
// writes to a group first gets a copy of it.
func (t *Table) Clone() Table {
	t.owner, t.private = newOwner(), false
	clone := *t
	clone.owner, clone.directory = newOwner(), slices.Clone(t.directory)
	t.backend().addTable(clone.directory)
	return clone
}

// Clear frees every group.
func (t *Table) Clear() {
	for number := range t.directory {
		t.backend().dropChunk(number, t.directory.chunk(number))
	}
	t.directory, t.firstWithRoom, t.private = nil, [chunkKinds]int{}, !t.Budgeted()
}

// Close frees every group and, with the last of the clones, the memory and the
// file. It must be called once for each table under a budget. The table is then
// empty, and only for reading.
func (t *Table) Close() error {
	t.Clear()
	err := t.backend().dropTable()
	t.pool = nil
	return err
}
