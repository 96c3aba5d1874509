package tree

import (
	"github.com/fpbtree/fpbtree/node"
	"github.com/fpbtree/fpbtree/spill"
)

// A companion is a further tree in the table of a budgeted one, its owner. It
// has the same keys, shares the owner's records, and its leaves spill last.
// Clearing the owner frees its groups too, and it must then be made anew.

// companionGeometry returns the geometry of g's companions.
func (g *Geometry) companionGeometry(hasValues bool) *Geometry {
	c := *g
	c.leafClass = spill.Pending
	if !hasValues {
		c.spec.Values, c.payloadBytes, c.shapes[0].PayloadBytes, c.shapes[0].ValueBytes = Inline, 0, 0, 0
	}
	c.layOut(g.layouts[0].Size(), g.layouts[1].Size())
	return &c
}

// InitCompanion makes the zero Tree an empty companion of owner.
func (t *Tree) InitCompanion(owner *Tree, hasValues bool) {
	t.Geometry, t.store = owner.keysCompanion, owner.store
	if hasValues {
		t.Geometry = owner.entriesCompanion
	}
}

// CloneCompanion makes the zero Tree clone a copy of the companion t, for a clone of t's owner.
func (t *Tree) CloneCompanion(clone, owner *Tree) {
	clone.contents = t.contents
	clone.store = owner.store
}

// Changed records a write that was made to a companion.
func (t *Tree) Changed() { t.changed() }

// Own makes p's nodes writable, so that a write there needs no further group.
func (t *Tree) Own(p *Path) { t.own(p) }

// OwnSlice makes writable the leaf of the slice that a scan has just given, and
// returns the rank of the slice's first entry. The scan cannot go on.
func (t *Tree) OwnSlice(scan *Scan, s *Slice) (rank int) {
	t.own(&scan.path)
	s.open()
	s.findPayloads()
	scan.path[0].Slot = s.from
	return t.Rank(&scan.path)
}

// Appending reports whether Append may take the next key without a search.
func (t *Tree) Appending() bool { return t.lastLeaf.most != 0 }

// MayHaveKeyAbove is false only if the tree has no key from that one on.
func (t *Tree) MayHaveKeyAbove(key node.Key) bool {
	var p Path
	return t.entries > 0 && (t.Table.Attempt(func() { t.Seek(&p, key) }) != nil || !t.atEdge(&p, Forward))
}

// GroupBounds returns the gaps between which lie the keys of one leaf group: that in which key belongs.
func (t *Tree) GroupBounds(key node.Key) (lo, hi Gap) {
	if t.height < 2 {
		return lo, hi
	}
	var p Path
	t.seekParent(&p, key)
	for level := t.height - 1; level > 0; level-- {
		l := t.layout(level)
		n, slot := t.visit(p[level].Child), p[level].Slot
		children := childRange{slot, slot + 1}
		if level == 1 {
			children = siblings{children: t.childrenOf(n)}.groupOf(slot)
		}
		if children.from > 0 {
			lo = Gap{Key: t.keyAt(nil, l, n, children.from-1), After: true, Set: true}
		}
		if children.to <= p[level].Len() {
			hi = Gap{Key: t.keyAt(nil, l, n, children.to-1), After: true, Set: true}
		}
	}
	return lo, hi
}
