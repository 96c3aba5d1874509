package engine

import (
	"github.com/fpbtree/fpbtree/index/internal/tree"
	"github.com/fpbtree/fpbtree/internal/mem"
	"github.com/fpbtree/fpbtree/spill"
)

// First finds the first entry within b in that direction, and stores it at k and v.
func (e *Engine) First(name string, b *Bounds, d Direction, k *mem.Key, v *mem.Value) bool {
	op := operation{name: name}
	defer e.end(&op, nil)
	e.read(&op)
	from, end := b.ends(d)
	return e.firstBetween(&op, from, end, d, k, v)
}

// Count returns the number of entries within b.
func (e *Engine) Count(b *Bounds) int {
	op := operation{name: "Len"}
	defer e.end(&op, nil)
	e.read(&op)
	e.awaitBounds(&op, b)
	from, to := e.entries.Ranks(&b.lo, &b.hi)
	return to - from
}

// Nth finds the entry that has i others before it within b, and stores it at k and v.
func (e *Engine) Nth(b *Bounds, i int, k *mem.Key, v *mem.Value) bool {
	op := operation{name: "Nth"}
	defer e.end(&op, nil)
	e.read(&op)
	e.awaitBounds(&op, b)
	if e.entries.Tree.ShouldSurvey(lookupBytes) {
		e.await(&op, func(s *tree.Survey) {
			first, _ := e.entries.Ranks(&b.lo, &tree.Gap{})
			e.entries.SurveyRank(s, first+i)
		})
	}
	from, to := e.entries.Ranks(&b.lo, &b.hi)
	if i < 0 || i >= to-from {
		return false
	}
	nth := e.entries.Nth(from + i)
	return e.loadFirst(&op, &nth, k, v)
}

// Clear removes the entries within b, and returns how many.
func (e *Engine) Clear(b *Bounds) int {
	op := operation{name: "Clear"}
	defer e.end(&op, nil)
	e.write(&op, spill.Unlimited)
	e.awaitBounds(&op, b)
	e.logClear(&op, b)
	return e.entries.DeleteBetween(&b.lo, &b.hi)
}
