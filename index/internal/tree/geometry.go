package tree

import (
	"cmp"
	"math/bits"

	"github.com/fpbtree/fpbtree/internal/mem"
	"github.com/fpbtree/fpbtree/node"
	"github.com/fpbtree/fpbtree/spill"
)

// MaxGroupBytes is the largest group that a child's offset can address.
const MaxGroupBytes = 1 << 20

// maxHeight is out of reach: each level takes several times more inserts to make than the one below.
const maxHeight = 16

// Spec is what a Geometry is chosen from.
type Spec struct {
	Keys node.Kind
	// ComparedKeys is the type of node.Compared keys.
	ComparedKeys *mem.Type
	Values       ValueKind
	// ValueType is that of a leaf's payloads, unless they are Encoded.
	ValueType *mem.Type
	// EntryKey finds a node.Headed key in its payload.
	EntryKey node.EntryKey
	// Budgeted trees have words or slotted keys, and no pointers. Others have no slotted leaves.
	Budgeted bool

	LineBytes int
	// NodeLines and GroupBytes are rounded up as needed; 0 leaves the choice to arch.
	NodeLines, GroupBytes int
	// Sizes, unless zero, take the place of those three. NewGeometry calls fault.Fail if they are impossible.
	Sizes Sizes
	// LoadFill is how full a bulk load leaves leaves; 0 means full.
	LoadFill                                  float64
	NoInterpolation, NoPrefixSkip, NoPrefetch bool
}

// Geometry is the sizes and layouts of a tree at one stage of its growth. It never changes.
type Geometry struct {
	// layouts are those of leaves, leaf parents and upper nodes.
	layouts [3]node.Layout
	// walkable means that a node.Walk can search the tree, with these levels.
	walkable bool
	levels   [maxHeight]node.Level
	// byteLevels are those for the byte walk, if walksBytes.
	walksBytes bool
	byteLevels *byteLevels
	stage

	spec           Spec
	shapes         [3]node.Shape
	groupBytes     int
	leavesPerGroup int
	innersPerGroup int
	inlineBytes    int
	payloadBytes   int
	// A leaf is underfull below underfullLoad. For words, that is underfullKeys of mostKeys.
	underfullLoad, underfullKeys, mostKeys int
	sharing                                sharing
	leafClass                              spill.Class
	// divisions say how leaf groups and inner groups are sealed.
	divisions [2]spill.Division
	// These are the geometries of a budgeted tree's companions, with and without values.
	entriesCompanion, keysCompanion *Geometry
	// memory allocates nodes that have pointers, and is nil for others.
	memory *typedNodes
}

// layOut works out all that follows from the shapes and the sizes of nodes.
func (g *Geometry) layOut(leafBytes, innerBytes int) {
	g.divisions = [...]spill.Division{g.divide(&g.shapes[0], leafBytes), g.divide(&g.shapes[2], innerBytes)}
	g.shapes[1].SealBytes = g.shapes[2].SealBytes // they share groups
	leaf, parent, upper := g.shapes[0], g.shapes[1], node.NewLayout(g.shapes[2], innerBytes)
	if g.compared() { // leaf parents share groups with upper nodes, so their keys must lie in the same places
		parent.KeyLimit = upper.MostKeys(upper.Room())
	}
	g.layouts = [...]node.Layout{node.NewLayout(leaf, leafBytes), node.NewLayout(parent, innerBytes), upper}
	room := g.layouts[0].Room()
	g.underfullLoad = room / 3
	if g.headed() { // a merge reads every key
		g.underfullLoad = room / 4
	} else if g.spec.Budgeted { // it pays for slack in the file too
		g.underfullLoad = room * 3 / 5
	}
	g.underfullKeys, g.mostKeys = g.layouts[0].MostKeys(g.underfullLoad), g.layouts[0].MostKeys(room)
	for level := len(g.levels) - 1; level >= 0; level-- { // the leaves, which are smallest, decide
		g.levels[level], g.walkable = g.layout(level).Level()
	}
	_, g.walksBytes = g.layouts[1].ByteLevel()
	if g.walksBytes {
		g.byteLevels = g.describeToByteWalk()
	}
	if g.shapes[0].HasPointers() {
		g.memory = newTypedNodes(g)
	}
}

// NodeBytes returns the size of a leaf of a large tree.
func (g *Geometry) NodeBytes() int { return g.full.layouts[0].Size() }

// GroupBytes returns the size of a group of a large tree.
func (g *Geometry) GroupBytes() int { return g.full.groupBytes }

// appendLimit returns the load at which an ascending key starts a new leaf.
func (g *Geometry) appendLimit(fill Fill) int {
	room := g.layouts[0].Room()
	if fill == AsLoaded && !g.lone {
		return int(cmp.Or(g.spec.LoadFill, 1) * float64(room))
	}
	return room
}

func (g *Geometry) layout(level int) *node.Layout { return &g.layouts[min(level, 2)] }

func (g *Geometry) slotted() bool { return g.spec.Keys == node.Slotted }

func (g *Geometry) headed() bool { return g.spec.Keys == node.Headed }

// hasBytes reports whether keys are ordered by their bytes, and so inner nodes are slotted.
func (g *Geometry) hasBytes() bool { return g.slotted() || g.headed() }

func (g *Geometry) compared() bool { return g.spec.Keys == node.Compared }

func (g *Geometry) words() bool { return g.spec.Keys <= node.Word64 }

// leafGroupBytes returns the size to give a group for that many leaves. It doubles, so that a group seldom moves.
func (g *Geometry) leafGroupBytes(leaves int) int {
	return min(1<<bits.Len(uint(leaves-1)), g.leavesPerGroup) * g.layouts[0].Size()
}

// Budgeted reports whether the tree may spill.
func (g *Geometry) Budgeted() bool { return g.spec.Budgeted }

// HasWords reports whether the keys are words.
func (g *Geometry) HasWords() bool { return g.words() }

// PayloadBytes returns the width of a leaf's payloads.
func (g *Geometry) PayloadBytes() int { return g.payloadBytes }

// KeyStride returns the distance between the keys of a leaf that is not slotted.
func (g *Geometry) KeyStride() int { return g.layouts[0].KeyStride() }
