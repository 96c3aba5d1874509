package tree

import (
	"github.com/fpbtree/fpbtree/node"
	"github.com/fpbtree/fpbtree/spill"
)

// A lone leaf stands in for a table of one group. These methods hide the difference.

func (g *Geometry) newLoneLeaf() *byte {
	size := g.layouts[0].Size()
	if g.memory != nil {
		return g.memory.Copy(spill.Data, nil, 0, size)
	}
	return &make([]byte, size)[0]
}

// writable makes a group, or the lone leaf, the tree's own to change.
func (t *Tree) writable(g spill.Group) {
	if !t.lone {
		t.Table.Writable(g)
	} else if t.shared.Load() {
		t.copyLoneLeaf()
	}
}

func (t *Tree) copyLoneLeaf() {
	old := t.loneLeaf
	t.loneLeaf = t.newLoneLeaf()
	t.layouts[0].Copy(node.At(t.loneLeaf, 0), node.At(old, 0))
	if t.loneBox != nil {
		t.loneBox = t.loneBox.clone()
	}
	t.shared.Store(false)
	t.changed()
}

// startLoneLeaf puts the first key in the lone leaf. One that deletes have
// emptied serves again, so a map that often runs empty allocates nothing.
func (t *Tree) startLoneLeaf(stored node.Key) {
	l := t.layout(0)
	if t.loneLeaf != nil && !t.shared.Load() && l.Insert(t.node(t.root), 0, stored, l.Room()) != nil {
		return
	}
	const expectedKeys = 12 // like the first: writing a leaf anew costs more than a little slack
	for t.slotted() && t.next.lone && t.layouts[0].MostKeys(t.layouts[0].Room()-expectedKeys*len(stored.Bytes)) < expectedKeys {
		t.Geometry = t.next
	}
	t.loneLeaf, t.loneBox, l = t.newLoneLeaf(), t.newBox(), t.layout(0)
	if t.shared.Load() {
		t.shared.Store(false)
	}
	l.Empty(t.node(t.root))
	l.Insert(t.node(t.root), 0, stored, l.Room())
}
