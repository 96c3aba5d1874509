package spill

// Allocator makes the memory of groups on the Go heap, for callers that store
// pointers in them and so must tell the collector where those are.
type Allocator interface {
	// Copy allocates size bytes: a copy of the length bytes at from, and then zeros.
	Copy(class Class, from *byte, length, size int) *byte
}

// SetAllocator makes a table without a budget, and its clones, use a from now on.
func (t *Table) SetAllocator(a Allocator) { t.allocator = a }

func (t *Table) copyOnHeap(class Class, from *byte, length, size int) *byte {
	if t.allocator != nil {
		return t.allocator.Copy(class, from, length, size)
	}
	return heapCopy(from, length, size)
}

// Renew gives a group of a table without a budget new, writable memory, all
// zeros. The old bytes never change again, so others may keep pointers to them.
func (t *Table) Renew(g Group) {
	c, i := t.own(g)
	e := c.entries[i]
	c.ownsBytes.add(i)
	c.set(i, t.copyOnHeap(e.class, nil, 0, int(e.location)), e)
	t.OwnSide(g)
}

// This fails to compile unless a chunk has the size that a node.Walk assumes.
var _ = [1]struct{}{}[chunkGroups-256]
