package tree

import (
	"cmp"

	"github.com/fpbtree/fpbtree/internal/mem"
	"github.com/fpbtree/fpbtree/node"
)

// lastLeaf remembers the way to the last leaf, so that ascending keys are loaded
// without a descent. A spill ends it, and so does any other write but a plain
// delete in another leaf.
type lastLeaf struct {
	spills uint64
	leaf   node.Node
	// keys is the number in the leaf, and most the number at which to start
	// another. A write that ends the way makes that 0.
	keys, most int
	// parentLink is nil if the parent is the root. A store must not point into its Tree:
	// the cleanup of a dropped map holds the store, and would then hold the map.
	link, parentLink *node.Child
	// counts are those of the upper nodes. A tree with more levels has none.
	counts      [4]*int64
	upperLevels int
	// freeLeaves follow the leaf in its group, and have room in its parent.
	freeLeaves int
}

// holdLastLeaf follows an insert at the end, which may have started a new group.
func (t *Tree) holdLastLeaf(p *Path, fill Fill, newGroup bool) {
	if t.height-2 > len(t.lastLeaf.counts) {
		return
	}
	link := t.link(p, 0)
	t.lastLeaf = lastLeaf{
		spills: t.Table.Spills(), leaf: t.node(*link), keys: link.Len(),
		most: t.layout(0).MostKeys(t.appendLimit(fill)), link: link, upperLevels: t.height - 2,
	}
	if t.height > 2 {
		t.lastLeaf.parentLink = t.link(p, 1)
	}
	for i := range t.lastLeaf.upperLevels {
		t.lastLeaf.counts[i] = &mem.Cast[branch](t.link(p, i+1)).entries
	}
	if l := t.layout(1); newGroup && t.words() {
		t.lastLeaf.freeLeaves = min(t.leavesPerGroup-1, l.MostKeys(l.Room())-t.lastParentLink().Len())
	}
}

func (t *Tree) lastParentLink() *node.Child { return cmp.Or(t.lastLeaf.parentLink, &t.root) }

// takeFreeLeaf moves a full last leaf of words on to an empty leaf of its group. A bulk
// load then descends the tree once for each group, not once for each leaf.
func (t *Tree) takeFreeLeaf() {
	last, l, above := &t.lastLeaf, t.layout(0), t.layout(1)
	parentLink := t.lastParentLink()
	parent, keys := t.node(*parentLink), parentLink.Len()
	last.link.SetHint(l.Hint(last.leaf, above.Narrow(parent, keys, keys, t.knots)))
	next := childAt(last.link.Group(), last.link.Offset()/l.Size()+1, l)
	last.leaf, last.keys = t.node(next), 0
	l.Empty(last.leaf)
	next.SetHint(l.Hint(last.leaf, t.knots))
	last.link = mem.Cast[node.Child](above.Insert(parent, keys, node.Key{Word: t.knots.High}, above.Room()))
	*last.link = next
	parentLink.AddKeys(1)
	last.freeLeaves--
}

// Append is a quicker Put for a key that continues an ascending streak, and cannot
// fail. It returns no entry where it does not apply.
func (t *Tree) Append(key node.Key, fill Fill) Entry {
	if t.lastLeaf.most == 0 {
		return Entry{}
	}
	return t.append(key, fill)
}

func (t *Tree) append(key node.Key, fill Fill) Entry {
	last := &t.lastLeaf
	if t.words() {
		if last.keys >= last.most && last.freeLeaves > 0 && key.Word > t.knots.High && last.spills == t.Table.Spills() {
			t.takeFreeLeaf()
		}
		return Entry{Payload: t.TryAppendWord(key.Word)}
	}
	if t.headed() && last.keys < last.most {
		if entry := t.layouts[0].AppendHeaded(last.leaf, last.keys, node.Sought{Bytes: key.Bytes}); entry != nil {
			t.CountAppend()
			return Entry{Payload: entry}
		}
	}
	if last.spills != t.Table.Spills() || !t.followsLastKey(key) {
		return Entry{}
	}
	payload := t.layouts[0].Insert(last.leaf, last.keys, key, t.appendLimit(fill))
	if payload != nil {
		t.CountAppend()
	}
	return Entry{payload, last.leaf}
}

func (t *Tree) followsLastKey(key node.Key) bool {
	l := &t.layouts[0]
	if t.compared() {
		before, _ := t.searchCompared(l.KeyAt(t.lastLeaf.leaf, t.lastLeaf.keys-1), 1, key)
		return before == 1
	}
	if t.headed() {
		return l.FollowsHeaded(t.lastLeaf.leaf, t.lastLeaf.keys, key.Bytes)
	}
	return !t.isLong(key.Bytes) && l.Follows(t.lastLeaf.leaf, key.Bytes)
}

// TryAppendWord is Put of a word that continues an ascending streak in a leaf with
// room. It returns the payload, or nil where it does not apply.
func (t *Tree) TryAppendWord(word int64) *node.Payload {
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
	return t.lastLeaf.keys < t.lastLeaf.most && word > t.knots.High && t.lastLeaf.spills == t.Table.Spills()
}

// AppendWord adds a word to the last leaf, and returns its payload.
func (t *Tree) AppendWord(word int64) *node.Payload {
	t.knots.High = word
	return t.layouts[0].AppendWord(t.lastLeaf.leaf, t.lastLeaf.keys, word)
}

// CountAppend tells the nodes above the last leaf of one more entry.
func (t *Tree) CountAppend() {
	t.entries++
	t.nextVersion()
	last := &t.lastLeaf
	last.keys++
	last.link.AddKeys(1)
	for i := range last.upperLevels {
		*last.counts[i]++
	}
}
