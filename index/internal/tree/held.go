package tree

import (
	"reflect"

	"github.com/fpbtree/fpbtree/internal/mem"
	"github.com/fpbtree/fpbtree/node"
	"github.com/fpbtree/fpbtree/spill"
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
		slot, equal := t.order.Search(l.Words(n), c.hint.Len(), mem.Lend(key))
		if p != nil {
			p[uint(level)%maxHeight] = step{c, int32(slot)}
		}
		if level > 0 {
			c = *childOf(l, n, slot)
		} else if equal {
			return Entry{l.Payload(n, slot), c.group}
		}
	}
	return Entry{}
}

func (t *Tree) heldKeyAt(l *node.Layout, n node.Node, slot int) *byte {
	return t.spec.HeldKeys.At(l.Words(n), slot)
}

// renewSeparator follows a removal after the entry that p leads to. If that is
// now the last in its leaf, its key becomes the separator that bounds the leaf.
func (t *Tree) renewSeparator(p *Path) {
	if int(p[0].slot) != p[0].hint.Len()-1 {
		return
	}
	t.own(p)
	for level := 1; level < t.height; level++ {
		if at := p[level]; !Forward.atLastSlot(at) {
			last := t.heldKeyAt(t.layout(0), t.node(p[0].child), int(p[0].slot))
			t.spec.HeldKeys.Copy(t.heldKeyAt(t.layout(level), t.node(at.child), int(at.slot)), last)
			return
		}
	}
}

// retire empties a node that is no longer part of the tree, if its keys have pointers.
func (t *Tree) retire(c child, l *node.Layout) {
	if t.memory != nil {
		t.Table.Writable(c.group)
		l.Empty(t.node(c))
	}
}

// retireUnused retires the leaves of a spread that it did not write again.
func (t *Tree) retireUnused(sources, targets []child) {
	if t.memory == nil {
		return
	}
next:
	for _, source := range sources {
		for _, target := range targets {
			if source.id() == target.id() {
				continue next
			}
		}
		t.retire(source, t.layout(0))
	}
}

// typedNodes allocates arrays of nodes whose type shows the collector their keys.
type typedNodes [spill.Routing + 1]reflect.Type

func newTypedNodes(g *Geometry) *typedNodes {
	nodeType := func(l *node.Layout) reflect.Type {
		keys := reflect.ArrayOf(l.MostKeys(l.Room()), g.spec.HeldKeys.Reflect)
		return reflect.StructOf([]reflect.StructField{
			{Name: "Keys", Type: keys},
			{Name: "Rest", Type: reflect.ArrayOf(l.Size()-int(keys.Size()), reflect.TypeFor[byte]())},
		})
	}
	return &typedNodes{spill.Data: reflect.SliceOf(nodeType(g.layout(0))), spill.Routing: reflect.SliceOf(nodeType(g.layout(1)))}
}

func (m *typedNodes) Copy(class spill.Class, from *byte, length, size int) *byte {
	nodeType := m[class].Elem()
	nodeBytes := int(nodeType.Size())
	nodes := reflect.MakeSlice(m[class], size/nodeBytes, size/nodeBytes)
	if length > 0 {
		reflect.Copy(nodes, mem.SliceValue(nodeType, from, length/nodeBytes))
	}
	return (*byte)(nodes.UnsafePointer())
}
