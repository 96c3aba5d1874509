package tree

import (
	"github.com/fpbtree/fpbtree/node"
	"github.com/fpbtree/fpbtree/spill"
)

// Buffered is a Tree together with its pending writes. Its own methods see both.
// The Tree's methods of the same names see only the tree.
type Buffered struct{ Tree }

// Plain reports whether the tree's nodes are in memory, and hold all the entries.
func (t *Buffered) Plain() bool { return t.buffer == nil && !t.Table.HasCold() }

// Len returns the number of entries.
func (t *Buffered) Len() int {
	if b := t.buffer; b != nil {
		return t.entries + b.trees[inserted].entries - b.trees[deleted].entries
	}
	return t.entries
}

// Find looks a key up.
func (t *Buffered) Find(key node.Key) Entry {
	e := t.Tree.Find(key)
	if t.buffer != nil {
		for kind, last := kindsFor(e.Payload != nil); kind <= last; kind++ {
			if pending := &t.buffer.trees[kind]; pending.entries > 0 {
				e = kind.applied(e, pending.Find(key))
			}
		}
	}
	return e
}

// applied returns what a lookup finds, given what it found in the tree and among the changes of this kind.
func (kind changeKind) applied(inTree, pending Entry) Entry {
	switch {
	case pending.Payload == nil:
		return inTree
	case kind == deleted:
		return Entry{}
	default:
		return pending
	}
}

// FindBatch looks up at most BatchKeys keys, so that their cache misses overlap.
func (t *Buffered) FindBatch(keys []node.Key, found []Entry) {
	if t.Tree.FindBatch(keys, found); t.buffer == nil {
		return
	}
	var changes [BatchKeys]Entry
	for kind := range changeKinds {
		if pending := &t.buffer.trees[kind]; pending.entries > 0 {
			pending.FindBatch(keys, changes[:len(keys)])
			for i := range found {
				found[i] = kind.applied(found[i], changes[i])
			}
		}
	}
}

// Place is where a key is, or belongs. It is valid until the tree changes.
type Place struct {
	path    Path
	pending changeKind
	// paths lead to the key in those of the buffer's trees that Locate has searched.
	paths [changeKinds]Path
	// inTree means that the tree has the key, and waits that a write would be buffered.
	inTree, waits bool
	// staleBytes is the space of the tree's entry, if a write would be buffered.
	staleBytes int64
}

// Locate finds a key's place, for Write or Remove, and returns its entry for
// reading. It verifies the cold nodes that the answer rests on.
func (t *Buffered) Locate(at *Place, key node.Key) Entry {
	e := t.SeekToWrite(&at.path, key)
	if at.inTree, at.pending = e.Payload != nil, notPending; t.Plain() {
		return e
	}
	return t.locateAmongPending(at, key, e)
}

func (t *Buffered) locateAmongPending(at *Place, key node.Key, inTree Entry) Entry {
	cold := t.verifyPath(&at.path)
	if t.buffer != nil {
		for kind, last := kindsFor(at.inTree); kind <= last; kind++ {
			pending := &t.buffer.trees[kind]
			e := pending.SeekToWrite(&at.paths[kind], key)
			if pending.verifyPath(&at.paths[kind]); e.Payload != nil {
				at.pending = kind
				return kind.applied(inTree, e)
			}
		}
	}
	if !cold {
		return inTree
	}
	if t.coldRun.continues(at.path[0].group) {
		// The writes are in key order, or nearly, and more will follow: the group is worth promoting.
		if t.buffer != nil {
			_ = t.Table.Attempt(func() { t.flushGroupOf(key) }) // or else they wait for the next flush
			inTree = t.SeekToWrite(&at.path, key)
			t.verifyPath(&at.path)
		}
		return inTree
	}
	at.waits, at.staleBytes = t.bufferHasRoom(), t.entryBytes(key)+int64(t.recordBytes(inTree))
	return inTree
}

// coldRun counts the writes in a row that have gone to one cold group.
type coldRun struct {
	group  spill.Group
	writes int
}

