package pending

import (
	"sort"

	"github.com/fpbtree/fpbtree/index/internal/tree"
)

// A queue that is drained by Min and Delete can leave a long run of pending deletes at
// its front. A scan that dropped them one by one would make the draining quadratic.

// longRun is how many deleted entries in a row a scan drops before it tries to skip the rest.
const longRun = 128

// skipDeleted moves a scan whose next entry is deleted past the run that this begins, or up to
// a pending insert within it. It reports false, and leaves the scan, if the run is short.
func (e *Entries) skipDeleted(s *MergedScan, end *tree.Gap) (skipped bool) {
	m, d := s.merge, s.Main.Direction()
	if !e.buffer.metLongRun.Load() {
		e.buffer.metLongRun.Store(true)
	}
	var past tree.Gap
	// The search reads beyond the run, and damage there is none of this scan's business.
	if e.Tree.Table.Attempt(func() { past = e.endOfRun(&tree.Gap{Key: m.streams[deleted].key, Set: true}, d) }) != nil || !past.Set {
		return false
	}
	if added := &m.streams[inserted]; added.rest.Len() > 0 && precedes(&added.key, &past.Key, d) {
		past = tree.Gap{Key: added.key, After: d == tree.Backward, Set: true}
	}
	e.Start(s, &past, d)
	e.beginMerge(m, end, d)
	return true
}

// endOfRun returns the gap past a long run of deleted keys, given that before its first. The run
// lasts while a key's rank in the tree moves in step with its rank among the deleted.
func (e *Entries) endOfRun(first *tree.Gap, d tree.Direction) tree.Gap {
	deletes := &e.buffer.trees[deleted]
	inTree, amongDeleted := e.Tree.RankGap(first), deletes.RankGap(first)
	gapBefore := func(steps int) tree.Gap {
		s := deletes.Nth(amongDeleted + steps*int(d))
		return tree.Gap{Key: s.Key(nil, 0), Set: true}
	}
	reaches := func(steps int) bool {
		if rank := amongDeleted + steps*int(d); rank < 0 || rank >= deletes.Len() {
			return false
		}
		g := gapBefore(steps)
		return e.Tree.RankGap(&g) == inTree+steps*int(d)
	}
	steps := longRun
	if !reaches(steps) {
		return tree.Gap{}
	}
	for reaches(2 * steps) {
		steps *= 2
	}
	past := gapBefore(steps + sort.Search(steps, func(more int) bool { return !reaches(steps + more + 1) }))
	past.After = d == tree.Forward
	return past
}
