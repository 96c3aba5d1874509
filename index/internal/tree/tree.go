// Package tree is the cache-first fractal prefetching B+-tree, over keys and
// values that are already words or bytes.
//
// Levels count from the leaves (0) through the leaf parents (1) to the upper
// nodes. These always hold:
//
//   - No leaf is empty.
//   - A leaf group holds consecutive children of one leaf parent.
//   - A parent knows the number of keys in each child and of entries below it.
//
// Every change is a series of steps, each of which obtains all its groups
// before it alters any and leaves a valid tree. Only the last step of an insert
// and the first of a delete change the entries, so a failure (see fault.Fail)
// loses nothing.
package tree

import (
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/fpbtree/fpbtree/index/internal/record"
	"github.com/fpbtree/fpbtree/internal/mem"
	"github.com/fpbtree/fpbtree/node"
	"github.com/fpbtree/fpbtree/spill"
)

// branch is the payload of an upper node.
type branch struct {
	node.Child
	entries int64
}

func childAt(g spill.Group, index int, l *node.Layout) node.Child {
	return node.ChildAt(g, index*l.Size())
}

// Tree is one map's entries. Any number of readers may use it, or one writer.
type Tree struct {
	_       [0]atomic.Uint64 // aligns version for atomic access
	version uint64
	contents
	// order is that of compared keys.
	order Order
	// shared means that a clone may have the lone leaf too.
	shared atomic.Bool
	// watched means that Version is read without the writer's lock.
	watched bool
}

// contents is the part of a Tree that a clone starts with.
type contents struct {
	*Geometry
	*store
	root    node.Child
	height  int
	knots   node.Knots // the root's: its first and last key, or stale ones
	entries int

	loneLeaf *byte

	// shrinkBelow is the number of entries under which the tree is rebuilt.
	shrinkBelow int32
	// drained is the end of the tree, if any, at which a delete has just removed a leaf.
	drained int8
	// misplaced means that a failure has left an inner node outside its best group.
	misplaced bool
}

// store is what a tree needs once it has more than a lone leaf.
type store struct {
	Table    spill.Table
	records  record.Heap
	lastLeaf lastLeaf
	sweep    sweep
	// writePath serves the writes without an operation, to which clearing a Path would add a twentieth.
	writePath Path
	// cloning lets clones be made at once, though each marks the table as shared.
	cloning sync.Mutex
}

// noStore answers for the trees that have no store yet. It is never written.
var noStore = new(store)

func newStore(table spill.Table, g *Geometry) *store {
	s := &store{Table: table}
	s.forget(g)
	return s
}

// forget starts afresh with all that refers to the table's groups.
func (s *store) forget(g *Geometry) {
	s.records, s.lastLeaf, s.sweep = record.NewHeap(&s.Table, g.groupBytes), lastLeaf{}, sweep{}
	s.records.NoReadAhead = g.spec.NoPrefetch
}

// Init makes the zero Tree an empty one without a budget. order is needed for
// compared keys, and watched if Version will be called during writes.
func (t *Tree) Init(first *Geometry, order Order, watched bool) {
	t.store, t.order, t.watched = noStore, order, watched
	t.enterStage(first)
}

// InitBudgeted is Init for a tree that spills.
func (t *Tree) InitBudgeted(g *Geometry, table spill.Table, watched bool) {
	t.Geometry, t.store, t.watched = g, newStore(table, g), watched
}

// CloneInto makes the zero Tree clone a copy of t that shares its nodes until
// either writes. Without a budget it may run beside readers and other CloneIntos.
func (t *Tree) CloneInto(clone *Tree) {
	clone.contents, clone.order, clone.watched = t.contents, t.order, t.watched
	if t.lone {
		t.shared.Store(true)
		clone.shared.Store(true)
		return
	}
	t.cloning.Lock()
	defer t.cloning.Unlock()
	t.lastLeaf = lastLeaf{}
	if t.Table.Budgeted() {
		t.changed() // from now on the clone may spill t's groups
	}
	clone.store = &store{Table: t.Table.Clone()}
	clone.records = t.records.CloneInto(&clone.Table)
}

