package tree

import (
	"github.com/fpbtree/fpbtree/node"
)

// These are the searches and writes of a tree of headed leaves. As in put_word.go,
// each does the commonest case with the fewest calls, and hands the others on.

// walksTo reports whether the byte walk can seek a key.
func (t *Tree) walksTo(key []byte) bool {
	return t.height > 0 && t.walksBytes && node.CanWalkTo(key) && (len(key) <= t.inlineBytes || t.records.Len() == 0)
}

// FindHeaded returns the entry of a key, or nil. Unless p is nil, it leads p as Seek does.
func (t *Tree) FindHeaded(p *Path, key node.Sought) *node.Payload {
	if !t.walksTo(key.Bytes) {
		return t.descend(node.Key{Bytes: key.Bytes}, &descent{}, p).Payload
	}
	var step *node.Step
	top := uint(t.height-1) % maxHeight
	if p != nil {
		step = &p[top]
	}
	address, leaf, slot, head := t.hotByteLevels()[top].Walk(t.Table.Directory(), t.node(t.root), t.root, key.Bytes, step)
	l, n, equal := &t.layouts[0], node.At(address, 0), false
	if slot < 0 {
		slot, equal = l.SearchHeaded(n, leaf.Len(), key)
	} else {
		slot, equal = l.SettleHead(n, leaf.Len(), slot, head, key)
	}
	if p != nil {
		p[0] = node.Step{Child: leaf, Slot: slot}
	}
	if !equal {
		return nil
	}
	return l.FixedPayload(n, slot)
}

// PutHeaded is Put.
func (t *Tree) PutHeaded(key node.Sought) (entry *node.Payload, found bool) {
	l, last := &t.layouts[0], &t.lastLeaf
	if last.keys < last.most {
		entry = l.AppendHeaded(last.leaf, last.keys, key)
		if entry != nil {
			t.CountAppend()
			return entry, false
		}
	}
	if !t.walksTo(key.Bytes) {
		e, found := t.Put(node.Key{Bytes: key.Bytes}, Full)
		return e.Payload, found
	}
	p, top := &t.writePath, uint(t.height-1)%maxHeight
	if t.lone { // and so shares its store with all such trees
		p = new(Path)
	}
	address, leaf, slot, head := t.hotByteLevels()[top].Walk(t.Table.Directory(), t.node(t.root), t.root, key.Bytes, &p[top])
	n, count, hasHead := node.At(address, 0), leaf.Len(), slot >= 0
	if hasHead {
		slot, found = l.SettleHead(n, count, slot, head, key)
	} else {
		slot, found = l.SearchHeaded(n, count, key)
	}
	p[0] = node.Step{Child: leaf, Slot: slot}
	if found {
		return t.Overwrite(p, node.Key{}).Payload, true
	}
	if hasHead && count < t.mostKeys && (slot < count || t.height == 1 || !t.atEdge(p, Forward)) {
		if !t.Table.Private() {
			t.makeWritable(p)
			n = t.node(leaf)
		}
		entry = l.InsertHead(n, slot, head, key.Bytes)
		if entry != nil {
			t.countInsert(p)
			return entry, false
		}
	}
	return t.insert(p, node.Key{Bytes: key.Bytes}, Full).Payload, false
}

// Sharing between headed leaves reads every key of both. So it is only for trees
// whose memory matters, and only with a neighbour that has this much room, in percent.
const leastToShare, headedShareFill = 1 << 17, 80

// shareHeaded evens out the full leaf on p with a neighbour, and then inserts a key.
func (t *Tree) shareHeaded(p *Path, key node.Key) outcome {
	f := t.siblings(p)
	pair := f.withLighterGroup(childRange{f.slot, f.slot + 1})
	if pair.len() < 2 || !f.fits(pair, 2, headedShareFill) {
		return noFit
	}
	result := t.spread(p, plan{childRange: pair, groups: 2}, nil)
	if result == done {
		t.FindHeaded(p, node.Sought{Bytes: key.Bytes})
		l := t.layout(0)
		l.Insert(t.node(p[0].Child), p[0].Slot, key, l.Room())
		t.rehint(p, 0)
	}
	return result
}
