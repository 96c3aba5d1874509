package record

// leastWastedGroups keeps a small heap from being repacked for next to nothing.
const leastWastedGroups = 8

// Wasteful reports whether the records should be repacked, by a Move of each
// that is Sparse: two fifths of the cell groups are free, and that is more than
// worthBytes. Afterwards, at most a quarter is free.
func (h *Heap) Wasteful(worthBytes int64) bool {
	if h.index == nil {
		return false
	}
	free, all := h.index.freeBytes, int64(h.index.groups)*int64(h.groupBytes)
	return free*5 > all*2 && free > max(worthBytes, leastWastedGroups*int64(h.groupBytes))
}

// Sparse reports whether a record's cell is in a group that is worth emptying.
// It reads nothing from the file.
func (h *Heap) Sparse(r *Ref) bool {
	at := r.location()
	if at.length%h.chainBytes() == 0 {
		return false
	}
	return h.table.Side(at.cells).(*cellGroup).sparse
}

// Move puts the cell of a Sparse record in a fuller group, rewrites r, and
// returns the bytes that it copied. Other copies of r become invalid, except in
// clones. If it fails, the record stays where it was. It spills nothing.
func (h *Heap) Move(r *Ref) (bytes int) {
	at := r.location()
	old := location{cells: at.cells, cell: at.cell, length: at.length % h.chainBytes()}
	class := h.classFor(old.length)
	unread := old
	data := h.read(h.nextPiece(&unread))
	// Filling the sparse groups, even cold ones, keeps repacking from needing
	// room. The record's own is among them, so no new group is made.
	g := h.groupToFill(class, true)
	if g == at.cells {
		return 0
	}
	// The piece is written before its cell is taken, since reading it may fault.
	at.cells, at.cell = g, h.cellGroup(g).firstFree()
	h.writePiece(g, at.cell*h.cellBytes(class), data)
	h.takeCell(g, at.cell)
	h.freeCell(old.cells, old.cell)
	*r = at.ref()
	return old.length
}
