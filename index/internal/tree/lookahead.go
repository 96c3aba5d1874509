package tree

// prefetchBytes is how far a long scan prefetches.
const prefetchBytes = 4 << 10

// lookahead is a scan's jump-pointer array: a second walk over the leaf parents' references,
// which prefetches leaves. Its lead grows with the scan, so a short one pays little.
type lookahead struct {
	path              Path
	lead              int  // in leaves
	last              Path // to the leaf in which a bounded scan ends
	bounded, finished bool
}

// prefetchSiblings is lookAhead in a tree with no cold group. Its jump pointers are the references
// in the scan's own leaf parent, which spares a second walk and stops only at that parent's end.
func (t *Tree) prefetchSiblings(s *Scan) {
	const lead = 2
	l, above, parent := &t.layouts[0], &t.layouts[1], s.path[1]
	n, from := t.groupNode(parent.Child), lead
	s.leavesCrossed++
	if s.leavesCrossed < lead { // most scans are short
		return
	}
	if s.leavesCrossed == lead || parent.Slot == s.direction.firstSlot(parent.Child) {
		from = 0
	}
	for ahead := from; ahead <= lead; ahead++ {
		if slot := parent.Slot + ahead*int(s.direction); uint(slot) <= uint(parent.Len()) {
			leaf := *childOf(above, n, slot)
			l.PrefetchEntries(t.groupNode(leaf), leaf.Len())
		}
	}
}

// lookAhead is called each time a scan has stepped into another leaf.
func (t *Tree) lookAhead(s *Scan, end *Gap) {
	if t.spec.NoPrefetch {
		return
	}
	l := t.layout(0)
	s.leavesCrossed++
	if s.leavesCrossed <= 2 {
		if s.leavesCrossed == 2 || !t.words() { // a short scan of words reads only the leaf's first lines
			l.Prefetch(t.locate(s.path[0].Child))
		}
		if s.leavesCrossed == 1 {
			return
		}
		if s.ahead == nil {
			s.ahead = new(lookahead)
		}
		t.startLookahead(s.ahead, &s.path, end)
	}
	a := s.ahead
	a.lead--
	for a.lead < s.leavesCrossed && a.lead*l.Size() <= prefetchBytes && t.advance(a, s.direction) {
		l.Prefetch(t.locate(a.path[0].Child))
	}
}

func (t *Tree) startLookahead(a *lookahead, from *Path, end *Gap) {
	a.path, a.lead, a.bounded, a.finished = *from, 1, end.Set, false
	if a.bounded {
		t.seekParent(&a.last, end.Key)
	}
}

// advance moves to the next leaf that the scan will read, if there is one.
func (t *Tree) advance(a *lookahead, d Direction) bool {
	parent, last := a.path[1], a.last[1]
	atEnd := a.bounded && parent.Place() == last.Place() && (parent.Slot-last.Slot)*int(d) >= 0
	a.finished = a.finished || atEnd || !t.stepLeaf(&a.path, d)
	if !a.finished {
		a.lead++
	}
	return !a.finished
}
