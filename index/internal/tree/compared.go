package tree

import (
	"github.com/fpbtree/fpbtree/internal/mem"
	"github.com/fpbtree/fpbtree/node"
)

// Compared keys are Go values that lie in the nodes, and that an Order compares. The
// caller may change or drop a key once it is removed, so no copy of it may stay:
// each separator is the last key of the subtree to its left, and a node that
// falls out of use is emptied.

// Order is the caller's comparison of keys.
type Order interface {
	// Search returns how many of count sorted keys are less than key, and
	// whether the next one equals it. It keeps neither address.
	Search(keys *mem.Key, count int, key *mem.Key) (slot int, equal bool)
}

func (t *Tree) searchCompared(keys *mem.Key, count int, key node.Key) (slot int, equal bool) {
	return t.order.Search(keys.Lend(), count, (*mem.Key)(&key.Bytes[0]).Lend())
}

// seekCompared is descend for compared keys, which are never cold and have no knots to carry.
func (t *Tree) seekCompared(p *Path, key *mem.Key) Entry {
	c := t.root
	for level := t.height - 1; level >= 0; level-- {
		l, n := t.layout(level), t.node(c)
		if t.entries > cachedEntries && level < 2 {
			l.Prefetch(n)
		}
		slot, equal := t.order.Search((*mem.Key)(l.Words(n)), c.Len(), key.Lend())
		if p != nil {
			p[uint(level)%maxHeight] = node.Step{Child: c, Slot: slot}
		}
		if level > 0 {
			c = *childOf(l, n, slot)
		} else if equal {
			return Entry{Payload: l.Payload(n, slot)}
		}
	}
	return Entry{}
}

func (t *Tree) copyCompared(dst, src *mem.Key) { t.spec.ComparedKeys.Copy((*byte)(dst), (*byte)(src)) }

// replaceCompared gives the entry that p leads to, in a writable leaf, a key that equals its own.
func (t *Tree) replaceCompared(p *Path, key node.Key) {
	t.copyCompared(t.layout(0).KeyAt(t.node(p[0].Child), p[0].Slot), (*mem.Key)(&key.Bytes[0]))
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
			last := t.layout(0).KeyAt(t.node(p[0].Child), p[0].Slot)
			t.copyCompared(t.layout(level).KeyAt(t.node(at.Child), at.Slot), last)
			return
		}
	}
}
