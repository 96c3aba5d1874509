package tree

import (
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
			t.adviseBatch(len(descents), func(i int) spill.Group { return descents[i].at.group })
		}
		below := t.layout(max(level-1, 0))
		for i := range descents {
			d := &descents[i]
			_, found[i] = t.search(d, level, keys[i])
			if level > 0 {
				below.PrefetchSearch(t.locate(d.at, below), d.at.hint, keys[i].Word, d.knots)
			}
		}
	}
}

// After trustAfter batches in a row that needed no disk, only one in sampleEvery is sampled.
const trustAfter, sampleEvery = 16, 8

// adviseBatch asks the OS for the cold groups that a batch is about to read.
// Asking costs more than a lookup in the page cache, so two samples decide.
func (t *Tree) adviseBatch(keys int, group func(i int) spill.Group) {
	if !t.Table.HasCold() || t.spec.NoPrefetch {
		return
	}
	if run := t.batchesSinceDisk.Add(1); run > trustAfter && run%sampleEvery != 0 {
		return
	}
	samples, needsDisk := 0, false
	for i := 0; i < keys && samples < 2 && !needsDisk; i++ {
		if g := group(i); t.Table.IsCold(g) {
			samples, needsDisk = samples+1, t.Table.NeedsDisk(g)
		}
	}
	if needsDisk {
		t.batchesSinceDisk.Store(0)
		for i := range keys {
			t.Table.Advise(group(i))
		}
	}
}
