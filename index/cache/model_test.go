package cache

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// machine runs a cache beside a built-in map that never evicts. Each value is
// new, so it names the call that stored it.
type machine struct {
	cache    *Cache[string, int]
	model    map[string]modelEntry
	maxCost  int64
	hasDisk  bool
	lossless bool // the cache has had no reason to evict
	writes   int

	lookups, loads, loadErrors uint64

	log      reportLog[string, int]
	stored   map[int]string // the key of each value that has yet to be reported
	due      map[int]Reason // why the model dropped such a value
	reported map[Reason]uint64
}

type modelEntry struct {
	value   int
	expires time.Time // zero: never
}

var (
	modelKeys = rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]byte{0, 'a', 0xFF}), 0, 3),
		func(b []byte) string { return string(b) })
	modelTTLs     = rapid.SampledFrom([]time.Duration{0, 0, janitorPeriod / 2, time.Second, time.Hour, -1})
	modelMaxCosts = rapid.SampledFrom([]int64{3, 40, roomy})
)

func modelCost(k string, v int) int64 { return int64((len(k) + v) % 4) }

func (m *machine) drop(k string, why Reason) {
	if e, found := m.model[k]; found {
		m.due[e.value] = why
		delete(m.model, k)
	}
}

// store is a Set in the model. If the model has a value that the cache has
// evicted, that is reported as evicted.
func (m *machine) store(k string, v int, ttl time.Duration) {
	m.drop(k, Replaced)
	if ttl >= 0 {
		m.model[k], m.stored[v] = modelEntry{v, expiryAfter(ttl)}, k
	}
}

func expiryAfter(ttl time.Duration) time.Time {
	if ttl == 0 {
		return time.Time{}
	}
	return time.Now().Add(ttl)
}

func (m *machine) drawWrite(t *rapid.T) (k string, v int, ttl time.Duration) {
	m.writes++
	return modelKeys.Draw(t, "key"), m.writes, modelTTLs.Draw(t, "ttl")
}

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
	k, v, ttl := m.drawWrite(t)
	require.Equal(t, ttl >= 0, m.cache.SetWithTTL(k, v, ttl))
	m.store(k, v, ttl)
}

// checkGetOrSet checks a call that returns the value present, or else stores v.
func (m *machine) checkGetOrSet(t *rapid.T, k string, v int, ttl time.Duration, got int) {
	if got != v || m.lossless && m.model[k].value != 0 {
		require.Equal(t, m.model[k].value, got)
		return
	}
	m.store(k, v, ttl)
}

func (m *machine) setIfAbsent(t *rapid.T) {
	k, v, ttl := m.drawWrite(t)
	actual, stored := m.cache.SetIfAbsent(k, v, ttl)
	require.Equal(t, actual == v && ttl >= 0, stored)
	m.checkGetOrSet(t, k, v, ttl, actual)
}

func (m *machine) getOrLoad(t *rapid.T) {
	k, v, ttl := m.drawWrite(t)
	failure := rapid.SampledFrom([]error{nil, nil, errCodec}).Draw(t, "error")
	m.lookups++
	got, err := m.cache.GetOrLoad(context.Background(), k, func(context.Context, string) (int, time.Duration, error) {
		m.loads++
		return v, ttl, failure
	})
	if err != nil {
		require.ErrorIs(t, err, failure)
		m.loadErrors++
		return
	}
	m.checkGetOrSet(t, k, v, ttl, got)
}

func (m *machine) touch(t *rapid.T) {
	k, ttl := modelKeys.Draw(t, "key"), modelTTLs.Draw(t, "ttl")
	touched := m.cache.Touch(k, ttl)
	e, known := m.model[k]
	if touched || m.lossless {
		require.Equal(t, known && ttl >= 0, touched)
	}
	switch {
	case ttl < 0:
		m.drop(k, Expired)
	case touched:
		m.model[k] = modelEntry{e.value, expiryAfter(ttl)}
	}
}

func (m *machine) update(t *rapid.T) {
	k, v, _ := m.drawWrite(t)
	keep := rapid.Bool().Draw(t, "keep")
	var expires time.Time
	require.Equal(t, keep, m.cache.Update(k, func(old int, found bool) (int, bool) {
		if found || m.lossless {
			require.Equal(t, m.model[k].value, old)
			require.Equal(t, old != 0, found)
			expires = m.model[k].expires
		}
		return v, keep
	}))
	if !keep {
		m.drop(k, Deleted)
		return
	}
	m.store(k, v, 0)
	m.model[k] = modelEntry{v, expires}
}

func (m *machine) get(t *rapid.T) {
	k := modelKeys.Draw(t, "key")
	m.lookups++
	got, found := m.cache.Get(k)
	if found || m.lossless {
		require.Equal(t, m.model[k].value, got)
		require.Equal(t, got != 0, found)
	}
}

func (m *machine) checkTTL(t *rapid.T, c *Cache[string, int], k string) {
	left, found := c.TTL(k)
	if e, known := m.model[k]; found || m.lossless {
		require.Equal(t, known, found)
		require.Equal(t, max(time.Until(e.expires), 0), left)
	}
}

func (m *machine) ttl(t *rapid.T) { m.checkTTL(t, m.cache, modelKeys.Draw(t, "key")) }

