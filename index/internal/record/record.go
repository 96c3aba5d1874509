// Package record stores what is too long for a node: the rest of a long key,
// and large values. Records never change, and live in groups of the map's own
// table, so they spill and are shared with clones as nodes are.
//
// A record is a chain of whole groups and then a cell for the remainder. Each
// piece ends in a non-zero marker, which a truncated file would have lost.
//
//	chain: | bytes … | marker | → | bytes … | marker |    cell: | bytes | marker |
//
// Chain links and cell bitmaps are kept in the table, so freeing a record
// touches none of its bytes.
package record

import (
	"encoding/binary"
	"slices"

	"github.com/fpbtree/fpbtree/index/internal/raw"
	"github.com/fpbtree/fpbtree/node"
	"github.com/fpbtree/fpbtree/spill"
)

// MaxBytes is the length of the longest record.
const MaxBytes = 64 << 20

const marker = 0xA5

// Ref names a record: its length, first chain group, cell group and cell offset.
type Ref [node.RefBytes]byte

type place struct {
	length, offset int
	chain, cells   spill.Group
}

func (r *Ref) place() place {
	word := func(i int) uint32 { return binary.LittleEndian.Uint32(r[4*i:]) }
	if word(0) > MaxBytes || word(3) > MaxBytes {
		spill.Corrupt("reference to a record of %d bytes at %d", word(0), word(3))
	}
	return place{length: int(word(0)), chain: spill.Group(word(1)), cells: spill.Group(word(2)), offset: int(word(3))}
}

func (p place) ref() (r Ref) {
	for i, word := range [...]uint32{uint32(p.length), uint32(p.chain), uint32(p.cells), uint32(p.offset)} {
		binary.LittleEndian.PutUint32(r[4*i:], word)
	}
	return r
}

// Heap is the records of one map.
type Heap struct {
	table      *spill.Table
	groupBytes int
	live       int
	open       *[classes]link // groups with free cells; nil until the first record
}

// NewHeap returns an empty heap in a table.
func NewHeap(table *spill.Table, groupBytes int) Heap {
	return Heap{table: table, groupBytes: groupBytes}
}

// CloneInto returns the same records in a clone of the heap's table.
func (h *Heap) CloneInto(table *spill.Table) Heap {
	clone := *h
	clone.table = table
	if h.open != nil {
		open := *h.open
		clone.open = &open
	}
	return clone
}

// Len returns the number of records.
func (h *Heap) Len() int { return h.live }

func (h *Heap) linkBytes() int { return h.groupBytes - 1 }

// Put stores a record; if it fails, nothing is left behind. With spilling, the
// table is trimmed as it goes, so the record may be larger than the budget.
func (h *Heap) Put(data []byte, spilling bool) Ref {
	var written place
	h.live++
	defer func() {
		if written.length < len(data) {
			h.free(written)
		}
	}()
	// Last piece first: what has been written is always a record of its own.
	if rest := len(data) % h.linkBytes(); rest > 0 {
		written.cells, written.offset = h.allocCell(rest + 1)
		h.write(written.cells, written.offset, data[len(data)-rest:])
		written.length = rest
	}
	for written.length < len(data) {
		if spilling {
			h.table.Trim()
		}
		g := h.table.Alloc(spill.Data, h.groupBytes)
		h.table.SetNote(g, uint32(written.chain))
		written.chain, written.length = g, written.length+h.linkBytes()
		h.write(g, 0, data[len(data)-written.length:][:h.linkBytes()])
	}
	return written.ref()
}

func (h *Heap) write(g spill.Group, offset int, piece []byte) {
	cell := raw.Slice[byte](raw.Add(h.table.Address(g), offset), len(piece)+1)
	cell[copy(cell, piece)] = marker
}

// Free gives up a record. It cannot fail.
func (h *Heap) Free(r *Ref) { h.free(r.place()) }

func (h *Heap) free(p place) {
	h.live--
	for ; p.length >= h.linkBytes(); p.length -= h.linkBytes() {
		next := spill.Group(h.table.Note(p.chain))
		h.table.Free(p.chain)
		p.chain = next
	}
	if p.length > 0 {
		h.freeCell(p.cells, p.offset)
	}
}

// next returns the group and bytes of the first piece of p, and takes it off p.
func (h *Heap) next(p *place) (spill.Group, []byte) {
	g, offset, length := p.cells, p.offset, p.length
	if length >= h.linkBytes() {
		g, offset, length = p.chain, 0, h.linkBytes()
	}
	piece := raw.Slice[byte](raw.Add(h.table.Read(g, offset, length+1), offset), length+1)
	if piece[length] != marker {
		spill.Corrupt("record in group %d is cut short", g)
	}
	p.chain, p.length = spill.Group(h.table.Note(g)), p.length-length
	return g, piece[:length]
}

// Append appends a record to dst.
func (h *Heap) Append(dst []byte, r *Ref) []byte {
	p := r.place()
	dst = slices.Grow(dst, p.length)
	for p.length > 0 {
		_, piece := h.next(&p)
		dst = append(dst, piece...)
	}
	return dst
}

// Compare orders a record against key, as node.Compare does, without looking
// at the first skip bytes of either.
func (h *Heap) Compare(r *Ref, key []byte, skip int) (order, shared int) {
	p := r.place()
	for p.length > 0 {
		_, piece := h.next(&p)
		against := key[shared:min(shared+len(piece), len(key))]
		order, same := node.Compare(piece, against, max(skip-shared, 0))
		if shared += same; order != 0 {
			return order, shared
		}
	}
	return shared - len(key), shared
}

// EachGroup calls visit with each group that holds part of a record.
func (h *Heap) EachGroup(r *Ref, visit func(spill.Group)) {
	for p := r.place(); p.length > 0; {
		g, _ := h.next(&p)
		visit(g)
	}
}

// Verify fails if a cold part of a record has been altered. Whatever a write
// is about to rely on is verified first.
func (h *Heap) Verify(r *Ref) {
	if h.table.HasCold() {
		h.EachGroup(r, h.table.Verify)
	}
}
