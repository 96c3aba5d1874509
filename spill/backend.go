package spill

// backend gives a table's groups their memory. There are two: the heap, where
// the collector frees what no table holds, and the pool, which keeps its own accounts.
type backend interface {
	// requireRoom fails if one more group would pass the limit.
	requireRoom(l Limit)
	// reserve is requireRoom, and also obtains what the next create needs, so that it cannot fail.
	reserve(l Limit)
	// create returns the memory and entry of a new group of at least size bytes.
	create(g Group, class Class, size int) (*byte, entry)
	// makeWritable returns a group in memory that no other table holds, or fails and changes nothing.
	makeWritable(g Group, address *byte, e entry, l Limit) (*byte, entry)
	// grow returns a writable group with at least size bytes.
	grow(address *byte, e entry, size int) (*byte, entry)
	// release follows a table's letting go of a group.
	release(g Group, e entry)

	// addChunk and dropChunk follow a table's making a chunk, and letting go of one.
	addChunk(number int, c *chunk)
	dropChunk(number int, c *chunk)
	// recharge follows a change in a chunk's size.
	recharge(c *chunk)
	// mayBeShared reports whether a chunk that its table does not own must be copied to be changed.
	mayBeShared(c *chunk) bool

	// addTable follows the making of a clone, and dropTable the closing of an emptied table.
	addTable(d directory)
	dropTable() error

	// usage returns all of a table's Usage but the counts of groups.
	usage(d directory) Usage
	room() (budget, left, stored int64)
	// maps reports whether an address lies in the file.
	maps(address uintptr) bool
	// check fails if the accounts disagree with the tables.
	check()
}

func (t *Table) backend() backend {
	if t.pool != nil {
		return t.pool
	}
	return &t.heap
}
