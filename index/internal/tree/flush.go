package tree

import (
	"github.com/fpbtree/fpbtree/internal/fault"
	"github.com/fpbtree/fpbtree/internal/mem"
	"github.com/fpbtree/fpbtree/node"
)

const (
	// The buffer grows until it leaves other groups a sixth of the budget, or a few
	// frames; but it may always have an eighth.
	otherGroupsShare = 6
	leastOtherFrames = 20
	leastBufferShare = 8
	// Replaced and deleted entries may be an eighth of the tree's entries, or of the budget's groups.
	staleShare = 8
	// flushStepEntries bounds the work of one flush.
	flushStepEntries = 2048
)

// Trim ends a write: it flushes one group's pending writes if that is due, and then trims the tree.
func (t *Buffered) Trim() {
	if t.buffer != nil {
		t.trimBuffer()
	}
	t.Tree.Trim()
}

func (t *Buffered) trimBuffer() {
	b := t.buffer
	if t.Len() == 0 {
		t.Clear()
		return
	}
	if b.trees[replaced].entries+b.trees[deleted].entries == 0 {
		b.staleBytes = 0
	}
	if b.len() > 0 && t.flushIsDue() {
		t.tidy(t.flushAtHand)
	}
	if b.len() == 0 {
		t.buffer = nil
	}
}

// bufferExcess returns how much memory the buffer has beyond its share.
func (t *Buffered) bufferExcess() int64 {
	budget, left, _ := t.Table.Room()
	wanted := max(budget/otherGroupsShare, leastOtherFrames*int64(t.groupBytes))
	return min(wanted-left, t.buffer.bytes-budget/leastBufferShare)
}

// bufferHasRoom is false while spilling or flushing fails. A write then promotes its group, or fails.
func (t *Buffered) bufferHasRoom() bool {
	return t.Table.Err() == nil && (t.buffer == nil || t.bufferExcess() < 8*int64(t.groupBytes))
}

func (t *Buffered) flushIsDue() bool {
	if !t.Table.HasCold() || t.bufferExcess() > 0 {
		return true
	}
	stale := t.buffer.staleBytes
	if stale == 0 || t.Table.Err() != nil { // then deletes may be what makes room
		return stale > 0
	}
	_, _, stored := t.Table.Room()
	trees := &t.buffer.trees
	return stale*staleShare > stored || (trees[replaced].entries+trees[deleted].entries)*staleShare > t.entries
}

// flushAtHand flushes the next group in key order that has pending writes. A
// sweep finds twice the average number waiting for each group.
func (t *Buffered) flushAtHand() {
	b := t.buffer
	from := b.hand
	b.hand = Gap{}
	key, found := b.firstKey(&from, Forward)
	if !found {
		key, _ = b.firstKey(&Gap{}, Forward)
	}
	// The hand moves first, so that a group that cannot be written holds up no other.
	b.hand = Gap{Key: key, After: true, Set: true}
	lo, hi := t.groupBounds(key)
	if b.hand = hi; !t.flush(&lo, &hi) {
		b.hand = lo
	}
}

// flushGroupOf applies the pending writes of the group in which a key belongs.
func (t *Buffered) flushGroupOf(key node.Key) {
	lo, hi := t.groupBounds(key)
	t.flush(&lo, &hi)
}

// firstKey returns a copy of the first key from a gap on, in that direction.
func (t *Tree) firstKey(from *Gap, d Direction) (key node.Key, found bool) {
	var (
		scan  Scan
		first Slice
	)
	if t.Start(&scan, from, d); t.Next(&scan, &Gap{}, 1, &first) {
		return first.Key(nil, 0), true
	}
	return key, false
}

func (b *buffer) firstKey(from *Gap, d Direction) (first node.Key, found bool) {
	for kind := range changeKinds {
		t := &b.trees[kind]
		if key, ok := t.firstKey(from, d); ok && (!found || t.CompareKeys(first, key) == int(d)) {
			first, found = key, true
		}
	}
	return first, found
}

