package tree

import (
	"bytes"
	"cmp"

	"github.com/fpbtree/fpbtree/internal/mem"
	"github.com/fpbtree/fpbtree/node"
	"github.com/fpbtree/fpbtree/spill"
)

// Gap is the place just before or just after a key, present or not.
type Gap struct {
	Key   node.Key
	After bool
	// Set is false for the end of the tree, whichever is meant.
	Set bool
}

// Before reports whether the gap a comes before b. Both are Set.
func (t *Tree) Before(a, b *Gap) bool {
	order := t.CompareKeys(a.Key, b.Key)
	return order < 0 || order == 0 && !a.After && b.After
}

// CompareKeys orders two whole keys. It reads nothing that a write changes.
func (t *Tree) CompareKeys(a, b node.Key) int {
	if t.order == nil {
		return cmp.Or(cmp.Compare(a.Word, b.Word), bytes.Compare(a.Bytes, b.Bytes))
	}
	less, equal := t.searchCompared((*mem.Key)(&a.Bytes[0]), 1, b)
	if equal {
		return 0
	}
	return 1 - 2*less
}

// Scan walks the entries in one direction. It is valid while the tree's Version
// stays the same.
type Scan struct {
	path          Path
	direction     Direction
	leavesCrossed int
	ahead         *lookahead
	// sought means that the seek has just verified the scan's leaf. The first Next clears it.
	sought bool
	// visits counts the slices that have verified the scan's leaf, and leafCopy may hold it: see open.
	visits   uint8
	leafCopy []byte
}

// Direction returns the way that the scan goes.
func (s *Scan) Direction() Direction { return s.direction }

// Start begins a scan at a gap. The first Next must come in the same operation.
func (t *Tree) Start(s *Scan, from *Gap, d Direction) {
	s.direction, s.leavesCrossed = d, 0
	var at Entry
	switch {
	case from.Set && t.canWalk():
		at = t.walk(&s.path, from.Key.Word, toScan)
	case from.Set:
		at = t.seek(&s.path, from.Key, toScan)
	case t.height == 1:
		s.path[0] = node.Step{Child: t.root, Slot: d.firstSlot(t.root)}
	default:
		t.seekEdge(&s.path, d)
	}
	if at.Payload != nil && from.After {
		s.path[0].Slot++
	}
	s.sought, s.visits = from.Set && t.slotted(), 0
}

// nextLeaf moves a scan into the next leaf, and reports whether there is one.
func (t *Tree) nextLeaf(s *Scan, end *Gap) bool {
	if !t.stepLeaf(&s.path, s.direction) {
		return false
	}
	if t.Table.HasCold() {
		t.lookAhead(s, end)
	} else if t.entries >= cachedEntries {
		t.prefetchSiblings(s)
	}
	return true
}

// Next stores the next entries of a scan, at most that many, in next. It reports
// false once it has reached end, which must stay the same.
func (t *Tree) Next(s *Scan, end *Gap, most int, next *Slice) bool {
	if !t.NextUnverified(s, end, most, next) {
		return false
	}
	if t.Table.HasCold() {
		next.Verify(0, next.Len())
	}
	return true
}

// NextUnverified is Next for a caller that may read only some of the entries, and will Verify or Take those.
func (t *Tree) NextUnverified(s *Scan, end *Gap, most int, next *Slice) bool {
	if t.height == 0 {
		return false
	}
	at, sought := &s.path[0], s.sought
	s.sought = false
	if s.direction.atLastSlot(*at) {
		if t.height == 1 || !t.nextLeaf(s, end) {
			return false
		}
		sought, s.visits = false, 0
	}
	from, to := at.Slot, at.Len()
	if s.direction == Backward {
		from, to = 0, at.Slot
	}
	l := &t.layouts[0]
	next.t, next.at = t, at.Child
	switch {
	case !t.Table.HasCold():
		next.leaf = t.node(at.Child)
	case sought && t.Table.Address(at.Group()) != nil: // or else each visit reads another copy
		next.leaf, next.verified = t.groupNode(at.Child), spill.AllBlocks
	default:
		s.open(next)
	}
	if end.Set {
		stop := next.slotOf(end)
		if s.direction == Forward {
			to = max(from, min(to, stop))
		} else {
			from = min(to, max(from, stop))
		}
	}
	if s.direction == Forward {
		to = min(to, from+most)
		at.Slot = to
	} else {
		from = max(from, to-most)
		at.Slot = from
	}
	next.first, next.from, next.to = l.Payload(next.leaf, from), from, to
	return from < to
}

// open is Slice.open for a slice of the scan's leaf. A slotted leaf is verified whole,
// which is too much for a scan that takes one entry in each operation. So one that
// keeps coming back to a cold leaf verifies a copy, and reads that from then on.
func (s *Scan) open(slice *Slice) {
	const visitsInPlace = 2
	t := slice.t
	if s.visits > visitsInPlace {
		slice.leaf, slice.verified = node.At(&s.leafCopy[0], 0), spill.AllBlocks
		return
	}
	if !t.slotted() || !t.Table.IsCold(slice.at.Group()) {
		slice.open()
		return
	}
	slice.leaf, slice.verified = t.locate(slice.at), 0
	if s.visits == visitsInPlace {
		l := &t.layouts[0]
		s.leafCopy = append(s.leafCopy[:0], mem.Slice[byte](l.Words(slice.leaf), l.Size())...)
		slice.leaf = node.At(&s.leafCopy[0], 0)
	}
	slice.verifyBlocks(spill.AllBlocks)
	s.visits++
}

// Each yields every key, which is valid during the call, with its entry.
func (t *Tree) Each(yield func(node.Key, Entry) bool) {
	var (
		scan   Scan
		s      Slice
		buffer [node.ShortKeyBytes]byte
	)
	t.Start(&scan, &Gap{}, Forward)
	for t.Next(&scan, &Gap{}, WholeLeaf, &s) {
		for i := range s.Len() {
			if !yield(s.Key(buffer[:0], i), s.Entry(i)) {
				return
			}
		}
	}
}

// WholeLeaf is more entries than a leaf can have.
const WholeLeaf = 1 << 15
