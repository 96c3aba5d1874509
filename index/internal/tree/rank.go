package tree

import "github.com/fpbtree/fpbtree/node"

// Rank returns the number of entries before p.
func (t *Tree) Rank(p *Path) int {
	if t.height == 0 {
		return 0
	}
	rank := p[0].Slot
	for level := 1; level < t.height; level++ {
		rank += t.entriesBelow(t.visit(p[level].Child), level, 0, p[level].Slot)
	}
	return rank
}

// RankGap returns the number of entries before a gap.
func (t *Tree) RankGap(g *Gap) int {
	var p Path
	if t.seek(&p, g.Key, toLookUp).Payload != nil && g.After {
		p[0].Slot++
	}
	return t.Rank(&p)
}

// RanksBetween returns the number of entries before each of two gaps, the second no less than the first.
func (t *Tree) RanksBetween(lo, hi *Gap) (from, to int) {
	to = t.entries
	if lo.Set {
		from = t.RankGap(lo)
	}
	if hi.Set {
		to = t.RankGap(hi)
	}
	return from, max(from, to)
}

// SeekRank leads p to the entry that has rank others before it.
func (t *Tree) SeekRank(p *Path, rank int) {
	c := t.root
	for level := t.height - 1; level > 0; level-- {
		l := t.layout(level)
		n := t.visit(c)
		var slot int
		slot, rank = t.childAtRank(n, level, rank)
		p[level] = node.Step{Child: c, Slot: slot}
		c = *childOf(l, n, slot)
	}
	p[0] = node.Step{Child: c, Slot: rank}
}

// childAtRank returns the child of an inner node that has the entry with that rank below
// the node, and the entry's rank below the child. A rank past the end is the last child's.
func (t *Tree) childAtRank(n node.Node, level, rank int) (slot, rankBelow int) {
	if level == 1 {
		for children := t.childrenOf(n); slot < len(children)-1 && rank >= children[slot].Len(); slot++ {
			rank -= children[slot].Len()
		}
		return slot, rank
	}
	for branches := t.branchesOf(n); slot < len(branches)-1 && rank >= int(branches[slot].entries); slot++ {
		rank -= int(branches[slot].entries)
	}
	return slot, rank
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
			total += c.Len()
		}
		return total
	}
	for _, b := range t.branchesOf(n)[from:to] {
		total += int(b.entries)
	}
	return total
}

// SeparatorNear returns a separator beside the leaf of the entry that has rank others before it. It reads no leaf.
func (t *Tree) SeparatorNear(rank int) (near Gap) {
	var p Path
	t.SeekRank(&p, rank)
	for level := 1; level < t.height && !near.Set; level++ {
		if at := p[level]; at.Len() > 0 {
			near = Gap{Key: t.keyAt(nil, t.layout(level), t.visit(at.Child), min(at.Slot, at.Len()-1)), After: true, Set: true}
		}
	}
	return near
}
