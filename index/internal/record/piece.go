package record

import (
	"github.com/fpbtree/fpbtree/internal/mem"
	"github.com/fpbtree/fpbtree/spill"
)

// piece is the part of a record that lies in one group. It starts a unit of that
// group, which ends in the checksum that the group gets as it spills.
type piece struct {
	group                     spill.Group
	offset, length, unitBytes int
}

// chainBytes is how much of a record each group of its chain holds.
func (h *Heap) chainBytes() int { return h.groupBytes - spill.SumBytes }

func (h *Heap) writePiece(g spill.Group, offset int, data []byte) {
	copy(mem.Slice[byte](mem.Add(h.table.Address(g), offset), len(data)), data)
}

// nextPiece returns the first piece of a record, unread, and leaves the rest in at.
func (h *Heap) nextPiece(at *location) piece {
	p := piece{at.chain, 0, h.chainBytes(), h.groupBytes}
	if at.length < p.length {
		cellBytes := h.cellBytes(h.classFor(at.length))
		p = piece{at.cells, at.cell * cellBytes, at.length, cellBytes}
	}
	h.expectGroup(p.group, p.unitBytes)
	at.length -= p.length
	if at.length >= h.chainBytes() {
		at.chain = spill.Group(h.table.Note(p.group))
	}
	return p
}

// read returns a piece's bytes, verified.
func (h *Heap) read(p piece) []byte {
	start := mem.Add(h.table.Read(p.group), p.offset)
	h.table.Verify(p.group, p.offset, start, spill.AllBlocks)
	return mem.Slice[byte](start, p.length)
}

// Fetch adds a record to what a fetch reads and waits for.
func (h *Heap) Fetch(f *spill.Fetch, r *Ref) {
	for at := r.location(); at.length > 0; {
		p := h.nextPiece(&at)
		h.table.Ask(f, p.group, p.offset, p.unitBytes)
		h.table.Await(f, p.group, p.offset, p.unitBytes)
	}
}
