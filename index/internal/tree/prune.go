package tree

import "github.com/fpbtree/fpbtree/node"

// DeleteRanks removes the entries with ranks in [from, to), whole subtrees at a
// time. It reads the leaves among those only if entries hold records.
func (t *Tree) DeleteRanks(from, to int) {
	t.ObtainRanks(from, to)
	t.RemoveRanks(from, to)
}

// clearsTable reports whether removing that many entries leaves the table no group.
// Under a budget, companions may have some.
func (t *Tree) clearsTable(entries int) bool { return entries == t.entries && !t.spec.Budgeted }

// ObtainRanks is the part of DeleteRanks that can fail, and changes no entry.
func (t *Tree) ObtainRanks(from, to int) {
	if from < to && !t.clearsTable(to-from) {
		t.obtain(t.root, t.height-1, from, to)
	}
}

// RemoveRanks is the rest of DeleteRanks.
func (t *Tree) RemoveRanks(from, to int) {
	switch {
	case from >= to:
	case t.clearsTable(to - from):
		t.Clear()
	case to-from == t.entries:
		t.dropRoot()
	default:
		t.pruneRanks(from, to)
	}
}

// dropRoot frees all of a tree that shares its table with others.
func (t *Tree) dropRoot() {
	t.changed()
	n, l, keys := t.node(t.root), t.layout(t.height-1), t.root.Len()
	if t.height == 1 {
		t.releaseEntries(n, 0, keys)
		t.Table.Free(t.root.Group())
	} else {
		// Only a file that was damaged since obtain can fail this, and then groups leak.
		_ = t.Table.Attempt(func() { t.dropChildren(n, t.height-1, childRange{0, keys + 1}) })
		t.releaseKeys(l, n, 0, keys)
		t.freeInner(t.root)
	}
	t.contents = contents{Geometry: t.Geometry, store: t.store}
}

func (t *Tree) pruneRanks(from, to int) {
	t.changed()
	t.root.SetHint(t.prune(t.root, t.height-1, from, to))
	t.entries -= to - from

	var p Path
	if t.compared() && from > 0 {
		t.SeekRank(&p, from-1)
		t.renewSeparator(&p)
	}
	for _, rank := range [...]int{from - 1, from} {
		if rank >= 0 && rank < t.entries && t.Table.Attempt(func() { t.SeekRank(&p, rank) }) == nil {
			t.shrinkAt(&p, true)
		}
	}
}

// overlap is how a range of ranks meets the children of an inner node.
type overlap struct {
	covered childRange
	// cut are the children, at most two, that lose only some of their entries.
	cut  [2]cutChild
	cuts int
}

type cutChild struct{ slot, from, to int }

func (t *Tree) overlap(n node.Node, level, from, to int) (o overlap) {
	slot, fromBelow := t.childAtRank(n, level, from)
	for start := from - fromBelow; start < to; slot++ {
		entries := t.entriesBelow(n, level, slot, slot+1)
		switch lo, hi := max(from-start, 0), min(to-start, entries); {
		case hi-lo == entries && o.covered.len() == 0:
			o.covered = childRange{slot, slot + 1}
		case hi-lo == entries:
			o.covered.to++
		case lo < hi:
			o.cut[o.cuts] = cutChild{slot, lo, hi}
			o.cuts++
		}
		start += entries
	}
	return o
}

// obtain does all of prune that can fail: it makes writable what prune will
// change, and verifies what it will read.
func (t *Tree) obtain(c node.Child, level, from, to int) {
	t.writable(c.Group())
	if level == 0 {
		return
	}
	l := t.layout(level)
	o := t.overlap(t.node(c), level, from, to)
	for _, cut := range o.cut[:o.cuts] {
		t.obtain(*childOf(l, t.node(c), cut.slot), level-1, cut.from, cut.to)
	}
	if t.Table.HasCold() {
		t.verifyChildren(t.node(c), level, o.covered)
	}
}

func (t *Tree) verifyChildren(n node.Node, level int, children childRange) {
	if level == 1 && !t.HasRecords() {
		return
	}
	for slot := children.from; slot < children.to; slot++ {
		c := *childOf(t.layout(level), n, slot)
		below := t.visit(c)
		if level > 1 {
			t.verifyChildren(below, level-1, childRange{0, c.Len() + 1})
		}
	}
}

// prune removes some, but not all, of the entries below a node, and returns its new hint.
func (t *Tree) prune(c node.Child, level, from, to int) node.Hint {
	l, n := t.layout(level), t.node(c)
	if level == 0 {
		if t.HasRecords() {
			t.releaseEntries(n, from, to)
		}
		l.Remove(n, from, to-from)
		return c.Hint() - node.Hint(to-from)
	}
	o := t.overlap(n, level, from, to)
	for _, cut := range o.cut[:o.cuts] {
		link := childOf(l, n, cut.slot)
		link.SetHint(t.prune(*link, level-1, cut.from, cut.to))
		if level > 1 {
			t.branchesOf(n)[cut.slot].entries -= int64(cut.to - cut.from)
		}
	}
	gone := o.covered
	if gone.len() == 0 {
		return c.Hint()
	}
	// Only a file that was damaged since obtain can fail this, and then groups leak.
	_ = t.Table.Attempt(func() { t.dropChildren(n, level, gone) })
	if gone.from == 0 { // Remove takes the payloads that follow the keys
		if level > 1 {
			t.branchesOf(n)[0] = t.branchesOf(n)[gone.to]
		} else {
			t.childrenOf(n)[0] = t.childrenOf(n)[gone.to]
		}
	}
	firstKey := max(gone.from-1, 0)
	t.releaseKeys(l, n, firstKey, firstKey+gone.len())
	l.Remove(n, firstKey, gone.len())
	return c.Hint() - node.Hint(gone.len())
}

// dropChildren frees the subtrees of some children of a verified inner node.
func (t *Tree) dropChildren(n node.Node, level int, gone childRange) {
	if level == 1 {
		t.dropLeaves(siblings{t: t, children: t.childrenOf(n)}, gone)
		return
	}
	l := t.layout(level - 1)
	for _, b := range t.branchesOf(n)[gone.from:gone.to] {
		below := t.visit(b.Child)
		t.dropChildren(below, level-1, childRange{0, b.Len() + 1})
		t.releaseKeys(l, below, 0, b.Len())
		t.freeInner(b.Child)
	}
}

func (t *Tree) dropLeaves(f siblings, gone childRange) {
	for slot := gone.from; slot < gone.to; {
		group := f.groupOf(slot)
		whole := group.from >= gone.from && group.to <= gone.to
		for ; slot < min(group.to, gone.to); slot++ {
			if c := f.children[slot]; t.HasRecords() {
				t.releaseEntries(t.visit(c), 0, c.Len())
			}
			if !whole {
				t.retire(f.children[slot], t.layout(0))
			}
		}
		if whole {
			t.Table.Free(f.children[group.from].Group())
		}
	}
}
