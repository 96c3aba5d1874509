package tree

import (
	"github.com/fpbtree/fpbtree/node"
	"github.com/fpbtree/fpbtree/spill"
)

// A write to a cold group would read 16 KiB and later write them again. So it
// waits in a buffer, and a group takes all of its writes at once.
//
// The buffer is three more trees in the same table, so the budget pays for them
// and clones share them. Each key is in at most one. They are apart so that
// their own counts keep ranks exact:
//
//	inserted  keys that the tree lacks, with their values
//	replaced  keys that the tree has, with their new values
//	deleted   keys that the tree has
//
// The tree itself knows nothing of them. Buffered joins the two.

type changeKind int

const (
	inserted changeKind = iota
	replaced
	deleted
	changeKinds

	notPending = changeKinds
)

type buffer struct {
	trees [changeKinds]Tree
	// bytes estimates the memory of the trees, and staleBytes the space in the
	// main tree that replaced and deleted entries still take.
	bytes, staleBytes int64
	// hand is where the next flush begins.
	hand Gap
}

// pendingGeometries returns the geometries of the buffer's trees. Their nodes
// have the sizes of g's, so one rule seals them all.
func (g *Geometry) pendingGeometries() (geometries [changeKinds]*Geometry) {
	for kind := range changeKinds {
		p := *g
		p.leafClass = spill.Pending
		if kind == deleted {
			p.spec.Values, p.payloadBytes, p.shapes[0].PayloadBytes = Inline, 0, 0
		}
		p.layOut(g.layouts[0].Size(), g.layouts[1].Size())
		geometries[kind] = &p
	}
	return geometries
}

// needBuffer returns the buffer, after making one if there is none.
func (t *Tree) needBuffer() *buffer {
	if t.buffer == nil {
		t.buffer = new(buffer)
		for kind := range changeKinds {
			t.buffer.trees[kind].contents = contents{Geometry: t.pending[kind], store: t.store}
		}
	}
	return t.buffer
}

func (b *buffer) cloneInto(s *store) *buffer {
	clone := &buffer{bytes: b.bytes, staleBytes: b.staleBytes, hand: b.hand}
	for kind := range changeKinds {
		clone.trees[kind].contents = b.trees[kind].contents
		clone.trees[kind].store = s
	}
	return clone
}

func (b *buffer) len() int {
	return b.trees[inserted].entries + b.trees[replaced].entries + b.trees[deleted].entries
}

// kindsFor returns the kinds of change that a key can have pending.
func kindsFor(inTree bool) (first, last changeKind) {
	if inTree {
		return replaced, deleted
	}
	return inserted, inserted
}

// put adds a key that one of the trees lacks, and returns its entry to fill.
func (b *buffer) put(at *Place, kind changeKind, key node.Key) Entry {
	t := &b.trees[kind]
	e := t.Insert(&at.paths[kind], key, Full)
	b.bytes += t.entryBytes(key)
	return e
}

// entryBytes estimates the memory of an entry, with its share of a leaf's slack.
func (g *Geometry) entryBytes(key node.Key) int64 {
	return int64(8+len(key.Bytes)+g.payloadBytes) * 4 / 3
}

// removed records that count entries are about to leave the buffer.
func (b *buffer) removed(count int) {
	if count > 0 {
		b.bytes -= b.bytes * int64(count) / int64(b.len())
	}
}
