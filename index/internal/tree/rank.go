package tree

import (
	"github.com/fpbtree/fpbtree/internal/fault"
	"github.com/fpbtree/fpbtree/node"
)

// Rank returns the number of entries before p.
func (t *Tree) Rank(p *Path) int {
	if t.height == 0 {
		return 0
	}
	rank := int(p[0].slot)
	for level := 1; level < t.height; level++ {
		rank += t.entriesBelow(t.visit(p[level].child, t.layout(level)), level, 0, int(p[level].slot))
	}
	if rank < 0 || rank > t.entries {
		fault.Corrupt("the counts above group %d do not add up", p[0].group)
	}
	return rank
}

// RankGap returns the number of entries before a gap. If a write will act on
// the answer, all that it rests on is verified.
func (t *Tree) RankGap(g *Gap, writing bool) int {
	var p Path
	why := toLookUp
	if writing {
		why = toWrite
	}
	e := t.seek(&p, g.Key, why)
	for level := t.height - 1; level >= 0 && writing; level-- {
		t.Table.Verify(p[level].group)
	}
	if e.Payload != nil && g.After {
		p[0].slot++
	}
	return t.Rank(&p)
}

// RanksBetween returns the number of entries before each of two gaps, the second no less than the first.
func (t *Tree) RanksBetween(lo, hi *Gap, writing bool) (from, to int) {
	to = t.entries
	if lo.Set {
		from = t.RankGap(lo, writing)
	}
	if hi.Set {
		to = t.RankGap(hi, writing)
	}
	return from, max(from, to)
}

// SeekRank leads p to the entry that has rank others before it, and returns it.
func (t *Tree) SeekRank(p *Path, rank int) Entry {
	c := t.root
	for level := t.height - 1; level > 0; level-- {
		l := t.layout(level)
		n := t.visit(c, l)
		slot := 0
		for ; slot < c.hint.Len(); slot++ {
			below := t.entriesBelow(n, level, slot, slot+1)
			if rank < below {
				break
			}
			rank -= below
		}
		p[level] = step{c, int32(slot)}
		c = *childOf(l, n, slot)
	}
	if rank < 0 || rank >= c.hint.Len() {
		fault.Corrupt("the counts above group %d do not add up", c.group)
	}
	p[0] = step{c, int32(rank)}
	return t.entryAt(p)
}

// Nth returns the entry that has rank others before it.
func (t *Tree) Nth(rank int) Slice {
	var p Path
	t.SeekRank(&p, rank)
	return t.At(&p)
}

// entriesBelow returns the number of entries under the children [from, to) of
// an inner node.
func (t *Tree) entriesBelow(n node.Node, level, from, to int) int {
	total := 0
	if level == 1 {
		for _, c := range t.childrenOf(n)[from:to] {
			total += c.hint.Len()
		}
		return total
	}
	for _, b := range t.branchesOf(n)[from:to] {
		total += int(b.entries)
	}
	return total
}
