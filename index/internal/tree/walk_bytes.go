package tree

import (
	"unsafe"

	"github.com/fpbtree/fpbtree/index/internal/raw"
	"github.com/fpbtree/fpbtree/internal/bytewalk"
	"github.com/fpbtree/fpbtree/node"
	"github.com/fpbtree/fpbtree/spill"
)

func (g *Geometry) describeToByteWalk() *[2][maxHeight]bytewalk.Level {
	levels := new([2][maxHeight]bytewalk.Level)
	for level := range maxHeight {
		size, shape := g.layout(level).Size(), g.shapes[min(level, 2)]
		l := bytewalk.Level{
			Top: size - bytewalk.TrailerBytes, PayloadBytes: shape.PayloadBytes, Lead: min(level, 1),
			LengthMask: bytewalk.LengthMask(shape.InlineBytes + node.RefBytes),
		}
		levels[0][level] = l
		switch {
		case g.spec.NoPrefetch || level > 1: // upper nodes are in the cache already
		case shape.WholeKeys: // of which a search reads few
			l.Prefetch = size / 4
		default:
			l.Prefetch = size
		}
		levels[1][level] = l
	}
	return levels
}

// FindBytes is Find of a slotted key.
func (t *Tree) FindBytes(key []byte) Entry { return t.seekBytes(nil, key, toLookUp) }

// seekBytes is seek of a slotted key, by package bytewalk where that can be trusted.
func (t *Tree) seekBytes(p *Path, key []byte, why purpose) Entry {
	if !t.walksBytes || t.height == 0 || len(key) > t.inlineBytes || t.Table.HasCold() || !bytewalk.CanSeek(key) {
		return t.descend(node.Key{Bytes: key}, &descent{purpose: why}, p)
	}
	top, prefetching := uint(t.height-1)%maxHeight, 0
	if t.entries > cachedEntries/8 { // such entries are several times larger
		prefetching = 1
	}
	var step *byte
	if p != nil {
		step = raw.Cast[byte](&p[top])
	}
	root := unsafe.Pointer(t.layouts[0].Words(t.node(t.root)))
	payload, leaf := bytewalk.Find(&t.byteLevels[prefetching][top], t.Table.Directory(), root, *raw.Cast[uint64](&t.root), unsafe.SliceData(key), len(key), step)
	return Entry{payload, spill.Group(leaf)}
}
