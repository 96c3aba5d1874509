package tree

import (
	"github.com/fpbtree/fpbtree/node"
)

// byteLevels describes a tree to each kind of walk.
type byteLevels struct{ cached, prefetching, aboveLeaves [maxHeight]node.ByteLevel }

func (g *Geometry) describeToByteWalk() *byteLevels {
	levels := new(byteLevels)
	for level := range maxHeight {
		l, _ := g.layout(level).ByteLevel()
		levels.cached[level] = l
		if !g.spec.NoPrefetch && level < 2 { // upper nodes are in the cache already
			l.Prefetch = g.layout(level).Size()
		}
		levels.prefetching[level] = l
		l.Unread = level == 0
		levels.aboveLeaves[level] = l
	}
	return levels
}

// seekBytes is seek of a slotted key. The byte walk takes it as far as the nodes can be trusted.
func (t *Tree) seekBytes(p *Path, key []byte, why purpose) Entry {
	switch wary := t.Table.HasCold(); {
	case t.height == 0, !t.walksBytes, len(key) > t.inlineBytes, !node.CanWalkTo(key), wary && (t.height == 1 || !t.Table.RoutingIsHot()):
		return t.descend(node.Key{Bytes: key}, &descent{purpose: why}, p)
	case wary:
		_, leaf := t.walkBytes(&t.byteLevels.aboveLeaves, p, key)
		return t.searchLeafWarily(p, leaf, key, why)
	default:
		payload, leaf := t.walkBytes(t.hotByteLevels(), p, key)
		return Entry{payload, t.groupNode(leaf)}
	}
}

func (t *Tree) hotByteLevels() *[maxHeight]node.ByteLevel {
	if t.entries < cachedEntries {
		return &t.byteLevels.cached
	}
	return &t.byteLevels.prefetching
}

// walkBytes returns the key's payload, if the walk finds it, and the reference to its leaf.
func (t *Tree) walkBytes(levels *[maxHeight]node.ByteLevel, p *Path, key []byte) (payload *node.Payload, leaf node.Child) {
	var step *node.Step
	top := uint(t.height-1) % maxHeight
	if p != nil {
		step = &p[top]
	}
	address, leaf, _, _ := levels[top].Walk(t.Table.Directory(), t.node(t.root), t.root, key, step)
	return (*node.Payload)(address), leaf
}

// searchLeafWarily finishes seekBytes in a leaf that may be cold. The key is not long, so it ties with none.
func (t *Tree) searchLeafWarily(p *Path, leaf node.Child, key []byte, why purpose) (e Entry) {
	l, n := &t.layouts[0], t.groupNode(leaf)
	t.verifySearch(leaf, n, key, why)
	m := l.SearchBytes(n, leaf.Hint(), key, 0, nil)
	if p != nil {
		p[0] = node.Step{Child: leaf, Slot: m.Slot}
	}
	if m.Equal {
		e = t.entryIn(n, m.Slot)
	}
	return e
}