// groupBounds returns the gaps between which lie the keys of one leaf group: that in which key belongs.
func (t *Tree) groupBounds(key node.Key) (lo, hi Gap) {
	if t.height < 2 {
		return lo, hi
	}
	var p Path
	t.seekParent(&p, key)
	for level := t.height - 1; level > 0; level-- {
		l := t.layout(level)
		n, slot := t.visit(p[level].child, l), int(p[level].slot)
		children := childRange{slot, slot + 1}
		if level == 1 {
			children = siblings{children: t.childrenOf(n)}.groupOf(slot)
		}
		if children.from > 0 {
			lo = Gap{Key: t.keyAt(nil, l, n, children.from-1), After: true, Set: true}
		}
		if children.to <= p[level].hint.Len() {
			hi = Gap{Key: t.keyAt(nil, l, n, children.to-1), After: true, Set: true}
		}
	}
	if at := (Gap{Key: key, Set: true}); lo.Set && t.Before(&at, &lo) || hi.Set && t.Before(&hi, &at) {
		fault.Corrupt("separators out of order above group %d", p[1].group)
	}
	return lo, hi
}

// flush applies pending writes between two gaps, and reports whether that was all of them.
func (t *Buffered) flush(lo, hi *Gap) (all bool) {
	quota := flushStepEntries
	for _, kind := range [...]changeKind{deleted, replaced, inserted} { // deletes make room for inserts
		for applied := 1; applied > 0; quota -= applied {
			if quota == 0 {
				return false
			}
			applied = t.flushLeaf(kind, lo, hi, quota)
		}
	}
	return true
}

// flushLeaf applies those changes between two gaps that the first leaf with any
// has, at most that many, and returns how many. If one fails, it and the rest stay pending.
func (t *Buffered) flushLeaf(kind changeKind, lo, hi *Gap, most int) (applied int) {
	b, pending := t.buffer, &t.buffer.trees[kind]
	var (
		scan    Scan
		changes Slice
	)
	if pending.Start(&scan, lo, Forward); !pending.Next(&scan, hi, most, &changes) {
		return 0
	}
	t.changed()
	pending.own(&scan.path) // so that removing what has been applied cannot fail
	changes.revisit()
	scan.path[0].slot = int32(changes.from)
	first := pending.Rank(&scan.path)
	defer func() {
		t.changed() // Append would not see the inserts that still wait
		b.removed(applied)
		pending.DeleteRanks(first, first+applied)
	}()
	pending.eachKeyRecord(pending.layout(0), changes.leaf, changes.from, changes.to, t.records.Verify)
	var buffer [maxInlineBytes + 2*node.RefBytes]byte
	for ; applied < changes.Len(); applied++ {
		t.apply(kind, changes.Key(buffer[:0], applied), changes.Entry(applied))
	}
	return applied
}

// apply makes one change to the tree. The pending entry is left with whatever
// record is to be freed along with it.
func (t *Buffered) apply(kind changeKind, key node.Key, pending Entry) {
	var p Path
	e := t.SeekToWrite(&p, key)
	if t.own(&p); (e.Payload != nil) == (kind == inserted) {
		fault.Corrupt("a pending write contradicts group %d", p[0].group)
	}
	if kind == inserted {
		t.copyPayload(t.Insert(&p, key, Full), pending)
		clear(mem.Slice[byte](pending.Payload, t.payloadBytes))
		return
	}
	e = t.entryAt(&p)
	t.buffer.staleBytes = max(t.buffer.staleBytes-t.entryBytes(key)-int64(t.recordBytes(e)), 1)
	switch {
	case kind == deleted:
		t.Delete(&p)
	case t.spec.Values == Encoded:
		held, cell := mem.Cast[Cell](e.Payload), mem.Cast[Cell](pending.Payload)
		*held, *cell = *cell, *held
	default:
		t.copyPayload(e, pending)
	}
}
