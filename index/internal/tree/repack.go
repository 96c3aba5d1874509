package tree

import (
	"runtime/debug"

	"github.com/fpbtree/fpbtree/index/internal/record"
	"github.com/fpbtree/fpbtree/node"
)

// Scattered deletes leave groups of records mostly empty. A record can move only
// if its one reference is rewritten, so a sweep over the entries moves them, a
// step after each write. It changes no key or value, so a failure only costs space.

const (
	// A step ends with its leaf, or after about this much copying. A move counts
	// as at least leastMoveBytes, since it may have to read a page from disk.
	sweepStepBytes = 128 << 10
	leastMoveBytes = 4 << 10
	// sweepWorthBytes must be wasted for each entry, to repay visiting them all.
	sweepWorthBytes = 8
)

// sweep is the progress of repacking. It runs from the last entry to the first.
// Writes shift the ranks, so it may miss a few entries; the next sweep finds them.
type sweep struct {
	unvisited int
	// pause is the number of steps to skip after a sweep that did not help, as
	// when the records are damaged.
	pause int
}

// repack takes a step of the sweep, if one is under way or is due.
func (t *Tree) repack() {
	if t.records.Len() > 0 && (t.sweep.unvisited > 0 || t.wasteful()) {
		t.stepSweep()
	}
}

func (t *Tree) wasteful() bool { return t.records.Wasteful(int64(t.entries) * sweepWorthBytes) }

func (t *Tree) stepSweep() {
	s := &t.sweep
	if s.pause > 0 {
		s.pause--
		return
	}
	if s.unvisited == 0 || s.unvisited > t.entries {
		s.unvisited = t.entries
	}
	if s.unvisited == 0 {
		return
	}
	t.attemptRepackLeaf()
	if s.unvisited == 0 && t.wasteful() {
		s.pause = t.entries / 16
	}
}

// attemptRepackLeaf runs outside any operation, so it catches faults itself, and
// never takes the table over its budget.
func (t *Tree) attemptRepackLeaf() {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	t.Table.SetStrict(true)
	defer func() {
		t.Table.SetStrict(false)
		if panicked := recover(); panicked != nil && panicked != any(node.ErrMalformed) && t.Table.Recover(panicked) == nil {
			panic(panicked)
		}
	}()
	t.repackLeaf()
}

// repackLeaf moves the sparse records of the last unvisited entries of one leaf,
// and those of the separators above it. The sweep passes an entry before it
// tries it, so that a failure is not met again.
func (t *Tree) repackLeaf() {
	var p Path
	s := &t.sweep
	s.unvisited--
	t.SeekRank(&p, s.unvisited)
	for level := 1; level < t.height; level++ {
		if slot := int(p[level].slot); slot < p[level].hint.Len() {
			t.repackSlot(&p, level, slot)
		}
	}
	slot := int(p[0].slot)
	for moved := t.repackSlot(&p, 0, slot); slot > 0 && moved < sweepStepBytes; {
		slot, s.unvisited = slot-1, s.unvisited-1
		moved += t.repackSlot(&p, 0, slot)
	}
}

// repackSlot moves the sparse records of one slot of a node on p, and returns
// the bytes that this counts as. The node is promoted only if there are any.
func (t *Tree) repackSlot(p *Path, level, slot int) (moved int) {
	sparse := false
	t.eachSlotRecord(p, level, slot, func(ref *record.Ref) { sparse = sparse || t.records.Sparse(ref) })
	if !sparse {
		return 0
	}
	t.changed()
	t.own(p)
	t.eachSlotRecord(p, level, slot, func(ref *record.Ref) {
		if t.records.Sparse(ref) {
			moved += max(t.records.Move(ref), leastMoveBytes)
		}
	})
	return moved
}

func (t *Tree) eachSlotRecord(p *Path, level, slot int, visit func(*record.Ref)) {
	l := t.layout(level)
	n := t.visit(p[level].child, l)
	t.eachKeyRecord(l, n, slot, slot+1, visit)
	if level == 0 {
		if ref := t.valueRecord(l.Payload(n, slot)); ref != nil {
			visit(ref)
		}
	}
}
