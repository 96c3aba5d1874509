package spill

import (
	"math/bits"
	"unsafe"
)

// Allocator makes the memory of groups on the Go heap, for callers that store
// pointers in them and so must tell the collector where those are.
type Allocator interface {
	// Copy allocates size bytes: a copy of the length bytes at from, and then
	// zeros. size is exactly what Alloc or Grow was given.
	Copy(class Class, from *byte, length, size int) *byte
}

// SetAllocator makes a table without a budget, and its clones, use a from now on.
func (t *Table) SetAllocator(a Allocator) { t.heap.allocator = a }

// heap is the backend of a table without a budget. Each group is one allocation,
// and clones share nothing that changes, so they need no lock in common.
type heap struct {
	groupBytes int
	allocator  Allocator
}

func (h *heap) create(_ Group, class Class, size int) (*byte, entry) {
	return h.grow(nil, entry{home: onHeap, class: class}, size)
}

func (h *heap) makeWritable(_ Group, address *byte, e entry, _ Limit) (*byte, entry) {
	return h.copy(address, e, int(e.location)), e
}

func (h *heap) grow(address *byte, e entry, size int) (*byte, entry) {
	if size <= int(e.location) {
		return address, e
	}
	if h.allocator == nil {
		size = min(1<<bits.Len(uint(size-1)), h.groupBytes) // Go aligns a power of two to lines
	}
	address = h.copy(address, e, size)
	e.location = uint32(size)
	return address, e
}

// copy returns size new bytes that start with those of the group.
func (h *heap) copy(address *byte, e entry, size int) *byte {
	if h.allocator != nil {
		return h.allocator.Copy(e.class, address, int(e.location), size)
	}
	from := unsafe.Slice(address, e.location)
	to := make([]byte, size) // with the copy right after it, only the rest is zeroed
	copy(to, from)
	return &to[0]
}

func (*heap) usage(d directory) (u Usage) {
	for number := range d {
		c := d.chunk(number)
		u.MemoryBytes += c.heapBytes + int64(c.overhead())
		for _, side := range c.sides {
			u.MemoryBytes += int64(sideBytes(side))
		}
	}
	return u
}

// The collector keeps the accounts, and does not say who else holds a chunk.

func (*heap) mayBeShared(*chunk) bool { return true }
func (*heap) release(Group, entry)    {}
func (*heap) addChunk(int, *chunk)    {}
func (*heap) dropChunk(int, *chunk)   {}
func (*heap) recharge(*chunk)         {}
func (*heap) addTable(directory)      {}
func (*heap) dropTable() error        { return nil }
func (*heap) check()                  {}

// There is no budget, and no file.

func (*heap) requireRoom(Limit)                  {}
func (*heap) reserve(Limit)                      {}
func (*heap) room() (budget, left, stored int64) { return 0, 0, 0 }
func (*heap) maps(uintptr) bool                  { return false }
