package tree

import (
	"github.com/fpbtree/fpbtree/node"
	"github.com/fpbtree/fpbtree/spill"
)

// Path is the way from the root to a gap between two entries, or at an end. It
// is indexed by level.
type Path [maxHeight]node.Step

// LeafGroup returns the group of the leaf that p leads to.
func (p *Path) LeafGroup() spill.Group { return p[0].Group() }

// Direction is the way a walk goes.
type Direction int

// The two directions, as what they add to a slot.
const (
	Forward  Direction = 1
	Backward Direction = -1
)

// firstSlot returns the slot in which a walk enters a node. In a leaf it is a gap.
func (d Direction) firstSlot(c node.Child) int {
	if d == Forward {
		return 0
	}
	return c.Len()
}

// lastSlot returns the slot from which a walk leaves a node.
func (d Direction) lastSlot(c node.Child) int { return (-d).firstSlot(c) }

func (d Direction) atLastSlot(s node.Step) bool { return s.Slot == d.lastSlot(s.Child) }

// seekEdge leads p to the gap from which a walk in that direction sees every entry.
func (t *Tree) seekEdge(p *Path, d Direction) {
	if t.height > 0 {
		p[t.height-1] = node.Step{Child: t.root, Slot: d.firstSlot(t.root)}
		t.enter(p, t.height-1, d)
	}
}

// enter fills in p below level, taking the first child in that direction.
func (t *Tree) enter(p *Path, level int, d Direction) {
	for ; level > 0; level-- {
		at, slot := p[level].Child, p[level].Slot
		n := t.locate(at)
		if !t.Table.RoutingIsHot() {
			t.verify(at, n, t.payloadBlocks(level, slot, slot+1))
		}
		c := *childOf(t.layout(level), n, slot)
		p[level-1] = node.Step{Child: c, Slot: d.firstSlot(c)}
	}
}

// stepLeaf moves p into the next leaf, and reports whether there is one.
func (t *Tree) stepLeaf(p *Path, d Direction) bool {
	if t.height > 1 && !d.atLastSlot(p[1]) && t.Table.RoutingIsHot() { // the commonest step, without a call
		p[1].Slot += int(d)
		c := *childOf(&t.layouts[1], t.groupNode(p[1].Child), p[1].Slot)
		p[0] = node.Step{Child: c, Slot: d.firstSlot(c)}
		return true
	}
	for level := 1; level < t.height; level++ {
		if !d.atLastSlot(p[level]) {
			p[level].Slot += int(d)
			t.enter(p, level, d)
			return true
		}
	}
	return false
}

// atEdge reports whether p is at the end of the tree in that direction.
func (t *Tree) atEdge(p *Path, d Direction) bool { return d.atLastSlot(p[0]) && t.leafAtEdge(p, d) }

// leafAtEdge reports whether p's leaf is the tree's last in that direction.
func (t *Tree) leafAtEdge(p *Path, d Direction) bool {
	for level := 1; level < t.height; level++ {
		if !d.atLastSlot(p[level]) {
			return false
		}
	}
	return true
}
