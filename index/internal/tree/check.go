package tree

import (
	"github.com/fpbtree/fpbtree/index/internal/record"
	"github.com/fpbtree/fpbtree/internal/fault"
	"github.com/fpbtree/fpbtree/node"
	"github.com/fpbtree/fpbtree/spill"
)

// checker walks the tree in key order.
type checker struct {
	*Tree
	last        node.Key // the last key or separator
	begun       bool
	leafGroups  map[spill.Group]bool
	innerGroups map[spill.Group]occupancy
	pieces      map[spill.Group]int // of records
	refs        int
}

// Check fails with fault.ErrCorrupt unless every invariant and checksum holds,
// in the tree and in its companions, which must all be given.
func (t *Tree) Check(companions ...*Tree) {
	t.Table.Check()
	c := checker{
		leafGroups:  map[spill.Group]bool{},
		innerGroups: map[spill.Group]occupancy{},
		pieces:      map[spill.Group]int{},
	}
	c.tree(t)
	for _, companion := range companions {
		c.tree(companion)
	}
	if c.refs != t.records.Len() {
		fault.Corrupt("found %d records of %d", c.refs, t.records.Len())
	}
	for g, used := range c.innerGroups {
		expect(used == t.occupancy(g)&^topped, "nodes lost or freed twice", g)
	}
	for g, pieces := range c.pieces {
		expect(pieces == t.records.Holds(g), "records lost or freed twice", g)
	}
	usage := t.Usage()
	if reached := len(c.leafGroups) + len(c.innerGroups) + len(c.pieces); reached != usage.HotGroups+usage.ColdGroups {
		fault.Corrupt("the tree reaches %d groups of %d", reached, usage.HotGroups+usage.ColdGroups)
	}
}

// tree checks one of the trees that share the table.
func (c *checker) tree(t *Tree) {
	c.Tree, c.begun = t, false
	entries := 0
	if t.height > 0 {
		entries = c.subtree(t.root, t.height-1)
	}
	if t.height == 1 {
		c.leafGroup([]node.Child{t.root})
	}
	if entries != t.entries {
		fault.Corrupt("found %d entries of %d", entries, t.entries)
	}
}

func expect(holds bool, flaw string, g spill.Group) {
	if !holds {
		fault.Corrupt("%s in group %d", flaw, g)
	}
}

// subtree checks a node and all below it, and returns its number of entries.
func (c *checker) subtree(at node.Child, level int) int {
	l := c.layout(level)
	n, keys := c.visit(at), at.Len()
	expect(l.Len(n) == keys && l.Load(n, keys) <= l.Room(), "wrong number of keys", at.Group())
	c.eachKeyRecord(l, n, 0, keys, c.record)
	if level == 0 {
		expect(keys > 0, "empty leaf", at.Group())
		expect(!c.headed() || l.HeadsAreRight(n), "heads that are not those of their keys", at.Group())
		for slot := range keys {
			expect(c.follows(l, n, slot) > 0, "keys out of order", at.Group())
			if ref := c.valueRecord(c.entryIn(n, slot)); ref != nil {
				c.record(ref)
			}
		}
		return keys
	}

	expect(c.innerGroups[at.Group()]&c.innerBit(at) == 0, "two nodes in one place", at.Group())
	c.innerGroups[at.Group()] |= c.innerBit(at)
	total := 0
	for slot := range keys + 1 {
		below := *childOf(l, n, slot)
		entries := c.subtree(below, level-1)
		expect(entries == c.entriesBelow(n, level, slot, slot+1), "wrong count", at.Group())
		if slot < keys {
			order := c.follows(l, n, slot)
			expect(order == 0 || order > 0 && !c.compared(), "keys out of order with their separator", at.Group())
		}
		expect(level == 1 || c.misplaced || c.wellPlaced(at, below, level), "node misplaced", below.Group())
		total += entries
	}
	if level == 1 {
		f := siblings{children: c.childrenOf(n)}
		for group := (childRange{}); group.to <= keys; {
			group = f.groupOf(group.to)
			c.leafGroup(f.children[group.from:group.to])
		}
	}
	return total
}

// follows compares a key with the one before it in the walk.
func (c *checker) follows(l *node.Layout, n node.Node, slot int) int {
	key, order := c.keyAt(nil, l, n, slot), 1
	if c.begun {
		order = c.CompareKeys(key, c.last)
	}
	c.last, c.begun = key, true
	return order
}

func (c *checker) wellPlaced(parent, below node.Child, level int) bool {
	if c.tops(parent) && below.Group() == parent.Group() {
		return true
	}
	if level > 2 {
		return c.tops(below)
	}
	return c.occupancy(below.Group())&topped == 0
}

func (c *checker) leafGroup(leaves []node.Child) {
	g := leaves[0].Group()
	expect(!c.leafGroups[g], "leaves that are not consecutive", g)
	c.leafGroups[g] = true
	offsets := map[int]bool{}
	for _, leaf := range leaves {
		expect(!offsets[leaf.Offset()], "two leaves in one place", g)
		offsets[leaf.Offset()] = true
	}
}

func (c *checker) record(ref *record.Ref) {
	c.refs++
	c.records.EachGroup(ref, func(g spill.Group) { c.pieces[g]++ })
}
