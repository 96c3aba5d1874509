package tree

import (
	"github.com/fpbtree/fpbtree/index/internal/raw"
	"github.com/fpbtree/fpbtree/node"
)

// tail remembers the way to the last leaf, so that ascending keys are loaded
// without a descent. It is valid until any other write, or any spill.
type tail struct {
	version, spills uint64
	leaf            node.Node
	link            *child
	counts          []*int64
}

func (t *Tree) holdTail(p *Path) {
	if t.tail == nil {
		t.tail = new(tail)
	}
	counts := t.tail.counts[:0]
	for level := 1; level < t.height-1; level++ {
		counts = append(counts, &raw.Cast[branch](t.link(p, level)).entries)
	}
	*t.tail = tail{t.version, t.Table.Spills(), t.node(p[0].child), t.link(p, 0), counts}
}

func (t *Tree) holdsTail() bool {
	return t.tail != nil && t.tail.version == t.version && t.tail.spills == t.Table.Spills()
}

// Append is a quicker SeekToWrite and Insert for a key that continues an
// ascending run, and cannot fail. It returns no entry where it does not apply.
func (t *Tree) Append(key node.Key, limit int) Entry {
	if !t.holdsTail() {
		return Entry{}
	}
	e := Entry{group: t.tail.link.group}
	if l := t.layout(0); !t.slotted() {
		e.Payload = t.AppendWord(key.Word, limit)
	} else if !t.isLong(key.Bytes) && l.Follows(t.tail.leaf, key.Bytes) {
		if e.Payload = l.Insert(t.tail.leaf, t.tail.link.hint.Len(), key, limit); e.Payload != nil {
			t.countAppend()
		}
	}
	return e
}

// AppendWord is Append in a tree of words, and returns only the payload.
func (t *Tree) AppendWord(word int64, limit int) *byte {
	if word <= t.knots.High || !t.holdsTail() {
		return nil
	}
	payload := t.layouts[0].AppendWord(t.tail.leaf, word, limit)
	if payload != nil {
		t.knots.High = word
		t.countAppend()
	}
	return payload
}

func (t *Tree) countAppend() {
	tail := t.tail
	tail.link.hint++
	for _, entries := range tail.counts {
		*entries++
	}
	t.entries++
	t.changed()
	tail.version++
}
