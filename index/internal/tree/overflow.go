package tree

import (
	"github.com/fpbtree/fpbtree/internal/fault"
	"github.com/fpbtree/fpbtree/node"
)

// sharing is how full, in percent, leaves may be left by evening out two leaves,
// one group or two groups. Above that it would have to be repeated too soon.
type sharing struct{ leaves, group, groups int }

var (
	wordSharing = sharing{86, 92, 86}
	// Slotted keys cost far more to move, and their prefixes save space anyway.
	slottedSharing = sharing{85, 72, 68}
	// Held keys move under the collector's eye, and never spill, so slack costs less than moving them.
	heldSharing = sharing{70, 60, 55}
)

// outcome is the result of a restructuring step.
type outcome uint8

const (
	done       outcome = iota
	noFit              // the entries do not fit the leaves
	parentFull         // the leaves do not fit their parent
)

// overflow inserts a key that its leaf has refused, and leads p to it. edge is
// the end of the tree at which it lies, if any.
func (t *Tree) overflow(p *Path, stored node.Key, edge Direction, limit int) {
	if t.height == 1 {
		if (t.lone || t.slotted()) && t.rewriteRoot(p, stored, limit) {
			return
		}
		t.growRoot(p)
	}
	if t.narrowRoot {
		t.noteGrowth()
	}
	for {
		switch t.makeRoom(p, stored, edge, limit) {
		case done:
			t.count(p, 1)
			return
		case parentFull:
			t.growParent(p, edge)
		case noFit: // a whole group's entries and one more always fit two groups
			fault.Corrupt("the entries of group %d do not fit two groups", p[0].group)
		}
	}
}

// growParent makes room in the leaf parent on p, and leads p to the same gap again.
func (t *Tree) growParent(p *Path, edge Direction) {
	slot := p[0].slot
	p[0].slot = 0
	firstInLeaf := t.Rank(p)
	if t.narrowRoot {
		t.widenRoot()
	} else {
		t.split(p, 1, edge)
	}
	t.SeekRank(p, firstInLeaf)
	p[0].slot = slot
	t.own(p)
}

// makeRoom tries the cheapest way first. A group is split last, and two groups
// of words become three, because the slack in nodes and in groups multiplies.
func (t *Tree) makeRoom(p *Path, stored node.Key, edge Direction, limit int) outcome {
	f := t.siblings(p)
	leaf := childRange{f.slot, f.slot + 1}
	group := f.groupOf(f.slot)
	fill := t.sharing

	result := noFit
	try := func(worthwhile bool, plan plan) {
		if result == noFit && worthwhile {
			result = t.spread(p, plan, &stored)
		}
	}
	// A slotted leaf with room has refused a key that lacks its prefix, or is cluttered with removed keys.
	try(t.slotted() && f.load(leaf) < limit-limit/8, plan{childRange: leaf, leaves: 1})
	// Where a leaf has just been removed, keys come and go at that end, and a leaf of one would go again.
	if result == noFit && edge != 0 && edge != Direction(t.drained) {
		return t.addEdgeLeaf(p, stored, edge)
	}
	t.drained = 0
	try(group.len() < t.leavesPerGroup, plan{childRange: leaf, leaves: 2})
	if t.hasWholeKeys() {
		try(true, plan{childRange: leaf, groups: 2})
	}
	if result == noFit {
		pair := f.withLighterLeaf(group)
		try(pair != leaf && f.fits(pair, 2, fill.leaves), plan{childRange: pair, leaves: 2})
	}
	if result == noFit {
		try(f.fits(group, t.leavesPerGroup, fill.group), plan{childRange: group, groups: 1})
	}
	if result == noFit {
		pair := f.withLighterGroup(group)
		try(pair != group && f.fits(pair, 2*t.leavesPerGroup, fill.groups), plan{childRange: pair, groups: 2})
		try(pair != group && t.words(), plan{childRange: pair, groups: 3})
		try(true, plan{childRange: group, groups: 2})
	}
	return result
}

// addEdgeLeaf puts a key at an end of the tree in a leaf of its own, so that
// ascending and descending runs leave full leaves and groups behind them.
func (t *Tree) addEdgeLeaf(p *Path, stored node.Key, edge Direction) outcome {
	s := beginStep()
	defer t.endStep(s)
	f, l := t.siblings(p), t.layout(0)
	old := p[0].child
	var fresh child
	if group := f.groupOf(f.slot); group.len() < t.leavesPerGroup {
		fresh = t.freeLeaf(f, group)
	} else {
		fresh.group = t.newLeafGroup(s, t.leafGroupBytes())
	}

	s.entries.Reset(l)
	pair, slot := [2]child{old, fresh}, f.slot+1
	var separator node.Key
	if edge == Forward {
		s.entries.AddKeys(t.node(old), old.hint.Len()-1, old.hint.Len())
		separator = t.separator(s, s.entries.Key(0), stored)
	} else {
		s.entries.AddKeys(t.node(old), 0, 1)
		separator = t.separator(s, stored, s.entries.Key(0))
		pair, slot = [2]child{fresh, old}, f.slot
	}
	if !t.spliceTwo(s, p, 1, pair, separator) {
		return parentFull
	}
	s.commit()
	t.writeAlone(s, fresh, stored)
	t.rehintChildren(p, 1, f.slot, f.slot+2)
	p[1].slot, p[0] = int32(slot), step{child: fresh}
	return done
}
