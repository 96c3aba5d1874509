package engine

import (
	"github.com/fpbtree/fpbtree/index/internal/tree"
	"github.com/fpbtree/fpbtree/node"
)

// An operation that is likely to wait for the disk does so before it relies on anything
// in the tree, and outside the lock. Other goroutines may change the map meanwhile.

// lookupBytes is what a lookup reads of the file.
const lookupBytes = 4 << 10

// await runs a survey, and waits for what it finds.
func (e *Engine) await(op *operation, survey func(*tree.Survey)) {
	s := &op.arena().survey
	for more := true; more; {
		_ = e.entries.Tree.Table.Attempt(func() { survey(s) }) // the operation meets any damage for itself
		more = s.NextRound()
		switch {
		case s.Fetch.IsEmpty():
			e.entries.Tree.Table.NothingToFetch()
		case op.atomic:
			s.Fetch.Wait()
		default:
			e.outsideLock(op, &s.Fetch)
		}
	}
}

// awaitKey waits for the key's leaf and, if asked, for its value.
func (e *Engine) awaitKey(op *operation, key node.Key, value bool) {
	if e.member != nil && e.entries.Tree.ShouldSurvey(lookupBytes) {
		e.awaitGap(op, &tree.Gap{Key: key, Set: true}, Forward, value)
	}
}

// awaitStart waits for the leaf in which a scan from a gap starts.
func (e *Engine) awaitStart(op *operation, from *tree.Gap, d Direction) {
	if e.member != nil && e.entries.Tree.ShouldSurvey(lookupBytes) {
		e.awaitGap(op, from, d, false)
	}
}

// awaitFirst waits for the first entry between two gaps.
func (e *Engine) awaitFirst(op *operation, from, end *tree.Gap, d Direction) {
	e.awaitStart(op, from, d)
	if t := &e.entries.Tree; t.HasRecords() && t.ShouldSurvey(lookupBytes) {
		e.await(op, func(s *tree.Survey) { e.entries.SurveyRecords(s, new(tree.Stretch), from, end, d, 1, true) })
	}
}

func (e *Engine) awaitGap(op *operation, at *tree.Gap, d Direction, value bool) {
	e.await(op, func(s *tree.Survey) {
		e.entries.SurveyGap(s, at, d, value)
		if op.writes {
			e.entries.SurveyFlushes(s)
		}
	})
}

// awaitBounds waits for the leaves in which a span's bounds lie.
func (e *Engine) awaitBounds(op *operation, b *Bounds) {
	for _, bound := range [...]*tree.Gap{&b.lo, &b.hi} {
		if bound.Set {
			e.awaitStart(op, bound, Forward)
		}
	}
}

// awaitKeys is awaitKey for many, whose reads overlap.
func (e *Engine) awaitKeys(op *operation, keys []node.Key, values bool) {
	if e.member == nil || !e.entries.Tree.ShouldSurvey(len(keys)*lookupBytes) {
		return
	}
	if !e.entries.Tree.Table.Wary() && len(keys) > 0 { // one is sample enough
		e.awaitGap(op, &tree.Gap{Key: keys[0], Set: true}, Forward, false)
	}
	if e.entries.Tree.Table.Wary() {
		e.await(op, func(s *tree.Survey) {
			for _, key := range keys {
				e.entries.SurveyGap(s, &tree.Gap{Key: key, Set: true}, Forward, values)
			}
		})
	}
}

// awaitStretch waits for a scan's next entries, and returns how many it may take before it asks again.
func (r *Reader) awaitStretch(e *Engine, op *operation) (entries int) {
	t, d := &e.entries.Tree, r.Request.Direction
	from, end := r.start()
	if r.leaves.Entries <= 0 && t.NextStretch(&r.leaves) {
		leaves, sampling := func(s *tree.Survey) { t.SurveyLeaves(s, &r.leaves, from, end, d) }, !t.Table.Wary()
		e.await(op, leaves)
		if sampling && t.Table.Wary() {
			e.await(op, leaves)
		}
	}
	if !t.HasRecords() {
		return r.leaves.Entries
	}
	if r.records.Entries <= 0 && t.NextStretch(&r.records) {
		e.await(op, func(s *tree.Survey) {
			e.entries.SurveyRecords(s, &r.records, from, end, d, r.leaves.Entries, r.Request.Values)
		})
	}
	return max(min(r.leaves.Entries, r.records.Entries), 1)
}
