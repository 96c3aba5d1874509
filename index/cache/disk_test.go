package cache

import (
	"bytes"
	"encoding/binary"
	"io"
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/index"
)

// payload returns a value of at least 8 bytes that only k has.
func payload(k uint64, size int) []byte {
	return bytes.Repeat(binary.LittleEndian.AppendUint64(nil, k), size/8)
}

// payloadID returns the k of an intact payload.
func payloadID(t *testing.T, v []byte) uint64 {
	k := binary.LittleEndian.Uint64(v)
	require.True(t, bytes.Equal(payload(k, len(v)), v))
	return k
}

func smallDisk(t *testing.T) Disk { return Disk{Dir: t.TempDir(), MaxBytes: mib} }

func TestOnlyFirstAccessesMissWithALargeDisk(t *testing.T) {
	c := open(t, Config[uint64, []byte]{MaxCost: 100, Disk: largeDisk(t)})
	rng := rand.New(rand.NewPCG(3, 4))
	seen := map[uint64]bool{}
	for range scaled(20_000) {
		k := rng.Uint64N(4000)
		if seen[k] {
			requireHit(t, c, k, payload(k, 1000))
			continue
		}
		requireMiss(t, c, k)
		require.True(t, c.Set(k, payload(k, 1000)))
		seen[k] = true
	}
	stats := c.Stats()
	require.Equal(t, len(seen), c.Len())
	require.EqualValues(t, len(seen), stats.Misses)
	require.Greater(t, stats.DiskHits, stats.Hits/2)
	require.Positive(t, stats.Index.SpillBytes)
	require.Zero(t, stats.Evictions+stats.DiskErrors)
	requireAgreement(t, c)
}

func TestDiskHitReturnsToMemory(t *testing.T) {
	c := open(t, Config[int, int64]{MaxCost: 10, Cost: identityCost, Disk: largeDisk(t)})
	c.Set(1, 1)
	c.forget()
	require.True(t, c.Set(2, 11), "what exceeds MaxCost can still live on the disk")
	for range 3 {
		requireHit(t, c, 1, 1)
		requireHit(t, c, 2, 11)
	}
	stats := c.Stats()
	require.EqualValues(t, 6, stats.Hits)
	require.EqualValues(t, 1+3, stats.DiskHits)
}

func checkDiskKeeps[V any](t *testing.T, v V) {
	c := open(t, Config[int, V]{MaxCost: 10, Disk: largeDisk(t)})
	require.True(t, c.Set(1, v))
	c.forget()
	requireHit(t, c, 1, v)
}

func TestDiskTakesPointersMapsAndNil(t *testing.T) {
	checkDiskKeeps(t, &row{1, "a"})
	checkDiskKeeps(t, map[string]int{"a": 1})
	checkDiskKeeps(t, []byte(nil))
	checkDiskKeeps(t, []byte{})
}

func TestFullDiskMakesRoom(t *testing.T) {
	for name, tc := range map[string]struct {
		key    func(i uint64) uint64
		size   func(i uint64) int
		ttl    time.Duration
		writes uint64
	}{
		"ascending":    {func(i uint64) uint64 { return i }, func(uint64) int { return 200 }, 0, 20_000},
		"descending":   {func(i uint64) uint64 { return ^i }, func(uint64) int { return 200 }, 0, 20_000},
		"small values": {scatter, func(uint64) int { return 16 }, 0, 45_000},
		"with a TTL":   {scatter, func(uint64) int { return 400 }, time.Hour, 10_000},
		"mixed sizes":  {scatter, func(i uint64) int { return 8 << (i % 14) }, 0, 1000},
	} {
		t.Run(name, func(t *testing.T) {
			if testing.Short() && tc.writes > 1000 {
				t.Skip("filling the disk takes too many writes")
			}
			c := open(t, Config[uint64, []byte]{MaxCost: 20, Disk: smallDisk(t)})
			for i := range tc.writes {
				k := tc.key(i)
				if !c.SetWithTTL(k, payload(k, tc.size(i)), tc.ttl) {
					require.FailNow(t, "Set was refused", "write %d", i)
				}
			}
			stats := c.Stats()
			require.LessOrEqual(t, stats.Index.SpillBytes, int64(mib))
			require.Positive(t, stats.Evictions)
			require.Equal(t, tc.writes, stats.Evictions+uint64(c.Len()))
			require.Zero(t, stats.DiskErrors)

			var heldBytes int
			for k, v := range c.All() {
				heldBytes += 8 + len(v)
				require.True(t, bytes.Equal(payload(k, len(v)), v))
			}
			require.Greater(t, heldBytes, mib/4, "making room dropped too much")
			for i := tc.writes - uint64(c.Len()/20); i < tc.writes; i++ {
				requireHit(t, c, tc.key(i), payload(tc.key(i), tc.size(i)))
			}
			requireAgreement(t, c)
		})
	}
}

