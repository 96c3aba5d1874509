package tree

import (
	"github.com/fpbtree/fpbtree/internal/mem"
	"github.com/fpbtree/fpbtree/node"
)

// These are the writes to a tree of words that has no budget.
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
