package tree

import (
	"github.com/fpbtree/fpbtree/arch"
	"github.com/fpbtree/fpbtree/index/internal/raw"
	"github.com/fpbtree/fpbtree/node"
	"github.com/fpbtree/fpbtree/simd"
)

// MaxGroupBytes is the largest group that a child's offset can address.
const MaxGroupBytes = 1 << 20

const (
	minLeafKeys  = 4
	minInnerKeys = 16
	// maxHeight is out of reach: each level takes minInnerKeys/2 times more
	// inserts to make than the one below.
	maxHeight = 16

	maxInnersPerGroup = 16 // the bitmap in a group's note
	// Inner nodes are wider than leaves, up to this: a search reads little of
	// them, they seldom change, and each level saved is a miss saved.
	maxWidenedBytes   = 8 << 10
	wantedInlineBytes = 128
	minInlineBytes    = 24
	// typicalTailBytes is what the cost model expects of a slotted key beyond its head.
	typicalTailBytes = 18
)

// Spec is what a Geometry is chosen from.
type Spec struct {
	Keys   node.Kind
	Values ValueKind
	// ValueBytes is the size of an Inline value.
	ValueBytes int
	LineBytes  int
	// NodeLines and GroupBytes are rounded up as needed; 0 leaves the choice to arch.
	NodeLines, GroupBytes                     int
	NoInterpolation, NoPrefixSkip, NoPrefetch bool
}

// Geometry is the sizes and layouts of a tree. It never changes.
type Geometry struct {
	// layouts are those of leaves, leaf parents and upper nodes.
	layouts        [3]node.Layout
	spec           Spec
	groupBytes     int
	leavesPerGroup int
	innersPerGroup int
	inlineBytes    int
	payloadBytes   int
	// levels are the layouts for a simd.Walk, if walkable.
	levels   [maxHeight]simd.Level
	walkable bool
}

// NewGeometry chooses the sizes for a spec.
func NewGeometry(spec Spec) *Geometry {
	g := &Geometry{spec: spec, payloadBytes: spec.Values.payloadBytes(spec.ValueBytes)}
	wholeLines := func(bytes int) int { return (bytes + spec.LineBytes - 1) / spec.LineBytes * spec.LineBytes }
	leaf := node.Shape{
		Kind: spec.Keys, PayloadBytes: g.payloadBytes, InlineBytes: minInlineBytes, Tag: 'L',
		NoInterpolation: spec.NoInterpolation, NoPrefixSkip: spec.NoPrefixSkip, NoPrefetch: spec.NoPrefetch,
	}
	parent, upper := leaf, leaf
	parent.Inner, parent.PayloadBytes, parent.Tag = true, raw.Size[child](), 'P'
	upper.Inner, upper.PayloadBytes, upper.Tag = true, raw.Size[branch](), 'U'

	// A leaf parent splits between groups, so it must hold several; but its
	// size, and so the leaves in a group, has a limit.
	keyBytes, groupsPerParent, maxLeaves, widening := 8, 4, 512, 4
	switch spec.Keys {
	case node.Word32:
		keyBytes = 4
	case node.Slotted:
		keyBytes, groupsPerParent, maxLeaves, widening = keyBytes+typicalTailBytes, 2, 256, 2
	}
	lines := spec.NodeLines
	if lines == 0 {
		lines = arch.NodeLines(spec.LineBytes, keyBytes+g.payloadBytes)
	}
	leafBytes := wholeLines(max(lines*spec.LineBytes, leaf.BytesFor(minLeafKeys)))
	g.groupBytes = arch.GroupBytes(leafBytes, spec.GroupBytes)
	leafBytes = wholeLines(max(leafBytes, g.groupBytes/maxLeaves))
	g.leavesPerGroup = g.groupBytes / leafBytes

	innerNeeds := func() int {
		return max(parent.BytesFor(groupsPerParent*g.leavesPerGroup), upper.BytesFor(minInnerKeys))
	}
	innerBytes := wholeLines(max(leafBytes, g.groupBytes/maxInnersPerGroup))
	for innerBytes < widening*leafBytes && 4*innerBytes <= g.groupBytes && 2*innerBytes <= maxWidenedBytes {
		innerBytes *= 2
	}
	// Widen further for keys of a useful length, and then as far as is necessary.
	parent.InlineBytes = min(leafBytes/8, wantedInlineBytes)
	for innerBytes < innerNeeds() && 2*innerBytes <= min(maxWidenedBytes, g.groupBytes/2) {
		innerBytes *= 2
	}
	parent.InlineBytes = minInlineBytes
	for innerBytes < innerNeeds() {
		innerBytes *= 2
	}
	innerBytes = min(innerBytes, g.groupBytes) // which always holds two groups' leaves
	g.innersPerGroup = g.groupBytes / innerBytes

	if spec.Keys == node.Slotted {
		for leaf.BytesFor(minLeafKeys) <= leafBytes && innerNeeds() <= innerBytes {
			g.inlineBytes = leaf.InlineBytes
			leaf.InlineBytes++
			parent.InlineBytes, upper.InlineBytes = leaf.InlineBytes, leaf.InlineBytes
		}
		leaf.InlineBytes, parent.InlineBytes, upper.InlineBytes = g.inlineBytes, g.inlineBytes, g.inlineBytes
	}
	g.layouts = [...]node.Layout{
		node.NewLayout(leaf, leafBytes), node.NewLayout(parent, innerBytes), node.NewLayout(upper, innerBytes),
	}
	for level := len(g.levels) - 1; level >= 0; level-- { // the leaves, which are smallest, decide
		g.levels[level], g.walkable = g.layout(level).Level()
	}
	return g
}

// NodeBytes returns the size of a leaf.
func (g *Geometry) NodeBytes() int { return g.layouts[0].Size() }

// GroupBytes returns the size of a group.
func (g *Geometry) GroupBytes() int { return g.groupBytes }

// LoadLimit returns the load at which a leaf is that full.
func (g *Geometry) LoadLimit(fill float64) int { return int(fill * float64(g.layouts[0].Room())) }

func (g *Geometry) layout(level int) *node.Layout { return &g.layouts[min(level, 2)] }

func (g *Geometry) slotted() bool { return g.spec.Keys == node.Slotted }
