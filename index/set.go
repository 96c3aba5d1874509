package index

import (
	"errors"
	"iter"
	"runtime"

	"github.com/fpbtree/fpbtree/index/internal/raw"
	"github.com/fpbtree/fpbtree/index/internal/tree"
	"github.com/fpbtree/fpbtree/node"
	"github.com/fpbtree/fpbtree/spill"
)

// Set gives k the value v, and returns the value that it replaces, if any. If
// spilling is failing it goes over the budget; see TrySet and SpillErr.
func (m *Map[K, V]) Set(k K, v V) (old V, replaced bool) {
	if m.route == direct {
		return m.put(nil, node.Key{Word: m.schema.keys.word(k)}, v, nil, false)
	}
	op := operation{name: "Set"}
	defer m.end(&op, nil)
	m.write(&op)
	return m.set(&op, k, v, false)
}

// TrySet is Set with an error in place of a panic. If spilling is failing it
// refuses, with ErrSpillFull, what does not fit the budget.
func (m *Map[K, V]) TrySet(k K, v V) (old V, replaced bool, err error) {
	op := operation{name: "TrySet"}
	defer m.end(&op, &err)
	m.writeWithinBudget(&op)
	old, replaced = m.set(&op, k, v, false)
	return old, replaced, nil
}

// SetAll is TrySet on each pair, up to the first error. Ascending keys beyond
// the greatest one are bulk-loaded. seq may call any method of the map, and
// sees the pairs that it has given so far.
func (m *Map[K, V]) SetAll(seq iter.Seq2[K, V]) error {
	l := loader[K, V]{m: m}
	if l.load(nil, nil); l.err != nil { // a closed map fails even an empty sequence
		return l.err
	}
	t, keys := &m.core.Tree, &m.schema.keys
	seq(func(k K, v V) bool {
		if m.route >= directIfHot && l.err == nil {
			if word := keys.word(k); t.Continues(word) {
				*raw.Cast[V](t.AppendWord(word)) = v
				t.CountAppend()
				return true
			}
		}
		return l.add(k, v)
	})
	runtime.KeepAlive(m)
	return l.err
}

// loader is a SetAll in progress.
type loader[K, V any] struct {
	m   *Map[K, V]
	err error
}

// add is not inlined, so that the loop over appended words keeps its pair in registers.
//
//go:noinline
func (l *loader[K, V]) add(k K, v V) bool {
	if l.err == nil {
		l.load(&k, &v)
	}
	return l.err == nil
}

func (l *loader[K, V]) load(k *K, v *V) {
	op := operation{name: "SetAll"}
	defer l.m.end(&op, &l.err)
	l.m.writeWithinBudget(&op)
	if k != nil {
		l.m.set(&op, *k, *v, true)
	}
}

func (m *Map[K, V]) set(op *operation, k K, v V, loading bool) (old V, replaced bool) {
	key := m.schema.keys.encode(op, &k)
	checkKeySize(key)
	if m.schema.values.kind != tree.Encoded {
		return m.put(op, key, v, nil, loading)
	}
	cell := m.schema.values.newCell(op, &m.core.Tree, v)
	defer m.core.FreeCell(&cell) // the new value if put fails, and else the old one
	return m.put(op, key, v, &cell, loading)
}

// put stores a value that is ready. When loading, the old one is not read.
func (m *Map[K, V]) put(op *operation, key node.Key, v V, cell *tree.Cell, loading bool) (old V, replaced bool) {
	t, limit := &m.core.Tree, m.schema.setLimit
	if loading {
		limit = m.schema.loadLimit
	}
	e := t.Append(key, limit)
	if e.Payload == nil {
		var p tree.Path
		if replaced = t.SeekToWrite(&p, key).Payload != nil; !replaced {
			e = t.Insert(&p, key, limit)
		} else if e = t.Overwrite(&p); !loading {
			old = m.verifiedValue(op, e)
		}
	}
	m.schema.values.store(t, e, !replaced, v, cell)
	return old, replaced
}

// verifiedValue returns the value of an entry in a hot leaf, for a write to act on.
func (m *Map[K, V]) verifiedValue(op *operation, e tree.Entry) V {
	if m.schema.values.kind == tree.Inline {
		return *raw.Cast[V](e.Payload)
	}
	m.core.VerifyValue(e)
	return m.schema.values.load(op, &m.core.Tree, e)
}

var errUpdateUsedMap = errors.New("the callback changed the map")

// Update calls f once with k's value, if any, and atomically stores what f
// returns, or removes k if keep is false. f must not use the map or its clones.
// If f panics, nothing changes.
func (m *Map[K, V]) Update(k K, f func(old V, found bool) (v V, keep bool)) {
	op := operation{name: "Update"}
	defer m.end(&op, nil)
	m.write(&op)
	t, key := &m.core.Tree, m.schema.keys.encode(&op, &k)
	if m.schema.keys.form == sliceKey { // f could change the caller's bytes
		b := op.buffer()
		key.Bytes = b.keep(append(b.free(), key.Bytes...))
	}
	var (
		p   tree.Path
		old V
	)
	found := t.SeekToWrite(&p, key).Payload != nil
	if found {
		old = m.verifiedValue(&op, t.Overwrite(&p))
	}
	version := t.Version()
	v, keep := f(old, found)
	if t.Version() != version {
		spill.Fail(errUpdateUsedMap)
	}
	if !keep {
		if found {
			t.Delete(&p)
		}
		return
	}
	checkKeySize(key)
	var cell tree.Cell
	if m.schema.values.kind == tree.Encoded {
		cell = m.schema.values.newCell(&op, t, v)
		defer t.FreeCell(&cell)
	}
	var e tree.Entry
	if found {
		e = t.Overwrite(&p)
	} else {
		e = t.Insert(&p, key, m.schema.setLimit)
	}
	m.schema.values.store(t, e, !found, v, &cell)
}
