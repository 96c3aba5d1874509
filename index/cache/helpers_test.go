package cache

import (
	"errors"
	"iter"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

const (
	mib   = 1 << 20
	roomy = 1 << 14 // a MaxCost that the small tests never reach
)

func open[K, V any](t testing.TB, cfg Config[K, V]) *Cache[K, V] {
	t.Helper()
	c, err := New(cfg)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, c.Close()) })
	return c
}

func largeDisk(t testing.TB) Disk {
	return Disk{Dir: t.TempDir(), MaxBytes: 1 << 30, MemoryBudget: mib}
}

// eachTier runs test without a disk, and with one that never fills.
func eachTier(t *testing.T, test func(*testing.T, Disk)) {
	t.Run("memory", func(t *testing.T) { test(t, Disk{}) })
	t.Run("disk", func(t *testing.T) { test(t, largeDisk(t)) })
}

// scaled returns n, or a fifth of it in a short run.
func scaled(n int) int {
	if testing.Short() {
		return n / 5
	}
	return n
}

func requireHit[K, V any](t require.TestingT, c *Cache[K, V], k K, want V) {
	got, ok := c.Get(k)
	require.True(t, ok, "Get(%v) missed", k)
	require.Equal(t, want, got, "Get(%v)", k)
}

func requireMiss[K, V any](t require.TestingT, c *Cache[K, V], k K) {
	got, ok := c.Get(k)
	require.False(t, ok, "Get(%v) found %v", k, got)
}

func requireKeys[K any](t require.TestingT, keys iter.Seq[K], want ...K) {
	require.Equal(t, append([]K(nil), want...), slices.Collect(keys))
}

// residents returns the entries that ristretto holds.
func residents[V any](s store[V]) (entries []*entry[V]) {
	switch s := s.(type) {
	case entryStore[V]:
		s.IterValues(func(r entryRef[V]) bool { entries = append(entries, r.entry()); return false })
	case valueStore[V]:
		s.IterValues(func(r valueAndEntry[V]) bool { entries = append(entries, r.ref.entry()); return false })
	}
	return entries
}

// requireAgreement checks that, after Wait, ristretto, the window, the indexes
// and the timers all describe the same entries, within MaxCost.
func requireAgreement[K, V any](t require.TestingT, c *Cache[K, V]) {
	c.settleThen(func() {
		requireMemoryAgreement(t, &c.memory)
		if c.disk != nil {
			requireDiskAgreement(t, c.disk)
		}
	})
}

func requireMemoryAgreement[V any](t require.TestingT, m *memory[V]) {
	var mortal int
	var cost int64
	entries := residents(m.front.store)
	window := &m.front.window
	for n := window.queue.newer; n != &window.queue; n = n.newer {
		e := n.entry.Load()
		require.Same(t, n, window.linkTo(m.hash(e.key()), e).Load())
		require.True(t, e.inWindow)
		entries = append(entries, e)
	}
	for _, e := range entries {
		indexed, _ := m.entries.Get(e.key())
		require.Same(t, e, indexed, "the front holds what the index does not")
		cost += e.cost
		if e.deadline != never {
			mortal++
			require.Same(t, e, m.timers[e.timer].entry)
			require.LessOrEqual(t, m.timers[e.timer].due, e.deadline)
		}
	}
	require.Equal(t, len(entries), m.entries.Len(), "the index holds what the front does not")
	require.Len(t, m.timers, mortal)
	require.LessOrEqual(t, cost, m.maxCost)
	require.EqualValues(t, cost, m.cost)
	require.Equal(t, int64(m.ristrettoLimit)-cost+int64(window.cost), m.front.store.(interface{ RemainingCost() int64 }).RemainingCost())
	require.NoError(t, m.entries.Check())
}

func requireDiskAgreement[V any](t require.TestingT, d *disk[V]) {
	for key, e := range d.memory.entries.All() {
		h, found := d.find(key, withValue, &preview{})
		require.True(t, found, "memory holds what the disk does not")
		require.Equal(t, e.deadline, h.deadline)
	}
	for key, e := range d.stranded {
		indexed, _ := d.memory.entries.Get(key)
		require.Same(t, e, indexed, "a stranded entry is not in memory")
	}
	var entries, mortal, liveBytes int
	for key, h := range d.List(keyRange{}, withValue) {
		require.NoError(t, h.fault)
		entries++
		if h.entry == nil {
			liveBytes += recordHeaderBytes + len(key) + len(h.encoded)
		}
		if h.deadline != never {
			mortal++
			require.True(t, d.stored.Contains(timerKey(h.lifetime)))
		}
	}
	require.Equal(t, entries, d.entries)
	require.Equal(t, mortal, d.timers)
	require.EqualValues(t, liveBytes, d.liveBytes)
	require.Equal(t, entries+mortal+int(d.log.head.block()-d.log.tail.block()), d.stored.Len())
	require.NoError(t, d.stored.Check())
}

var errCodec = errors.New("the codec refuses")

// decimalCodec writes an int as text. It cannot encode a negative one, and
// calls beforeDecode, if there is one, which may refuse too.
type decimalCodec struct{ beforeDecode func() error }

func (decimalCodec) Append(dst []byte, v int) ([]byte, error) {
	if v < 0 {
		return nil, errCodec
	}
	return strconv.AppendInt(dst, int64(v), 10), nil
}

func (c decimalCodec) Decode(src []byte) (int, error) {
	if c.beforeDecode != nil {
		if err := c.beforeDecode(); err != nil {
			return 0, err
		}
	}
	return strconv.Atoi(string(src))
}

// forget empties memory, so that the next Get of any key reads the disk.
func (c *Cache[K, V]) forget() {
	c.exclusively(func() { c.memory.Clear(keyRange{}) })
}
