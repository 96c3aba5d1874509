// Package record stores what is too long for a node: the rest of a long key,
// and large values. Records never change, and live in groups of the map's own
// table, so they spill and are shared with clones as nodes are.
//
// A record is stored in pieces: a chain of whole groups, and then one cell, in
// a group of equal cells, for the remainder.
//
//	chain: | piece | → | piece |    cell group: | piece | free | piece | … |
//
// Each cell, and each group of a chain, is sealed as one unit, and every read of
// a cold piece verifies that unit.
//
// Chain links and cell bitmaps are kept in the table, so freeing a record
// touches none of its bytes.
package record

import (
	"os"
	"slices"

	"github.com/fpbtree/fpbtree/node"
	"github.com/fpbtree/fpbtree/spill"
)

// MaxBytes is the length of the longest record.
const MaxBytes = 64 << 20

// Heap is the records of one map.
type Heap struct {
	table      *spill.Table
	groupBytes int
	live       int
	index      *cellIndex // nil until the first cell
	// NoReadAhead keeps the heap from asking the OS for groups ahead of need.
	NoReadAhead bool
}

// NewHeap returns an empty heap in a table.
func NewHeap(table *spill.Table, groupBytes int) Heap {
	return Heap{table: table, groupBytes: groupBytes}
}

// CloneInto returns the same records in a clone of the heap's table.
func (h *Heap) CloneInto(table *spill.Table) Heap {
	clone := *h
	clone.table = table
	if h.index != nil {
		index := *h.index
		clone.index = &index
	}
	return clone
}

// Len returns the number of records.
func (h *Heap) Len() int { return h.live }

// Put stores a record; if it fails, nothing is left behind. With spilling, the
// table is trimmed as it goes, so the record may be larger than the budget.
func (h *Heap) Put(data []byte, spilling bool) Ref {
	var written location
	h.live++
	defer func() {
		if written.length < len(data) {
			h.free(written)
		}
	}()
	// Last piece first: what has been written is always a record of its own.
	if rest := len(data) % h.chainBytes(); rest > 0 {
		class := h.classFor(rest)
		g := h.groupToFill(class, h.table.Err() != nil) // a file that is full has no room for a new group
		written.cells, written.cell, written.length = g, h.cellGroup(g).firstFree(), rest
		h.takeCell(g, written.cell)
		h.writePiece(g, written.cell*h.cellBytes(class), data[len(data)-rest:])
	}
	for written.length < len(data) {
		if spilling {
			h.table.Trim()
		}
		g := h.table.Alloc(spill.Records, h.groupBytes)
		h.table.SetNote(g, uint32(written.chain))
		written.chain, written.length = g, written.length+h.chainBytes()
		h.writePiece(g, 0, data[len(data)-written.length:][:h.chainBytes()])
	}
	return written.ref()
}

// Free gives up a record. It cannot fail.
func (h *Heap) Free(r *Ref) { h.free(r.location()) }

func (h *Heap) free(at location) {
	h.live--
	for ; at.length >= h.chainBytes(); at.length -= h.chainBytes() {
		next := spill.Group(h.table.Note(at.chain))
		h.table.Free(at.chain)
		at.chain = next
	}
	if at.length > 0 {
		h.freeCell(at.cells, at.cell)
	}
}

// Append appends a record to dst.
func (h *Heap) Append(dst []byte, r *Ref) []byte {
	at := r.location()
	// Not every caller has fetched it, and each page would be a fault of its own.
	if at.length > os.Getpagesize() && !h.NoReadAhead && h.table.ShouldFetch(at.length) {
		var f spill.Fetch
		h.Fetch(&f, r)
		f.Wait()
	}
	dst = slices.Grow(dst, at.length)
	for at.length > 0 {
		dst = append(dst, h.read(h.nextPiece(&at))...)
	}
	return dst
}

// Compare orders a record against key, as node.Compare does, without looking
// at the first skip bytes of either.
func (h *Heap) Compare(r *Ref, key []byte, skip int) (order, shared int) {
	for at := r.location(); at.length > 0; {
		data := h.read(h.nextPiece(&at))
		against := key[shared:min(shared+len(data), len(key))]
		order, same := node.Compare(data, against, max(skip-shared, 0))
		shared += same
		if order != 0 {
			return order, shared
		}
	}
	return shared - len(key), shared
}

// EachGroup calls visit with each group that holds part of a record.
func (h *Heap) EachGroup(r *Ref, visit func(spill.Group)) {
	for at := r.location(); at.length > 0; {
		visit(h.nextPiece(&at).group)
	}
}
