// Package tree is the cache-first fractal prefetching B+-tree, over keys and
// values that are already words or bytes.
//
// Levels count from the leaves (0) through the leaf parents (1) to the upper
// nodes. These always hold:
//
//   - No leaf is empty.
//   - A leaf group holds a run of consecutive children of one leaf parent.
//   - A parent knows the number of keys in each child and of entries below it.
//
// Every change is a series of steps, each of which obtains all its groups
// before it alters any and leaves a valid tree. Only the last step of an insert
// and the first of a delete change the entries, so a failure (see spill.Fail)
// loses nothing.
package tree

import (
	"sync/atomic"

	"github.com/fpbtree/fpbtree/index/internal/raw"
	"github.com/fpbtree/fpbtree/index/internal/record"
	"github.com/fpbtree/fpbtree/node"
	"github.com/fpbtree/fpbtree/spill"
)

// offsetUnit is the shortest line, of which every node is a multiple.
const offsetUnit = 32

// place names a node, by group and offset and never by address.
type place struct {
	group  spill.Group
	offset uint16 // in offsetUnits
}

// child is the payload of a leaf parent.
type child struct {
	group  spill.Group
	offset uint16
	hint   node.Hint
}

// branch is the payload of an upper node.
type branch struct {
	child
	entries int64
}

func (c child) place() place { return place{c.group, c.offset} }

func (c child) byteOffset() int { return int(c.offset) * offsetUnit }

func childAt(g spill.Group, index int, l *node.Layout) child {
	return child{group: g, offset: uint16(index * l.Size() / offsetUnit)}
}

// Tree is one map's entries. Any number of readers may use it, or one writer.
type Tree struct {
	version uint64 // first, so that it is aligned for atomic access

	*Geometry
	root   child
	height int
	knots  node.Knots // the root's: its first and last key, or stale ones
	Table  spill.Table

	entries int
	records record.Heap
	newBox  func() Box
	tail    tail
	sweep   sweep
	// watched means that Version is read without the writer's lock.
	watched bool
	// misplaced means that a failure has left an inner node outside its best group.
	misplaced bool
}

// Init makes t an empty tree. newBox is needed for Boxed values, and watched
// if Version will be called during writes.
func (t *Tree) Init(g *Geometry, table spill.Table, newBox func() Box, watched bool) {
	*t = Tree{Geometry: g, Table: table, newBox: newBox, watched: watched}
	t.records = record.NewHeap(&t.Table, g.groupBytes)
}

// CloneInto makes clone a copy of t that shares its groups until either writes.
func (t *Tree) CloneInto(clone *Tree) {
	t.changed() // from now on the clone may spill t's groups
	*clone = Tree{
		Geometry: t.Geometry, root: t.root, height: t.height, knots: t.knots, Table: t.Table.Clone(),
		entries: t.entries, newBox: t.newBox, watched: t.watched, misplaced: t.misplaced,
	}
	clone.records = t.records.CloneInto(&clone.Table)
}

// Clear removes every entry, without reading any group.
func (t *Tree) Clear() {
	t.changed()
	t.Table.Clear()
	t.records = record.NewHeap(&t.Table, t.groupBytes)
	t.height, t.entries, t.tail, t.misplaced = 0, 0, tail{}, false
}

// Trim is the table's. A spill counts as a change, since it moves nodes.
func (t *Tree) Trim() {
	t.repack()
	spills := t.Table.Spills()
	if t.Table.Trim(); t.Table.Spills() != spills {
		t.changed()
	}
}

// Len returns the number of entries.
func (t *Tree) Len() int { return t.entries }

// Height returns the number of levels.
func (t *Tree) Height() int { return t.height }

// Version changes with every write. While it stays the same, paths stay valid,
// and so do the addresses of nodes unless the tree shares a budget.
func (t *Tree) Version() uint64 { return atomic.LoadUint64(&t.version) }

func (t *Tree) changed() {
	t.tail.most = 0
	t.nextVersion()
}

func (t *Tree) nextVersion() {
	if t.watched {
		atomic.AddUint64(&t.version, 1)
	} else {
		t.version++
	}
}

// node returns a node that is known to be sound: a hot one.
func (t *Tree) node(c child) node.Node { return node.At(t.Table.Address(c.group), c.byteOffset()) }

// visit returns a node for reading, which may be cold and so may be damaged.
func (t *Tree) visit(c child, l *node.Layout) node.Node {
	if t.Table.HasCold() {
		return t.visitWarily(c, l)
	}
	return t.node(c)
}

func (t *Tree) visitWarily(c child, l *node.Layout) node.Node {
	n := t.locateWarily(c, l)
	expectSound(n, c, l)
	return n
}

func expectSound(n node.Node, c child, l *node.Layout) {
	if !l.Sound(n, c.hint.Len()) {
		spill.Corrupt("node at byte %d of group %d is damaged or cut short", c.byteOffset(), c.group)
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

// childOf returns the reference in payload slot of an inner node.
func childOf(l *node.Layout, n node.Node, slot int) *child {
	return raw.Cast[child](l.Payload(n, slot))
}

// childrenOf returns the references in a leaf parent.
func (t *Tree) childrenOf(n node.Node) []child {
	l := t.layout(1)
	return raw.Slice[child](l.Payload(n, 0), l.Len(n)+1)
}

// branchesOf returns the references in an upper node.
func (t *Tree) branchesOf(n node.Node) []branch {
	l := t.layout(2)
	return raw.Slice[branch](l.Payload(n, 0), l.Len(n)+1)
}

// entriesBelow returns the number of entries under the children [from, to) of
// an inner node.
func (t *Tree) entriesBelow(n node.Node, level, from, to int) int {
	total := 0
	if level == 1 {
		for _, c := range t.childrenOf(n)[from:to] {
			total += c.hint.Len()
		}
		return total
	}
	for _, b := range t.branchesOf(n)[from:to] {
		total += int(b.entries)
	}
	return total
}
