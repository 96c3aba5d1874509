package tree

import (
	"github.com/fpbtree/fpbtree/internal/bytewalk"
	"github.com/fpbtree/fpbtree/node"
)

// These are to slotted keys what word.go is to words: the commonest writes to a
// tree without a budget, with the fewest calls. They need Inline values.

// CanWalkTo reports whether package bytewalk can seek a key, as PutBytes and DeleteBytes need.
func (t *Tree) CanWalkTo(key []byte) bool {
	return t.height > 0 && t.walksBytes && len(key) <= t.inlineBytes && bytewalk.CanSeek(key)
}

// PutBytes is Put of a key that CanWalkTo accepts.
func (t *Tree) PutBytes(key []byte) (payload *byte, found bool) {
	if t.tail.most != 0 { // keys have been ascending, so this one may need no search
		e, found := t.Put(node.Key{Bytes: key}, Full)
		return e.Payload, found
	}
	var p Path
	if payload, _ = t.walkBytes(t.hotByteLevels(), &p, key); payload != nil {
		return t.Overwrite(&p).Payload, true
	}
	return t.insertFound(&p, node.Key{Bytes: key}, Full).Payload, false
}

// DeleteBytes removes a key, if it is present, and copies its payload to old.
func (t *Tree) DeleteBytes(key []byte, old *byte) (found bool) {
	var p Path
	payload, _ := t.walkBytes(t.hotByteLevels(), &p, key)
	if payload == nil {
		return false
	}
	t.spec.ValueType.Copy(old, payload)
	t.Delete(&p)
	return true
}
