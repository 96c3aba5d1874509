package record

import (
	"encoding/binary"
	"hash/crc32"

	"github.com/fpbtree/fpbtree/internal/fault"
	"github.com/fpbtree/fpbtree/internal/mem"
	"github.com/fpbtree/fpbtree/spill"
)

// trailerBytes follow each piece: its checksum, and then its tag.
const trailerBytes = 8

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// piece is the part of a record that lies in one group, with its trailer.
type piece struct {
	group  spill.Group
	stored []byte
}

func (p piece) data() []byte { return p.stored[:len(p.stored)-trailerBytes] }

func (p piece) trailer() []byte { return p.stored[len(p.stored)-trailerBytes:] }

// chainBytes is how much of a record each group of its chain holds.
func (h *Heap) chainBytes() int { return h.groupBytes - trailerBytes }

func (h *Heap) writePiece(g spill.Group, offset int, data []byte, t tag) {
	p := piece{g, mem.Slice[byte](mem.Add(h.table.Address(g), offset), len(data)+trailerBytes)}
	copy(p.stored, data)
	if h.table.Budgeted() { // or else it never leaves memory
		binary.LittleEndian.PutUint32(p.trailer(), crc32.Checksum(p.data(), castagnoli))
	}
	binary.LittleEndian.PutUint32(p.trailer()[4:], t.stored())
}

// nextPiece returns the first piece of a record, and leaves the rest in at. It
// fails if the piece has the wrong tag.
func (h *Heap) nextPiece(at *location) piece {
	g, offset, length := at.chain, 0, h.chainBytes()
	if at.length < length {
		g, length = at.cells, at.length
		offset = at.cell * h.cellBytes(h.classFor(length))
	}
	size := length + trailerBytes
	p := piece{g, mem.Slice[byte](mem.Add(h.table.Read(g, offset, size), offset), size)}
	if binary.LittleEndian.Uint32(p.trailer()[4:]) != at.tag.stored() {
		fault.Corrupt("record in group %d is cut short, or older than its reference", g)
	}
	if at.length -= length; at.length >= h.chainBytes() {
		at.chain = spill.Group(h.table.Note(g))
	}
	at.tag++
	return p
}

// verifyPiece fails if a piece is cold and has been altered.
func (h *Heap) verifyPiece(p piece) {
	if h.table.IsCold(p.group) && crc32.Checksum(p.data(), castagnoli) != binary.LittleEndian.Uint32(p.trailer()) {
		fault.Corrupt("wrong checksum on a record in group %d", p.group)
	}
}

// expectGroup fails unless g, which may come from a damaged Ref, is in the
// table. It reads nothing from the file.
func (h *Heap) expectGroup(g spill.Group) {
	if !h.table.IsCold(g) {
		h.table.Read(g, 0, 0)
	}
}
