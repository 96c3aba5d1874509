package tree

import (
	"cmp"
	"math"

	"github.com/fpbtree/fpbtree/node"
	"github.com/fpbtree/fpbtree/spill"
)

// A tree without a budget passes through stages, each a Geometry, so that it
// costs what it holds:
//
//	lone leaf    one leaf, in a few sizes, that the tree holds with no table
//	narrow root  whole leaves in groups, under one small parent
//	whole keys   slotted keys only: any height, and leaves that lend their keys
//	full         the last stage, and the only one under a budget
//
// A tree that has lost most of its entries is built again from the first stage.

const (
	firstLeafBytes  = 256
	narrowRootBytes = 1024
	// defaultPackAt is about where whole keys outgrow the processor's cache.
	defaultPackAt = 1 << 17
	// A tree starts again once it has this many times fewer entries than it had on entering its stage.
	shrinkFactor = 16
)

// stage is a Geometry's place among the others.
type stage struct {
	first, next, full *Geometry
	lone, narrowRoot  bool
	// mostEntries is where the tree is rebuilt for the full stage.
	mostEntries int
}

// NewGeometry chooses the sizes for a spec, and returns the first stage.
func NewGeometry(spec Spec) *Geometry {
	full := fullGeometry(spec)
	full.mostEntries = math.MaxInt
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
	leafBytes, innerBytes, leastLeaf := g.layouts[0].Size(), g.layouts[1].Size(), firstLeafBytes
	prepend := func(change func(*Geometry)) {
		earlier := *g
		earlier.next = g
		change(&earlier)
		earlier.layOut(leafBytes, innerBytes)
		earlier.walkable = earlier.walkable && !earlier.lone
		g = &earlier
	}
	if g.slotted() {
		leafBytes, leastLeaf = min(2*leafBytes, g.groupBytes, maxWholeLeafBytes), firstLeafBytes
		prepend(func(whole *Geometry) {
			whole.shapes[0].WholeKeys, whole.leavesPerGroup = true, 1
			whole.mostEntries = cmp.Or(g.spec.PackAt, defaultPackAt)
		})
	}
	if innerBytes > narrowRootBytes && g.shapes[2].BytesFor(2) <= narrowRootBytes {
		innerBytes = narrowRootBytes
		prepend(func(narrow *Geometry) { narrow.narrowRoot = true })
	}
	sizes := []int{}
	for size := leastLeaf; size <= leafBytes/2; size *= 2 {
		if g.shapes[0].BytesFor(1) <= size {
			sizes = append(sizes, size)
		}
	}
	for i := len(sizes) - 1; i >= 0; i-- {
		leafBytes = sizes[i]
		prepend(func(lone *Geometry) { lone.lone, lone.narrowRoot = true, false })
	}
	return g
}

// maxWholeLeafBytes is as far as a slot can point.
const maxWholeLeafBytes = 1 << 16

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

// noteGrowth sets the size at which the tree will start again. Leaves of whole
// keys give their memory back as they merge, so that is only worth it at the very end.
func (t *Tree) noteGrowth() {
	if t.shrinkBelow = int32(t.entries / shrinkFactor); t.hasWholeKeys() {
		t.shrinkBelow = min(t.shrinkBelow, 4)
	}
}

// rewriteRoot inserts into the only leaf by writing it anew: with another prefix,
// without its removed keys, or in a later stage. It reports whether that was enough.
func (t *Tree) rewriteRoot(p *Path, stored node.Key, limit int) bool {
	s := beginStep()
	defer t.endStep(s)
	s.entries.Reset(t.layout(0))
	t.gather(&s.entries, t.root, &stored, int(p[0].slot))
	if load := s.entries.Load(0, s.entries.Len()); t.lone {
		g := t.Geometry
		for g.lone && load > g.layouts[0].Room()*7/8 {
			g = g.next
		}
		t.moveLoneLeaf(g, &s.entries)
	} else if load <= limit {
		t.overwriteLeaf(t.root, &s.entries, 0, s.entries.Len())
	} else {
		return false
	}
	p[0].child = t.root
	t.rehint(p, 0)
	t.count(p, 1)
	return true
}

// moveLoneLeaf replaces the writable lone leaf with a leaf of these entries in stage g.
func (t *Tree) moveLoneLeaf(g *Geometry, entries *node.Run) {
	t.enterStage(g)
	if g.lone {
		t.loneLeaf = g.newLoneLeaf()
	} else {
		t.root.group = t.Table.Alloc(spill.Data, g.layouts[0].Size())
		if t.loneBox != nil {
			t.Table.SetSide(t.root.group, t.loneBox)
		}
		t.loneLeaf, t.loneBox = nil, nil
	}
	t.layout(0).Write(t.node(t.root), entries, 0, entries.Len())
}

// needTable leaves the lone stages, for a key that needs a record.
func (t *Tree) needTable(p *Path) {
	g := t.Geometry
	for g.lone {
		g = g.next
	}
	if t.height == 0 {
		t.loneLeaf, t.loneBox = nil, nil
		t.enterStage(g)
		return
	}
	s := beginStep()
	defer t.endStep(s)
	t.own(p)
	t.changed()
	s.entries.Reset(t.layout(0))
	t.gather(&s.entries, t.root, nil, 0)
	t.moveLoneLeaf(g, &s.entries)
	p[0].child = t.root
}

// widenRoot leaves the narrow-root stage.
func (t *Tree) widenRoot() {
	s := beginStep()
	defer t.endStep(s)
	old, keys := t.root, t.root.hint.Len()
	s.entries.Reset(t.layout(1))
	s.entries.AddKeys(t.node(old), 0, keys)
	s.entries.AddPayloads(t.node(old), 0, keys+1)
	t.Table.Free(old.group)
	t.enterStage(t.next)
	t.root = t.newInnerGroup(1)
	t.root.hint = old.hint
	t.layout(1).Write(t.node(t.root), &s.entries, 0, keys)
	t.changed()
}

// restage rebuilds a tree that has outgrown whole keys, or has lost most of its
// entries. No path or entry may be in use.
func (t *Tree) restage() {
	if t.entries > t.mostEntries {
		t.rebuild(t.full)
		t.noteGrowth()
	} else if t.entries < int(t.shrinkBelow) {
		t.rebuild(t.first)
	}
}

// rebuild copies the entries into new nodes, starting in stage g. Only a tree
// without a budget has stages, so nothing here can fail.
func (t *Tree) rebuild(g *Geometry) {
	fresh := Tree{contents: contents{store: noStore}, order: ascending{}}
	fresh.enterStage(g)
	for key, from := range t.Each {
		to, _ := fresh.Put(key, Full)
		if t.spec.Values == Boxed {
			t.spec.ValueType.Copy(fresh.AddBoxed(to), t.BoxedValue(from))
		} else {
			t.copyPayload(to, from)
		}
	}
	t.changed()
	fresh.changed()
	t.contents = fresh.contents
	t.shared.Store(false)
}

// ascending is the Order of held keys that are known to arrive in order.
type ascending struct{}

func (ascending) Search(_ *byte, count int, _ *byte) (int, bool) { return count, false }
