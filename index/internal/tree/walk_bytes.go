package tree

import (
	"github.com/fpbtree/fpbtree/internal/mem"
	"github.com/fpbtree/fpbtree/node"
	"github.com/fpbtree/fpbtree/spill"
)

// byteLevels describes a tree to each kind of walk.
type byteLevels struct{ cached, prefetching, aboveLeaves [maxHeight]node.ByteLevel }

func (g *Geometry) describeToByteWalk() *byteLevels {
	levels := new(byteLevels)
	for level := range maxHeight {
		l, _ := g.layout(level).ByteLevel()
		l.Unread = level == 0 && g.headed()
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

// seekHeaded is seek in a tree of headed leaves. The byte walk takes it to the leaf.
func (t *Tree) seekHeaded(p *Path, key []byte) Entry {
	var (
		leaf = t.root
		n    node.Node
	)
	switch {
	case t.height == 0:
		return Entry{}
	case !t.walksBytes, t.height > 1 && (!node.CanWalkTo(key) || t.isLong(key) && t.records.Len() > 0):
		return t.descend(node.Key{Bytes: key}, &descent{}, p)
	case t.height == 1:
		n = t.node(leaf)
	default:
		address, ref := t.walkBytes(t.hotByteLevels(), p, key)
		n, leaf = node.At(address, 0), *mem.Cast[child](&ref)
	}
	l := &t.layouts[0]
	slot, equal := l.SearchHeaded(n, leaf.hint.Len(), key)
	if p != nil {
		p[0] = step{leaf, int32(slot)}
	}
	if !equal {
		return Entry{}
	}
	return Entry{l.FixedPayload(n, slot), leaf.group}
}

// seekBytes is seek of a slotted key. The byte walk takes it as far as the nodes can be trusted.
func (t *Tree) seekBytes(p *Path, key []byte, why purpose) Entry {
	switch wary := t.Table.HasCold(); {
	case t.height == 0, !t.walksBytes, len(key) > t.inlineBytes, !node.CanWalkTo(key), wary && (t.height == 1 || !t.Table.RoutingIsHot()):
		return t.descend(node.Key{Bytes: key}, &descent{purpose: why}, p)
	case wary:
		_, leaf := t.walkBytes(&t.byteLevels.aboveLeaves, p, key)
		return t.searchLeafWarily(p, *mem.Cast[child](&leaf), key)
	default:
		payload, leaf := t.walkBytes(t.hotByteLevels(), p, key)
		return Entry{payload, mem.Cast[child](&leaf).group}
	}
}

func (t *Tree) hotByteLevels() *[maxHeight]node.ByteLevel {
	if t.entries < cachedEntries/8 { // such entries are several times larger than words
		return &t.byteLevels.cached
	}
	return &t.byteLevels.prefetching
}

// walkBytes returns the key's payload, if the walk finds it, and the reference to its leaf.
func (t *Tree) walkBytes(levels *[maxHeight]node.ByteLevel, p *Path, key []byte) (payload *byte, leaf uint64) {
	var step *byte
	top := uint(t.height-1) % maxHeight
	if p != nil {
		step = mem.Cast[byte](&p[top])
	}
	return levels[top].Walk(t.Table.Directory(), t.node(t.root), *mem.Cast[uint64](&t.root), key, step)
}

// searchLeafWarily finishes seekBytes in a leaf that may be cold. The key is not long, so it ties with none.
func (t *Tree) searchLeafWarily(p *Path, leaf child, key []byte) (e Entry) {
	l, n := &t.layouts[0], t.groupNode(leaf)
	t.verify(leaf, n, spill.AllBlocks)
	m := l.SearchBytes(n, leaf.hint, key, 0, nil)
	if p != nil {
		p[0] = step{leaf, int32(m.Slot)}
	}
	if m.Equal {
		e = Entry{l.Payload(n, m.Slot), leaf.group}
	}
	return e
}
