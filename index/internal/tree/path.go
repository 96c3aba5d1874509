package tree

import "github.com/fpbtree/fpbtree/spill"

// Path is the way from the root to a gap between two entries, or at an end. It
// is indexed by level.
type Path [maxHeight]step

type step struct {
	child
	slot int32
}

// LeafGroup returns the group of the leaf that p leads to.
func (p *Path) LeafGroup() spill.Group { return p[0].group }

// Direction is the way a walk goes.
type Direction int

// The two directions, as what they add to a slot.
const (
	Forward  Direction = 1
	Backward Direction = -1
)

// firstSlot returns the slot in which a walk enters a node. In a leaf it is a gap.
func (d Direction) firstSlot(c child) int32 {
	if d == Forward {
		return 0
	}
	return int32(c.hint.Len())
}

// lastSlot returns the slot from which a walk leaves a node.
func (d Direction) lastSlot(c child) int32 { return (-d).firstSlot(c) }

func (d Direction) atLastSlot(s step) bool { return s.slot == d.lastSlot(s.child) }

// seekEdge leads p to the gap from which a walk in that direction sees every entry.
func (t *Tree) seekEdge(p *Path, d Direction) {
	if t.height > 0 {
		p[t.height-1] = step{t.root, d.firstSlot(t.root)}
		t.enter(p, t.height-1, d)
	}
}

// enter fills in p below level, taking the first child in that direction.
func (t *Tree) enter(p *Path, level int, d Direction) {
	for ; level > 0; level-- {
		at, slot := p[level].child, int(p[level].slot)
		n := t.locate(at)
		if !t.Table.RoutingIsHot() {
			t.verify(at, n, t.payloadBlocks(level, slot, slot+1))
		}
		c := *childOf(t.layout(level), n, slot)
		p[level-1] = step{c, d.firstSlot(c)}
	}
}

// stepLeaf moves p into the next leaf, and reports whether there is one.
func (t *Tree) stepLeaf(p *Path, d Direction) bool {
	if t.height > 1 && !d.atLastSlot(p[1]) && t.Table.RoutingIsHot() { // the commonest step, without a call
		p[1].slot += int32(d)
		c := *childOf(&t.layouts[1], t.groupNode(p[1].child), int(p[1].slot))
		p[0] = step{c, d.firstSlot(c)}
		return true
	}
	for level := 1; level < t.height; level++ {
		if !d.atLastSlot(p[level]) {
			p[level].slot += int32(d)
			t.enter(p, level, d)
			return true
		}
	}
	return false
}

// atEdge reports whether p is at the end of the tree in that direction.
func (t *Tree) atEdge(p *Path, d Direction) bool {
	for level := range t.height {
		if !d.atLastSlot(p[level]) {
			return false
		}
	}
	return true
}
