package tree

import (
	"encoding/binary"

	"github.com/fpbtree/fpbtree/index/internal/record"
	"github.com/fpbtree/fpbtree/internal/fault"
	"github.com/fpbtree/fpbtree/internal/wire"
	"github.com/fpbtree/fpbtree/node"
	"github.com/fpbtree/fpbtree/spill"
)

// These store, in a checkpoint, what a budgeted tree knows beyond its groups. The readers call fault.Fail.

// Sizes decide the layouts of a budgeted tree. A file keeps those that were chosen when it was made.
type Sizes struct{ Group, Leaf, Inner, InlineKey, InlineValue int }

// AppendSizes appends the sizes, but for that of a group, which the table keeps.
func (g *Geometry) AppendSizes(dst []byte) []byte {
	for _, size := range [...]int{g.layouts[0].Size(), g.layouts[1].Size(), g.inlineBytes, g.shapes[0].ValueBytes} {
		dst = wire.AppendCount(dst, size)
	}
	return dst
}

// ReadSizes reads what AppendSizes wrote.
func ReadSizes(r *wire.Reader, groupBytes int) Sizes {
	return Sizes{groupBytes, r.Count(groupBytes / 2), r.Count(groupBytes), r.Count(maxInlineBytes), r.Count(maxValueBytes)}
}

// adopt takes the sizes of a file, if nodes of such shapes can have them.
func (g *Geometry) adopt(s Sizes, z sizing) {
	const leastLineBytes, mostNodeBytes = 32, 1 << 16
	g.groupBytes, g.inlineBytes, g.shapes[0].ValueBytes = s.Group, s.InlineKey, s.InlineValue
	for i := range g.shapes {
		g.shapes[i].InlineBytes = s.InlineKey
	}
	sound := s.Leaf%leastLineBytes == 0 && s.Inner%leastLineBytes == 0 && s.Leaf <= mostNodeBytes/4 && s.Inner <= mostNodeBytes &&
		g.slotted() == (s.InlineKey >= minInlineBytes) && (g.slotted() || s.InlineKey == 0) &&
		(g.spec.Values == Encoded) == (s.InlineValue >= minValueBytes) && (g.spec.Values == Encoded || s.InlineValue == 0) &&
		g.shapes[0].BytesFor(minLeafKeys) <= s.Leaf && g.shapes[2].BytesFor(minLeafKeys) <= s.Inner
	if sound {
		g.leavesPerGroup, g.innersPerGroup = s.Group/s.Leaf, s.Group/s.Inner
	}
	if !sound || g.leavesPerGroup > z.maxLeaves || g.innersPerGroup > maxInnersPerGroup || g.shapes[1].BytesFor(2*g.leavesPerGroup) > s.Inner {
		fault.Corrupt("the file's nodes have impossible sizes: %+v", s)
	}
	g.layOut(s.Leaf, s.Inner)
}

// AppendRoot appends the root of the tree or of a companion.
func (t *Tree) AppendRoot(dst []byte) []byte {
	for _, word := range [...]uint64{uint64(t.root), uint64(t.knots.Low), uint64(t.knots.High)} {
		dst = binary.LittleEndian.AppendUint64(dst, word)
	}
	return wire.AppendBool(wire.AppendCount(wire.AppendCount(dst, t.height), t.entries), t.misplaced)
}

// ReadRoot gives an empty tree the root that AppendRoot wrote, and fails unless the inner nodes
// that are in memory agree with it and with the table. The walks follow references unchecked.
func (t *Tree) ReadRoot(r *wire.Reader) {
	root, knots := node.Child(r.Uint64()), node.Knots{Low: int64(r.Uint64()), High: int64(r.Uint64())}
	height, entries, misplaced := r.Count(maxHeight), r.Int(), r.Bool()
	if height > 0 {
		t.expectSubtree(root, height-1, entries)
	}
	r.Expect(height > 0 || entries == 0, "entries but no root")
	t.root, t.knots, t.height, t.entries, t.misplaced = root, knots, height, entries, misplaced
}

func (t *Tree) expectSubtree(c node.Child, level, entries int) {
	g, l := c.Group(), t.layout(level)
	if level == 0 {
		expect(t.Table.Holds(g, t.leafClass, t.division(0)) && c.Offset()%l.Size() == 0 && c.Offset()+l.Size() <= t.groupBytes &&
			c.Len() == entries && entries > 0 && entries <= t.mostKeys, "a leaf that the table does not have", g)
		return
	}
	expect(t.Table.Holds(g, spill.Routing, t.division(level)) && c.Offset()%l.Size() == 0 && c.Offset()+l.Size() <= t.groupBytes &&
		t.occupancy(g)&t.innerBit(c) != 0 && c.Len() <= l.MostKeys(l.Room()), "a node that the table does not have", g)
	if t.Table.IsCold(g) {
		return
	}
	n := t.node(c)
	expect(l.Len(n) == c.Len() && t.entriesBelow(n, level, 0, c.Len()+1) == entries, "a wrong count", g)
	for slot, checked := 0, node.Child(0); slot <= c.Len(); slot++ {
		// One leaf speaks for its group, since the parent's own checksum covers the others.
		if below := *childOf(l, n, slot); level > 1 || slot == 0 || below.Group() != checked.Group() {
			t.expectSubtree(below, level-1, t.entriesBelow(n, level, slot, slot+1))
			checked = below
		}
	}
}

// RestoreTable gives an empty tree the groups of a checkpoint.
func (t *Tree) RestoreTable(s *spill.Stored) { s.Restore(&t.Table, record.ParseSide) }

// AppendRecords appends the number of records in the tree and its companions.
func (t *Tree) AppendRecords(dst []byte) []byte { return wire.AppendCount(dst, t.records.Len()) }

// ReadRecords reads what AppendRecords wrote.
func (t *Tree) ReadRecords(r *wire.Reader) { t.records.Restore(r.Int()) }
