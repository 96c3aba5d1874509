package tree

import (
	"github.com/fpbtree/fpbtree/index/internal/raw"
	"github.com/fpbtree/fpbtree/node"
	"github.com/fpbtree/fpbtree/spill"
)

// Path is the way from the root to a gap between two entries, or at an end. It
// is indexed by level.
type Path [maxHeight]step

type step struct {
	child
	slot int32
}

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

func (d Direction) atLastSlot(s step) bool { return s.slot == (-d).firstSlot(s.child) }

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
		l := t.layout(level)
		c := *childOf(l, t.visit(p[level].child, l), int(p[level].slot))
		p[level-1] = step{c, d.firstSlot(c)}
	}
}

// stepLeaf moves p into the next leaf, and reports whether there is one.
func (t *Tree) stepLeaf(p *Path, d Direction) bool {
	for level := 1; level < t.height; level++ {
		if !d.atLastSlot(p[level]) {
			p[level].slot += int32(d)
			t.enter(p, level, d)
			return true
		}
	}
	return false
}

// atEdge reports whether p is at the end of the tree in that direction, as far
// as the levels from this one up can tell.
func (t *Tree) atEdge(p *Path, level int, d Direction) bool {
	for ; level < t.height; level++ {
		if !d.atLastSlot(p[level]) {
			return false
		}
	}
	return true
}

// Rank returns the number of entries before p.
func (t *Tree) Rank(p *Path) int {
	if t.height == 0 {
		return 0
	}
	rank := int(p[0].slot)
	for level := 1; level < t.height; level++ {
		rank += t.entriesBelow(t.visit(p[level].child, t.layout(level)), level, 0, int(p[level].slot))
	}
	if rank < 0 || rank > t.entries {
		spill.Corrupt("the counts above group %d do not add up", p[0].group)
	}
	return rank
}

// RankGap returns the number of entries before a gap. If a write will act on
// the answer, all that it rests on is verified.
func (t *Tree) RankGap(g *Gap, writing bool) int {
	var p Path
	why := toLookUp
	if writing {
		why = toWrite
	}
	e := t.seek(&p, g.Key, why)
	for level := t.height - 1; level >= 0 && writing; level-- {
		t.Table.Verify(p[level].group)
	}
	if e.Payload != nil && g.After {
		p[0].slot++
	}
	return t.Rank(&p)
}

// SeekRank leads p to the entry that has rank others before it, and returns it.
func (t *Tree) SeekRank(p *Path, rank int) Entry {
	c := t.root
	for level := t.height - 1; level > 0; level-- {
		l := t.layout(level)
		n := t.visit(c, l)
		slot := 0
		for ; slot < c.hint.Len(); slot++ {
			below := t.entriesBelow(n, level, slot, slot+1)
			if rank < below {
				break
			}
			rank -= below
		}
		p[level] = step{c, int32(slot)}
		c = *childOf(l, n, slot)
	}
	if rank < 0 || rank >= c.hint.Len() {
		spill.Corrupt("the counts above group %d do not add up", c.group)
	}
	p[0] = step{c, int32(rank)}
	return t.entryAt(p)
}

func (t *Tree) entryAt(p *Path) Entry {
	l := t.layout(0)
	return Entry{l.Payload(t.visit(p[0].child, l), int(p[0].slot)), p[0].group}
}

// own makes p's nodes writable. From the root down, so that each reference is
// verified before it is trusted.
func (t *Tree) own(p *Path) {
	if !t.Table.Private() {
		t.makeWritable(p)
	}
}

func (t *Tree) makeWritable(p *Path) {
	for level := t.height - 1; level >= 0; level-- {
		t.Table.Writable(p[level].group)
	}
}

// link returns the reference to the node at that level of an owned path.
func (t *Tree) link(p *Path, level int) *child {
	if level == t.height-1 {
		return &t.root
	}
	above := p[level+1]
	return childOf(t.layout(level+1), t.node(above.child), int(above.slot))
}

// count records that the leaf parent on an owned path gained entries.
func (t *Tree) count(p *Path, entries int) {
	l := t.layout(2)
	for level := 2; level < t.height; level++ {
		raw.Cast[branch](l.Payload(t.node(p[level].child), int(p[level].slot))).entries += int64(entries)
	}
	t.entries += entries
	t.changed()
}

// knotsAt returns the knots of the node at that level of an owned path.
func (t *Tree) knotsAt(p *Path, level int) node.Knots {
	knots := t.knots
	for above := t.height - 1; above > level; above-- {
		l, n := t.layout(above), t.node(p[above].child)
		knots = l.Narrow(n, l.Len(n), int(p[above].slot), knots)
	}
	return knots
}

// rehint tells the parent, and the owned path p, that a node's keys have changed.
func (t *Tree) rehint(p *Path, level int) {
	p[level].hint = t.layout(level).Hint(t.node(p[level].child), t.knotsAt(p, level))
	t.link(p, level).hint = p[level].hint
}
