package tree

import (
	"github.com/fpbtree/fpbtree/internal/mem"
	"github.com/fpbtree/fpbtree/node"
)

// A path is owned once every node on it is writable. These methods keep what its
// nodes know of each other up to date.

// own makes p's nodes writable.
func (t *Tree) own(p *Path) {
	if !t.Table.Private() {
		t.makeWritable(p)
	}
}

func (t *Tree) makeWritable(p *Path) {
	if t.lone && !t.shared.Load() {
		return
	}
	for level := t.height - 1; level >= 0; level-- {
		t.writable(p[level].Group())
	}
}

// link returns the reference to the node at that level of an owned path.
func (t *Tree) link(p *Path, level int) *node.Child {
	if level == t.height-1 {
		return &t.root
	}
	above := p[level+1]
	return childOf(t.layout(level+1), t.node(above.Child), above.Slot)
}

// countAboveParent records that the leaf parent on an owned path has gained one entry.
func (t *Tree) countAboveParent(p *Path) {
	l := t.layout(2)
	for level := 2; level < t.height; level++ {
		mem.Cast[branch](l.Payload(t.node(p[level].Child), p[level].Slot)).entries++
	}
	t.entries++
	t.changed()
}

// countInsert records that the leaf on an owned path has gained one entry.
func (t *Tree) countInsert(p *Path) {
	t.addToCounts(p, 1)
	t.changed()
}

// countRemoval records that it has lost one. The way to the last leaf stays good
// if this is another, so a queue appends without a search.
func (t *Tree) countRemoval(p *Path) {
	if t.addToCounts(p, -1) == t.lastLeaf.link {
		t.changed()
	} else {
		t.nextVersion()
	}
}

// addToCounts returns the reference to the leaf.
func (t *Tree) addToCounts(p *Path, entries int) *node.Child {
	link := &t.root
	if t.height > 1 {
		link = childOf(&t.layouts[1], t.groupNode(p[1].Child), p[1].Slot)
		for level := 2; level < t.height; level++ {
			at := &p[level%maxHeight]
			mem.Cast[branch](t.layouts[2].Payload(t.groupNode(at.Child), at.Slot)).entries += int64(entries)
		}
	}
	link.AddKeys(entries)
	t.entries += entries
	return link
}

// knotsAt returns the knots of the node at that level of an owned path.
func (t *Tree) knotsAt(p *Path, level int) node.Knots {
	knots := t.knots
	for above := t.height - 1; above > level; above-- {
		l, n := t.layout(above), t.node(p[above].Child)
		knots = l.Narrow(n, l.Len(n), p[above].Slot, knots)
	}
	return knots
}

// rehint tells the parent, and the owned path p, that a node's keys have changed.
func (t *Tree) rehint(p *Path, level int) {
	p[level].SetHint(t.layout(level).Hint(t.node(p[level].Child), t.knotsAt(p, level)))
	t.link(p, level).SetHint(p[level].Hint())
}
