package tree

import (
	"github.com/fpbtree/fpbtree/node"
)

// Overwrite returns the entry that p leads to, for writing.
func (t *Tree) Overwrite(p *Path) Entry {
	if t.Table.HasCold() {
		t.own(p) // the references that led here may be damaged
	} else {
		t.Table.Writable(p[0].group)
	}
	t.changed()
	return Entry{t.layout(0).Payload(t.node(p[0].child), int(p[0].slot)), p[0].group}
}

// Insert adds a key in the gap that SeekToWrite found for it, and returns its
// entry for the caller to fill. A key after all others starts a new leaf if the
// last one's load would pass appendLimit.
func (t *Tree) Insert(p *Path, key node.Key, appendLimit int) Entry {
	if t.isLong(key.Bytes) {
		return t.insertLong(p, key, appendLimit)
	}
	return t.insert(p, key, key, appendLimit)
}

func (t *Tree) insertLong(p *Path, key node.Key, appendLimit int) (e Entry) {
	var buffer [256]byte
	stored := t.storeKey(buffer[:0], key.Bytes)
	defer func() {
		if e.Payload == nil {
			t.records.Free(t.refOf(stored))
		}
	}()
	return t.insert(p, key, node.Key{Bytes: stored}, appendLimit)
}

func (t *Tree) insert(p *Path, key, stored node.Key, appendLimit int) Entry {
	if t.height == 0 {
		return t.plant(p, stored)
	}
	t.own(p)
	l := t.layout(0)
	limit, edge := l.Room(), Direction(0)
	if t.atEdge(p, 0, Forward) {
		t.changed() // the tail relies on this knot, even if the insert fails
		limit, edge, t.knots.High = appendLimit, Forward, key.Word
	} else if t.atEdge(p, 0, Backward) {
		edge, t.knots.Low = Backward, key.Word-1
	}
	group := p[0].group
	payload := l.Insert(t.node(p[0].child), int(p[0].slot), stored, limit)
	if payload != nil {
		t.link(p, 0).hint++
		t.count(p, 1)
	} else {
		t.overflow(p, key, stored, edge, limit)
		payload = l.Payload(t.node(p[0].child), int(p[0].slot))
	}
	if edge == Forward && t.height > 1 && !t.isLong(key.Bytes) {
		t.holdTail(p, appendLimit, p[0].group != group)
	}
	return Entry{payload, p[0].group}
}

// plant starts the tree with a group of one leaf.
func (t *Tree) plant(p *Path, stored node.Key) Entry {
	s := beginStep()
	defer t.endStep(s)
	l := t.layout(0)
	t.root = child{group: t.newLeafGroup(s, l.Size())}
	s.commit()
	t.writeAlone(s, t.root, stored)
	t.height, t.knots = 1, node.Knots{Low: stored.Word - 1, High: stored.Word}
	p[0] = step{child: t.root}
	t.rehint(p, 0)
	t.count(p, 1)
	return t.entryAt(p)
}

func (t *Tree) writeAlone(s *scratch, c child, stored node.Key) {
	l := t.layout(0)
	s.entries.Reset(l)
	s.entries.AddKey(stored)
	s.entries.AddPayload()
	l.Write(t.node(c), &s.entries, 0, 1)
}
