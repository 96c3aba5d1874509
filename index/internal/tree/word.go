package tree

import (
	"github.com/fpbtree/fpbtree/internal/mem"
	"github.com/fpbtree/fpbtree/node"
)

// These are the writes to a tree of words and Inline values that has no budget.
// In a small tree the calls of the general route would take longer than the work,
// so each does the commonest case itself, and hands the others on.

// linearKeys is how many words are quickest to search one by one.
const linearKeys = 16

// findLone returns word's slot in a lone leaf of words, and its payload if it is there.
func (t *Tree) findLone(word int64) (slot int, payload *byte) {
	l, n, count := &t.layouts[0], node.At(t.loneLeaf, 0), t.entries
	switch {
	case count > linearKeys:
		slot = l.SearchWord(n, t.root.hint, word, t.knots)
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
func (t *Tree) PutWord(word int64) (payload *byte, found bool) {
	if t.lone {
		return t.putLone(word)
	}
	if t.lastLeaf.most != 0 {
		if payload = t.TryAppendWord(word); payload != nil {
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
	// A key between two others is at no end of the tree.
	if slot, count := int(p[0].slot), p[0].hint.Len(); slot > 0 && slot < count && count < t.mostKeys {
		t.own(p)
		l, n := &t.layouts[0], t.groupNode(p[0].child)
		t.countInsert(p) // first, since it need not wait for the search of the leaf
		return l.Insert(n, slot, node.Key{Word: word}, l.Room()), false
	}
	return t.insert(p, node.Key{Word: word}, Full).Payload, false
}

func (t *Tree) putLone(word int64) (payload *byte, found bool) {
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
	if payload = l.Insert(node.At(t.loneLeaf, 0), slot, node.Key{Word: word}, l.Room()); payload == nil {
		e, _ := t.Put(node.Key{Word: word}, Full)
		return e.Payload, false
	}
	if t.entries == 0 {
		t.height, t.knots = 1, node.Knots{Low: word, High: word}
	}
	t.knots = node.Knots{Low: min(t.knots.Low, word-1), High: max(t.knots.High, word)}
	t.root.hint++
	t.entries++
	return payload, false
}

// DeleteWord removes a word, if it is present, and copies its payload to old.
func (t *Tree) DeleteWord(word int64, old *byte) (found bool) {
	if t.lone {
		slot, payload := t.findLone(word)
		if payload != nil {
			t.spec.ValueType.Copy(old, payload)
			t.deleteLone(slot)
		}
		return payload != nil
	}
	var payload *byte
	if t.height > 0 && t.walkable {
		payload = t.walkToWrite(word)
	} else {
		payload = t.SeekToWrite(&t.writePath, node.Key{Word: word}).Payload
	}
	if payload != nil {
		t.spec.ValueType.Copy(old, payload)
		t.deleteWordAt(&t.writePath)
	}
	return payload != nil
}

// PopWord removes the first entry in that direction of a tree that has one,
// copies its payload to old, and returns its word.
func (t *Tree) PopWord(d Direction, old *byte) int64 {
	p, c, slot := &t.writePath, t.root, 0
	for level := t.height - 1; ; level-- {
		if slot = int(d.firstSlot(c)); level == 0 {
			break
		}
		p[level%maxHeight] = step{c, int32(slot)}
		c = *childOf(t.layout(level), t.groupNode(c), slot)
	}
	slot = max(slot-1, 0)
	l, n := &t.layouts[0], t.node(c)
	word := l.Word(n, slot)
	if t.spec.ValueType.Copy(old, l.Payload(n, slot)); t.lone {
		t.deleteLone(slot)
	} else {
		p[0] = step{c, int32(slot)}
		t.deleteWordAt(p)
	}
	return word
}

func (t *Tree) deleteLone(slot int) {
	if t.shared.Load() {
		t.copyLoneLeaf()
	}
	t.layouts[0].Remove(node.At(t.loneLeaf, 0), slot, 1)
	t.nextVersion()
	t.root.hint--
	t.entries--
	t.height = min(t.entries, 1)
}

func (t *Tree) deleteWordAt(p *Path) {
	if left := p[0].hint.Len() - 1; left%mergeCheckKeys != 0 && left > mergeCheckKeys || left > t.underfullKeys {
		t.own(p)
		t.countRemoval(p)
		t.layouts[0].Remove(t.groupNode(p[0].child), int(p[0].slot), 1)
	} else {
		t.Delete(p)
	}
	t.restage()
}
