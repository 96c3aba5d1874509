package pending

import (
	"github.com/fpbtree/fpbtree/index/internal/tree"
	"github.com/fpbtree/fpbtree/internal/fault"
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
	// usualKeyBytes is how long a key a flush can copy without allocating.
	usualKeyBytes = 272
)

// Trim ends a write: it flushes one group's pending writes if that is due, and then trims the tree.
func (e *Entries) Trim() {
	if e.buffer != nil {
		e.trimBuffer()
	}
	e.Tree.Trim()
}

func (e *Entries) trimBuffer() {
	b := e.buffer
	if e.Len() == 0 {
		e.Clear()
		return
	}
	if b.staleEntries() == 0 {
		b.staleBytes = 0
	}
	if b.len() > 0 && e.flushIsDue() {
		e.Tree.Tidy(e.flushAtHand)
	}
}

// bufferExcess returns how much memory the buffer has beyond its share.
func (e *Entries) bufferExcess() int64 {
	budget, left, _ := e.Tree.Table.Room()
	wanted := max(budget/otherGroupsShare, leastOtherFrames*int64(e.Tree.GroupBytes()))
	return min(wanted-left, e.buffer.bytes-budget/leastBufferShare)
}

// bufferHasRoom is false while spilling or flushing fails. A write then promotes its group, or fails.
func (e *Entries) bufferHasRoom() bool {
	return e.Tree.Table.Err() == nil && e.bufferExcess() < 8*int64(e.Tree.GroupBytes())
}

func (e *Entries) flushIsDue() bool {
	table := &e.Tree.Table
	if !table.HasCold() || e.bufferExcess() > 0 {
		return true
	}
	stale := e.buffer.staleBytes
	if stale == 0 || table.Err() != nil { // then deletes may be what makes room
		return stale > 0
	}
	_, _, stored := table.Room()
	return stale*staleShare > stored || e.buffer.staleEntries()*staleShare > e.Tree.Len()
}

// flushAtHand flushes the next group in key order that has pending writes. A
// sweep finds twice the average number waiting for each group.
func (e *Entries) flushAtHand() {
	b := e.buffer
	from := b.hand
	b.hand = tree.Gap{}
	b.ahead.groups, b.ahead.wanted = max(b.ahead.groups-1, 0), true
	key, found := b.firstKey(&from, tree.Forward)
	if !found {
		key, _ = b.firstKey(&tree.Gap{}, tree.Forward)
	}
	// The hand moves first, so that a group that cannot be written holds up no other.
	b.hand = tree.Gap{Key: key, After: true, Set: true}
	lo, hi := e.Tree.GroupBounds(key)
	b.hand = hi
	if !e.flush(&lo, &hi) {
		b.hand = lo
	}
}

// flushGroupOf applies the pending writes of the group in which a key belongs.
func (e *Entries) flushGroupOf(key node.Key) {
	lo, hi := e.Tree.GroupBounds(key)
	e.flush(&lo, &hi)
}

// flush applies pending writes between two gaps, and reports whether that was all of them.
func (e *Entries) flush(lo, hi *tree.Gap) (all bool) {
	quota := flushStepEntries
	for _, kind := range [...]changeKind{deleted, replaced, inserted} { // deletes make room for inserts
		for applied := 1; applied > 0; quota -= applied {
			if quota == 0 {
				return false
			}
			applied = e.flushLeaf(kind, lo, hi, quota)
		}
	}
	return true
}

// flushLeaf applies those changes between two gaps that the first leaf with any
// has, at most that many, and returns how many. If one fails, it and the rest stay pending.
func (e *Entries) flushLeaf(kind changeKind, lo, hi *tree.Gap, most int) (applied int) {
	b, waiting := e.buffer, &e.buffer.trees[kind]
	var (
		scan    tree.Scan
		changes tree.Slice
	)
	waiting.Start(&scan, lo, tree.Forward)
	if !waiting.Next(&scan, hi, most, &changes) {
		return 0
	}
	e.Tree.Changed()
	first := waiting.OwnSlice(&scan, &changes) // so that removing what has been applied cannot fail
	defer func() {
		e.Tree.Changed() // Append would not see the inserts that still wait
		b.removed(applied)
		waiting.DeleteRanks(first, first+applied)
	}()
	var key [usualKeyBytes]byte
	for ; applied < changes.Len(); applied++ {
		e.apply(kind, changes.Key(key[:0], applied), changes.Entry(applied))
	}
	return applied
}

// apply makes one change to the tree. Any record of the change's value goes with it.
func (e *Entries) apply(kind changeKind, key node.Key, change tree.Entry) {
	t := &e.Tree
	var p tree.Path
	stale := t.SeekToWrite(&p, key)
	staleBytes := entryBytes(t, key) + int64(t.ValueBytes(stale))
	t.Own(&p)
	if (stale.Payload != nil) == (kind == inserted) {
		fault.Corrupt("a pending write contradicts group %d", p.LeafGroup())
	}
	switch kind {
	case inserted:
		t.MoveValue(t.Insert(&p, e.withRoomFor(key, change), tree.Full), change)
		return
	case replaced:
		t.MoveValue(t.Overwrite(&p, e.withRoomFor(key, change)), change)
	default:
		t.Delete(&p)
	}
	e.buffer.staleBytes = max(e.buffer.staleBytes-staleBytes, 1)
}

func (e *Entries) withRoomFor(key node.Key, value tree.Entry) node.Key {
	if e.Tree.HasWords() {
		return key
	}
	return key.WithRoom(e.Tree.Room(value))
}
