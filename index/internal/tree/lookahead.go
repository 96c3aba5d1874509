package tree

import "github.com/fpbtree/fpbtree/spill"

// How far a long scan looks ahead.
const (
	prefetchBytes = 4 << 10
	adviseBytes   = 2 << 20
)

// lookahead is a scan's two jump-pointer arrays. Both are walks over the leaf
// parents' references: one prefetches leaves, and one, further on, asks the OS
// for cold groups. Their lead grows with the scan, so a short one pays little.
type lookahead struct {
	bounded        bool
	last           Path // to the leaf in which a bounded scan ends
	leaves, groups prefetcher
	coldGroups     int // that the prefetcher has passed
	needsDisk      bool
}

type prefetcher struct {
	path     Path
	lead     int // in leaves
	finished bool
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
		t.startPrefetchers(s, end)
	}
	a := s.ahead

	a.leaves.lead--
	for a.leaves.lead < s.leavesCrossed && a.leaves.lead*l.Size() <= prefetchBytes && t.advance(s, &a.leaves) {
		l.Prefetch(t.locate(a.leaves.path[0].Child))
	}
	a.groups.lead--
	if !t.Table.HasCold() || s.leavesCrossed < 4 {
		return
	}
	if a.groups.lead < 0 && !a.groups.finished {
		a.groups = prefetcher{path: s.path}
	}
	for a.groups.lead < 8*s.leavesCrossed && a.groups.lead*l.Size() < adviseBytes {
		before := a.groups.path[0].Group()
		if !t.advance(s, &a.groups) {
			break
		}
		if g := a.groups.path[0].Group(); g != before && t.Table.IsCold(g) {
			t.advise(a, g)
		}
	}
}

// advise asks the OS for a cold group. Asking costs as much as scanning it, so
// a scan only samples groups until it meets one that is not in the page cache.
func (t *Tree) advise(a *lookahead, g spill.Group) {
	const groupsPerSample = 8
	a.needsDisk = a.needsDisk || a.coldGroups%groupsPerSample == 0 && t.Table.NeedsDisk(g)
	a.coldGroups++
	if a.needsDisk {
		t.Table.Advise(g)
	}
}

func (t *Tree) startPrefetchers(s *Scan, end *Gap) {
	if s.ahead == nil {
		s.ahead = new(lookahead)
	}
	a := s.ahead
	a.bounded = end.Set
	if a.bounded {
		t.seekParent(&a.last, end.Key)
	}
	a.leaves = prefetcher{path: s.path, lead: 1}
	a.groups, a.coldGroups, a.needsDisk = a.leaves, 0, false
}

// advance moves a prefetcher to the next leaf that the scan will read, if there is one.
func (t *Tree) advance(s *Scan, prefetcher *prefetcher) bool {
	parent, last := prefetcher.path[1], s.ahead.last[1]
	if s.ahead.bounded && parent.Place() == last.Place() && (parent.Slot-last.Slot)*int(s.direction) >= 0 {
		prefetcher.finished = true
	}
	prefetcher.finished = prefetcher.finished || !t.stepLeaf(&prefetcher.path, s.direction)
	if !prefetcher.finished {
		prefetcher.lead++
	}
	return !prefetcher.finished
}
