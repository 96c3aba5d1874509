package index

import (
	"fmt"

	"github.com/fpbtree/fpbtree/index/internal/engine"
	"github.com/fpbtree/fpbtree/internal/mem"
)

// Get returns the value of k, and whether k is present.
func (m *Map[K, V]) Get(k K) (v V, found bool) {
	var (
		e      = m.reader()
		value  *mem.Value
		before engine.WriteCount
		ok     = e.ReadsWords()
	)
	if ok {
		before = e.BeginReading()
		value = e.FindWord(e.Word(mem.Signed(mem.Cast[mem.Key](&k), mem.Size[K]())))
	} else if e.HasShortcuts() {
		before = e.BeginReading()
		value, ok = e.Find(mem.Cast[mem.Key](&k))
	}
	if !ok {
		found = e.GetInOperation("Get", mem.Cast[mem.Key](&k), mem.Cast[mem.Value](&v), nil)
		return v, found
	}
	if value != nil {
		v, found = *mem.Cast[V](value), true
	}
	e.EndReading(before) // which also keeps a budgeted map's memory until now
	return v, found
}

// TryGet is Get with an error in place of a panic.
func (m *Map[K, V]) TryGet(k K) (v V, found bool, err error) {
	found = m.reader().Get("TryGet", mem.Cast[mem.Key](&k), mem.Cast[mem.Value](&v), &err)
	if err != nil {
		var zero V
		return zero, false, err
	}
	return v, found, nil
}

// Contains reports whether k is present.
func (m *Map[K, V]) Contains(k K) bool {
	return m.reader().Get("Contains", mem.Cast[mem.Key](&k), nil, nil)
}

// GetMany looks up all of keys, faster than Get would because their cache misses
// overlap, and returns how many are present. values[i] and found[i] get the
// result for keys[i]; either slice may be nil, but not shorter than keys. On a
// Concurrent map each lookup is atomic, and the whole is not.
func (m *Map[K, V]) GetMany(keys []K, values []V, found []bool) int {
	if values != nil && len(values) < len(keys) || found != nil && len(found) < len(keys) {
		panic(tooLittleRoom(len(keys), len(values), len(found)))
	}
	return m.reader().GetMany((*mem.Key)(mem.First(keys)), len(keys), (*mem.Value)(mem.First(values)), found)
}

//go:noinline
func tooLittleRoom(keys, values, found int) *Error {
	return &Error{Op: "GetMany", Err: fmt.Errorf("%d keys, but room for %d values and %d found flags", keys, values, found)}
}

// Floor returns the entry with the greatest key that is at most k.
func (m *Map[K, V]) Floor(k K) (key K, v V, ok bool) {
	ok = m.reader().Nearest("Floor", mem.Cast[mem.Key](&k), engine.Backward, mem.Cast[mem.Key](&key), mem.Cast[mem.Value](&v))
	return key, v, ok
}

// Ceiling returns the entry with the least key that is at least k.
func (m *Map[K, V]) Ceiling(k K) (key K, v V, ok bool) {
	ok = m.reader().Nearest("Ceiling", mem.Cast[mem.Key](&k), engine.Forward, mem.Cast[mem.Key](&key), mem.Cast[mem.Value](&v))
	return key, v, ok
}

// Rank returns the number of keys less than k, and whether k is present.
func (m *Map[K, V]) Rank(k K) (n int, found bool) {
	return m.reader().Rank(mem.Cast[mem.Key](&k))
}