func (m *machine) sleep(t *rapid.T) {
	time.Sleep(rapid.SampledFrom([]time.Duration{janitorPeriod / 4, janitorPeriod / 2, time.Second}).Draw(t, "sleep"))
	for k, e := range m.model {
		if !e.expires.IsZero() && time.Until(e.expires) <= 0 {
			m.drop(k, Expired)
		}
	}
}

func (m *machine) remove(t *rapid.T) {
	k := modelKeys.Draw(t, "key")
	m.cache.Delete(k)
	m.drop(k, Deleted)
}

func (m *machine) clear(t *rapid.T) {
	span, in := m.drawSpan(t)
	keys, n := m.sortedKeys(in), span.Clear()
	require.True(t, n == len(keys) || (!m.lossless && n < len(keys)), "cleared %d of %d", n, len(keys))
	for _, k := range keys {
		m.drop(k, Deleted)
	}
}

func (m *machine) list(t *rapid.T) {
	span, in := m.drawSpan(t)
	var keys []string
	for k, v := range span.All() {
		require.True(t, in(k))
		require.Equal(t, m.model[k].value, v)
		keys = append(keys, k)
	}
	require.IsIncreasing(t, keys)
	if m.lossless {
		requireKeys(t, slices.Values(keys), m.sortedKeys(in)...)
		requireKeys(t, span.Keys(), keys...)
	}
}

func (m *machine) setMaxCost(t *rapid.T) {
	m.maxCost = modelMaxCosts.Draw(t, "MaxCost")
	m.lossless = m.hasDisk || (m.lossless && m.maxCost == roomy)
	require.NoError(t, m.cache.SetMaxCost(m.maxCost))
	require.LessOrEqual(t, m.cache.Stats().Cost, m.maxCost)
}

// saveAndLoad loads the cache's file into another cache, and into itself, which changes nothing.
func (m *machine) saveAndLoad(t *rapid.T) {
	m.cache.Wait()
	file := saved(t, m.cache)
	other, err := New(Config[string, int]{MaxCost: 100})
	require.NoError(t, err)
	defer func() { require.NoError(t, other.Close()) }()
	for _, c := range []*Cache[string, int]{other, m.cache} {
		n, err := c.ReadFrom(bytes.NewReader(append(file, "and more"...)))
		require.NoError(t, err)
		require.EqualValues(t, len(file), n)
	}
	require.Equal(t, maps.Collect(m.cache.All()), maps.Collect(other.All()))
	for k := range m.model {
		m.checkTTL(t, other, k)
	}
}

func (m *machine) wait(t *rapid.T) {
	m.cache.Wait()
	for _, r := range m.log.take() {
		require.Contains(t, m.stored, r.value, "reported twice, or never stored")
		require.Equal(t, m.stored[r.value], r.key)
		if r.why != Evicted || m.lossless {
			require.Contains(t, m.due, r.value)
			require.Equal(t, m.due[r.value], r.why)
		}
		delete(m.stored, r.value)
		m.reported[r.why]++
	}
	unreported, cost := map[int]string{}, int64(0)
	for k, v := range m.cache.All() {
		unreported[v], cost = k, cost+max(modelCost(k, v), 1)
	}
	require.Equal(t, m.stored, unreported)

	requireAgreement(t, m.cache)
	stats := m.cache.Stats()
	require.Equal(t,
		[]uint64{m.lookups, m.loads, m.loadErrors, m.reported[Evicted], m.reported[Expired]},
		[]uint64{stats.Hits + stats.Misses, stats.Loads, stats.LoadErrors, stats.Evictions, stats.Expirations})
	require.True(t, stats.Cost == cost || (m.hasDisk && stats.Cost < cost), "Cost is %d of %d", stats.Cost, cost)
	require.Len(t, slices.Collect(m.cache.Keys()), m.cache.Len())
	require.Equal(t, m.cache.Len(), stats.Index.Len)
}

func runMachine(t *rapid.T, disk Disk) {
	m := &machine{
		model: map[string]modelEntry{}, stored: map[int]string{}, due: map[int]Reason{}, reported: map[Reason]uint64{},
		maxCost: modelMaxCosts.Draw(t, "MaxCost"), hasDisk: disk != Disk{},
	}
	collide := rapid.Bool().Draw(t, "collide")
	m.lossless = m.hasDisk || (m.maxCost == roomy && !collide)
	var err error
	m.cache, err = New(Config[string, int]{MaxCost: m.maxCost, Disk: disk, EntryCost: modelCost, OnRemove: m.log.add})
	require.NoError(t, err)
	defer func() { require.NoError(t, m.cache.Close()) }()
	if collide {
		m.cache.keys.hashMask = 3
	}
	t.Repeat(map[string]func(*rapid.T){
		"set": m.set, "set again": m.set, "set once more": m.set, "setIfAbsent": m.setIfAbsent,
		"get": m.get, "getOrLoad": m.getOrLoad, "ttl": m.ttl, "sleep": m.sleep, "delete": m.remove,
		"clear": m.clear, "list": m.list, "setMaxCost": m.setMaxCost, "saveAndLoad": m.saveAndLoad, "wait": m.wait,
		"touch": m.touch, "update": m.update,
	})
	m.wait(t)
}

func TestAgainstModel(t *testing.T) {
	eachTier(t, func(t *testing.T, disk Disk) {
		rapid.Check(t, func(t *rapid.T) {
			rapid.SyncTest(t, func(t *rapid.T) { runMachine(t, disk) })
		})
	})
}
