package tree

import (
	"github.com/fpbtree/fpbtree/internal/fault"
	"github.com/fpbtree/fpbtree/node"
	"github.com/fpbtree/fpbtree/spill"
)

// sharing is how full, in percent, leaves may be left by evening out two leaves,
// one group or two groups. Above that it would have to be repeated too soon.
type sharing struct {
	leaves, group, groups int
	// threeWays means that two full groups become three, and not one two.
	threeWays bool
}

var (
	wordSharing = sharing{86, 92, 86, true}
	// Slotted keys cost far more to move, and their prefixes save space anyway.
	slottedSharing = sharing{85, 72, 68, false}
	// Compared keys move under the collector's eye, and never spill, so slack costs less than moving them.
	comparedSharing = sharing{70, 60, 55, false}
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
	streak := streak{direction: edge, length: node.LongestStreak}
	if edge == 0 {
		streak = t.streakAt(p)
	} else if edge == Direction(t.drained) { // keys come and go at that end, and a leaf of one would go again
		streak.length = 0
	}
	t.layout(0).SetStreak(t.node(p[0].Child), 0, 0, false) // it goes on in the leaf that gets the key
	if t.height == 1 && t.slotted() && t.rewriteRoot(p, stored, limit) {
		return
	}
	if t.height == 1 {
		t.growRoot(p)
	}
	if t.narrowRoot {
		t.noteGrowth()
	}
	for {
		switch t.makeRoom(p, stored, streak, limit) {
		case done:
			t.countAboveParent(p)
			t.layout(0).SetStreak(t.node(p[0].Child), p[0].Slot, streak.length+1, streak.direction == Forward)
			return
		case parentFull:
			t.growParent(p, edge)
		case noFit: // a whole group's entries and one more always fit two groups
			fault.Corrupt("the entries of group %d do not fit two groups", p[0].Group())
		}
	}
}

// streak is the latest inserts into a leaf, each of which went next to the one before.
type streak struct {
	direction Direction
	length    int
}

var noStreak streak

// streakAt returns the streak that an insert where p leads would continue.
func (t *Tree) streakAt(p *Path) streak {
	length, ascends := t.layout(0).Streak(t.node(p[0].Child), p[0].Slot)
	if ascends {
		return streak{Forward, length}
	}
	return streak{Backward, length}
}

// outlasts reports whether the streak is likely to fill the room for that many keys that
// it would be given. Short bursts are common too, and would leave such room empty.
func (s streak) outlasts(keys int) bool { return s.length >= min(max(keys/2, 4), node.LongestStreak) }

// leavesToDivideGroup returns how many leaves a streak must outlast before it may divide a full group.
// If it then ends, it leaves two groups part empty; a budget pays for those in the file too.
func (g *Geometry) leavesToDivideGroup() int {
	if g.spec.Budgeted {
		return 4 * g.leavesPerGroup
	}
	return max(g.leavesPerGroup/2, 1)
}

// growParent makes room in the leaf parent on p, and leads p to the same gap again.
func (t *Tree) growParent(p *Path, edge Direction) {
	slot := p[0].Slot
	p[0].Slot = 0
	firstInLeaf := t.Rank(p)
	if t.narrowRoot {
		t.widenRoot()
	} else {
		t.split(p, 1, edge)
	}
	t.SeekRank(p, firstInLeaf)
	p[0].Slot = slot
	t.own(p)
}

// makeRoom inserts a key into the full leaf on p, in the cheapest way that works.
func (t *Tree) makeRoom(p *Path, stored node.Key, streak streak, limit int) outcome {
	f := t.siblings(p)
	leaf, result := childRange{f.slot, f.slot + 1}, noFit
	// A slotted leaf with room has refused a key that lacks its prefix, or is cluttered with removed keys.
	if t.slotted() && f.load(leaf)+stored.Room() < limit-limit/8 {
		result = t.spread(p, plan{childRange: leaf, leaves: 1}, &stored)
	}
	hasFreeLeaf, keys := f.groupOf(f.slot).len() < t.leavesPerGroup, p[0].Len()
	if result == noFit && (hasFreeLeaf && streak.outlasts(keys) || streak.outlasts(keys*t.leavesToDivideGroup())) {
		result = t.splitAtKey(p, stored, streak)
	}
	if result != noFit {
		return result
	}
	t.drained = 0
	if t.headed() && t.entries > leastToShare {
		result = t.shareHeaded(p, stored)
	}
	if result != noFit {
		return result
	}
	if t.headed() || hasFreeLeaf && !t.slotted() {
		return t.splitLeaf(p, stored, (keys+1)/2, noStreak)
	}
	return t.shareOrSplit(p, &stored, t.currentSharing())
}

// currentSharing is as tight as that of words for slotted keys that have spilled to a lasting file, where checkpoints multiply the slack.
func (t *Tree) currentSharing() sharing {
	if t.slotted() && t.leafClass == spill.Data && t.Table.IsLasting() && t.Table.HasCold() {
		return wordSharing
	}
	return t.sharing
}

// shareOrSplit spreads the leaf on p, with the key that is added, if any, over more room. A group is
// split last, and two groups may become three, because the slack in nodes and in groups multiplies.
func (t *Tree) shareOrSplit(p *Path, added *node.Key, fill sharing) outcome {
	f := t.siblings(p)
	leaf, group, result := childRange{f.slot, f.slot + 1}, f.groupOf(f.slot), noFit
	try := func(worthwhile bool, plan plan) {
		if result == noFit && worthwhile {
			result = t.spread(p, plan, added)
		}
	}
	try(group.len() < t.leavesPerGroup, plan{childRange: leaf, leaves: 2})
	if result == noFit {
		pair := f.withLighterLeaf(group)
		try(pair != leaf && f.fits(pair, 2, fill.leaves), plan{childRange: pair, leaves: 2})
	}
	if result == noFit {
		try(f.fits(group, t.leavesPerGroup, fill.group), plan{childRange: group, groups: 1})
	}
	if result == noFit {
		pair := f.withLighterGroup(group)
		try(pair != group && f.likelyFits(pair, 2*t.leavesPerGroup, fill.groups), plan{childRange: pair, groups: 2})
		try(pair != group && fill.threeWays, plan{childRange: pair, groups: 3})
		try(true, plan{childRange: group, groups: 2})
	}
	return result
}

// rewriteRoot inserts into the only leaf, a slotted one, by writing it anew: with
// another prefix, or without its removed keys. It reports whether that was enough.
func (t *Tree) rewriteRoot(p *Path, stored node.Key, limit int) bool {
	s := beginStep()
	defer t.endStep(s)
	s.entries.Reset(t.layout(0))
	t.gather(&s.entries, t.root, &stored, p[0].Slot)
	if s.entries.Load(0, s.entries.Len()) > limit {
		return false
	}
	t.layout(0).Write(t.node(t.root), &s.entries, 0, s.entries.Len())
	t.rehint(p, 0)
	t.countAboveParent(p)
	return true
}
