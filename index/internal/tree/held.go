package tree

import (
	"github.com/fpbtree/fpbtree/internal/mem"
	"github.com/fpbtree/fpbtree/node"
)

// Held keys are Go values that lie in the nodes, and that an Order compares. The
// caller may change or drop a key once it is removed, so no copy of it may stay:
// each separator is the last key of the subtree to its left, and a node that
// falls out of use is emptied.

// Order compares held keys.
type Order interface {
	// Search returns how many of count sorted keys are less than key, and
	// whether the next one equals it. It keeps neither address.
	Search(keys *byte, count int, key *byte) (slot int, equal bool)
}

// HeldKey returns the key that views a value of the tree's key type.
func (g *Geometry) HeldKey(k *byte) node.Key {
	return node.Key{Bytes: mem.Slice[byte](k, g.spec.HeldKeys.Size)}
}

func (t *Tree) searchHeld(keys *byte, count int, key node.Key) (slot int, equal bool) {
	return t.order.Search(mem.Lend(keys), count, mem.Lend(&key.Bytes[0]))
}

// seekHeld is descend for held keys, which are never cold and have no knots to carry.
func (t *Tree) seekHeld(p *Path, key *byte) Entry {
	c := t.root
	for level := t.height - 1; level >= 0; level-- {
		l, n := t.layout(level), t.node(c)
		if t.entries > cachedEntries && level < 2 {
			l.Prefetch(n)
		}
		slot, equal := t.order.Search(l.Words(n), c.Len(), mem.Lend(key))
		if p != nil {
			p[uint(level)%maxHeight] = node.Step{Child: c, Slot: slot}
		}
		if level > 0 {
			c = *childOf(l, n, slot)
		} else if equal {
			return Entry{l.Payload(n, slot), c.Group()}
		}
	}
	return Entry{}
}

func (t *Tree) heldKeyAt(l *node.Layout, n node.Node, slot int) *byte {
	return t.spec.HeldKeys.At(l.Words(n), slot)
}

// replaceHeld gives the entry that p leads to, in a writable leaf, a key that equals its own.
func (t *Tree) replaceHeld(p *Path, key node.Key) {
	t.spec.HeldKeys.Copy(t.heldKeyAt(t.layout(0), t.node(p[0].Child), p[0].Slot), &key.Bytes[0])
	t.renewSeparator(p)
}

// renewSeparator follows a change of, or a removal after, the entry that p leads to. If that is
// now the last in its leaf, its key becomes the separator that bounds the leaf.
func (t *Tree) renewSeparator(p *Path) {
	if p[0].Slot != p[0].Len()-1 {
		return
	}
	t.own(p)
	for level := 1; level < t.height; level++ {
		if at := p[level]; !Forward.atLastSlot(at) {
			last := t.heldKeyAt(t.layout(0), t.node(p[0].Child), p[0].Slot)
			t.spec.HeldKeys.Copy(t.heldKeyAt(t.layout(level), t.node(at.Child), at.Slot), last)
			return
		}
	}
}
