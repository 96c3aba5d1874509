package tree

import (
	"github.com/fpbtree/fpbtree/node"
)

// Searches among words are handed to a node.Walk where the processor has one.
// It follows references unchecked.

// reaches is how many entries past its slot a search will touch in the leaf.
var reaches = [...]int{toLookUp: 0, toScan: 16, toWrite: 1 << 15}

// reach returns how many of those to prefetch: none in a tree that is likely to be in the cache.
func (t *Tree) reach(why purpose) int {
	if t.entries < cachedEntries {
		return 0
	}
	return reaches[why]
}

func (t *Tree) canWalk() bool { return t.height > 0 && t.walkable && t.Table.RoutingIsHot() }

func (t *Tree) startWalk(w *node.Walk, word int64) {
	w.Key, w.Low, w.High, w.At = word, t.knots.Low, t.knots.High, t.root
	w.Level = &t.levels[uint(t.height-1)%maxHeight]
}

// FindHot is Find in a tree of words with no cold group, and returns only the payload.
func (t *Tree) FindHot(word int64) *node.Payload {
	if t.height == 0 || !t.walkable {
		if t.lone {
			_, payload := t.findLone(word)
			return payload
		}
		return t.Find(node.Key{Word: word}).Payload
	}
	var w node.Walk
	t.startWalk(&w, word)
	// This is t.walk with nothing to spare: every instruction saved lets the next lookup start sooner.
	if r := (node.Route{Groups: t.Table.Directory()}); t.spec.Keys == node.Word32 {
		r.Walk32(&w, 1)
	} else {
		r.Walk64(&w, 1)
	}
	return w.Payload
}

// walkToWrite is walk along writePath in a tree without a budget, and returns only the payload.
func (t *Tree) walkToWrite(word int64) *node.Payload {
	var w node.Walk
	t.startWalk(&w, word)
	r := node.Route{Groups: t.Table.Directory(), Step: &t.writePath[uint(t.height-1)%maxHeight], Reach: t.reach(toWrite)}
	if t.spec.Keys == node.Word32 {
		r.Walk32(&w, 1)
	} else {
		r.Walk64(&w, 1)
	}
	return w.Payload
}

func (t *Tree) walk(p *Path, word int64, why purpose) Entry {
	var w node.Walk
	t.startWalk(&w, word)
	r := node.Route{Groups: t.Table.Directory(), Reach: t.reach(why)}
	if p != nil {
		r.Step = &p[uint(t.height-1)%maxHeight]
	}
	if t.Table.HasCold() {
		r.Fetch = &t.levels[0] // the walk stops above the leaf
		t.continueWalks(&r, &w, 1)
		if why != toWrite || t.Table.IsCold(w.At.Group()) {
			return t.searchLeafOf(&w, p)
		}
		r.Fetch, r.Step = nil, &p[0]
	}
	if t.spec.Keys == node.Word32 { // as continueWalks would, with a call less
		r.Walk32(&w, 1)
	} else {
		r.Walk64(&w, 1)
	}
	return Entry{Payload: w.Payload}
}

func (t *Tree) continueWalks(r *node.Route, walks *node.Walk, count int) {
	if t.spec.Keys == node.Word32 {
		r.Walk32(walks, count)
	} else {
		r.Walk64(walks, count)
	}
}

// walkBatch is FindBatch by walks, which pause before each read that is likely
// to miss. Each stage is short, so that the misses of many keys are in flight.
func (t *Tree) walkBatch(keys []node.Key, found []Entry) {
	var all [BatchKeys]node.Walk
	walks := all[:len(keys)]
	for i := range walks {
		t.startWalk(&walks[i], keys[i].Word)
	}
	stage := func(locate, fetch *node.Level) {
		t.continueWalks(&node.Route{Groups: t.Table.Directory(), Locate: locate, Fetch: fetch, KeysOnly: &t.levels[0]}, &all[0], len(walks))
	}
	if t.height > 2 {
		stage(nil, &t.levels[1])
		stage(&t.levels[0], nil)
	}
	stage(nil, &t.levels[0])
	if t.Table.HasCold() {
		t.searchLeavesOf(walks, found)
		return
	}
	stage(nil, nil)
	for i := range walks {
		found[i] = Entry{Payload: walks[i].Payload}
	}
}

// searchLeafOf finishes a walk that has stopped above a leaf, which may be cold.
func (t *Tree) searchLeafOf(w *node.Walk, p *Path) Entry {
	l, s := &t.layouts[0], t.leafOf(w)
	s.found(t.Geometry, 0, l.SearchWord(s.node, s.at.Hint(), w.Key, node.Knots{Low: w.Low, High: w.High}), w.Key)
	t.prove(&s, 0, w.Key, 0)
	if p != nil {
		p[0] = node.Step{Child: s.at, Slot: s.slot}
	}
	return s.entry(l)
}

// searchLeavesOf is searchLeafOf in stages, each of which asks for what the next will read.
func (t *Tree) searchLeavesOf(walks []node.Walk, found []Entry) {
	var all [BatchKeys]wordSearch
	l, searches := &t.layouts[0], all[:len(walks)]
	for i := range searches {
		searches[i] = t.leafOf(&walks[i])
	}
	for i := range searches {
		s, w := &searches[i], &walks[i]
		s.found(t.Geometry, 0, l.SearchWord(s.node, s.at.Hint(), w.Key, node.Knots{Low: w.Low, High: w.High}), w.Key)
		if !t.spec.NoPrefetch {
			t.divisions[0].Prefetch(l.Words(s.node), s.blocks)
		}
	}
	for i := range searches {
		t.prove(&searches[i], 0, walks[i].Key, 0)
		found[i] = searches[i].entry(l)
	}
}

// leafOf begins the search of the leaf that a walk has reached.
func (t *Tree) leafOf(w *node.Walk) wordSearch {
	leaf := w.At
	n := t.groupNode(leaf)
	if !t.spec.NoPrefetch && t.Table.IsCold(leaf.Group()) { // which also fetches the stamp early
		t.divisions[0].PrefetchSums(t.layouts[0].Words(n))
	}
	return wordSearch{at: leaf, node: n}
}
