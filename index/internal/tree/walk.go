package tree

import (
	"github.com/fpbtree/fpbtree/index/internal/raw"
	"github.com/fpbtree/fpbtree/node"
	"github.com/fpbtree/fpbtree/simd"
	"github.com/fpbtree/fpbtree/spill"
)

// Searches among words are handed to a simd.Walk where the processor has one.
// It reads the types child and step, and follows references unchecked.

// reaches is how many entries past its slot a search will touch in the leaf.
var reaches = [...]int{toLookUp: 0, toScan: 8, toWrite: 1 << 15}

func (t *Tree) canWalk() bool { return t.height > 0 && t.walkable && t.Table.RoutingIsHot() }

func (t *Tree) startWalk(w *simd.Walk, word int64) {
	w.Key, w.Low, w.High, w.Ref = word, t.knots.Low, t.knots.High, *raw.Cast[uint64](&t.root)
	w.Level, w.Groups = &t.levels[uint(t.height-1)%maxHeight], t.Table.Directory()
}

// FindHot is Find in a tree of words with no cold group, and returns only the payload.
func (t *Tree) FindHot(word int64) *byte {
	if t.height == 0 || !t.walkable {
		return t.Find(node.Key{Word: word}).Payload
	}
	var w simd.Walk
	t.startWalk(&w, word)
	if t.spec.Keys == node.Word32 {
		return w.Run32()
	}
	return w.Run64()
}

func (t *Tree) walk(p *Path, word int64, why purpose) Entry {
	var w simd.Walk
	t.startWalk(&w, word)
	w.Reach = reaches[why]
	if p != nil {
		w.Step = raw.Cast[byte](&p[uint(t.height-1)%maxHeight])
	} else if t.Table.HasCold() {
		w.Reach = 1 // which brings the leaf's trailer too
	}
	return t.finishWalk(&w)
}

func (t *Tree) run(w *simd.Walk) *byte {
	if t.spec.Keys == node.Word32 {
		return w.Run32()
	}
	return w.Run64()
}

// finishWalk runs a walk to the end. The hot parent's count has kept it inside
// the leaf, so a cold one can be checked afterwards.
func (t *Tree) finishWalk(w *simd.Walk) Entry {
	payload := t.run(w)
	leaf := raw.Cast[child](&w.Ref)
	if t.Table.HasCold() {
		expectSound(t.node(*leaf), *leaf, t.layout(0))
	}
	return Entry{payload, leaf.group}
}

// walkBatch is FindBatch by walks, which pause above each of the two lowest levels.
func (t *Tree) walkBatch(keys []node.Key, found []Entry) {
	var all [BatchKeys]simd.Walk
	walks := all[:len(keys)]
	for i := range walks {
		t.startWalk(&walks[i], keys[i].Word)
	}
	for level := min(t.height-2, 1); level >= 0; level-- {
		for i := range walks {
			walks[i].Pause = &t.levels[level]
			t.run(&walks[i])
		}
	}
	t.adviseBatch(len(walks), func(i int) spill.Group { return raw.Cast[child](&walks[i].Ref).group })
	for i := range walks {
		walks[i].Pause = nil
		found[i] = t.finishWalk(&walks[i])
	}
}
