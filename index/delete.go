package index

import (
	"github.com/fpbtree/fpbtree/index/internal/engine"
	"github.com/fpbtree/fpbtree/index/internal/tree"
	"github.com/fpbtree/fpbtree/internal/mem"
)

// Delete removes k, and returns its value if it was present.
func (m *Map[K, V]) Delete(k K) (old V, deleted bool) {
	var found tree.Found
	e := m.writer()
	shortcut := e.WritesWords()
	if shortcut {
		e.BeginWriting()
		found = e.SeekWord(e.Word(mem.Signed(mem.Cast[mem.Key](&k), mem.Size[K]())))
	} else {
		found, shortcut = e.SeekKey(mem.Cast[mem.Key](&k))
	}
	if !shortcut {
		deleted = e.Delete(mem.Cast[mem.Key](&k), mem.Cast[mem.Value](&old))
		return old, deleted
	}
	if found.Payload != nil {
		old, deleted = *mem.Cast[V](found.Payload), true
		e.Remove(found)
	}
	e.EndWriting()
	return old, deleted
}

// PopMin removes and returns the entry with the least key.
func (m *Map[K, V]) PopMin() (k K, v V, ok bool) {
	ok = m.writer().Pop("PopMin", engine.Forward, mem.Cast[mem.Key](&k), mem.Cast[mem.Value](&v))
	return k, v, ok
}

// PopMax removes and returns the entry with the greatest key.
func (m *Map[K, V]) PopMax() (k K, v V, ok bool) {
	ok = m.writer().Pop("PopMax", engine.Backward, mem.Cast[mem.Key](&k), mem.Cast[mem.Value](&v))
	return k, v, ok
}
