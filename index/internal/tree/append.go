package tree

import (
	"github.com/fpbtree/fpbtree/internal/mem"
	"github.com/fpbtree/fpbtree/node"
	"github.com/fpbtree/fpbtree/spill"
)

// tail remembers the way to the last leaf, so that ascending keys are loaded
// without a descent. It is valid until any other write, or any spill.
type tail struct {
	spills uint64
	leaf   node.Node
	group  spill.Group
	// keys is the number in the leaf, and most the number at which to start
	// another. Any other write makes that 0.
	keys, most       int
	link, parentLink *child
	// counts are those of the upper nodes. A tree with more levels has no tail.
	counts      [4]*int64
	upperLevels int
	// freeLeaves follow the leaf in its group, and have room in its parent.
	freeLeaves int
}

// holdTail follows an insert at the end, which may have started a new group.
func (t *Tree) holdTail(p *Path, fill Fill, newGroup bool) {
	if t.height-2 > len(t.tail.counts) {
		return
	}
	link := t.link(p, 0)
	t.tail = tail{
		spills: t.Table.Spills(), leaf: t.node(*link), group: link.group, keys: link.hint.Len(),
		most: t.layout(0).MostKeys(t.appendLimit(fill)), link: link, parentLink: t.link(p, 1), upperLevels: t.height - 2,
	}
	for i := range t.tail.upperLevels {
		t.tail.counts[i] = &mem.Cast[branch](t.link(p, i+1)).entries
	}
	if l := t.layout(1); newGroup && t.words() {
		t.tail.freeLeaves = min(t.leavesPerGroup-1, l.MostKeys(l.Room())-t.tail.parentLink.hint.Len())
	}
}

// takeFreeLeaf moves a full tail of words on to an empty leaf of its group. A bulk
// load then descends the tree once for each group, not once for each leaf.
func (t *Tree) takeFreeLeaf() {
	tail, l, above := &t.tail, t.layout(0), t.layout(1)
	parent, keys := t.node(*tail.parentLink), tail.parentLink.hint.Len()
	tail.link.hint = l.Hint(tail.leaf, above.Narrow(parent, keys, keys, t.knots))
	next := childAt(tail.link.group, tail.link.byteOffset()/l.Size()+1, l)
	tail.leaf, tail.keys = t.node(next), 0
	l.Empty(tail.leaf)
	next.hint = l.Hint(tail.leaf, t.knots)
	tail.link = mem.Cast[child](above.Insert(parent, keys, node.Key{Word: t.knots.High}, above.Room()))
	*tail.link = next
	tail.parentLink.hint++
	tail.freeLeaves--
}

// Append is a quicker Put for a key that continues an ascending run, and cannot
// fail. It returns no entry where it does not apply.
func (t *Tree) Append(key node.Key, fill Fill) Entry {
	if t.tail.most == 0 {
		return Entry{}
	}
	return t.append(key, fill)
}

func (t *Tree) append(key node.Key, fill Fill) Entry {
	tail := &t.tail
	if t.words() {
		if tail.keys >= tail.most && tail.freeLeaves > 0 && key.Word > t.knots.High && tail.spills == t.Table.Spills() {
			t.takeFreeLeaf()
		}
		return Entry{t.TryAppendWord(key.Word), tail.group}
	}
	if tail.spills != t.Table.Spills() || !t.followsTail(key) {
		return Entry{}
	}
	payload := t.layouts[0].Insert(tail.leaf, tail.keys, key, t.appendLimit(fill))
	if payload != nil {
		t.CountAppend()
	}
	return Entry{payload, tail.group}
}

func (t *Tree) followsTail(key node.Key) bool {
	l := &t.layouts[0]
	if t.held() {
		before, _ := t.searchHeld(t.heldKeyAt(l, t.tail.leaf, t.tail.keys-1), 1, key)
		return before == 1
	}
	return !t.isLong(key.Bytes) && l.Follows(t.tail.leaf, key.Bytes)
}

// TryAppendWord is Put of a word that continues an ascending run in a leaf with
// room. It returns the payload, or nil where it does not apply.
func (t *Tree) TryAppendWord(word int64) *byte {
	if !t.Continues(word) {
		return nil
	}
	payload := t.AppendWord(word)
	t.CountAppend()
	return payload
}

// Continues reports whether AppendWord may be called, and then CountAppend. The
// three are separate so that each inlines into the loop of a bulk load.
func (t *Tree) Continues(word int64) bool {
	return t.tail.keys < t.tail.most && word > t.knots.High && t.tail.spills == t.Table.Spills()
}

// AppendWord adds a word to the last leaf, and returns its payload.
func (t *Tree) AppendWord(word int64) *byte {
	t.knots.High = word
	return t.layouts[0].AppendWord(t.tail.leaf, t.tail.keys, word)
}

// CountAppend tells the nodes above the last leaf of one more entry.
func (t *Tree) CountAppend() {
	t.entries++
	t.nextVersion()
	tail := &t.tail
	tail.keys++
	tail.link.hint++
	for i := range tail.upperLevels {
		*tail.counts[i]++
	}
}
