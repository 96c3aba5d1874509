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
	t.shared.Store(false)
	t.changed()
}

// startLoneLeaf puts the first key in the lone leaf. One that deletes have
// emptied serves again, so a map that often runs empty allocates nothing.
func (t *Tree) startLoneLeaf(key node.Key) {
	if t.loneLeaf == nil || t.shared.Load() {
		t.loneLeaf = t.newLoneLeaf()
		t.shared.Store(false)
	}
	l := t.layout(0)
	l.Insert(t.node(t.root), 0, key, l.Room())
}

// growLoneLeaf moves the entries of the full, writable lone leaf to a leaf of the next
// stage, inserts a key where p leads, and returns its payload.
func (t *Tree) growLoneLeaf(p *Path, key node.Key) *node.Payload {
	small, old := t.layout(0), t.node(t.root)
	t.enterStage(t.next)
	l := t.layout(0)
	if t.lone {
		t.loneLeaf = t.newLoneLeaf()
	} else {
		t.root, t.loneLeaf = node.ChildAt(t.Table.Alloc(spill.Data, l.Size()), 0), nil
	}
	l.Take(t.node(t.root), small, old, 0)
	payload := l.Insert(t.node(t.root), p[0].Slot, key, l.Room())
	p[0].Child = t.root
	t.rehint(p, 0)
	t.countAboveParent(p)
	return payload
}
