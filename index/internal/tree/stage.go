package tree

import (
	"github.com/fpbtree/fpbtree/internal/mem"
	"github.com/fpbtree/fpbtree/spill"
)

// A tree without a budget passes through stages, each a Geometry, so that it
// costs what it holds:
//
//	lone leaf    one leaf, in a few sizes, that the tree holds with no table
//	narrow root  whole leaves in groups, under one small parent
//	full         the last stage, and the only one under a budget
//
// A tree that has lost nearly all of its entries is built again from the first stage.

const (
	firstLeafBytes  = 256
	narrowRootBytes = 1024
	// leastLoneKeys makes sure that each larger leaf has room for another.
	leastLoneKeys = 3
	// A tree starts again once it has this many times fewer entries than it had on entering its stage.
	shrinkFactor = 16
)

// stage is a Geometry's place among the others.
type stage struct {
	first, next, full *Geometry
	lone, narrowRoot  bool
}

// NewGeometry chooses the sizes for a spec, and returns the first stage.
func NewGeometry(spec Spec) *Geometry {
	full := fullGeometry(spec)
	first := full
	if spec.Budgeted {
		full.entriesCompanion, full.keysCompanion = full.companionGeometry(true), full.companionGeometry(false)
	} else {
		first = full.earlierStages()
	}
	for g := first; g != nil; g = g.next {
		g.first, g.full = first, full
	}
	return first
}

// earlierStages puts the stages of a small tree before g, and returns the first.
func (g *Geometry) earlierStages() *Geometry {
	leafBytes, innerBytes := g.layouts[0].Size(), g.layouts[1].Size()
	prepend := func(change func(*Geometry)) {
		earlier := *g
		earlier.next = g
		change(&earlier)
		earlier.layOut(leafBytes, innerBytes)
		earlier.walkable = earlier.walkable && !earlier.lone
		g = &earlier
	}
	if innerBytes > narrowRootBytes && g.shapes[2].BytesFor(1) <= narrowRootBytes {
		innerBytes = narrowRootBytes
		prepend(func(narrow *Geometry) { narrow.narrowRoot = true })
	}
	sizes := []int{}
	first := firstLeafBytes
	if g.headed() { // whose entries are wider, and whose first leaf would hardly ever be enough
		first *= 2
	}
	for size := first; g.fitAllocator(size) <= leafBytes/2; size *= 2 {
		if g.shapes[0].BytesFor(leastLoneKeys) <= g.fitAllocator(size) {
			sizes = append(sizes, g.fitAllocator(size))
		}
	}
	for i := len(sizes) - 1; i >= 0; i-- {
		leafBytes = sizes[i]
		prepend(func(lone *Geometry) { lone.lone, lone.narrowRoot = true, false })
	}
	return g
}

// enterStage changes the geometry. The caller moves the nodes that this affects.
func (t *Tree) enterStage(g *Geometry) {
	t.Geometry = g
	if g.lone {
		return
	}
	t.noteGrowth()
	if t.store == noStore {
		t.store = newStore(spill.NewTable(g.groupBytes), g)
	}
	if g.memory != nil {
		t.Table.SetAllocator(g.memory)
	}
}

// noteGrowth sets the size at which the tree will start again. It is not raised
// past the narrow root, so starting again never copies more than a few hundred entries.
func (t *Tree) noteGrowth() { t.shrinkBelow = int32(t.entries / shrinkFactor) }

// widenRoot leaves the narrow-root stage.
func (t *Tree) widenRoot() {
	s := beginStep()
	defer t.endStep(s)
	old, keys := t.root, t.root.Len()
	s.entries.Reset(t.layout(1))
	s.entries.AddKeys(t.node(old), 0, keys)
	s.entries.AddPayloads(t.node(old), 0, keys+1)
	t.Table.Free(old.Group())
	t.enterStage(t.next)
	t.root = t.newInnerGroup(1)
	t.root.SetHint(old.Hint())
	t.layout(1).Write(t.node(t.root), &s.entries, 0, keys)
	t.changed()
}

// restage starts again from the first stage if the tree has lost nearly all of its
// entries. No path or entry may be in use.
func (t *Tree) restage() {
	if t.entries < int(t.shrinkBelow) {
		t.startAgain()
	}
}

// startAgain copies the entries into new nodes. Only a tree without a budget has
// stages, so nothing here can fail.
func (t *Tree) startAgain() {
	fresh := Tree{contents: contents{store: noStore}, order: ascending{}}
	fresh.enterStage(t.first)
	for key, from := range t.Each {
		to, _ := fresh.Put(key, Full)
		t.spec.ValueType.Copy((*byte)(to.Payload), (*byte)(from.Payload))
	}
	t.changed()
	fresh.changed()
	t.contents = fresh.contents
	t.shared.Store(false)
}

// ascending is the Order of compared keys that are known to arrive in order.
type ascending struct{}

func (ascending) Search(_ *mem.Key, count int, _ *mem.Key) (int, bool) { return count, false }
