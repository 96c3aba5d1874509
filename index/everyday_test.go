package index

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"net/netip"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"
	"time"
	"unsafe"
	"weak"

	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/internal/allocs"
)

type (
	tenantRow struct {
		Tenant uint32
		Row    int64
	}
	reading struct {
		Series string
		At     time.Time
	}
	standing struct {
		Score int `index:"desc"`
		Name  string
	}
)

func builtIn[K, V any](key func(uint32) K, compare func(a, b K) int, value func(uint32) V) scenario {
	return scenarioOf(domain[K, V]{key, compare, value, false}, Options[K, V]{CopyValues: true}, true)
}

func pointer(n uint32) *uint32 { return &n }

func instant(n uint32) time.Time {
	return time.Unix(1_700_000_000+int64(n/50), int64(mix(n)%4)*1e8).In(time.FixedZone("", int(n%3)*3600))
}

func address(n uint32) netip.Addr {
	bits := uuid(n / 3)
	return []netip.Addr{netip.AddrFrom4([4]byte(bits[:])), netip.AddrFrom16(bits), netip.AddrFrom16(bits).WithZone(strings.Repeat("z", int(n%7*n%150)))}[n%3]
}

func uuid(n uint32) (key [16]byte) {
	binary.BigEndian.PutUint64(key[:], mix(n/5))
	binary.BigEndian.PutUint64(key[8:], mix(n))
	return key
}

func filePath(n uint32) string {
	return fmt.Sprintf("/srv/data/team-%02d/dir-%03d/%010x.log", n/2000, n/40%50, mix(n)>>24)
}

// everydayScenarios are the kinds of entry that programs most often have.
var everydayScenarios = []namedScenario{
	{"float64/64 bytes", ordered(float[float64], func(n uint32) [8]uint64 { return [8]uint64{7: mix(n)} }, true)},
	{"time", builtIn(instant, time.Time.Compare, number)},
	{"uuid", builtIn(uuid, func(a, b [16]byte) int { return bytes.Compare(a[:], b[:]) }, number)},
	{"address", builtIn(address, netip.Addr.Compare, number)},
	{"tenant and row", builtIn(func(n uint32) tenantRow { return tenantRow{n / 700, int64(n%700) - 9} },
		func(a, b tenantRow) int { return cmp.Or(cmp.Compare(a.Tenant, b.Tenant), cmp.Compare(a.Row, b.Row)) }, nothing)},
	{"series and time", builtIn(func(n uint32) reading { return reading{fmt.Sprintf("%0*d", n/2000*25, n/300), instant(n)} },
		func(a, b reading) int { return cmp.Or(cmp.Compare(a.Series, b.Series), a.At.Compare(b.At)) }, text)},
	{"score and name", builtIn(func(n uint32) standing { return standing{int(n / 9), text(n)} },
		func(a, b standing) int { return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Name, b.Name)) }, number)},
	{"path/pointers", builtIn(filePath, strings.Compare, pointer)},
	{"path/large values", builtIn(filePath, strings.Compare, func(n uint32) [20]string { return [20]string{19: text(n)} })},
	{"bytes/string", builtIn(func(n uint32) []byte { return []byte(text(n)) }, bytes.Compare, text)},
	{"300 bytes", builtIn(func(n uint32) string { return filePath(n) + strings.Repeat("q", 260) }, strings.Compare, number)},
	{"large array", builtIn(func(n uint32) [200]byte { return [200]byte{0: byte(n >> 12), 150: byte(n >> 6), 199: byte(n)} },
		func(a, b [200]byte) int { return bytes.Compare(a[:], b[:]) }, pointer)},
}

// A pointer that the collector cannot see is freed at once if it runs all the time.
func TestModelWhileTheCollectorRuns(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(1))
	for i, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			commands := []command{{Kind: 0, Size: 200, Seed: 1}, {Kind: uint8(len(actionsOf[int, int]()))}} // random keys, and a clone
			for n := range uint32(scaled(12)) {
				c := commandOf(uint32(i)<<8 + n)
				c.Size /= 8
				commands = append(commands, c)
			}
			s.run(t, t.TempDir(), defaultSettings, commands)
		})
	}
}

func TestKeysComeBackNormalised(t *testing.T) {
	type sample struct {
		At    [2]time.Time
		Level float64
		Gain  float32
	}
	eachStorage(t, func(t *testing.T, budget int64) {
		m, now, minusZero := mustOpen(t, Options[sample, int]{MemoryBudget: budget}), time.Now(), math.Copysign(0, -1)
		m.Set(sample{[2]time.Time{now, now.In(time.FixedZone("", 3600))}, minusZero, float32(minusZero)}, 1)
		got, _, _ := m.Min()
		require.True(t, got.At == [2]time.Time{now.Round(0).UTC(), now.Round(0).UTC()}, got.At)
		require.False(t, math.Signbit(got.Level) || math.Signbit(float64(got.Gain)))
	})
}

func TestAKeptKeyHoldsOnlyItself(t *testing.T) {
	m := New[string, int]()
	for i := range 3000 {
		m.Set(fmt.Sprintf("key-%09d", i), i)
	}
	stored := strings.Clone("a 13-byte key")
	m.Set(stored, 0)
	kept, _, _ := m.Min()
	require.Same(t, unsafe.StringData(stored), unsafe.StringData(kept))
}

