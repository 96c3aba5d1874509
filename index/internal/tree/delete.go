package tree

// OwnFirst leads p to the first entry in that direction of a tree that has
// one, and returns it.
func (t *Tree) OwnFirst(p *Path, d Direction) Slice {
	t.seekEdge(p, d)
	t.own(p)
	if d == Backward {
		p[0].Slot--
	}
	return t.At(p)
}

// mergeCheckKeys is how many keys an underfull leaf loses between attempts to merge it.
const mergeCheckKeys = 8

// Delete removes the entry that p leads to.
func (t *Tree) Delete(p *Path) {
	t.own(p)
	left := p[0].Len() - 1
	if left == 0 && !t.lone {
		t.deleteLeaf(p)
		return
	}
	l, n, slot := &t.layouts[0], t.node(p[0].Child), p[0].Slot
	if t.HasRecords() {
		t.releaseEntries(n, slot, slot+1)
	}
	t.countRemoval(p)
	l.Remove(n, slot, 1)
	if t.height == 1 {
		t.height = min(left, 1)
		return
	}
	p[0].AddKeys(-1)
	if slot == left && t.compared() {
		p[0].Slot--
		t.renewSeparator(p)
		p[0].Slot++
	}
	// A leaf whose neighbours are too full to merge with asks again only now and
	// then. One that is being popped from will soon be gone anyway.
	if (left < mergeCheckKeys || t.slotted() && left < 4*mergeCheckKeys || left%mergeCheckKeys == 0) && l.Load(n, left) < t.underfullLoad && !t.atEdge(p, Backward) && !t.atEdge(p, Forward) {
		t.shrinkAt(p, false)
	}
}

// deleteLeaf removes the leaf on p, with its only entry.
func (t *Tree) deleteLeaf(p *Path) {
	rank := t.Rank(p)
	switch rank {
	case 0:
		t.drained = int8(Backward)
	case t.entries - 1:
		t.drained = int8(Forward)
	}
	t.DeleteRanks(rank, rank+1)
}

// shrinkAt merges what is underfull on the way to p's leaf; inner nodes only if
// leaves merge or the tree has lost some. The entries are gone already, so a
// failure here fails nothing.
func (t *Tree) shrinkAt(p *Path, lostLeaves bool) {
	_ = t.Table.Attempt(func() {
		t.own(p)
		if !lostLeaves && t.mergePlan(p).len() == 0 {
			return
		}
		p[0].Slot = 0
		rank := t.Rank(p)
		for t.mergeLeaves(p) || t.mergeInner(p) {
			t.SeekRank(p, rank)
			t.own(p)
		}
	})
}

func (t *Tree) mergeLeaves(p *Path) bool {
	plan := t.mergePlan(p)
	return plan.len() > 0 && t.spread(p, plan, nil) == done
}

// mergePlan returns how to merge p's group, or else its leaf, with its neighbours.
func (t *Tree) mergePlan(p *Path) plan {
	if t.height == 1 {
		return plan{}
	}
	f := t.siblings(p)
	group, fill := f.groupOf(f.slot), mergeFill
	if t.spec.Budgeted {
		fill = budgetedMergeFill
	}
	if pair := f.withLighterGroup(group); pair != group && f.likelyFits(pair, t.leavesPerGroup, fill) {
		return plan{childRange: pair, groups: 1}
	}
	if t.spec.Budgeted && group.from > 0 && group.to < len(f.children) {
		if three := (childRange{f.groupOf(group.from - 1).from, f.groupOf(group.to).to}); f.likelyFits(three, 2*t.leavesPerGroup, fill) {
			return plan{childRange: three, groups: 2}
		}
	}
	// Under a budget this frees nothing, and would hide from later deletes how empty the group is.
	if t.spec.Budgeted && f.load(childRange{f.slot, f.slot + 1}) > t.underfullLoad/2 {
		return plan{}
	}
	if pair := f.withLighterLeaf(group); pair.len() == 2 && f.fits(pair, 1, mergeFill) {
		return plan{childRange: pair, leaves: 1}
	}
	return plan{}
}
