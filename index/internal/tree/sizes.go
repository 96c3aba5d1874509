package tree

import (
	"github.com/fpbtree/fpbtree/arch"
	"github.com/fpbtree/fpbtree/internal/mem"
	"github.com/fpbtree/fpbtree/node"
)

const (
	minLeafKeys       = 4
	maxInnersPerGroup = 16 // the bitmap in a group's note
	// Inner nodes are wider than leaves, up to this: a search reads little of
	// them, they seldom change, and each level saved is a miss saved.
	maxWidenedBytes   = 8 << 10
	wantedInlineBytes = 128
	minInlineBytes    = 24
	// maxInlineBytes leaves 8 bits of a slot's tag for the hash.
	maxInlineBytes = 255 - node.RefBytes

	// A leaf holds Encoded values of up to an eighth of its size, within these limits, and is
	// sized for usualValueBytes. A longer value would leave much of a leaf empty.
	minValueBytes, maxValueBytes, usualValueBytes = 32, 512, 64

	wantedComparedKeys = 100 // in a leaf
)

// sizing is what the choice of sizes depends on, for one kind of key.
type sizing struct {
	// keyBytes is what the cost model expects a key to take.
	keyBytes int
	// A leaf parent splits between groups, so it must hold several; but its
	// size, and so the leaves in a group, has a limit.
	groupsPerParent, maxLeaves int
	// widening is how many times wider than a leaf an inner node should be.
	widening int
	// An inner node holds at least innerKeys keys, each of at most inlineBytes.
	innerKeys, inlineBytes int
	leastInnerBytes        int
	sharing                sharing
}

var sizings = [...]sizing{
	node.Word32:   {keyBytes: 4, groupsPerParent: 4, maxLeaves: 512, widening: 4, innerKeys: 16, sharing: wordSharing},
	node.Word64:   {keyBytes: 8, groupsPerParent: 4, maxLeaves: 512, widening: 4, innerKeys: 16, sharing: wordSharing},
	node.Slotted:  {keyBytes: 26, groupsPerParent: 2, maxLeaves: 256, widening: 2, innerKeys: 16, inlineBytes: maxInlineBytes, sharing: slottedSharing},
	node.Compared: {groupsPerParent: 2, maxLeaves: 256, widening: 2, innerKeys: 16, sharing: comparedSharing},
	// A clone's first write copies an inner node of each level, so those stay narrow. No tag in them needs
	// a hash, and long separators mostly share a prefix, so keys of a few hundred bytes need no records.
	node.Headed: {keyBytes: 8, groupsPerParent: 2, widening: 1, innerKeys: 5, inlineBytes: node.MaxStoredBytes - node.RefBytes, leastInnerBytes: 1024},
}

// fullGeometry chooses the sizes of a large tree.
func fullGeometry(spec Spec) *Geometry {
	z := sizings[spec.Keys]
	g := &Geometry{spec: spec, payloadBytes: spec.Values.payloadBytes(spec.ValueType), sharing: z.sharing}
	g.chooseShapes()
	if spec.Sizes != (Sizes{}) {
		g.adopt(spec.Sizes, z)
		return g
	}
	leafBytes := g.chooseLeaves(z)
	g.chooseLongestValue(leafBytes)
	innerBytes := g.chooseInners(z, leafBytes)
	if fitted := g.fitAllocator(leafBytes); spec.NodeLines == 0 && fitted >= g.shapes[0].BytesFor(minLeafKeys) {
		leafBytes = fitted
	}
	g.layOut(leafBytes, innerBytes)
	return g
}

func (g *Geometry) chooseShapes() {
	spec := &g.spec
	leaf := node.Shape{
		Kind: spec.Keys, PayloadBytes: g.payloadBytes, InlineBytes: minInlineBytes, ComparedKeys: spec.ComparedKeys,
		NoInterpolation: spec.NoInterpolation, NoPrefixSkip: spec.NoPrefixSkip, NoPrefetch: spec.NoPrefetch,
	}
	parent := leaf
	parent.Inner, parent.PayloadBytes = true, mem.Size[node.Child]()
	if g.headed() {
		parent.Kind = node.Slotted
	}
	if spec.Values == Encoded {
		leaf.ValueBytes = minValueBytes
	}
	upper := parent
	upper.PayloadBytes = mem.Size[branch]()
	if !spec.Budgeted {
		leaf.Payloads, leaf.EntryKey = spec.ValueType.IfPointers(), spec.EntryKey
	}
	g.shapes = [...]node.Shape{leaf, parent, upper}
}

