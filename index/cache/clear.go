package cache

import (
	"maps"
	"slices"
	"strings"

	"github.com/fpbtree/fpbtree/index"
)

// One batch of a Clear removes so many entries, or reads so many bytes for OnRemove.
const (
	clearBatch      = 128
	clearBatchBytes = 1 << 20
)

// A clearing is a Clear in progress. It takes effect at once, by hiding its
// entries, and then removes them in batches, between which other calls go on.
type clearing[V any] struct {
	tier    tier[V]         // has the hidden entries
	rest    keyRange        // the keys that no batch has passed
	spared  map[string]bool // those of them that were written since, and so are not hidden
	removed int             // unexpired entries
	whole   bool            // it began with every key
}

func (cl *clearing[V]) hides(key string) bool { return cl.rest.contains(key) && !cl.spared[key] }

// clearings are in the order of their calls.
type clearings[V any] []*clearing[V]

// hiding returns the first clearing that hides key, or nil.
func (all clearings[V]) hiding(key string) *clearing[V] {
	for _, cl := range all {
		if cl.hides(key) {
			return cl
		}
	}
	return nil
}

// Clear removes the entries of s, and returns how many had not expired. Running
// calls of GetOrLoad, Load and ReadFrom do not bring its keys back. Other
// goroutines see all the entries go at once, and do not wait for their removal.
// Its cost depends on the entries of s, not on the size of the cache.
func (s Span[K, V]) Clear() int {
	c := s.cache
	var cl *clearing[V]
	var discarded []*index.Map[string, []byte]
	c.inBatches(func() (more bool) {
		if cl == nil {
			cl = c.beginClear(s.keys)
		}
		more = slices.Contains(c.ledger.clearings, cl) && c.continueClear(cl)
		if c.disk != nil && !more {
			discarded, c.disk.discarded = c.disk.discarded, nil
		}
		return more
	})
	closeAll(discarded)
	if cl == nil {
		return 0
	}
	return cl.removed
}

func (c *Cache[K, V]) beginClear(r keyRange) *clearing[V] {
	maps.DeleteFunc(c.loads, func(key string, _ *load[V]) bool { return r.contains(key) })
	for key, u := range c.updates {
		if r.contains(key) {
			u.overtake(Deleted)
		}
	}
	for _, restore := range c.restores {
		restore.cleared.add(r)
	}
	cl := &clearing[V]{tier: c.all, rest: r, whole: r == keyRange{}}
	if c.disk != nil && cl.whole && c.ledger.notifier == nil && len(c.ledger.clearings) == 0 { // no entry need be read
		cl.tier, cl.removed = &c.memory, c.disk.dropAll()
	}
	c.ledger.clearings = append(c.ledger.clearings, cl)
	return cl
}

// continueClear removes one batch, and reports whether more remain.
func (c *Cache[K, V]) continueClear(cl *clearing[V]) (more bool) {
	// Memory counts a range without reading it, which saves a small Clear a pass.
	if c.disk == nil && cl.spared == nil && within(&c.memory.entries, cl.rest).Len() <= clearBatch {
		cl.tier.Clear(cl.rest)
	} else {
		more = cl.removeBatch(c.ledger.notifier != nil)
	}
	if !more {
		c.ledger.clearings = slices.DeleteFunc(c.ledger.clearings, func(other *clearing[V]) bool { return other == cl })
	}
	if c.disk != nil && cl.whole { // what a fault has taken, even in this batch, was to go anyway
		c.disk.forgetLosses()
	}
	var hidden keyRanges
	for _, unfinished := range c.ledger.clearings {
		hidden.add(unfinished.rest)
	}
	c.memory.front.hide(hidden)
	return more
}

func (cl *clearing[V]) removeBatch(readsValues bool) (more bool) {
	runs, next, more := cl.nextBatch(readsValues)
	for _, run := range runs {
		cl.tier.Clear(run)
	}
	cl.rest.lo = next
	return more
}

// nextBatch returns the runs of hidden entries that lie between the spared keys,
// and the key at which the batch after it begins, if there is one.
func (cl *clearing[V]) nextBatch(readsValues bool) (runs []keyRange, next string, more bool) {
	run, runIsEmpty := cl.rest, true
	var entries, bytes int64
	for key, l := range cl.tier.List(cl.rest, withoutValue) {
		if l.fault != nil { // clearing all the rest meets it again, and deals with it
			return append(runs, run), "", false
		}
		if cl.spared[key] {
			if !runIsEmpty {
				runs = append(runs, run.below(key))
			}
			run, runIsEmpty = run.above(key), true
			continue
		}
		if entries == clearBatch || readsValues && bytes >= clearBatchBytes {
			run, next, more = run.below(key), key, true
			break
		}
		entries, bytes, runIsEmpty = entries+1, bytes+l.diskBytes, false
	}
	if !runIsEmpty {
		runs = append(runs, run)
	}
	return runs, next, more
}

// spare removes the hidden entry of key, if any, so that a new one can be seen.
func (c *Cache[K, V]) spare(key string) {
	if c.ledger.clearings.hiding(key) == nil {
		return
	}
	c.all.Remove(key, Deleted)
	for _, cl := range c.ledger.clearings {
		if !cl.hides(key) {
			continue
		}
		if cl.spared == nil {
			cl.spared = make(map[string]bool)
		}
		cl.spared[strings.Clone(key)] = true // the key may be borrowed
	}
}
