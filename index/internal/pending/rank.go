package pending

import (
	"github.com/fpbtree/fpbtree/index/internal/tree"
	"github.com/fpbtree/fpbtree/node"
)

// Rank returns the number of keys less than key, and whether key is present.
func (e *Entries) Rank(key node.Key) (rank int, found bool) {
	if e.hasPending() {
		return e.rankGap(&tree.Gap{Key: key, Set: true}), e.Find(key).Payload != nil
	}
	var p tree.Path
	found = e.Tree.Seek(&p, key).Payload != nil
	return e.Tree.Rank(&p), found
}

func (e *Entries) rankGap(g *tree.Gap) int {
	rank := e.Tree.RankGap(g)
	if b := e.buffer; e.hasPending() {
		rank += b.trees[inserted].RankGap(g) - b.trees[deleted].RankGap(g)
	}
	return rank
}

// Ranks returns the number of entries before each of two gaps, the second no less than the first.
func (e *Entries) Ranks(lo, hi *tree.Gap) (from, to int) {
	to = e.Len()
	if lo.Set {
		from = e.rankGap(lo)
	}
	if hi.Set {
		to = e.rankGap(hi)
	}
	return from, max(from, to)
}

// Nth returns the entry that has rank others before it.
func (e *Entries) Nth(rank int) tree.Slice {
	if !e.hasPending() {
		return e.Tree.Nth(rank)
	}
	b, a := e.buffer, e.anchorOf(rank)
	if a.live && a.rank == rank {
		var p tree.Path
		if b.trees[replaced].Seek(&p, a.key).Payload != nil {
			return b.trees[replaced].At(&p)
		}
		return e.Tree.Nth(a.treeRank)
	}
	if a.live {
		rank--
	}
	return b.trees[inserted].Nth(a.insertedBefore + rank - a.rank)
}

// likelyTreeRank guesses where in the tree an entry lies, without reading a leaf of the tree, which may be cold.
func (e *Entries) likelyTreeRank(rank int) int {
	const guesses = 3
	b, guess := e.buffer, rank
	for i := 0; i < guesses && e.hasPending() && e.Tree.Height() > 1; i++ {
		if near := e.Tree.SeparatorNear(min(max(guess, 0), e.Tree.Len()-1)); near.Set {
			guess = rank - b.trees[inserted].RankGap(&near) + b.trees[deleted].RankGap(&near)
		}
	}
	return guess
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
func (e *Entries) anchorOf(rank int) (best anchor) {
	const guesses = 8
	b := e.buffer
	lo, hi, guess := -1, e.Tree.Len(), e.likelyTreeRank(rank) // the answer is in [lo, hi)
	for tries := 0; hi-lo > 1; tries++ {
		if tries >= guesses {
			guess = lo + (hi-lo)/2
		}
		guess = min(max(guess, lo+1), hi-1)
		s := e.Tree.Nth(guess)
		at := tree.Gap{Key: s.Key(nil, 0), Set: true}
		a := anchor{key: at.Key, treeRank: guess, insertedBefore: b.trees[inserted].RankGap(&at)}
		a.rank = guess + a.insertedBefore - b.trees[deleted].RankGap(&at)
		if a.rank <= rank {
			lo, best = guess, a
		} else {
			hi = guess
		}
		guess += rank - a.rank
	}
	best.live = lo >= 0 && b.trees[deleted].Find(best.key).Payload == nil
	return best
}
