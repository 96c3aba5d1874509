package tree

import (
	"math/rand/v2"
	"sync/atomic"

	"github.com/fpbtree/fpbtree/node"
	"github.com/fpbtree/fpbtree/spill"
)

// BatchKeys is how many lookups FindBatch overlaps.
const BatchKeys = 32

// FindBatch looks up at most BatchKeys keys, a level at a time. Each key's next
// node is requested while the other keys are searched, so their misses overlap.
func (t *Tree) FindBatch(keys []node.Key, found []Entry) {
	if t.canWalk() && len(keys) > 0 {
		t.walkBatch(keys, found)
		return
	}
	clear(found)
	var all [BatchKeys]descent
	descents := all[:len(keys)]
	for i := range descents {
		descents[i].at, descents[i].knots = t.root, t.knots
	}
	for level := t.height - 1; level >= 0; level-- {
		if level < 2 {
			t.adviseBatch(len(descents), func(i int) spill.Group { return descents[i].at.Group() })
		}
		below := t.layout(max(level-1, 0))
		for i := range descents {
			d := &descents[i]
			_, found[i] = t.search(d, level, keys[i])
			if level > 0 {
				below.PrefetchSearch(t.locate(d.at), d.at.Hint(), keys[i].Word, d.knots)
			}
		}
	}
}

// adviseBatch asks the OS for the cold groups that a batch is about to read.
// Asking costs more than a lookup in the page cache, so two samples decide.
func (t *Tree) adviseBatch(keys int, group func(i int) spill.Group) {
	if !t.Table.HasCold() || t.spec.NoPrefetch || !t.cachedBatches.wantsSample() {
		return
	}
	samples, needsDisk := 0, false
	for i := 0; i < keys && samples < 2 && !needsDisk; i++ {
		if g := group(i); t.Table.IsCold(g) {
			samples, needsDisk = samples+1, t.Table.NeedsDisk(g)
		}
	}
	if samples > 0 {
		t.cachedBatches.note(needsDisk)
	}
	if needsDisk {
		for i := range keys {
			t.Table.Advise(group(i))
		}
	}
}

// cacheSampler counts the sampled batches in a row that were in the page cache.
// After trustAfter of them, only one batch in sampleEvery is sampled.
type cacheSampler struct{ batches atomic.Uint32 }

const trustAfter, sampleEvery = 16, 8

// wantsSample chooses at random, because a tree and its companions ask in turn, and
// every eighth turn could always be the same one's.
func (s *cacheSampler) wantsSample() bool {
	return s.batches.Load() < trustAfter || rand.N(sampleEvery) == 0
}

// note writes only on a change, so that readers on other processors are not slowed.
func (s *cacheSampler) note(needsDisk bool) {
	if batches := s.batches.Load(); needsDisk && batches > 0 {
		s.batches.Store(0)
	} else if !needsDisk && batches < trustAfter {
		s.batches.Add(1)
	}
}
