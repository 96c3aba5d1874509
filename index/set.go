package index

import (
	"cmp"
	"iter"

	"github.com/fpbtree/fpbtree/internal/mem"
)

// Set gives k the value v, and returns the value that it replaces, if any. If
// spilling is failing it goes over the budget, by as much again or by 16 MiB if
// that is more, and then panics with ErrSpillFull. See TrySet and SpillErr.
func (m *Map[K, V]) Set(k K, v V) (old V, replaced bool) {
	var value *mem.Value
	e := m.writer()
	if e.WritesWords() {
		e.BeginWriting()
		payload, found := e.PutWord(e.Word(mem.Signed(mem.Cast[mem.Key](&k), mem.Size[K]())))
		value, replaced = (*mem.Value)(payload), found
	} else {
		value, replaced = e.Put(mem.Cast[mem.Key](&k))
	}
	if value == nil {
		replaced = e.Set(mem.Cast[mem.Key](&k), mem.Cast[mem.Value](&v), mem.Cast[mem.Value](&old))
		return old, replaced
	}
	if replaced {
		old = *mem.Cast[V](value)
	}
	*mem.Cast[V](value) = v
	e.EndWriting()
	return old, replaced
}

// TrySet is Set with an error in place of a panic. If spilling is failing it
// refuses, with ErrSpillFull, what does not fit the budget.
func (m *Map[K, V]) TrySet(k K, v V) (old V, replaced bool, err error) {
	replaced, err = m.writer().TrySet(mem.Cast[mem.Key](&k), mem.Cast[mem.Value](&v), mem.Cast[mem.Value](&old))
	if err != nil {
		var zero V
		return zero, false, err
	}
	return old, replaced, nil
}

// SetAll is TrySet on each pair, up to the first error. Ascending keys beyond
// the greatest one are bulk-loaded. seq may call any method of the map, and
// sees the pairs that it has given so far. A map in a file syncs once, at the end.
//
//go:noinline
func (m *Map[K, V]) SetAll(seq iter.Seq2[K, V]) (err error) {
	e := m.writer()
	err = e.SetInBulk(nil, nil) // a closed map fails even an empty sequence
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(e.SyncBulk(), err) }() // even if seq panics
	seq(func(k K, v V) bool {
		if err == nil && e.AppendsWords() {
			e.BeginWriting()
			if t, word := e.Appender(), e.Word(mem.Signed(mem.Cast[mem.Key](&k), mem.Size[K]())); t.Continues(word) {
				*mem.Cast[V](t.AppendWord(word)) = v
				t.CountAppend()
				e.EndWriting()
				return true
			}
			e.EndWriting()
		}
		if err == nil {
			err = e.SetInBulk(mem.Cast[mem.Key](&k), mem.Cast[mem.Value](&v))
		}
		return err == nil
	})
	return err
}

// Update calls f once with k's value, if any, and atomically stores what f
// returns, or removes k if keep is false. f must not change the map. On a
// Concurrent map it must not use the map at all, nor clones that share its budget:
// that deadlocks. If f panics, nothing changes.
func (m *Map[K, V]) Update(k K, f func(old V, found bool) (v V, keep bool)) {
	update(m, "Update", k, f, nil)
}

// TryUpdate is Update with an error in place of a panic. If spilling is failing
// it refuses, with ErrSpillFull, what does not fit the budget; f may have been called by then.
func (m *Map[K, V]) TryUpdate(k K, f func(old V, found bool) (v V, keep bool)) (err error) {
	update(m, "TryUpdate", k, f, &err)
	return err
}

//go:noinline
func update[K, V any](m *Map[K, V], name string, k K, f func(V, bool) (V, bool), err *error) {
	var v V
	m.writer().Update(name, mem.Cast[mem.Key](&k), mem.Cast[mem.Value](&v), func(found bool) (keep bool) {
		v, keep = f(v, found)
		return keep
	}, err)
}
