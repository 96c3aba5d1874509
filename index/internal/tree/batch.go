package tree

import (
	"github.com/fpbtree/fpbtree/node"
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
