package tree

import "github.com/fpbtree/fpbtree/node"

// Rank returns the number of keys less than key, and whether key is present.
func (t *Buffered) Rank(key node.Key) (rank int, found bool) {
	if t.buffer != nil {
		return t.rankGap(&Gap{Key: key, Set: true}), t.Find(key).Payload != nil
	}
	var p Path
	found = t.Seek(&p, key).Payload != nil
	return t.Tree.Rank(&p), found
}

func (t *Buffered) rankGap(g *Gap) int {
	rank := t.RankGap(g, false)
	if b := t.buffer; b != nil {
		rank += b.trees[inserted].RankGap(g, false) - b.trees[deleted].RankGap(g, false)
	}
	return rank
}

// Ranks returns the number of entries before each of two gaps, the second no less than the first.
func (t *Buffered) Ranks(lo, hi *Gap) (from, to int) {
	to = t.Len()
	if lo.Set {
		from = t.rankGap(lo)
	}
	if hi.Set {
		to = t.rankGap(hi)
	}
	return from, max(from, to)
}

func (t *Tree) nth(rank int) Slice {
	var p Path
	t.SeekRank(&p, rank)
	return t.At(&p)
}

// Nth returns the entry that has rank others before it.
func (t *Buffered) Nth(rank int) Slice {
	b := t.buffer
	if b == nil {
		return t.nth(rank)
	}
	a := t.anchorOf(rank)
	if a.live && a.rank == rank {
		var p Path
		if b.trees[replaced].Seek(&p, a.key).Payload != nil {
			return b.trees[replaced].At(&p)
		}
		return t.nth(a.treeRank)
	}
	if a.live {
		rank--
	}
	return b.trees[inserted].nth(a.insertedBefore + rank - a.rank)
}

// anchor is one of the tree's keys, seen with the pending writes.
type anchor struct {
	key                            node.Key
	treeRank, rank, insertedBefore int
	live                           bool // not deleted
}

// anchorOf returns the last of the tree's keys that has at most rank entries
// before it, or the zero anchor. Few entries are pending, so a guess that is
// corrected by its error is soon right; halving takes over if it is not.
func (t *Buffered) anchorOf(rank int) (best anchor) {
	const guesses = 8
	b := t.buffer
	lo, hi, guess := -1, t.entries, rank // the answer is in [lo, hi)
	for tries := 0; hi-lo > 1; tries++ {
		if tries >= guesses {
			guess = lo + (hi-lo)/2
		}
		guess = min(max(guess, lo+1), hi-1)
		s := t.nth(guess)
		at := Gap{Key: s.Key(nil, 0), Set: true}
		a := anchor{key: at.Key, treeRank: guess, insertedBefore: b.trees[inserted].RankGap(&at, false)}
		if a.rank = guess + a.insertedBefore - b.trees[deleted].RankGap(&at, false); a.rank <= rank {
			lo, best = guess, a
		} else {
			hi = guess
		}
		guess += rank - a.rank
	}
	best.live = lo >= 0 && b.trees[deleted].Find(best.key).Payload == nil
	return best
}