// continues counts a write, and reports whether the run is too long for chance.
func (r *coldRun) continues(g spill.Group) bool {
	if g != r.group {
		*r = coldRun{group: g}
	}
	r.writes++
	return r.writes > 2
}

// Write returns the entry at the place that Locate found for the key, for
// writing. The caller must fill a new one, which holds nothing, before it next uses the tree.
func (t *Buffered) Write(at *Place, key node.Key, fill Fill) (e Entry, isNew bool) {
	switch {
	case at.pending != notPending || at.waits:
		return t.writePending(at, key)
	case at.inTree:
		return t.Overwrite(&at.path), false
	}
	e = t.Insert(&at.path, key, fill)
	if t.buffer != nil && t.tail.most != 0 && t.buffer.trees[inserted].hasKeyAbove(key) {
		t.changed() // Append would not see that key
	}
	return e, true
}

// hasKeyAbove may also report true if it cannot tell.
func (t *Tree) hasKeyAbove(key node.Key) bool {
	var p Path
	return t.entries > 0 && (t.Table.Attempt(func() { t.Seek(&p, key) }) != nil || !t.atEdge(&p, Forward))
}

func (t *Buffered) writePending(at *Place, key node.Key) (e Entry, isNew bool) {
	b := t.needBuffer()
	t.changed()
	switch {
	case at.pending == deleted:
		return b.change(at, replaced, key), true
	case at.pending != notPending:
		return b.trees[at.pending].Overwrite(&at.paths[at.pending]), false
	case at.inTree:
		e = b.put(at, replaced, key)
		b.staleBytes += at.staleBytes
		return e, true
	default:
		return b.put(at, inserted, key), true
	}
}

// change moves a pending key to another of the trees, and returns its new entry.
func (b *buffer) change(at *Place, to changeKind, key node.Key) Entry {
	from, p := &b.trees[at.pending], &at.paths[at.pending]
	from.own(p) // so that nothing can fail once the key is in both
	e := b.put(at, to, key)
	b.removed(1)
	from.Delete(p)
	return e
}

// Remove removes the key that Locate found.
func (t *Buffered) Remove(at *Place, key node.Key) {
	if at.pending == notPending && !at.waits {
		t.Delete(&at.path)
		return
	}
	b := t.needBuffer()
	t.changed()
	switch at.pending {
	case inserted:
		b.trees[inserted].own(&at.paths[inserted])
		b.removed(1)
		b.trees[inserted].Delete(&at.paths[inserted])
	case replaced:
		b.trees[deleted].SeekToWrite(&at.paths[deleted], key)
		b.change(at, deleted, key)
	default:
		b.put(at, deleted, key)
		b.staleBytes += at.staleBytes
	}
}

// OwnFirst applies the pending writes at one end of the map, and then leads p to
// the first entry there, for Delete.
func (t *Buffered) OwnFirst(p *Path, d Direction) Slice {
	for t.buffer != nil {
		pending, found := t.buffer.firstKey(&Gap{}, d)
		if !found {
			break
		}
		if first, ok := t.firstKey(&Gap{}, d); ok && t.CompareKeys(pending, first) == int(d) {
			break
		}
		t.flushGroupOf(pending)
	}
	return t.Tree.OwnFirst(p, d)
}

// DeleteBetween removes the entries between two gaps, and returns how many.
func (t *Buffered) DeleteBetween(lo, hi *Gap) int {
	before, b := t.Len(), t.buffer
	if !lo.Set && !hi.Set {
		t.Clear()
		return before
	}
	from, to := t.ranksBetween(lo, hi, true)
	if b == nil {
		t.DeleteRanks(from, to)
		return to - from
	}
	var pending [changeKinds]struct{ from, to int }
	for kind := range changeKinds {
		r := &pending[kind]
		r.from, r.to = b.trees[kind].ranksBetween(lo, hi, true)
		b.trees[kind].obtainRanks(r.from, r.to)
	}
	t.obtainRanks(from, to)
	t.changed()
	t.removeRanks(from, to)
	for kind, r := range pending {
		b.removed(r.to - r.from)
		b.trees[kind].removeRanks(r.from, r.to)
	}
	return before - t.Len()
}
