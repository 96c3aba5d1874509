package tree

import (
	"github.com/fpbtree/fpbtree/node"
	"github.com/fpbtree/fpbtree/spill"
)

// Fill says how full ascending keys leave the leaves behind them.
type Fill bool

// Full leaves them full, and AsLoaded as full as Spec.LoadFill says.
const (
	Full     Fill = false
	AsLoaded Fill = true
)

// Put returns a key's entry for writing, and whether the key was present. The
// caller must fill a new entry before it next uses the tree.
func (t *Tree) Put(key node.Key, fill Fill) (e Entry, found bool) {
	e = t.Append(key, fill)
	if e.Payload != nil {
		return e, false
	}
	var p Path
	e = t.SeekToWrite(&p, key)
	if e.Payload != nil {
		return t.Overwrite(&p, key), true
	}
	return t.Insert(&p, key, fill), false
}

// insertFound is insert, with a shorter way for a key that its leaf can take as it is.
func (t *Tree) insertFound(p *Path, key node.Key, fill Fill) Entry {
	if t.height > 0 && (t.lone && !t.words() || p[0].Slot > 0 && !t.atEdge(p, Forward)) { // so no end of the tree needs care
		t.own(p)
		l, n := &t.layouts[0], t.node(p[0].Child)
		if payload := l.Insert(n, p[0].Slot, key, l.Room()); payload != nil {
			t.countInsert(p)
			return Entry{payload, n}
		}
	}
	return t.insert(p, key, fill)
}

// Overwrite returns the entry that p leads to, for writing. key, which equals its key, takes that one's
// place. An Encoded value is freed, and the caller must store one that fills the key's Room.
func (t *Tree) Overwrite(p *Path, key node.Key) Entry {
	if !t.Table.Private() {
		t.writable(p[0].Group())
	}
	if t.compared() { // other equal keys are the same in every bit
		t.replaceCompared(p, key)
	} else if t.spec.Values == Encoded {
		t.resizeValue(p, key.Room())
	}
	t.changed()
	return t.entryAt(p)
}

// Insert adds a key in the gap that SeekToWrite found for it, and returns its
// entry for the caller to fill.
func (t *Tree) Insert(p *Path, key node.Key, fill Fill) Entry {
	if t.needsRecord(key) {
		return t.insertLong(p, key, fill)
	}
	return t.insertFound(p, key, fill)
}

func (t *Tree) insertLong(p *Path, key node.Key, fill Fill) (e Entry) {
	var buffer [maxInlineBytes + node.RefBytes]byte
	stored := t.storeKey(buffer[:0], key.Bytes)
	defer func() {
		if e.Payload == nil {
			t.records.Free(t.refOf(stored))
		}
	}()
	return t.insert(p, node.Key{Bytes: stored}.WithRoom(key.Room()), fill)
}

// insert is Insert of a key in the form in which it is stored.
func (t *Tree) insert(p *Path, stored node.Key, fill Fill) Entry {
	if t.height == 0 {
		return t.createRoot(p, stored)
	}
	t.own(p)
	l := &t.layouts[0]
	limit, edge := l.Room(), Direction(0)
	if t.atEdge(p, Forward) {
		t.changed() // Append relies on this knot, even if the insert fails
		limit, edge, t.knots.High = t.appendLimit(fill), Forward, stored.Word
	} else if t.atEdge(p, Backward) {
		edge, t.knots.Low = Backward, stored.Word-1
	}
	group, addsLeaf := p[0].Group(), edge != Direction(t.drained)
	payload := l.Insert(t.node(p[0].Child), p[0].Slot, stored, limit)
	switch {
	case payload != nil:
		t.countInsert(p)
	case t.lone:
		payload = t.growLoneLeaf(p, stored)
	default:
		t.overflow(p, stored, edge, limit)
		payload = t.layout(0).Payload(t.node(p[0].Child), p[0].Slot)
	}
	if edge == Forward && t.height > 1 && t.leafClass == spill.Data && !t.needsRecord(stored) {
		t.holdLastLeaf(p, fill, addsLeaf && p[0].Group() != group)
	}
	return Entry{payload, t.node(p[0].Child)}
}

// createRoot starts the tree with one leaf.
func (t *Tree) createRoot(p *Path, stored node.Key) Entry {
	if t.lone {
		t.startLoneLeaf(stored)
	} else {
		t.startLeafGroup(stored)
	}
	t.root.SetHint(1)
	t.height, t.knots = 1, node.Knots{Low: stored.Word - 1, High: stored.Word}
	p[0] = node.Step{Child: t.root}
	t.countAboveParent(p)
	return t.entryAt(p)
}

func (t *Tree) startLeafGroup(stored node.Key) {
	s := beginStep()
	defer t.endStep(s)
	t.root = node.ChildAt(t.newLeafGroup(s, 1), 0)
	s.commit()
	t.writeAlone(s, t.root, stored)
}

// writeAlone makes an unused node a leaf of one key.
func (t *Tree) writeAlone(s *scratch, c node.Child, stored node.Key) {
	l := t.layout(0)
	if !t.slotted() {
		l.Empty(t.node(c))
		l.Insert(t.node(c), 0, stored, l.Room())
		return
	}
	s.entries.Reset(l)
	s.entries.AddEntry(stored)
	l.Write(t.node(c), &s.entries, 0, 1)
}
