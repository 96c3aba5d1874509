package index

import (
	"github.com/fpbtree/fpbtree/index/internal/engine"
	"github.com/fpbtree/fpbtree/internal/mem"
)

// Delete removes k, and returns its value if it was present.
func (m *Map[K, V]) Delete(k K) (old V, deleted bool) {
	if e := m.writer(); e.WritesWords() {
		e.BeginWriting()
		deleted = e.DeleteWord(e.Word(mem.Signed(mem.Cast[byte](&k), mem.Size[K]())), mem.Cast[byte](&old))
		e.EndWriting()
	} else {
		deleted = e.Delete(mem.Cast[byte](&k), mem.Cast[byte](&old))
	}
	return old, deleted
}

// PopMin removes and returns the entry with the least key.
func (m *Map[K, V]) PopMin() (k K, v V, ok bool) {
	ok = m.writer().Pop("PopMin", engine.Forward, mem.Cast[byte](&k), mem.Cast[byte](&v))
	return k, v, ok
}

// PopMax removes and returns the entry with the greatest key.
func (m *Map[K, V]) PopMax() (k K, v V, ok bool) {
	ok = m.writer().Pop("PopMax", engine.Backward, mem.Cast[byte](&k), mem.Cast[byte](&v))
	return k, v, ok
}
