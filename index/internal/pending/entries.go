// Package pending buffers the writes to a tree's cold groups. Such a write would
// read 16 KiB and later write them again. So it waits in a buffer, and a flush
// gives a group all of its writes at once.
//
// The buffer is three more trees in the main tree's table, so the budget pays
// for them and clones share them. Each key is in at most one. They are apart so
// that their own counts keep ranks exact:
//
//	inserted  keys that the main tree lacks, with their values
//	replaced  keys that it has, with their new values
//	deleted   keys that it has
package pending

import (
	"github.com/fpbtree/fpbtree/index/internal/tree"
	"github.com/fpbtree/fpbtree/internal/fault"
	"github.com/fpbtree/fpbtree/node"
	"github.com/fpbtree/fpbtree/spill"
)

// Entries is a map's entries: a tree, as its pending writes have changed it.
// Without a budget nothing is ever pending, and Tree may be used directly.
type Entries struct {
	Tree tree.Tree
	// buffer is nil without a budget.
	buffer *buffer
}

// InitBudgeted makes the zero Entries an empty one that spills. One without a budget needs only Tree.Init.
func (e *Entries) InitBudgeted(g *tree.Geometry, table spill.Table, watched bool) {
	e.Tree.InitBudgeted(g, table, watched)
	e.buffer = new(buffer)
	e.buffer.reset(&e.Tree)
}

// CloneInto makes the zero Entries clone a copy of e.
func (e *Entries) CloneInto(clone *Entries) {
	e.Tree.CloneInto(&clone.Tree)
	if e.buffer != nil {
		clone.buffer = e.buffer.cloneFor(&clone.Tree)
	}
}

// Swap exchanges the entries of two maps of one geometry and order.
func (e *Entries) Swap(other *Entries) {
	e.Tree.Swap(&other.Tree)
	e.buffer, other.buffer = other.buffer, e.buffer
}

// Clear removes every entry, without reading any group.
func (e *Entries) Clear() {
	e.Tree.Clear()
	if e.buffer != nil {
		e.buffer.reset(&e.Tree)
	}
}

func (e *Entries) hasPending() bool { return e.buffer != nil && e.buffer.len() > 0 }

// AllHot reports whether the tree's nodes are in memory, and hold all the entries.
func (e *Entries) AllHot() bool {
	return e.buffer == nil || e.buffer.len() == 0 && !e.Tree.Table.HasCold()
}

// Len returns the number of entries.
func (e *Entries) Len() int {
	if b := e.buffer; b != nil {
		return e.Tree.Len() + b.trees[inserted].Len() - b.trees[deleted].Len()
	}
	return e.Tree.Len()
}

// Find looks a key up.
func (e *Entries) Find(key node.Key) tree.Entry {
	found := e.Tree.Find(key)
	if e.buffer != nil {
		for kind, last := kindsFor(found.Payload != nil); kind <= last; kind++ {
			if changes := &e.buffer.trees[kind]; changes.Len() > 0 {
				found = kind.applied(found, changes.Find(key))
			}
		}
	}
	return found
}

// FindBatch looks up at most tree.BatchKeys keys, so that their cache misses overlap.
func (e *Entries) FindBatch(keys []node.Key, found []tree.Entry) {
	e.Tree.FindBatch(keys, found)
	if !e.hasPending() {
		return
	}
	var changed [tree.BatchKeys]tree.Entry
	for kind := range changeKinds {
		if changes := &e.buffer.trees[kind]; changes.Len() > 0 {
			changes.FindBatch(keys, changed[:len(keys)])
			for i := range found {
				found[i] = kind.applied(found[i], changed[i])
			}
		}
	}
}

// Check fails with fault.ErrCorrupt unless every invariant and checksum holds.
func (e *Entries) Check() {
	b := e.buffer
	if b == nil {
		e.Tree.Check()
		return
	}
	e.Tree.Check(&b.trees[inserted], &b.trees[replaced], &b.trees[deleted])
	for kind := range changeKinds {
		for key := range b.trees[kind].Each {
			inTree := e.Tree.Find(key).Payload != nil
			if inTree == (kind == inserted) || kind == replaced && b.trees[deleted].Find(key).Payload != nil {
				fault.Corrupt("a pending write contradicts the tree, or another one")
			}
		}
	}
}