// Clear removes every entry, without reading any group.
func (t *Tree) Clear() {
	t.changed()
	if !t.Table.Budgeted() {
		t.contents = contents{Geometry: t.first, store: noStore}
		t.enterStage(t.first)
		return
	}
	t.Table.Clear()
	t.forget(t.Geometry)
	t.contents = contents{Geometry: t.Geometry, store: t.store}
}

// Trim ends a write: it spills groups until the tree is within its budget, or
// moves it to the stage that suits its size. Either counts as a change.
func (t *Tree) Trim() {
	if t.records.Len() > 0 {
		t.repack()
	}
	if !t.spec.Budgeted {
		t.restage()
		return
	}
	t.Spill()
}

// Spill spills groups until the table is within its budget.
func (t *Tree) Spill() {
	spills := t.Table.Spills()
	t.Table.Trim()
	if t.Table.Spills() != spills {
		t.changed()
	}
}

// Tidy runs housekeeping, whose failure fails nothing else. It runs outside any
// operation, so it catches faults itself, and never takes the table over its budget.
func (t *Tree) Tidy(work func()) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	t.Table.SetLimit(spill.Strict)
	defer func() {
		t.Table.SetLimit(spill.Overdraft)
		if panicked := recover(); panicked != nil && t.Table.Recover(panicked) == nil {
			panic(panicked)
		}
	}()
	work()
}

// Swap exchanges the entries of two trees of one geometry and order.
func (t *Tree) Swap(other *Tree) {
	t.changed()
	other.changed()
	t.contents, other.contents = other.contents, t.contents
	other.shared.Store(t.shared.Swap(other.shared.Load()))
}

// Order returns the order of the tree's compared keys, if it has such.
func (t *Tree) Order() Order { return t.order }

// Usage returns what the tree holds.
func (t *Tree) Usage() spill.Usage {
	if !t.lone {
		t.cloning.Lock()
		defer t.cloning.Unlock()
		u := t.Table.Usage()
		u.MemoryBytes += int64(mem.Size[store]())
		return u
	}
	var u spill.Usage
	if t.loneLeaf != nil {
		u.HotGroups, u.MemoryBytes = min(t.entries, 1), int64(t.layouts[0].Size())
	}
	return u
}

// Len returns the number of entries.
func (t *Tree) Len() int { return t.entries }

// Height returns the number of levels.
func (t *Tree) Height() int { return t.height }

// Version changes with every write. While it stays the same, paths stay valid,
// and so do the addresses of nodes unless the tree shares a budget.
func (t *Tree) Version() uint64 { return atomic.LoadUint64(&t.version) }

// VersionAddress returns where Version is kept, for a loop that can afford no call.
func (t *Tree) VersionAddress() *uint64 { return &t.version }

// changed records a write.
func (t *Tree) changed() {
	if t.lastLeaf.most != 0 { // as it never is in noStore
		t.lastLeaf = lastLeaf{}
	}
	t.nextVersion()
}

// versionStep is what a write adds to Version. It is more than the length of any leaf,
// so a loop can count its entries down towards the version, and stop at once if that changes.
const versionStep = 2 * WholeLeaf

func (t *Tree) nextVersion() {
	if t.watched {
		atomic.AddUint64(&t.version, versionStep)
	} else {
		t.version += versionStep
	}
}

// childOf returns the reference in payload slot of an inner node.
func childOf(l *node.Layout, n node.Node, slot int) *node.Child {
	return mem.Cast[node.Child](l.Payload(n, slot))
}

// childrenOf returns the references in a leaf parent.
func (t *Tree) childrenOf(n node.Node) []node.Child {
	l := t.layout(1)
	return mem.Slice[node.Child](l.Payload(n, 0), l.Len(n)+1)
}

// branchesOf returns the references in an upper node.
func (t *Tree) branchesOf(n node.Node) []branch {
	l := t.layout(2)
	return mem.Slice[branch](l.Payload(n, 0), l.Len(n)+1)
}
