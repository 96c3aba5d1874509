package tree

import (
	"slices"

	"github.com/fpbtree/fpbtree/internal/mem"
	"github.com/fpbtree/fpbtree/spill"
)

// BoxIndex is a position in a box.
type BoxIndex uint32

// box holds the Boxed values of one leaf group where the collector can see
// them. A value stays put while its entry moves within the group.
type box struct {
	valueType        *mem.Type
	values           *byte
	length, capacity int32
	extraBytes       int
	unused           []BoxIndex
}

// newBox returns an empty box, or nil if the tree's values need none.
func (g *Geometry) newBox() *box {
	if g.spec.Values != Boxed {
		return nil
	}
	return &box{valueType: g.spec.ValueType, extraBytes: g.spec.ValueExtraBytes}
}

func (b *box) at(i BoxIndex) *byte { return b.valueType.At(b.values, int(i)) }

// add returns the place of a new zero value.
func (b *box) add() BoxIndex {
	if last := len(b.unused) - 1; last >= 0 {
		i := b.unused[last]
		b.unused = b.unused[:last]
		return i
	}
	if b.length == b.capacity { // doubling would overshoot what soon stops growing
		b.resize(b.length + b.length/4 + 8)
	}
	b.length++
	return BoxIndex(b.length - 1)
}

func (b *box) resize(capacity int32) {
	old := b.values
	b.values, b.capacity = b.valueType.Allocate(int(capacity)), capacity
	b.valueType.Move(b.values, old, int(b.length))
}

func (b *box) drop(i BoxIndex) {
	b.valueType.Clear(b.at(i), 1)
	b.unused = append(b.unused, i)
}

// moveTo takes a value out, puts it in another box, and returns its index there.
func (b *box) moveTo(other *box, i BoxIndex) BoxIndex {
	moved := other.add()
	b.valueType.Copy(other.at(moved), b.at(i))
	b.drop(i)
	return moved
}

func (b *box) len() int { return int(b.length) - len(b.unused) }

func (b *box) clone() *box {
	clone := *b
	clone.resize(b.length + 1)
	clone.unused = slices.Clone(b.unused)
	return &clone
}

func (b *box) Clone() spill.Side { return b.clone() }

func (b *box) Bytes() int {
	return mem.Size[box]() + int(b.capacity)*b.valueType.Size + cap(b.unused)*mem.Size[BoxIndex]() + b.len()*b.extraBytes
}

// boxOf returns a group's box. Change it only if the group is writable.
func (t *Tree) boxOf(g spill.Group) *box {
	if t.lone {
		return t.loneBox
	}
	return t.Table.Side(g).(*box)
}

// ownBox returns a group's box for writing, without copying the group.
func (t *Tree) ownBox(g spill.Group) *box {
	if t.lone {
		return t.loneBox
	}
	return t.Table.OwnSide(g).(*box)
}

// BoxedValue returns the address of an entry's Boxed value.
func (t *Tree) BoxedValue(e Entry) *byte { return t.boxOf(e.group).at(*mem.Cast[BoxIndex](e.Payload)) }

// BoxedValues returns the array into which the payloads of an entry's leaf index.
func (t *Tree) BoxedValues(e Entry) *byte { return t.boxOf(e.group).values }

// AddBoxed gives a new entry a zero Boxed value, and returns its address.
func (t *Tree) AddBoxed(e Entry) *byte {
	b := t.boxOf(e.group)
	i := b.add()
	*mem.Cast[BoxIndex](e.Payload) = i
	return b.at(i)
}