func TestRemovedKeysAndValuesAreCollected(t *testing.T) {
	type value [64]byte
	const entries = 6000
	var (
		texts, words = New[string, *value](), New[int, *value]()
		held         [entries][]weak.Pointer[byte]
		key          = func(i int) string { return fmt.Sprintf("%064d", i) }
	)
	for _, i := range shuffled(entries) {
		k, v := key(i), new(value)
		texts.Set(k, v)
		words.Set(i, v)
		held[i] = []weak.Pointer[byte]{weak.Make(unsafe.StringData(k)), weak.Make(&v[0])}
	}
	stays := func(i int) bool { return i%7 == 0 && (i < 1000 || i >= 4000) }
	texts.Range(key(1000), key(4000)).Clear()
	words.Range(1000, 4000).Clear()
	for _, i := range shuffled(entries) {
		if !stays(i) {
			texts.Delete(key(i))
			words.Delete(i)
		}
	}
	runtime.GC()
	for i, pointers := range held {
		for _, p := range pointers {
			require.Equal(t, stays(i), p.Value() != nil, "entry %d", i)
		}
	}
	require.Equal(t, texts.Len(), words.Len())
}

// Series that each grow at their own end, up or down, leave full leaves behind them.
func TestStreamsFillTheirLeaves(t *testing.T) {
	const series, each = 10, 30_000
	for _, step := range []int64{1, -1} {
		eachStorage(t, func(t *testing.T, budget int64) {
			words := mustOpen(t, Options[int64, int64]{MemoryBudget: 64 * budget})
			rows, loaded := mustOpen(t, Options[tenantRow, int64]{MemoryBudget: 64 * budget}), mustOpen(t, Options[tenantRow, int64]{MemoryBudget: 64 * budget})
			for i := range int64(series * each) {
				words.Set(i%series<<32+i/series*step, i)
				rows.Set(tenantRow{uint32(i % series), i / series * step}, i)
			}
			require.NoError(t, words.Check())
			require.NoError(t, rows.Check())
			require.NoError(t, loaded.SetAll(rows.All()))
			require.Less(t, bytesPerEntry(words), 22.0)
			require.Less(t, bytesPerEntry(rows), 1.3*bytesPerEntry(loaded))
		})
	}
}

func TestSetReplacesAnEqualKey(t *testing.T) {
	type item struct{ id, price int }
	m := NewFunc[item, int](func(a, b item) int { return cmp.Compare(a.id, b.id) })
	for _, id := range shuffled(2000) {
		m.Set(item{id, 10}, 0)
	}
	before := m.Clone()
	for id := range 1000 {
		m.Set(item{id, 99}, 0)
		m.Update(item{1000 + id, 99}, func(int, bool) (int, bool) { return 0, true })
	}
	for price, items := range map[int]*Map[item, int]{10: before, 99: m} {
		require.NoError(t, items.Check())
		for k := range items.Keys() {
			require.Equal(t, price, k.price)
		}
	}
}

// The comparator stands in for a goroutine whose whole write falls within a read.
func TestWriteDuringAReadPanics(t *testing.T) {
	var (
		m      *Map[int, int]
		writes bool
	)
	m = NewFunc[int, int](func(a, b int) int {
		if writes {
			writes = false
			m.Set(0, 0)
		}
		return cmp.Compare(a, b)
	})
	m.Set(1, 1)
	for i, read := range []func(){func() { m.Get(1) }, func() { m.Contains(1) }, func() { m.Floor(1) }, func() { m.Rank(1) }} {
		func() {
			defer func() { require.Contains(t, recover(), "concurrent map read and map write", "read %d", i) }()
			writes = true
			read()
		}()
	}
}

func TestReadDuringAWritePanics(t *testing.T) {
	words, texts, spilling := New[int, int](), New[string, int](), mustOpen(t, Options[string, int]{MemoryBudget: mib})
	words.Set(1, 1)
	texts.Set("a", 1)
	words.e.BeginWriting()
	texts.e.BeginWriting()
	spilling.e.BeginWriting()
	defer spilling.e.EndWriting()
	for i, read := range []func(){
		func() { words.Get(1) }, func() { words.Floor(1) }, func() { words.Rank(1) }, func() { words.Cursor().Next() },
		func() { texts.Get("a") }, func() { texts.Contains("a") }, func() { texts.Min() }, func() { spilling.Get("a") },
		func() { texts.All()(func(string, int) bool { return true }) },
	} {
		func() {
			defer func() { require.Contains(t, recover(), "concurrent map read and map write", "read %d", i) }()
			read()
		}()
	}
}

// Neither two runs that meet nor short bursts are worth a group of their own.
func TestRunsThatEndSoonWasteLittle(t *testing.T) {
	const entries = 120_000
	for name, key := range map[string]func(i int) uint64{
		"converging": func(i int) uint64 { return uint64([]int{i / 2, entries - i/2}[i%2]) },
		"bursts":     func(i int) uint64 { return mix(uint32(i/300))<<16 + uint64(i%300) },
		"series":     func(i int) uint64 { return uint64(i%120)<<32 + uint64(i/120) },
	} {
		eachStorage(t, func(t *testing.T, budget int64) {
			m := mustOpen(t, Options[uint64, uint64]{MemoryBudget: 64 * budget})
			for i := range entries {
				m.Set(key(i), 0)
			}
			require.Less(t, bytesPerEntry(m), 30.0, name)
		})
	}
}

func TestLongSharedPrefixesAllocateNothing(t *testing.T) {
	for _, shared := range []int{300, 600, 4000} {
		m, prefix := New[string, int](), strings.Repeat("p", shared)
		for i := range 3000 {
			m.Set(fmt.Sprint(prefix, i), i)
		}
		key := prefix + "1500"
		require.Zero(t, allocs.Count(10, func() { m.Get(key) }), shared)
	}
}
