package index

import (
	"fmt"
	"runtime"

	"github.com/fpbtree/fpbtree/index/internal/raw"
	"github.com/fpbtree/fpbtree/index/internal/tree"
	"github.com/fpbtree/fpbtree/node"
)

// Get returns the value of k, and whether k is present.
func (m *Map[K, V]) Get(k K) (v V, found bool) {
	if m.readsDirectly() {
		if payload := m.core.FindHot(m.schema.keys.word(k)); payload != nil {
			v, found = *raw.Cast[V](payload), true
		}
		runtime.KeepAlive(m)
		return v, found
	}
	if m.route == viaLock {
		word := m.schema.keys.word(k)
		stripe := m.core.lock.RLock()
		if payload := m.core.FindHot(word); payload != nil {
			v, found = *raw.Cast[V](payload), true
		}
		closed := m.core.closed
		if stripe.RUnlock(); !closed {
			return v, found
		}
	}
	return m.get("Get", k, true, nil)
}

// TryGet is Get with an error in place of a panic.
func (m *Map[K, V]) TryGet(k K) (v V, found bool, err error) {
	v, found = m.get("TryGet", k, true, &err)
	return v, found, err
}

// Contains reports whether k is present.
func (m *Map[K, V]) Contains(k K) bool {
	if m.readsDirectly() {
		found := m.core.FindHot(m.schema.keys.word(k)) != nil
		runtime.KeepAlive(m)
		return found
	}
	_, found := m.get("Contains", k, false, nil)
	return found
}

func (m *Map[K, V]) get(name string, k K, wantValue bool, err *error) (v V, found bool) {
	op := operation{name: name}
	defer m.end(&op, err)
	m = m.read(&op)
	e := m.core.Find(m.schema.keys.encode(&op, &k))
	if e.Payload != nil && wantValue {
		v = m.schema.values.load(&op, &m.core.Tree, e)
	}
	return v, e.Payload != nil
}

// GetMany looks up all of keys, faster than Get would because their cache misses
// overlap, and returns how many are present. values[i] and found[i] get the
// result for keys[i]; either slice may be nil, but not shorter than keys. On a
// Concurrent map each lookup is atomic, and the whole is not.
func (m *Map[K, V]) GetMany(keys []K, values []V, found []bool) int {
	if values != nil && len(values) < len(keys) || found != nil && len(found) < len(keys) {
		panic(&Error{"GetMany", fmt.Errorf("%d keys, but room for %d values and %d found flags", len(keys), len(values), len(found))})
	}
	present := m.getBatch(keys, values, found, 0)
	for from := tree.BatchKeys; from < len(keys); from += tree.BatchKeys {
		present += m.getBatch(keys, values, found, from)
	}
	return present
}

func (m *Map[K, V]) getBatch(keys []K, values []V, found []bool, from int) (present int) {
	op := operation{name: "GetMany"}
	defer m.end(&op, nil)
	m = m.read(&op)
	var (
		encoded [tree.BatchKeys]node.Key
		entries [tree.BatchKeys]tree.Entry
	)
	n := min(len(keys)-from, tree.BatchKeys)
	for i := range n {
		if coder := &m.schema.keys; coder.kind == node.Slotted {
			encoded[i] = coder.encode(&op, &keys[from+i])
		} else {
			encoded[i].Word = coder.word(keys[from+i]) // which saves a call
		}
	}
	m.core.FindBatch(encoded[:n], entries[:n])
	for i, e := range entries[:n] {
		var v V
		if e.Payload != nil {
			if present++; values != nil {
				v = m.schema.values.load(&op, &m.core.Tree, e)
			}
		}
		if values != nil {
			values[from+i] = v
		}
		if found != nil {
			found[from+i] = e.Payload != nil
		}
	}
	return present
}

// Floor returns the entry with the greatest key that is at most k.
func (m *Map[K, V]) Floor(k K) (K, V, bool) { return m.nearest("Floor", k, tree.Backward) }

// Ceiling returns the entry with the least key that is at least k.
func (m *Map[K, V]) Ceiling(k K) (K, V, bool) { return m.nearest("Ceiling", k, tree.Forward) }

func (m *Map[K, V]) nearest(name string, k K, d tree.Direction) (K, V, bool) {
	op := operation{name: name}
	defer m.end(&op, nil)
	m = m.read(&op)
	from := tree.Gap{Key: m.schema.keys.encode(&op, &k), After: d == tree.Backward, Set: true}
	return m.firstBetween(&op, &from, &tree.Gap{}, d)
}

// firstBetween returns the first entry of a walk from one gap to another.
func (m *Map[K, V]) firstBetween(op *operation, from, end *tree.Gap, d tree.Direction) (K, V, bool) {
	var scan tree.Scan
	m.core.Start(&scan, from, d)
	return m.firstOf(op, m.core.Next(&scan, end, 1))
}

// firstOf returns the entry of a slice of one or none.
func (m *Map[K, V]) firstOf(op *operation, s tree.Slice) (k K, v V, ok bool) {
	if s.Len() == 0 {
		return k, v, false
	}
	return m.schema.keys.first(op, &s), m.schema.values.load(op, &m.core.Tree, s.Entry(0)), true
}

// Rank returns the number of keys less than k, and whether k is present.
func (m *Map[K, V]) Rank(k K) (n int, found bool) {
	op := operation{name: "Rank"}
	defer m.end(&op, nil)
	m = m.read(&op)
	var p tree.Path
	e := m.core.Seek(&p, m.schema.keys.encode(&op, &k))
	return m.core.Rank(&p), e.Payload != nil
}
