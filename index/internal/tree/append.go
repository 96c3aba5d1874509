package tree

import (
	"github.com/fpbtree/fpbtree/index/internal/raw"
	"github.com/fpbtree/fpbtree/node"
)

// tail remembers the way to the last leaf, so that ascending keys are loaded
// without a descent. It is valid until any other write, or any spill.
type tail struct {
	spills uint64
	leaf   node.Node
	// keys is the number in the leaf, and most the number at which to start
	// another. Any other write makes that 0.
	keys, most       int
	link, parentLink *child
	counts           []*int64
	// freeLeaves follow the leaf in its group, and have room in its parent.
	freeLeaves int
}

// holdTail follows an insert at the end, which may have started a new group.
func (t *Tree) holdTail(p *Path, limit int, newGroup bool) {
	counts := t.tail.counts[:0]
	for level := 1; level < t.height-1; level++ {
		counts = append(counts, &raw.Cast[branch](t.link(p, level)).entries)
	}
	link := t.link(p, 0)
	t.tail = tail{
		spills: t.Table.Spills(), leaf: t.node(*link), keys: link.hint.Len(), most: t.layout(0).MostKeys(limit),
		link: link, parentLink: t.link(p, 1), counts: counts,
	}
	if l := t.layout(1); newGroup && !t.slotted() {
		t.tail.freeLeaves = min(t.leavesPerGroup-1, l.MostKeys(l.Room())-t.tail.parentLink.hint.Len())
	}
}

// takeFreeLeaf moves a full tail of words on to an empty leaf. It spares a load
// all but one sprout for each group.
func (t *Tree) takeFreeLeaf() {
	tail, l, above := &t.tail, t.layout(0), t.layout(1)
	parent, keys := t.node(*tail.parentLink), tail.parentLink.hint.Len()
	tail.link.hint = l.Hint(tail.leaf, above.Narrow(parent, keys, keys, t.knots))
	next := childAt(tail.link.group, tail.link.byteOffset()/l.Size()+1, l)
	tail.leaf, tail.keys = t.node(next), 0
	l.Empty(tail.leaf)
	next.hint = l.Hint(tail.leaf, t.knots)
	tail.link = raw.Cast[child](above.Insert(parent, keys, node.Key{Word: t.knots.High}, above.Room()))
	*tail.link = next
	tail.parentLink.hint++
	tail.freeLeaves--
}

// Append is a quicker SeekToWrite and Insert for a key that continues an
// ascending run, and cannot fail. It returns no entry where it does not apply.
func (t *Tree) Append(key node.Key, limit int) Entry {
	if t.tail.most == 0 || t.tail.spills != t.Table.Spills() {
		return Entry{}
	}
	if t.tail.keys >= t.tail.most && t.tail.freeLeaves > 0 && key.Word > t.knots.High {
		t.takeFreeLeaf()
	}
	e := Entry{group: t.tail.link.group}
	if l := t.layout(0); !t.slotted() && t.Continues(key.Word) {
		e.Payload = t.AppendWord(key.Word)
	} else if t.slotted() && !t.isLong(key.Bytes) && l.Follows(t.tail.leaf, key.Bytes) {
		e.Payload = l.Insert(t.tail.leaf, t.tail.keys, key, limit)
	}
	if e.Payload != nil {
		t.CountAppend()
	}
	return e
}

// The three steps of Append are each small enough to inline into a bulk load of
// words, which may call them itself if the tree shares no budget.

// Continues reports whether a word can be appended.
func (t *Tree) Continues(word int64) bool { return word > t.knots.High && t.tail.keys < t.tail.most }

// AppendWord stores such a word, and returns its payload. CountAppend must follow.
func (t *Tree) AppendWord(word int64) *byte {
	t.knots.High = word
	return t.layouts[0].AppendWord(t.tail.leaf, t.tail.keys, word)
}

// CountAppend finishes an append.
func (t *Tree) CountAppend() {
	t.tail.keys++
	t.entries++
	t.nextVersion()
	t.tail.link.hint++
	for _, entries := range t.tail.counts {
		*entries++
	}
}
