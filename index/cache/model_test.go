package cache

import (
	"context"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// machine runs a cache beside a built-in map that never evicts.
type machine struct {
	cache    *Cache[string, int]
	model    map[string]int
	lossless bool // the cache has no reason to evict
	writes   int
	lookups  uint64
}

var modelKeys = rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]byte{0, 'a', 0xFF}), 0, 3),
	func(b []byte) string { return string(b) })

func (m *machine) sortedKeys(in func(string) bool) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(m.model)), func(k string) bool { return !in(k) })
}

func (m *machine) drawSpan(t *rapid.T) (Span[string, int], func(string) bool) {
	a, b := modelKeys.Draw(t, "a"), modelKeys.Draw(t, "b")
	switch rapid.IntRange(0, 3).Draw(t, "shape") {
	case 0:
		return m.cache.Range(a, b), func(k string) bool { return a <= k && k < b }
	case 1:
		return m.cache.Prefix(a), func(k string) bool { return strings.HasPrefix(k, a) }
	case 2:
		return m.cache.Above(a), func(k string) bool { return k > a }
	default:
		return m.cache.Prefix(a).Above(b), func(k string) bool { return strings.HasPrefix(k, a) && k > b }
	}
}

func (m *machine) set(t *rapid.T) {
	k := modelKeys.Draw(t, "key")
	ttl := rapid.SampledFrom([]time.Duration{0, 0, time.Hour, -1}).Draw(t, "ttl")
	m.writes++
	require.Equal(t, ttl >= 0, m.cache.SetWithTTL(k, m.writes, ttl))
	if m.model[k] = m.writes; ttl < 0 {
		delete(m.model, k)
	}
}

func (m *machine) get(t *rapid.T) {
	k := modelKeys.Draw(t, "key")
	m.lookups++
	got, found := m.cache.Get(k)
	if found || m.lossless {
		require.Equal(t, m.model[k], got)
		require.Equal(t, got != 0, found)
	}
}

func (m *machine) getOrLoad(t *rapid.T) {
	k := modelKeys.Draw(t, "key")
	m.lookups++
	m.writes++
	got, err := m.cache.GetOrLoad(context.Background(), k, constant[string](m.writes, 0))
	require.NoError(t, err)
	if _, known := m.model[k]; !known || (!m.lossless && got == m.writes) {
		m.model[k] = m.writes
	}
	require.Equal(t, m.model[k], got)
}

func (m *machine) remove(t *rapid.T) {
	k := modelKeys.Draw(t, "key")
	m.cache.Delete(k)
	delete(m.model, k)
}

func (m *machine) clear(t *rapid.T) {
	span, in := m.drawSpan(t)
	want, n := len(m.sortedKeys(in)), span.Clear()
	require.True(t, n == want || (!m.lossless && n < want), "cleared %d of %d", n, want)
	maps.DeleteFunc(m.model, func(k string, _ int) bool { return in(k) })
}

func (m *machine) list(t *rapid.T) {
	span, in := m.drawSpan(t)
	var keys []string
	for k, v := range span.All() {
		require.True(t, in(k))
		require.Equal(t, m.model[k], v)
		keys = append(keys, k)
	}
	require.IsIncreasing(t, keys)
	if m.lossless {
		requireKeys(t, slices.Values(keys), m.sortedKeys(in)...)
		requireKeys(t, span.Keys(), keys...)
	}
}

func (m *machine) wait(t *rapid.T) {
	requireAgreement(t, m.cache)
	stats := m.cache.Stats()
	require.Equal(t, m.lookups, stats.Hits+stats.Misses)
	require.Len(t, slices.Collect(m.cache.Keys()), m.cache.Len())
	require.Equal(t, m.cache.Len(), stats.Index.Len)
}

func TestAgainstModel(t *testing.T) {
	eachTier(t, func(t *testing.T, disk Disk) {
		rapid.Check(t, func(t *rapid.T) {
			maxCost := rapid.SampledFrom([]int64{3, 40, roomy}).Draw(t, "MaxCost")
			collide := rapid.Bool().Draw(t, "collide")
			c, err := New(Config[string, int]{MaxCost: maxCost, Disk: disk, Cost: func(v int) int64 { return int64(v % 4) }})
			require.NoError(t, err)
			defer func() { require.NoError(t, c.Close()) }()
			if collide {
				c.keys.hashMask = 3
			}
			m := &machine{cache: c, model: map[string]int{}, lossless: disk != Disk{} || (maxCost == roomy && !collide)}
			t.Repeat(map[string]func(*rapid.T){
				"set": m.set, "set again": m.set, "set once more": m.set, "get": m.get, "getOrLoad": m.getOrLoad,
				"delete": m.remove, "clear": m.clear, "list": m.list, "wait": m.wait,
			})
			m.wait(t)
		})
	})
}
