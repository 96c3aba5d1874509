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
	// Encoded values are bytes of any length, and need slotted keys. A short one lies
	// in its leaf, and a long one in a record, whose reference does.
	Encoded
)

func (k ValueKind) payloadBytes(valueType *mem.Type) int {
	if k == Encoded {
		return node.CellBytes
	}
	return valueType.Size
}

// The marks of Encoded values.
const (
	inLeaf node.Mark = iota
	inRecord
	isNil // empty, and not the same as other empty values
)

// Value is an Encoded value on its way into a leaf.
type Value struct {
	mark  node.Mark
	bytes []byte
	ref   record.Ref
}

// NewValue readies bytes, which may be nil, and must not change until StoreValue.
// It may spill any group: a Path stays valid, but an Entry does not.
func (t *Tree) NewValue(encoded []byte) Value {
	switch {
	case encoded == nil:
		return Value{mark: isNil}
	case len(encoded) <= t.shapes[0].ValueBytes:
		return Value{mark: inLeaf, bytes: encoded}
	default:
		return Value{mark: inRecord, ref: t.records.Put(encoded, true)}
	}
}

// Room returns what the value takes in a leaf, for node.Key.WithRoom.
func (v *Value) Room() int { return len(v.stored()) }

func (v *Value) stored() []byte {
	if v.mark == inRecord {
		return v.ref[:]
	}
	return v.bytes
}

// StoreValue hands a value over to an entry that has just been given room for it.
func (t *Tree) StoreValue(e Entry, v *Value) {
	copy(t.valueInLeaf(e), v.stored())
	e.Payload.SetMark(v.mark)
	v.mark = isNil
}

// FreeValue gives up a value, unless it has been stored.
func (t *Tree) FreeValue(v *Value) {
	if v.mark == inRecord {
		t.records.Free(&v.ref)
	}
}

// IsNil reports whether an entry's Encoded value was made from nil.
func (e Entry) IsNil() bool { return e.Payload.Mark() == isNil }

// AppendValue appends an entry's Encoded value to dst.
func (t *Tree) AppendValue(dst []byte, e Entry) []byte {
	if ref := t.valueRecord(e); ref != nil {
		return t.records.Append(dst, ref)
	}
	return append(dst, t.valueInLeaf(e)...)
}

// Room returns what an entry's value takes in its leaf, beyond the payload.
func (t *Tree) Room(e Entry) int {
	if t.spec.Values != Encoded || e.Payload == nil {
		return 0
	}
	return len(t.valueInLeaf(e))
}

// ValueBytes is Room, with the length of any record that holds the value.
func (t *Tree) ValueBytes(e Entry) int {
	if ref := t.valueRecord(e); ref != nil {
		return node.RefBytes + ref.Len()
	}
	return t.Room(e)
}

// MoveValue hands the value of a writable entry over to one that has just been given room for it.
func (t *Tree) MoveValue(to, from Entry) {
	if t.spec.Values != Encoded {
		copy(mem.Slice[byte](to.Payload, t.payloadBytes), mem.Slice[byte](from.Payload, t.payloadBytes))
		return
	}
	copy(t.valueInLeaf(to), t.valueInLeaf(from))
	to.Payload.SetMark(from.Payload.Mark())
	from.Payload.SetMark(inLeaf)
}

// valueInLeaf also serves the entries of a companion, whose leaves have the same layout.
func (t *Tree) valueInLeaf(e Entry) []byte { return t.layouts[0].Value(e.leaf, e.Payload) }

func (t *Tree) valueRecord(e Entry) *record.Ref {
	if t.spec.Values != Encoded || e.Payload == nil || e.Payload.Mark() != inRecord {
		return nil
	}
	return (*record.Ref)(t.valueInLeaf(e))
}

// HasRecords reports whether any entry may hold a record. Without a budget only separators do.
func (t *Tree) HasRecords() bool { return t.records.Len() > 0 && t.spec.Budgeted }

// releaseEntries frees the records of a verified leaf's entries [from, to).
func (t *Tree) releaseEntries(n node.Node, from, to int) {
	for slot := from; slot < to && t.HasRecords(); slot++ {
		t.eachSlotRecord(n, 0, slot, t.records.Free)
	}
}

// resizeValue frees the Encoded value that p leads to, and makes room for one of that length.
func (t *Tree) resizeValue(p *Path, length int) {
	l := t.layout(0)
	if n := t.node(p[0].Child); length < t.Room(t.entryAt(p)) && l.Load(n, p[0].Len()) < t.underfullLoad {
		t.restructure(p, func() { t.shrinkAt(p, false) })
	}
	// Sharing with neighbours may not free enough, and would then do the same again.
	for fill := t.currentSharing(); !l.CanResize(t.node(p[0].Child), p[0].Slot, length); fill = (sharing{}) {
		t.restructure(p, func() {
			if t.height == 1 {
				t.growRoot(p)
			}
			if t.shareOrSplit(p, nil, fill) == parentFull {
				t.growParent(p, 0)
			}
		})
	}
	if ref := t.valueRecord(t.entryAt(p)); ref != nil {
		t.records.Free(ref)
	}
	l.Resize(t.node(p[0].Child), p[0].Slot, length)
}

// restructure owns p, runs a step that changes no entry, and leads p to the same entry again.
func (t *Tree) restructure(p *Path, step func()) {
	t.own(p)
	rank := t.Rank(p)
	step()
	t.SeekRank(p, rank)
	t.own(p)
}
