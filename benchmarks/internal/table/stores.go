package table

import (
	"iter"

	"github.com/tidwall/btree"

	"github.com/fpbtree/fpbtree/index"
)

// A store is one of the two maps. Each method is a whole timed loop, so that
// no interface stands between a loop and the map's own calls.
type store[K, V any] interface {
	Set(entries []entry[K, V])
	// SetAscending takes keys that are greater than all in the map.
	SetAscending(entries []entry[K, V])
	// SetStreams takes an entry of each stream in turn.
	SetStreams(entries []entry[K, V])
	// Slide appends each entry, and removes the least.
	Slide(entries []entry[K, V]) seen[K, V]
	Get(keys []entry[K, V]) seen[K, V]
	Floor(keys []entry[K, V]) seen[K, V]
	First(n int) seen[K, V]
	Scan() seen[K, V]
	Cursor() seen[K, V]
	Remove(keys []entry[K, V]) seen[K, V]
	All() iter.Seq2[K, V]
}

// seen is the entries that a loop was given. Keeping only the last makes the
// map produce them all, and costs less than a call to fold each would.
type seen[K, V any] struct {
	count int
	last  entry[K, V]
}

// add copies an array once more than an assignment does, so the listings do without it.
func (s *seen[K, V]) add(key K, value V) {
	s.count++
	s.last.key, s.last.value = key, value
}

type ours[K, V any] struct{ m *index.Map[K, V] }

func (o ours[K, V]) Set(entries []entry[K, V]) {
	for i := range entries {
		o.m.Set(entries[i].key, entries[i].value)
	}
}

func (o ours[K, V]) SetAscending(entries []entry[K, V]) { o.Set(entries) }
func (o ours[K, V]) SetStreams(entries []entry[K, V])   { o.Set(entries) }
func (o ours[K, V]) All() iter.Seq2[K, V]               { return o.m.All() }

func (o ours[K, V]) Slide(entries []entry[K, V]) (s seen[K, V]) {
	for i := range entries {
		o.m.Set(entries[i].key, entries[i].value)
		if key, value, ok := o.m.PopMin(); ok {
			s.add(key, value)
		}
	}
	return s
}

func (o ours[K, V]) Get(keys []entry[K, V]) (s seen[K, V]) {
	for i := range keys {
		if value, ok := o.m.Get(keys[i].key); ok {
			s.add(keys[i].key, value)
		}
	}
	return s
}

func (o ours[K, V]) Floor(keys []entry[K, V]) (s seen[K, V]) {
	for i := range keys {
		if key, value, ok := o.m.Floor(keys[i].key); ok {
			s.add(key, value)
		}
	}
	return s
}

func (o ours[K, V]) First(n int) (s seen[K, V]) {
	for key, value := range o.m.All() {
		s.count++
		s.last.key = key
		s.last.value = value
		if s.count == n {
			break
		}
	}
	return s
}

func (o ours[K, V]) Scan() (s seen[K, V]) {
	for key, value := range o.m.All() {
		s.count++
		s.last.key = key
		s.last.value = value
	}
	return s
}

func (o ours[K, V]) Cursor() (s seen[K, V]) {
	c := o.m.Cursor()
	for ok := c.First(); ok; ok = c.Next() {
		s.count++
		s.last.key = c.Key()
		s.last.value = c.Value()
	}
	return s
}

func (o ours[K, V]) Remove(keys []entry[K, V]) (s seen[K, V]) {
	for i := range keys {
		if value, ok := o.m.Delete(keys[i].key); ok {
			s.add(keys[i].key, value)
		}
	}
	return s
}

type peer[K, V any] struct {
	tree  *btree.BTreeG[entry[K, V]]
	hints bool
}

func (p peer[K, V]) Set(entries []entry[K, V]) {
	for i := range entries {
		p.tree.Set(entries[i])
	}
}

func (p peer[K, V]) SetAscending(entries []entry[K, V]) {
	if !p.hints {
		p.Set(entries)
		return
	}
	for i := range entries {
		p.tree.Load(entries[i])
	}
}

func (p peer[K, V]) SetStreams(entries []entry[K, V]) {
	if !p.hints {
		p.Set(entries)
		return
	}
	var hints [streams]btree.PathHint
	for i := range entries {
		p.tree.SetHint(entries[i], &hints[i%streams])
	}
}

func (p peer[K, V]) All() iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		p.tree.Scan(func(e entry[K, V]) bool { return yield(e.key, e.value) })
	}
}

func (p peer[K, V]) Slide(entries []entry[K, V]) (s seen[K, V]) {
	for i := range entries {
		if p.hints {
			p.tree.Load(entries[i])
		} else {
			p.tree.Set(entries[i])
		}
		if e, ok := p.tree.PopMin(); ok {
			s.add(e.key, e.value)
		}
	}
	return s
}

func (p peer[K, V]) Get(keys []entry[K, V]) (s seen[K, V]) {
	for i := range keys {
		if e, ok := p.tree.Get(keys[i]); ok {
			s.add(keys[i].key, e.value)
		}
	}
	return s
}

func (p peer[K, V]) Floor(keys []entry[K, V]) (s seen[K, V]) {
	for i := range keys {
		p.tree.Descend(keys[i], func(e entry[K, V]) bool {
			s.add(e.key, e.value)
			return false
		})
	}
	return s
}

func (p peer[K, V]) First(n int) (s seen[K, V]) {
	p.tree.Scan(func(e entry[K, V]) bool {
		s.count++
		s.last.key = e.key
		s.last.value = e.value
		return s.count != n
	})
	return s
}

func (p peer[K, V]) Scan() (s seen[K, V]) {
	p.tree.Scan(func(e entry[K, V]) bool {
		s.count++
		s.last.key = e.key
		s.last.value = e.value
		return true
	})
	return s
}

func (p peer[K, V]) Cursor() (s seen[K, V]) {
	c := p.tree.Iter()
	for ok := c.First(); ok; ok = c.Next() {
		s.count++
		s.last = c.Item()
	}
	c.Release()
	return s
}

func (p peer[K, V]) Remove(keys []entry[K, V]) (s seen[K, V]) {
	for i := range keys {
		if e, ok := p.tree.Delete(keys[i]); ok {
			s.add(keys[i].key, e.value)
		}
	}
	return s
}
