package index

import (
	"iter"
	"math/rand/v2"
	"reflect"
	"slices"

	"github.com/stretchr/testify/require"
)

// domain makes the keys and values of a model test from numbers.
type domain[K, V any] struct {
	key     func(n uint32) K
	compare func(a, b K) int
	value   func(n uint32) V
	// byComparator means that the map is given compare, and not left to order the keys itself.
	byComparator bool
}

type pair[K, V any] struct {
	key   K
	value V
}

// modelled is a map beside a sorted slice that it must equal.
type modelled[K, V any] struct {
	domain[K, V]
	t     require.TestingT
	m     *Map[K, V]
	model []pair[K, V]
}

func (d *modelled[K, V]) rank(k K) (int, bool) {
	return slices.BinarySearchFunc(d.model, k, func(p pair[K, V], k K) int { return d.compare(p.key, k) })
}

func (d *modelled[K, V]) rankAfter(k K) int {
	i, found := d.rank(k)
	if found {
		i++
	}
	return i
}

func (d *modelled[K, V]) modelSet(k K, v V) {
	if i, found := d.rank(k); found {
		d.model[i].value = v
	} else {
		d.model = slices.Insert(d.model, i, pair[K, V]{k, v})
	}
}

// The checks below compare first and ask testify only to report, for speed.

func (d *modelled[K, V]) expectValue(i int, present bool, v V, ok bool) {
	var want V
	if present {
		want = d.model[i].value
	}
	if ok != present || !reflect.DeepEqual(want, v) {
		require.Equal(d.t, present, ok, "presence at rank %d", i)
		require.Equal(d.t, want, v, "value at rank %d", i)
	}
}

// expectEntry returns a check that its arguments are entry i, if i is in [from, to).
func (d *modelled[K, V]) expectEntry(i, from, to int) func(K, V, bool) {
	return func(k K, v V, ok bool) {
		d.expectValue(i, from <= i && i < to, v, ok)
		if ok && d.compare(d.model[i].key, k) != 0 {
			require.Fail(d.t, "wrong key", "rank %d: want %v, got %v", i, d.model[i].key, k)
		}
	}
}

func (d *modelled[K, V]) expectWalk(seq iter.Seq2[K, V], from, to, step int) {
	i, seen := from, 0
	if step < 0 {
		i = to - 1
	}
	for k, v := range seq {
		d.expectEntry(i, from, to)(k, v, true)
		i, seen = i+step, seen+1
	}
	require.Equal(d.t, to-from, seen)
}

func (d *modelled[K, V]) verify() {
	require.NoError(d.t, d.m.Check())
	require.Equal(d.t, len(d.model), d.m.Len())
	d.expectWalk(d.m.All(), 0, len(d.model), 1)
}

func (d *modelled[K, V]) set(k K, v V) {
	i, found := d.rank(k)
	old, replaced := d.m.Set(k, v)
	d.expectValue(i, found, old, replaced)
	d.modelSet(k, v)
}

func (d *modelled[K, V]) delete(k K) {
	i, found := d.rank(k)
	old, deleted := d.m.Delete(k)
	d.expectValue(i, found, old, deleted)
	if found {
		d.model = slices.Delete(d.model, i, i+1)
	}
}

// anyKey returns a stored key about half of the time.
func (d *modelled[K, V]) anyKey(r *rand.Rand) K {
	if len(d.model) > 0 && r.IntN(2) == 0 {
		return d.model[r.IntN(len(d.model))].key
	}
	return d.key(r.Uint32N(keySpace))
}

// anySpan returns a span and the ranks that it covers.
func (d *modelled[K, V]) anySpan(r *rand.Rand) (s Span[K, V], from, to int) {
	s, to = d.m.whole(), len(d.model)
	if r.IntN(4) == 0 {
		lo, hi := d.anyKey(r), d.anyKey(r)
		s = d.m.Range(lo, hi)
		from, _ = d.rank(lo)
		to, _ = d.rank(hi)
	}
	for range r.IntN(4) {
		k := d.anyKey(r)
		before, _ := d.rank(k)
		switch r.IntN(4) {
		case 0:
			s, from = s.From(k), max(from, before)
		case 1:
			s, from = s.Above(k), max(from, d.rankAfter(k))
		case 2:
			s, to = s.To(k), min(to, d.rankAfter(k))
		default:
			s, to = s.Below(k), min(to, before)
		}
	}
	return s, from, max(from, to)
}
