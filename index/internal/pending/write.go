package pending

import (
	"github.com/fpbtree/fpbtree/index/internal/tree"
	"github.com/fpbtree/fpbtree/node"
)

// Place is where a key is, or belongs. It is valid until the entries change, or the next Locate.
type Place struct {
	path    tree.Path
	pending changeKind
	// inTree means that the main tree has the key, and waits that a write would be buffered.
	inTree, waits bool
	// staleBytes is the space of the main tree's entry, if a write would be buffered.
	staleBytes int64
}

// Locate finds a key's place, for Write or Remove, and returns its entry for reading.
func (e *Entries) Locate(at *Place, key node.Key) tree.Entry {
	entry := e.Tree.SeekToWrite(&at.path, key)
	at.inTree, at.pending = entry.Payload != nil, notPending
	if e.AllHot() {
		return entry
	}
	return e.locateAmongPending(at, key, entry)
}

func (e *Entries) locateAmongPending(at *Place, key node.Key, inTree tree.Entry) tree.Entry {
	t, b := &e.Tree, e.buffer
	for kind, last := kindsFor(at.inTree); kind <= last; kind++ {
		if b.trees[kind].Len() == 0 {
			continue
		}
		change := b.trees[kind].SeekToWrite(&b.paths[kind], key)
		if change.Payload != nil {
			at.pending = kind
			return kind.applied(inTree, change)
		}
	}
	if !t.LeafIsCold(&at.path) {
		return inTree
	}
	if b.coldWrites.continues(at.path.LeafGroup()) {
		// The writes are in key order, or nearly, and more will follow: the group is worth promoting.
		if b.len() > 0 {
			_ = t.Table.Attempt(func() { e.flushGroupOf(key) }) // or else they wait for the next flush
			inTree = t.SeekToWrite(&at.path, key)
		}
		return inTree
	}
	at.waits, at.staleBytes = e.bufferHasRoom(), entryBytes(t, key)+int64(t.ValueBytes(inTree))
	return inTree
}

// Write returns the entry at the place that Locate found for the key, for
// writing. The caller must fill it before it next uses the tree; an Encoded value gets the key's Room.
func (e *Entries) Write(at *Place, key node.Key, fill tree.Fill) (entry tree.Entry, isNew bool) {
	t := &e.Tree
	switch {
	case at.pending != notPending || at.waits:
		return e.writePending(at, key)
	case at.inTree:
		return t.Overwrite(&at.path, key), false
	}
	entry = t.Insert(&at.path, key, fill)
	if e.buffer != nil && t.Appending() && e.buffer.trees[inserted].MayHaveKeyAbove(key) {
		t.Changed() // Append would not see that key
	}
	return entry, true
}

func (e *Entries) writePending(at *Place, key node.Key) (entry tree.Entry, isNew bool) {
	b := e.buffer
	e.Tree.Changed()
	switch {
	case at.pending == deleted:
		return b.change(at, replaced, key), true
	case at.pending != notPending:
		return b.trees[at.pending].Overwrite(&b.paths[at.pending], key), false
	case at.inTree:
		entry = b.put(replaced, key)
		b.staleBytes += at.staleBytes
		return entry, true
	default:
		return b.put(inserted, key), true
	}
}

// Remove removes the key that Locate found.
func (e *Entries) Remove(at *Place, key node.Key) {
	if at.pending == notPending && !at.waits {
		e.Tree.Delete(&at.path)
		return
	}
	b := e.buffer
	e.Tree.Changed()
	switch at.pending {
	case inserted:
		b.trees[inserted].Own(&b.paths[inserted])
		b.removed(1)
		b.trees[inserted].Delete(&b.paths[inserted])
	case replaced:
		b.trees[deleted].SeekToWrite(&b.paths[deleted], key)
		b.change(at, deleted, key)
	default:
		b.put(deleted, key)
		b.staleBytes += at.staleBytes
		if b.metLongRun.Load() { // most likely that scan found this key, and the run would only grow
			b.metLongRun.Store(false)
			_ = e.Tree.Table.Attempt(func() { e.flushGroupOf(key) }) // or else they stay pending
		}
	}
}

// OwnFirst applies the pending writes at one end of the map, and then leads p to
// the first entry there, for Tree.Delete.
func (e *Entries) OwnFirst(p *tree.Path, d tree.Direction) tree.Slice {
	for e.hasPending() {
		waiting, _ := e.buffer.firstKey(&tree.Gap{}, d)
		if first, ok := firstKey(&e.Tree, &tree.Gap{}, d); ok && e.Tree.CompareKeys(waiting, first) == int(d) {
			break
		}
		e.flushGroupOf(waiting)
	}
	return e.Tree.OwnFirst(p, d)
}

// DeleteBetween removes the entries between two gaps, and returns how many.
func (e *Entries) DeleteBetween(lo, hi *tree.Gap) int {
	t, b := &e.Tree, e.buffer
	from, to := t.RanksBetween(lo, hi)
	count := to - from
	var changes [changeKinds]struct{ from, to int }
	if b != nil {
		for kind := range changeKinds {
			changes[kind].from, changes[kind].to = b.trees[kind].RanksBetween(lo, hi)
		}
		count += changes[inserted].to - changes[inserted].from - (changes[deleted].to - changes[deleted].from)
	}
	if count == e.Len() {
		e.Clear()
		return count
	}
	if !e.hasPending() {
		t.DeleteRanks(from, to)
		return count
	}
	for kind, r := range changes {
		b.trees[kind].ObtainRanks(r.from, r.to)
	}
	t.ObtainRanks(from, to)
	t.Changed()
	t.RemoveRanks(from, to)
	for kind, r := range changes {
		b.removed(r.to - r.from)
		b.trees[kind].RemoveRanks(r.from, r.to)
	}
	return count
}
