package tree

import (
	"github.com/fpbtree/fpbtree/internal/fault"
	"github.com/fpbtree/fpbtree/node"
	"github.com/fpbtree/fpbtree/spill"
)

// node returns a node that is known to be sound: a hot one.
func (t *Tree) node(c child) node.Node {
	if t.loneLeaf != nil {
		return node.At(t.loneLeaf, 0)
	}
	return t.groupNode(c)
}

// groupNode is node in a tree that is past its lone leaf.
func (t *Tree) groupNode(c child) node.Node { return node.At(t.Table.Address(c.group), c.byteOffset()) }

// visit returns a node for reading, which may be cold and so may be damaged.
func (t *Tree) visit(c child, l *node.Layout) node.Node {
	if t.Table.HasCold() {
		return t.visitWarily(c, l)
	}
	return t.node(c)
}

func (t *Tree) visitWarily(c child, l *node.Layout) node.Node {
	n := t.locateWarily(c, l)
	t.expectSound(n, c, l)
	return n
}

func (t *Tree) expectSound(n node.Node, c child, l *node.Layout) {
	if !l.Sound(n, c.hint.Len()) {
		fault.Corrupt("node at byte %d of group %d is damaged or cut short", c.byteOffset(), c.group)
	}
	if stamp := t.Table.Stamp(c.group); stamp != 0 && !l.HasStamp(n, stamp) {
		fault.Corrupt("group %d is not the one that was last written to its place in the file", c.group)
	}
}

// locate returns a node without touching it, for a prefetch.
func (t *Tree) locate(c child, l *node.Layout) node.Node {
	if t.Table.HasCold() {
		return t.locateWarily(c, l)
	}
	return t.node(c)
}

func (t *Tree) locateWarily(c child, l *node.Layout) node.Node {
	return node.At(t.Table.Read(c.group, c.byteOffset(), l.Size()), c.byteOffset())
}

// seal seals each node of a group that is about to spill.
func (g *Geometry) seal(_ spill.Group, class spill.Class, group []byte, stamp uint32) {
	l := g.layout(0)
	switch class {
	case spill.Blob:
		return
	case spill.Routing:
		l = g.layout(1)
	}
	for offset := 0; offset+l.Size() <= len(group); offset += l.Size() {
		l.Seal(node.At(&group[0], offset), stamp)
	}
}

// VerifyPath fails if a cold node on p has been altered, and reports whether the leaf is cold.
func (t *Tree) VerifyPath(p *Path) (cold bool) {
	for level := t.height - 1; level >= 0; level-- {
		at := p[level].child
		if cold = t.Table.IsCold(at.group); cold {
			l := t.layout(level)
			n := t.visitWarily(at, l)
			if t.words() { // a search of other keys has fetched it whole
				l.Prefetch(n)
			}
			if !l.Intact(n) {
				fault.Corrupt("wrong checksum on the node at byte %d of group %d", at.byteOffset(), at.group)
			}
		}
	}
	return cold
}
