package tree

import (
	"github.com/fpbtree/fpbtree/index/internal/record"
	"github.com/fpbtree/fpbtree/internal/mem"
	"github.com/fpbtree/fpbtree/node"
)

// ValueKind is what a leaf's payload means.
type ValueKind uint8

const (
	// Inline payloads are the values themselves, or in a headed leaf begin with them.
	Inline ValueKind = iota
	// ByPointer is Inline of pointers to values that never change, so that clones can share them.
	ByPointer
	// Encoded payloads are a Cell.
	Encoded
)

func (k ValueKind) payloadBytes(valueType *mem.Type) int {
	if k == Encoded {
		return mem.Size[Cell]()
	}
	return valueType.Size
}

// Cell holds a short encoded value, or the reference to a long one.
type Cell struct {
	length uint8
	bytes  [31]byte
}

const inRecord = 0xFF

// NilCell is an empty value that differs from the one that NewCell makes.
func NilCell() Cell { return Cell{bytes: [31]byte{1}} }

// IsNil reports whether c is NilCell.
func (c *Cell) IsNil() bool { return c.length == 0 && c.bytes[0] == 1 }

func (c *Cell) ref() *record.Ref {
	if int(c.length) <= len(c.bytes) {
		return nil
	}
	return (*record.Ref)(c.bytes[:])
}

// NewCell stores an encoded value. It may spill any group: a Path stays valid, but
// an Entry does not.
func (t *Tree) NewCell(encoded []byte) (c Cell) {
	if len(encoded) <= len(c.bytes) {
		c.length = uint8(copy(c.bytes[:], encoded))
		return c
	}
	c.length = inRecord
	*c.ref() = t.records.Put(encoded, true)
	return c
}

// FreeCell gives up a cell that is not, or is no longer, in the tree.
func (t *Tree) FreeCell(c *Cell) {
	if ref := c.ref(); ref != nil {
		t.records.Free(ref)
	}
}

// AppendCell appends a cell's encoded value to dst.
func (t *Tree) AppendCell(dst []byte, c *Cell) []byte {
	if ref := c.ref(); ref != nil {
		return t.records.Append(dst, ref)
	}
	return append(dst, c.bytes[:c.length]...)
}

func (t *Tree) valueRecord(payload *node.Payload) *record.Ref {
	if t.spec.Values != Encoded || payload == nil {
		return nil
	}
	return mem.Cast[Cell](payload).ref()
}

// refersOutside reports whether any entry may hold a record. In other trees only separators do.
func (t *Tree) refersOutside() bool { return t.records.Len() > 0 && t.spec.Budgeted }

// releaseEntries frees the records of a verified leaf's entries [from, to).
func (t *Tree) releaseEntries(n node.Node, from, to int) {
	l := t.layout(0)
	t.releaseKeys(l, n, from, to)
	for slot := from; slot < to && t.spec.Values == Encoded; slot++ {
		t.FreeCell(mem.Cast[Cell](l.Payload(n, slot)))
	}
}

func (t *Tree) copyPayload(to, from Entry) {
	copy(mem.Slice[byte](to.Payload, t.payloadBytes), mem.Slice[byte](from.Payload, t.payloadBytes))
}

// RecordBytes returns the length of the record, if any, that holds an entry's value.
func (t *Tree) RecordBytes(e Entry) int {
	if ref := t.valueRecord(e.Payload); ref != nil {
		return ref.Len()
	}
	return 0
}
