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
		size, shape := g.layout(level).Size(), g.shapes[min(level, 2)]
		l, _ := g.layout(level).ByteLevel()
		levels.cached[level] = l
		switch {
		case g.spec.NoPrefetch || level > 1: // upper nodes are in the cache already
		case shape.WholeKeys: // of which a search reads few
			l.Prefetch = size / 4
		default:
			l.Prefetch = size
		}
		levels.prefetching[level] = l
		l.Last = level == 1
		levels.aboveLeaves[level] = l
	}
	return levels
}

// FindBytes is Find of a slotted key.
func (t *Tree) FindBytes(key []byte) Entry { return t.seekBytes(nil, key, toLookUp) }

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
	l.Prefetch(n)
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
