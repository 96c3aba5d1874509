package tree

import (
	"math/bits"

	"github.com/fpbtree/fpbtree/spill"
)

// Inner nodes are placed cache-first. A headed group holds an upper node, at
// offset 0, with as many of its children as fit. An upper node that does not
// fit heads a group of its own, and leaf parents that do not fit are packed
// into overflow groups.

// occupancy is the note of an inner group: a bit for each node in use, and a flag.
type occupancy uint32

const headed occupancy = 1 << 31

func (t *Tree) occupancy(g spill.Group) occupancy { return occupancy(t.Table.Note(g)) }

func (t *Tree) hasRoom(g spill.Group) bool {
	return bits.OnesCount32(uint32(t.occupancy(g)&^headed)) < t.innersPerGroup
}

func (t *Tree) heads(c child) bool { return c.offset == 0 && t.occupancy(c.group)&headed != 0 }

func (t *Tree) innerBit(c child) occupancy { return 1 << (c.byteOffset() / t.layout(1).Size()) }

// newInnerGroup returns a node of that level, alone in a new group.
func (t *Tree) newInnerGroup(level int) child {
	g := t.Table.Alloc(spill.Routing, t.layout(level).Size())
	t.Table.Divide(g, t.division(level))
	note := occupancy(1)
	if level > 1 {
		note |= headed
	}
	t.Table.SetNote(g, uint32(note))
	return child{group: g}
}

// newInner returns a node in a group that has room. The group may move.
func (t *Tree) newInner(g spill.Group) child {
	l, note := t.layout(1), t.occupancy(g)
	index := bits.TrailingZeros32(^uint32(note))
	t.Table.Grow(g, (index+1)*l.Size())
	t.Table.SetNote(g, uint32(note|1<<index))
	return childAt(g, index, l)
}

func (t *Tree) freeInner(c child) {
	if note := t.occupancy(c.group) &^ t.innerBit(c); note&^headed != 0 {
		t.retire(c, t.layout(1))
		t.Table.SetNote(c.group, uint32(note))
	} else {
		t.Table.Free(c.group)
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
func (t *Tree) arrange(parent child, level int) {
	if level < 2 {
		return
	}
	l := t.layout(level)
	t.Table.Writable(parent.group)
	heads := t.heads(parent)
	var open spill.Group // the overflow group that is being filled
	isOpen := false
	for slot := range l.Len(t.node(parent)) + 1 {
		c := *childOf(l, t.node(parent), slot)
		inOverflow := t.occupancy(c.group)&headed == 0
		isOpen = isOpen && t.hasRoom(open)
		target, fresh := parent.group, false
		switch {
		case heads && c.group == parent.group:
			continue
		case heads && t.hasRoom(parent.group):
		case level > 2 && t.heads(c), inOverflow && !t.hasRoom(c.group), isOpen && c.group == open:
			continue
		case isOpen:
			target = open
		case inOverflow:
			open, isOpen = c.group, true
			continue
		default:
			fresh = true
		}
		c = t.moveInner(c, level-1, target, fresh)
		*childOf(l, t.node(parent), slot) = c
		if fresh && level == 2 {
			open, isOpen = c.group, true
		}
		t.arrange(c, level-1)
	}
}

// arrangeRoot makes a new root head its group.
func (t *Tree) arrangeRoot() {
	level := t.height - 1
	if level > 1 && !t.heads(t.root) || level == 1 && t.occupancy(t.root.group)&headed != 0 {
		t.root = t.moveInner(t.root, level, 0, true)
	}
	t.arrange(t.root, level)
}

// moveInner moves a node to a group that has room, or to a fresh one.
func (t *Tree) moveInner(c child, level int, target spill.Group, fresh bool) child {
	t.Table.Writable(c.group)
	var moved child
	if fresh {
		moved = t.newInnerGroup(level)
	} else {
		moved = t.newInner(target)
	}
	moved.hint = c.hint
	t.layout(level).Copy(t.node(moved), t.node(c))
	t.freeInner(c)
	return moved
}
