package tree

import (
	"github.com/fpbtree/fpbtree/internal/fault"
	"github.com/fpbtree/fpbtree/node"
	"github.com/fpbtree/fpbtree/spill"
)

// Nothing in a cold node is relied on until it has been verified, in the same
// operation: the OS may drop a page and read it again at any time. So a reference,
// a count or a key, once read, can be trusted as one in memory is.
//
// A leaf, and any node of words, has a checksum for every few lines, and a lookup
// verifies only the blocks that it needs. Other reads of a slotted node verify it whole.

// leastFineBytes is the smallest node that is worth dividing into blocks.
const leastFineBytes = 512

// divide chooses how the nodes of a shape are sealed, and makes room for that in the shape.
func (g *Geometry) divide(shape *node.Shape, size int) spill.Division {
	d := spill.FineUnits(size)
	shape.SealBytes = d.Reserved()
	if !g.spec.Budgeted || shape.Inner && !g.words() || size < leastFineBytes || shape.BytesFor(minLeafKeys) > size {
		d = spill.WholeUnits(size)
		shape.SealBytes = d.Reserved()
	}
	return d
}

func (g *Geometry) division(level int) spill.Division { return g.divisions[min(level, 1)] }

// keyBlocks returns the blocks that a read of a node's keys [from, to) relies on.
func (g *Geometry) keyBlocks(level, from, to int) spill.Blocks {
	if !g.words() {
		return spill.AllBlocks
	}
	return g.division(level).Covering(g.layout(level).KeyBytes(from, to))
}

// payloadBlocks is keyBlocks for payloads.
func (g *Geometry) payloadBlocks(level, from, to int) spill.Blocks {
	if !g.words() {
		return spill.AllBlocks
	}
	return g.division(level).Covering(g.layout(level).PayloadBytes(from, to))
}

// node returns a node that is known to be hot.
func (t *Tree) node(c node.Child) node.Node {
	if t.loneLeaf != nil {
		return node.At(t.loneLeaf, 0)
	}
	return t.groupNode(c)
}

// groupNode is node in a tree that is past its lone leaf.
func (t *Tree) groupNode(c node.Child) node.Node {
	return node.At(t.Table.Address(c.Group()), c.Offset())
}

// locate returns a node that may be cold, unverified and without touching it.
func (t *Tree) locate(c node.Child) node.Node {
	if t.Table.HasCold() {
		return node.At(t.Table.Read(c.Group()), c.Offset())
	}
	return t.node(c)
}

// visit returns a node that may be cold, for reading any of it.
func (t *Tree) visit(c node.Child) node.Node {
	n := t.locate(c)
	t.verify(c, n, spill.AllBlocks)
	return n
}

// verify fails if a node that locate has returned is cold, and one of these blocks is damaged.
func (t *Tree) verify(c node.Child, n node.Node, blocks spill.Blocks) {
	if t.Table.HasCold() {
		t.Table.Verify(c.Group(), c.Offset(), t.layouts[0].Words(n), blocks)
	}
}

// verifySearch verifies what a search of a slotted leaf will read: for a scan, all of it.
func (t *Tree) verifySearch(c node.Child, n node.Node, key []byte, why purpose) {
	if !t.Table.HasCold() || !t.Table.IsCold(c.Group()) {
		return
	}
	if why == toScan || t.spec.NoPrefixSkip {
		t.verify(c, n, spill.AllBlocks)
		return
	}
	var verified spill.Blocks
	t.layouts[0].VerifySearch(n, c.Len(), key, func(start, end int) {
		if blocks := t.divisions[0].Covering(start, end) &^ verified; blocks != 0 {
			t.verify(c, n, blocks)
			verified |= blocks
		}
	})
}

// LeafIsCold reports whether p leads to a leaf that is in the file.
func (t *Tree) LeafIsCold(p *Path) bool { return t.height > 0 && t.Table.IsCold(p[0].Group()) }

// wordSearch is a search of a node of words, which is made before the node is verified.
// The words on both sides of the slot then prove the answer, whatever the others are.
type wordSearch struct {
	at    node.Child
	node  node.Node
	slot  int
	equal bool
	// blocks hold those words, and the payload if one is found.
	blocks spill.Blocks
}

// found notes the slot that a search for word has found in a node of that level.
func (s *wordSearch) found(g *Geometry, level, slot int, word int64) {
	l, d, count := g.layout(level), g.division(level), s.at.Len()
	s.slot, s.equal = slot, slot < count && l.Word(s.node, slot) == word
	first := max(slot-1, 0)
	if s.equal && level == 0 { // keys are distinct, so it needs no neighbour
		first = slot
	}
	s.blocks = d.Covering(l.KeyBytes(first, min(slot+1, count)))
	if s.equal || level > 0 {
		s.blocks |= d.Covering(l.PayloadBytes(slot, slot+1))
	}
}

// prove fails unless the search's answer is right. It does not verify again the blocks that have been.
func (t *Tree) prove(s *wordSearch, level int, word int64, verified spill.Blocks) {
	t.verify(s.at, s.node, s.blocks&^verified)
	if (!s.equal || level > 0) && !t.layout(level).Brackets(s.node, s.at.Len(), s.slot, word) {
		fault.Corrupt("damaged keys in the node at byte %d of group %d", s.at.Offset(), s.at.Group())
	}
}

// entry returns what a search of a leaf has found.
func (s *wordSearch) entry(l *node.Layout) Entry {
	if !s.equal {
		return Entry{}
	}
	return Entry{Payload: l.Payload(s.node, s.slot)}
}