func (g *Geometry) wholeLines(bytes int) int {
	return (bytes + g.spec.LineBytes - 1) / g.spec.LineBytes * g.spec.LineBytes
}

// chooseLeaves sets the size of a group and the leaves in it, and returns the size of a leaf.
func (g *Geometry) chooseLeaves(z sizing) (leafBytes int) {
	spec, lines := &g.spec, g.spec.NodeLines
	switch {
	case lines != 0:
	case g.compared():
		entryBytes := spec.ComparedKeys.Size + g.payloadBytes
		lines = arch.NodeLines(spec.LineBytes, entryBytes)
		if lines*spec.LineBytes < wantedComparedKeys*entryBytes { // comparisons cost the same in any width, and scans cross fewer leaves
			lines = min(2*lines, arch.MaxNodeLines)
		}
	case spec.Values == Encoded:
		lines = arch.NodeLines(spec.LineBytes, z.keyBytes+usualValueBytes)
		if v := spec.ValueType; !v.HasPointers && v.Size > lines*spec.LineBytes/8 && v.Size <= maxValueBytes { // or none would lie in a leaf
			lines = min(2*lines, arch.MaxNodeLines)
		}
	default:
		lines = arch.NodeLines(spec.LineBytes, z.keyBytes+g.payloadBytes)
	}
	leafBytes = g.wholeLines(max(lines*spec.LineBytes, g.shapes[0].BytesFor(minLeafKeys)))
	if g.headed() { // these never spill, and a clone's first write copies a whole group
		g.groupBytes, g.leavesPerGroup = arch.GroupBytes(leafBytes, max(spec.GroupBytes, 1)), 1
		return leafBytes
	}
	g.groupBytes = arch.GroupBytes(leafBytes, spec.GroupBytes)
	leafBytes = g.wholeLines(max(leafBytes, g.groupBytes/z.maxLeaves))
	g.leavesPerGroup = g.groupBytes / leafBytes
	return leafBytes
}

func (g *Geometry) chooseLongestValue(leafBytes int) {
	if leaf := &g.shapes[0]; g.spec.Values == Encoded {
		spare := (leafBytes - leaf.BytesFor(minLeafKeys)) / minLeafKeys
		leaf.ValueBytes = min(max(leafBytes/8, minValueBytes), minValueBytes+spare, maxValueBytes)
	}
}

// chooseInners sets the inner nodes in a group and the longest key that a node holds, and returns the size of an inner node.
func (g *Geometry) chooseInners(z sizing, leafBytes int) (innerBytes int) {
	leaf, parent, upper := g.shapes[0], g.shapes[1], g.shapes[2]
	if g.compared() { // so that both get the same number of keys
		parent.PayloadBytes = upper.PayloadBytes
	}
	needs := func() int {
		return max(parent.BytesFor(z.groupsPerParent*g.leavesPerGroup), upper.BytesFor(z.innerKeys))
	}
	innerBytes = g.wholeLines(max(leafBytes, g.groupBytes/maxInnersPerGroup, z.leastInnerBytes))
	for innerBytes < z.widening*leafBytes && 4*innerBytes <= g.groupBytes && 2*innerBytes <= maxWidenedBytes {
		innerBytes *= 2
	}
	// Widen further for keys of a useful length, and then as far as is necessary.
	parent.InlineBytes = min(leafBytes/8, wantedInlineBytes)
	for innerBytes < needs() && 2*innerBytes <= min(maxWidenedBytes, g.groupBytes/2) {
		innerBytes *= 2
	}
	parent.InlineBytes = minInlineBytes
	for innerBytes < needs() {
		innerBytes *= 2
	}
	innerBytes = min(innerBytes, g.groupBytes) // which always holds two groups' leaves
	g.innersPerGroup = g.groupBytes / innerBytes

	for leaf.InlineBytes <= z.inlineBytes && leaf.BytesFor(minLeafKeys) <= leafBytes && needs() <= innerBytes {
		g.inlineBytes = leaf.InlineBytes
		leaf.InlineBytes++
		parent.InlineBytes, upper.InlineBytes = leaf.InlineBytes, leaf.InlineBytes
	}
	for i := range g.shapes {
		g.shapes[i].InlineBytes = g.inlineBytes
	}
	return innerBytes
}
