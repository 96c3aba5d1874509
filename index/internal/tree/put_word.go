package tree

import (
	"github.com/fpbtree/fpbtree/internal/mem"
	"github.com/fpbtree/fpbtree/node"
)

// These are the writes to a tree that has no budget.
// In a small tree the calls of the general route would take longer than the work,
// so each does the commonest case itself, and hands the others on.

// linearKeys is how many words are quickest to search one by one.
const linearKeys = 16

// findLone returns word's slot in a lone leaf of words, and its payload if it is there.
func (t *Tree) findLone(word int64) (slot int, payload *node.Payload) {
	l, n, count := &t.layouts[0], node.At(t.loneLeaf, 0), t.entries
	switch {
	case count > linearKeys:
		slot = l.SearchWord(n, t.root.Hint(), word, t.knots)
	case t.spec.Keys == node.Word64:
		slot = countBelow[int64](t.loneLeaf, count, word)
	default:
		slot = countBelow[int32](t.loneLeaf, count, word)
	}
	if slot < count && l.Word(n, slot) == word {
		payload = l.Payload(n, slot)
	}
	return slot, payload
}

// countBelow lets the processor guess where it will stop, and run ahead.
func countBelow[W int32 | int64](words *byte, count int, word int64) (below int) {
	for below < count && int64(*mem.Cast[W](mem.Add(words, below*mem.Size[W]()))) < word {
		below++
	}
	return below
}

// PutWord is Put.
func (t *Tree) PutWord(word int64) (payload *node.Payload, found bool) {
	if t.lone {
		return t.putLone(word)
	}
	if t.lastLeaf.most != 0 {
		payload = t.TryAppendWord(word)
		if payload != nil {
			return payload, false
		}
	}
	if t.lastLeaf.most != 0 && word > t.knots.High || t.height == 0 || !t.walkable {
		e, found := t.Put(node.Key{Word: word}, Full)
		return e.Payload, found
	}
	p := &t.writePath
	if t.walkToWrite(word) != nil {
		return t.Overwrite(p, node.Key{}).Payload, true
	}
	if p[0].Len() < t.mostKeys && word > t.knots.Low && word < t.knots.High { // so it moves no end of the tree
		t.own(p)
		l, n := &t.layouts[0], t.groupNode(p[0].Child)
		t.countInsert(p) // first, since it need not wait for the search of the leaf
		return l.Insert(n, p[0].Slot, node.Key{Word: word}, l.Room()), false
	}
	return t.insert(p, node.Key{Word: word}, Full).Payload, false
}

func (t *Tree) putLone(word int64) (payload *node.Payload, found bool) {
	if t.loneLeaf == nil {
		t.loneLeaf = t.newLoneLeaf()
		t.layouts[0].Empty(node.At(t.loneLeaf, 0))
	}
	if t.shared.Load() {
		t.copyLoneLeaf()
	}
	t.nextVersion()
	slot, payload := t.findLone(word)
	if payload != nil {
		return payload, true
	}
	l := &t.layouts[0]
	payload = l.Insert(node.At(t.loneLeaf, 0), slot, node.Key{Word: word}, l.Room())
	if payload == nil {
		e, _ := t.Put(node.Key{Word: word}, Full)
		return e.Payload, false
	}
	if t.entries == 0 {
		t.height, t.knots = 1, node.Knots{Low: word, High: word}
	}
	t.knots = node.Knots{Low: min(t.knots.Low, word-1), High: max(t.knots.High, word)}
	t.root.AddKeys(1)
	t.entries++
	return payload, false
}

// Found is an entry that is about to be removed. Unless the tree is lone, writePath leads to it.
type Found struct {
	// Payload is nil if there is no such entry.
	Payload *node.Payload
	slot    int
}

// SeekWord finds a word, for Remove.
func (t *Tree) SeekWord(word int64) (f Found) {
	switch {
	case t.lone:
		f.slot, f.Payload = t.findLone(word)
	case t.height > 0 && t.walkable:
		f.Payload = t.walkToWrite(word)
	default:
		f.Payload = t.SeekToWrite(&t.writePath, node.Key{Word: word}).Payload
	}
	return f
}

// SeekKey finds a headed or compared key, for Remove.
func (t *Tree) SeekKey(key node.Sought) (f Found) {
	p := &t.writePath
	if t.lone { // and so shares its store with all such trees
		p = new(Path)
	}
	if t.headed() {
		f.Payload = t.FindHeaded(p, key)
	} else {
		f.Payload = t.seekCompared(p, (*mem.Key)(&key.Bytes[0])).Payload
	}
	f.slot = p[0].Slot
	return f
}

// SeekEnd finds the first entry in that direction of a tree that has one, for Remove, and the address of its key.
func (t *Tree) SeekEnd(d Direction) (f Found, key *mem.Key) {
	p, c := &t.writePath, t.root
	for level := t.height - 1; level > 0; level-- {
		slot := d.firstSlot(c)
		p[level%maxHeight] = node.Step{Child: c, Slot: slot}
		c = *childOf(t.layout(level), t.groupNode(c), slot)
	}
	f.slot = max(d.firstSlot(c)-1, 0)
	if !t.lone {
		p[0] = node.Step{Child: c, Slot: f.slot}
	}
	l, n := &t.layouts[0], t.node(c)
	f.Payload = l.FixedPayload(n, f.slot)
	return f, l.KeyAt(n, f.slot)
}

// Remove removes the entry that has just been found.
func (t *Tree) Remove(f Found) {
	if t.lone {
		t.removeLone(f.slot)
		return
	}
	p := &t.writePath
	if left := p[0].Len() - 1; (left > t.underfullKeys || left%mergeCheckKeys != 0 && left > mergeCheckKeys) && !t.compared() {
		t.own(p)
		t.countRemoval(p)
		t.layouts[0].Remove(t.groupNode(p[0].Child), p[0].Slot, 1)
	} else {
		t.Delete(p)
	}
	if t.entries < int(t.shrinkBelow) || t.records.Len() > 0 {
		t.Trim()
	}
}

func (t *Tree) removeLone(slot int) {
	if t.shared.Load() {
		t.copyLoneLeaf()
	}
	t.layouts[0].Remove(node.At(t.loneLeaf, 0), slot, 1)
	t.nextVersion()
	t.root.AddKeys(-1)
	t.entries--
	t.height = min(t.entries, 1)
}
