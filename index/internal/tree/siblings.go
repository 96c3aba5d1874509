package tree

import (
	"github.com/fpbtree/fpbtree/node"
	"github.com/fpbtree/fpbtree/spill"
)

// childRange is the children [from, to) of a leaf parent.
type childRange struct{ from, to int }

func (s childRange) len() int { return s.to - s.from }

// siblings are a leaf parent's children, as seen from one of them. They are valid
// until the parent changes.
type siblings struct {
	t        *Tree
	children []node.Child
	slot     int
}

func (t *Tree) siblings(p *Path) siblings {
	return siblings{t, t.childrenOf(t.node(p[1].Child)), p[1].Slot}
}

// groupOf returns the leaves that share a group with the one in slot.
func (f siblings) groupOf(slot int) childRange {
	g, s := f.children[slot].Group(), childRange{slot, slot + 1}
	for s.from > 0 && f.children[s.from-1].Group() == g {
		s.from--
	}
	for s.to < len(f.children) && f.children[s.to].Group() == g {
		s.to++
	}
	return s
}

func (f siblings) load(s childRange) int {
	l, total := f.t.layout(0), 0
	if f.t.slotted() && s.len() > 1 && f.t.Table.Wary() { // one read, in place of a fault for each leaf
		var survey Survey
		for _, c := range f.children[s.from:s.to] {
			f.t.fetchNode(&survey, c, 0)
		}
		survey.Fetch.Wait()
	}
	for _, c := range f.children[s.from:s.to] {
		var n node.Node
		if f.t.slotted() {
			n = f.t.visit(c)
		}
		total += l.Load(n, c.Len())
	}
	return total
}

// likelyLoad is load without reading the leaves, which may be cold. It takes their entries to be like those of the leaf in slot.
func (f siblings) likelyLoad(s childRange) int {
	keys := 0
	for _, c := range f.children[s.from:s.to] {
		keys += c.Len()
	}
	return keys * f.load(childRange{f.slot, f.slot + 1}) / f.children[f.slot].Len()
}

// likelyFits is fits, but reads the leaves only if their counts give hope.
func (f siblings) likelyFits(s childRange, leaves, percent int) bool {
	return f.likelyLoad(s)*100 <= leaves*f.t.layout(0).Room()*percent && f.fits(s, leaves, percent)
}

// fits reports whether a range would fill that many leaves to at most percent.
func (f siblings) fits(s childRange, leaves, percent int) bool {
	return f.load(s)*100 <= leaves*f.t.layout(0).Room()*percent
}

// withLighter joins middle to the lighter of its neighbours, which may be empty.
func withLighter(left, middle, right childRange, load func(childRange) int) childRange {
	if left.len() > 0 && (right.len() == 0 || load(left) <= load(right)) {
		return childRange{left.from, middle.to}
	}
	return childRange{middle.from, middle.to + right.len()}
}

// withLighterLeaf returns the leaf and its lighter neighbour in its group, if any.
func (f siblings) withLighterLeaf(group childRange) childRange {
	return withLighter(
		childRange{max(f.slot-1, group.from), f.slot},
		childRange{f.slot, f.slot + 1},
		childRange{f.slot + 1, min(f.slot+2, group.to)}, f.load)
}

// withLighterGroup returns a group and its lighter neighbour among the siblings, if any.
func (f siblings) withLighterGroup(group childRange) childRange {
	var left, right childRange
	if group.from > 0 {
		left = f.groupOf(group.from - 1)
	}
	if group.to < len(f.children) {
		right = f.groupOf(group.to)
	}
	return withLighter(left, group, right, f.likelyLoad)
}

// freeLeaf returns an unused node in a group that has one. The group may move.
func (t *Tree) freeLeaf(f siblings, group childRange) node.Child {
	l := t.layout(0)
	var used [8]uint64
	for _, c := range f.children[group.from:group.to] {
		index := c.Offset() / l.Size()
		used[index/64] |= 1 << (index % 64)
	}
	index := 0
	for used[index/64]&(1<<(index%64)) != 0 {
		index++
	}
	g := f.children[group.from].Group()
	t.Table.Grow(g, t.leafGroupBytes(index+1))
	return childAt(g, index, l)
}

// newLeafGroup returns a group with room for at least that many leaves.
func (t *Tree) newLeafGroup(s *scratch, leaves int) spill.Group {
	g := t.Table.Alloc(t.leafClass, t.leafGroupBytes(leaves))
	t.Table.Divide(g, t.division(0))
	s.newGroups = append(s.newGroups, g)
	return g
}
