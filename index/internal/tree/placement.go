package tree

import (
	"math/bits"

	"github.com/fpbtree/fpbtree/node"
	"github.com/fpbtree/fpbtree/spill"
)

// Inner nodes are placed cache-first. A topped group holds an upper node, at
// offset 0, with as many of its children as fit. An upper node that does not
// fit tops a group of its own, and leaf parents that do not fit are packed
// into overflow groups.

// occupancy is the note of an inner group: a bit for each node in use, and a flag.
type occupancy uint32

const topped occupancy = 1 << 31

func (t *Tree) occupancy(g spill.Group) occupancy { return occupancy(t.Table.Note(g)) }

func (t *Tree) hasRoom(g spill.Group) bool {
	return bits.OnesCount32(uint32(t.occupancy(g)&^topped)) < t.innersPerGroup
}

func (t *Tree) tops(c node.Child) bool { return c.Offset() == 0 && t.occupancy(c.Group())&topped != 0 }

func (t *Tree) innerBit(c node.Child) occupancy { return 1 << (c.Offset() / t.layout(1).Size()) }

// newInnerGroup returns a node of that level, alone in a new group.
func (t *Tree) newInnerGroup(level int) node.Child {
	g := t.Table.Alloc(spill.Routing, t.layout(level).Size())
	t.Table.Divide(g, t.division(level))
	note := occupancy(1)
	if level > 1 {
		note |= topped
	}
	t.Table.SetNote(g, uint32(note))
	return node.ChildAt(g, 0)
}

// newInner returns a node in a group that has room. The group may move.
func (t *Tree) newInner(g spill.Group) node.Child {
	l, note := t.layout(1), t.occupancy(g)
	index := bits.TrailingZeros32(^uint32(note))
	t.Table.Grow(g, (index+1)*l.Size())
	t.Table.SetNote(g, uint32(note|1<<index))
	return childAt(g, index, l)
}

func (t *Tree) freeInner(c node.Child) {
	if note := t.occupancy(c.Group()) &^ t.innerBit(c); note&^topped != 0 {
		t.retire(c, t.layout(1))
		t.Table.SetNote(c.Group(), uint32(note))
	} else {
		t.Table.Free(c.Group())
	}
}

// rearrange runs a change of placement. That is only ever an economy, so its
// failure fails nothing else.
func (t *Tree) rearrange(change func()) {
	if t.Table.Attempt(change) != nil {
		t.misplaced = true
	}
}

// arrange moves the children of an upper node to where they belong.
func (t *Tree) arrange(parent node.Child, level int) {
	if level < 2 {
		return
	}
	l := t.layout(level)
	t.Table.Writable(parent.Group())
	tops := t.tops(parent)
	var open spill.Group // the overflow group that is being filled
	isOpen := false
	for slot := range l.Len(t.node(parent)) + 1 {
		c := *childOf(l, t.node(parent), slot)
		inOverflow := t.occupancy(c.Group())&topped == 0
		isOpen = isOpen && t.hasRoom(open)
		target, fresh := parent.Group(), false
		switch {
		case tops && c.Group() == parent.Group():
			continue
		case tops && t.hasRoom(parent.Group()):
		case level > 2 && t.tops(c), inOverflow && !t.hasRoom(c.Group()), isOpen && c.Group() == open:
			continue
		case isOpen:
			target = open
		case inOverflow:
			open, isOpen = c.Group(), true
			continue
		default:
			fresh = true
		}
		c = t.moveInner(c, level-1, target, fresh)
		*childOf(l, t.node(parent), slot) = c
		if fresh && level == 2 {
			open, isOpen = c.Group(), true
		}
		t.arrange(c, level-1)
	}
}

// arrangeRoot makes a new root top its group.
func (t *Tree) arrangeRoot() {
	level := t.height - 1
	if level > 1 && !t.tops(t.root) || level == 1 && t.occupancy(t.root.Group())&topped != 0 {
		t.root = t.moveInner(t.root, level, 0, true)
	}
	t.arrange(t.root, level)
}

// moveInner moves a node to a group that has room, or to a fresh one.
func (t *Tree) moveInner(c node.Child, level int, target spill.Group, fresh bool) node.Child {
	t.Table.Writable(c.Group())
	var moved node.Child
	if fresh {
		moved = t.newInnerGroup(level)
	} else {
		moved = t.newInner(target)
	}
	moved.SetHint(c.Hint())
	t.layout(level).Copy(t.node(moved), t.node(c))
	t.freeInner(c)
	return moved
}
