package index

import (
	"github.com/fpbtree/fpbtree/index/internal/tree"
	"github.com/fpbtree/fpbtree/node"
)

// Delete removes k, and returns its value if it was present.
func (m *Map[K, V]) Delete(k K) (old V, deleted bool) {
	if m.route == direct {
		return m.remove(nil, node.Key{Word: m.schema.keys.word(k)})
	}
	op := operation{name: "Delete"}
	defer m.end(&op, nil)
	m.write(&op)
	return m.remove(&op, m.schema.keys.encode(&op, &k))
}

func (m *Map[K, V]) remove(op *operation, key node.Key) (old V, deleted bool) {
	var p tree.Path
	e := m.core.SeekToWrite(&p, key)
	if e.Payload == nil {
		return old, false
	}
	if m.core.Table.HasCold() {
		e = m.core.Overwrite(&p)
	}
	old = m.verifiedValue(op, e)
	m.core.Delete(&p)
	return old, true
}

// PopMin removes and returns the entry with the least key.
func (m *Map[K, V]) PopMin() (K, V, bool) { return m.pop("PopMin", tree.Forward) }

// PopMax removes and returns the entry with the greatest key.
func (m *Map[K, V]) PopMax() (K, V, bool) { return m.pop("PopMax", tree.Backward) }

func (m *Map[K, V]) pop(name string, d tree.Direction) (k K, v V, ok bool) {
	op := operation{name: name}
	defer m.end(&op, nil)
	m.write(&op)
	if m.core.Len() == 0 {
		return k, v, false
	}
	var p tree.Path
	k, v, ok = m.firstOf(&op, m.core.OwnFirst(&p, d))
	m.core.Delete(&p)
	return k, v, ok
}