func TestFullDiskKeepsWhatIsRead(t *testing.T) {
	const popular, size = 25, 4000
	c := open(t, Config[uint64, []byte]{MaxCost: 10, Disk: smallDisk(t)})
	for k := range uint64(1500) {
		require.True(t, c.Set(k, payload(k, size)))
		requireHit(t, c, k%popular, payload(k%popular, size))
	}
	require.Greater(t, c.Stats().Evictions, uint64(750))
}

func TestOversizedValueEvictsNothingElse(t *testing.T) {
	c := open(t, Config[uint64, []byte]{MaxCost: 10, Disk: smallDisk(t)})
	c.Set(1, payload(1, 8))
	c.Set(2, payload(2, 8))
	require.False(t, c.Set(1, payload(1, 4*mib)))
	requireKeys(t, c.Keys(), 2)
	requireMiss(t, c, 1)
	require.Zero(t, c.Stats().DiskErrors)
}

func TestValueCodecErrors(t *testing.T) {
	codec := decimalCodec{func() error { return errCodec }}
	c := open(t, Config[string, int]{MaxCost: roomy, Disk: largeDisk(t), ValueCodec: codec})
	require.True(t, c.Set("k", 1))
	require.False(t, c.Set("k", -1))
	requireMiss(t, c, "k")
	require.EqualValues(t, 1, c.Stats().DiskErrors)

	require.True(t, c.Set("k", 1))
	c.forget()
	requireKeys(t, c.Keys(), "k")
	requireMiss(t, c, "k")
	for range c.All() {
		require.Fail(t, "a value that cannot be decoded was listed")
	}
	require.EqualValues(t, 3, c.Stats().DiskErrors)
	_, err := c.WriteTo(io.Discard)
	require.ErrorIs(t, err, errCodec)

	actual, stored := c.SetIfAbsent("k", 2, 0)
	require.True(t, stored && actual == 2, "a value that cannot be decoded is absent")
	requireHit(t, c, "k", 2)
}

func TestWriteDuringDecodeWins(t *testing.T) {
	var meanwhile func()
	codec := decimalCodec{func() error { meanwhile(); return nil }}
	c := open(t, Config[string, int]{MaxCost: roomy, Disk: largeDisk(t), ValueCodec: codec})
	race := func(write func()) {
		c.Set("k", 1)
		c.forget()
		meanwhile = write
		requireHit(t, c, "k", 1)
	}
	race(func() { c.Set("k", 2) })
	requireHit(t, c, "k", 2)
	race(func() { c.Delete("k") })
	requireMiss(t, c, "k")
}

// Making room in memory can evict a stranded entry, which changes the disk. If a
// fault then empties the cache, the entry that needed the room must go too.
func TestFaultWhileMemoryMakesRoom(t *testing.T) {
	for name, enterMemory := range map[string]func(*testing.T, *Cache[string, int]){
		"Set":      func(t *testing.T, c *Cache[string, int]) { require.False(t, c.Set("k", 2)) },
		"disk hit": func(t *testing.T, c *Cache[string, int]) { requireHit(t, c, "k", 1) },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				c := open(t, Config[string, int]{MaxCost: roomy, Disk: largeDisk(t)})
				c.Set("k", 1)
				c.forget()
				c.Set("victim", 1)
				c.Wait()
				c.exclusively(func() {
					c.disk.stranded["victim"], _ = c.memory.entries.Get("victim")
					c.disk.stored.Set(entryTag+"victim", []byte("a damaged locator"))
					c.memory.front.remove(c.memory.hash("victim")) // as if ristretto had evicted it
					c.memory.capacity = 0                          // and the window had no room for it
					c.memory.pendingRoom = -1                      // the next entry applies that eviction
				})
				enterMemory(t, c)
				require.EqualValues(t, 1, c.Stats().DiskErrors)
				require.Zero(t, c.Len())
				requireMiss(t, c, "k")
				requireAgreement(t, c)
			})
		})
	}
}

func requireDamageIsDetected[T any](t *testing.T, want T, b []byte, parse func([]byte) (T, error)) {
	got, err := parse(b)
	require.NoError(t, err)
	require.Equal(t, want, got)
	for i := range b {
		_, err = parse(b[:i])
		require.ErrorIs(t, err, index.ErrCorrupt)
		b[i] ^= 1
		_, err = parse(b)
		require.ErrorIs(t, err, index.ErrCorrupt)
		b[i] ^= 1
	}
}

func TestAlteredRecordIsDetected(t *testing.T) {
	r := newRecord("key", []byte("value"))
	require.Equal(t, "key", r.key())
	require.Equal(t, "value", string(r.value()))
	requireDamageIsDetected(t, r, bytes.Clone(r), parseRecord)

	l := locator{lifetime{written: 300, deadline: 1 << 40}, 1 << 35, 18}
	requireDamageIsDetected(t, l, l.marshal("key"), func(b []byte) (locator, error) { return parseLocator("key", b) })
	_, err := parseLocator("other", l.marshal("key"))
	require.ErrorIs(t, err, index.ErrCorrupt)
}
