package tree

import (
	"github.com/fpbtree/fpbtree/index/internal/record"
	"github.com/fpbtree/fpbtree/node"
)

// Scattered deletes leave groups of records mostly empty. A record can move only
// if its one reference is rewritten, so a sweep over the entries moves them, a
// step after each write. It changes no key or value, so a failure only costs space.

const (
	// The work of a step, in bytes copied or the like. Even a small record may
	// have to be read from the file, or from the disk itself.
	sweepStepCost              = 128 << 10
	coldMoveCost, diskMoveCost = 4 << 10, 64 << 10
	visitCost                  = 512
	// sweepWorthBytes must be wasted for each entry, to repay visiting them all.
	sweepWorthBytes = 8
)

// sweep is the progress of repacking, which runs from the last entry to the first.
type sweep struct {
	unvisited int // entries
	entries   int // in the tree at the last step
	// pause is the number of steps to skip after a sweep that did not help, as
	// when the records are damaged.
	pause int
}

// repack takes a step of the sweep, if one is under way or is due.
func (t *Tree) repack() {
	if t.sweep.pause > 0 {
		t.sweep.pause--
	} else if t.NeedsRepacking() {
		t.stepSweep()
	}
}

// NeedsRepacking reports whether the next Trim or Repack will take a step of the sweep.
func (t *Tree) NeedsRepacking() bool {
	return t.records.Len() > 0 && t.sweep.pause == 0 && (t.sweep.unvisited > 0 || t.wasteful())
}

// Repack is Trim for a budgeted tree that is not being written. It reports whether all went well.
func (t *Tree) Repack() (ok bool) {
	t.Spill() // which may have become possible again
	ok = !t.NeedsRepacking() || t.stepSweep()
	t.Spill()
	return ok && t.Table.Err() == nil
}

func (t *Tree) wasteful() bool { return t.records.Wasteful(int64(t.entries) * sweepWorthBytes) }

func (t *Tree) stepSweep() (ok bool) {
	s := &t.sweep
	if s.unvisited == 0 {
		s.unvisited = t.entries
	}
	// An insert may have pushed an unvisited entry up a rank.
	s.unvisited, s.entries = min(s.unvisited+max(t.entries-s.entries, 0), t.entries), t.entries
	t.Tidy(func() {
		for cost := 0; cost < sweepStepCost && s.unvisited > 0; {
			cost = t.repackLeaf(cost)
		}
		ok = true
	})
	if s.unvisited == 0 && t.wasteful() {
		s.pause = 1 + t.entries/16
	}
	return ok
}

// repackLeaf moves the sparse records of the last unvisited entries of one leaf,
// and those of the separators above it, and returns the step's cost so far. The
// sweep passes an entry before it tries it, so that a failure is not met again.
func (t *Tree) repackLeaf(cost int) int {
	var p Path
	s := &t.sweep
	s.unvisited--
	t.SeekRank(&p, s.unvisited)
	for level := 1; level < t.height; level++ {
		if slot := p[level].Slot; slot < p[level].Len() {
			n := t.visit(p[level].Child)
			cost += t.repackSlot(&p, &n, level, slot)
		}
	}
	leaf, slot := t.visit(p[0].Child), p[0].Slot
	cost += t.repackSlot(&p, &leaf, 0, slot)
	for slot > 0 && cost < sweepStepCost {
		slot, s.unvisited = slot-1, s.unvisited-1
		cost += t.repackSlot(&p, &leaf, 0, slot)
	}
	return cost
}

// repackSlot moves the sparse records of one slot of the node n on p, and returns
// the cost. The node is promoted, and n updated, only if there are any.
func (t *Tree) repackSlot(p *Path, n *node.Node, level, slot int) (cost int) {
	sparse := false
	t.eachSlotRecord(*n, level, slot, func(ref *record.Ref) { sparse = sparse || t.records.Sparse(ref) })
	if !sparse {
		return visitCost
	}
	t.changed()
	t.own(p)
	*n = t.node(p[level].Child)
	t.eachSlotRecord(*n, level, slot, func(ref *record.Ref) {
		if t.records.Sparse(ref) {
			cost += max(t.records.Move(ref), t.leastMoveCost())
		}
	})
	return cost
}

func (t *Tree) leastMoveCost() int {
	if t.Table.Wary() {
		return diskMoveCost
	}
	return coldMoveCost
}

func (t *Tree) eachSlotRecord(n node.Node, level, slot int, visit func(*record.Ref)) {
	l := t.layout(level)
	t.eachKeyRecord(l, n, slot, slot+1, visit)
	if level == 0 {
		if ref := t.valueRecord(t.entryIn(n, slot)); ref != nil {
			visit(ref)
		}
	}
}
