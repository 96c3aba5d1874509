package tree

import (
	"github.com/fpbtree/fpbtree/internal/mem"
	"github.com/fpbtree/fpbtree/node"
)

// These are the removals from a tree that has no budget. The caller reads the entry
// between the search and Remove.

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
