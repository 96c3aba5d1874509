package tree

import "github.com/fpbtree/fpbtree/node"

// mergeFill is how full, in percent, a merge may leave its result. A budget pays for slack in the file too.
const mergeFill, budgetedMergeFill = 80, 88

func underfull(l *node.Layout, n node.Node) bool { return 3*l.Load(n, l.Len(n)) < l.Room() }

// growRoot puts a new root, with one child, above the owned path p.
func (t *Tree) growRoot(p *Path) {
	s := beginStep()
	defer t.endStep(s)
	level := t.height
	l := t.layout(level)
	root := t.newInnerGroup(level)
	s.links.Reset(l)
	addLink(&s.links, t.root)
	l.Write(t.node(root), &s.links, 0, 0)
	t.root, t.height, p[level] = root, level+1, node.Step{Child: root}
	t.rehintChildren(p, level, 0, 1)
	t.changed()
}

// split divides the inner node at that level of the owned path p or, if its
// parent is full, the lowest node above that can be. p is invalid afterwards.
func (t *Tree) split(p *Path, level int, edge Direction) {
	for ; ; level++ {
		if level == t.height-1 {
			t.growRoot(p)
		}
		if t.splitNode(p, level, edge) {
			return
		}
	}
}

func (t *Tree) splitNode(p *Path, level int, edge Direction) bool {
	s := beginStep()
	defer t.endStep(s)
	l, left := t.layout(level), p[level].Child
	keys := l.Len(t.node(left))
	s.entries.Reset(l)
	s.entries.AddKeys(t.node(left), 0, keys)
	s.entries.AddPayloads(t.node(left), 0, keys+1)
	cut := splitPoint(&s.entries, level, edge)

	right := t.newInnerGroup(level)
	s.newGroups = append(s.newGroups, right.Group())
	if !t.spliceTwo(s, p, level+1, [2]node.Child{left, right}, s.entries.Key(cut-1)) {
		return false
	}
	s.commit()
	l.Write(t.node(left), &s.entries, 0, cut-1)
	l.Write(t.node(right), &s.entries, cut, keys)
	slot := p[level+1].Slot
	t.rehintChildren(p, level+1, slot, slot+2)
	t.rearrange(func() {
		t.arrange(right, level)
		t.arrange(left, level)
		t.arrange(p[level+1].Child, level+1)
	})
	return true
}

// splitPoint returns the first child of the right half of an inner node's run:
// in the middle, or next to the end at which the tree is growing.
func splitPoint(r *node.Run, level int, edge Direction) int {
	children := r.Len() + 1
	aim := (1 + int(edge)) * children / 2
	best := -2 * children
	for cut := 1; cut < children; cut++ {
		between := level > 1 || childIn(r, cut-1).Group() != childIn(r, cut).Group()
		if between && max(cut-aim, aim-cut) < max(best-aim, aim-best) {
			best = cut
		}
	}
	return best
}

// spliceTwo replaces the child that p leads through, in the node at that level,
// with two, if they fit.
func (t *Tree) spliceTwo(s *scratch, p *Path, level int, pair [2]node.Child, separator node.Key) bool {
	l := t.layout(level)
	s.links.Reset(l)
	addLink(&s.links, pair[0])
	s.links.AddKey(separator)
	addLink(&s.links, pair[1])
	t.changed()
	return l.Splice(t.node(p[level].Child), p[level].Slot, 0, &s.links, &s.spare)
}

// mergeInner merges the lowest underfull inner node on the owned path p that
// can be, and shortens the tree if it can. It reports whether it did either,
// which makes p invalid.
func (t *Tree) mergeInner(p *Path) bool {
	for level := 1; level < t.height-1; level++ {
		if !underfull(t.layout(level), t.node(p[level].Child)) {
			continue
		}
		slot := p[level+1].Slot
		if slot > 0 && t.mergeNodes(p, level, slot-1) || slot < p[level+1].Len() && t.mergeNodes(p, level, slot) {
			return true
		}
	}
	if t.height == 1 || t.root.Len() > 0 {
		return false
	}
	old := t.root
	t.root = *childOf(t.layout(t.height-1), t.node(old), 0)
	t.height--
	t.freeInner(old)
	t.changed()
	if t.height == 1 && !t.spec.Budgeted && t.first.lone { // the leaf's group, and the table, may be far larger than it needs
		t.shrinkBelow = int32(t.mostKeys / 2)
	}
	t.rearrange(t.arrangeRoot)
	return true
}

// mergeNodes joins children slot and slot+1 of the node above that level of p,
// if they fit one node with room to spare.
func (t *Tree) mergeNodes(p *Path, level, slot int) bool {
	l, above := t.layout(level), t.layout(level+1)
	parent := t.node(p[level+1].Child)
	left, right := *childOf(above, parent, slot), *childOf(above, parent, slot+1)
	if load := l.Load(t.visit(left), left.Len()) + l.Load(t.visit(right), right.Len()); load*100 > l.Room()*mergeFill {
		return false
	}
	s := beginStep()
	defer t.endStep(s)
	t.Table.Writable(left.Group())
	t.Table.Writable(right.Group())
	parent = t.node(p[level+1].Child)
	s.spare.Reset(above)
	s.spare.AddKeys(parent, slot, slot+1)
	s.entries.Reset(l)
	for i, c := range [...]node.Child{left, right} {
		if i > 0 {
			s.entries.AddKey(s.spare.Key(0))
		}
		s.entries.AddKeys(t.node(c), 0, c.Len())
		s.entries.AddPayloads(t.node(c), 0, c.Len()+1)
	}
	if s.entries.Load(0, s.entries.Len()) > l.Room() {
		return false
	}
	t.changed()
	l.Write(t.node(left), &s.entries, 0, s.entries.Len())
	above.Remove(parent, slot, 1)
	t.freeInner(right)
	t.rehintChildren(p, level+1, slot, slot+1)
	t.rearrange(func() {
		t.arrange(left, level)
		t.arrange(p[level+1].Child, level+1)
	})
	return true
}
