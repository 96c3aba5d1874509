package cache

import (
	"context"
	"math"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/index"
	"github.com/fpbtree/fpbtree/internal/allocs"
)

// checkOrder stores distinct, ascending keys, and finds them by every path.
func checkOrder[K any](t *testing.T, codec index.Codec[K], keys ...K) {
	eachTier(t, func(t *testing.T, disk Disk) {
		c := open(t, Config[K, int]{MaxCost: roomy, Disk: disk, KeyCodec: codec})
		for i, k := range slices.Backward(keys) {
			require.True(t, c.Set(k, i))
		}
		c.Wait()
		for i, k := range keys {
			requireHit(t, c, k, i)
			requireKeys(t, c.Above(k).Keys(), keys[i+1:]...)
			requireKeys(t, c.Range(keys[0], k).Keys(), keys[:i]...)
		}
		require.Zero(t, c.indexHits.Load(), "an admitted entry needs no index")
		c.Delete(keys[0])
		requireMiss(t, c, keys[0])
	})
}

type row struct {
	Tenant int32
	Path   string
}

func TestKeyTypes(t *testing.T) {
	type name string
	checkOrder[int8](t, nil, math.MinInt8, -1, 0, math.MaxInt8)
	checkOrder[uint16](t, nil, 0, 256, math.MaxUint16)
	checkOrder[int32](t, nil, math.MinInt32, 0, 1<<16)
	checkOrder[uint64](t, nil, 0, 1<<32, math.MaxUint64)
	checkOrder(t, nil, math.Inf(-1), 0, 0.5)
	checkOrder[name](t, nil, "", "\x00", "a", "a\x00", "\xff")
	checkOrder(t, nil, []byte{0}, []byte{0, 0}, []byte{1})
	checkOrder(t, nil, []int{-1}, []int{-1, 0}, []int{256})
	checkOrder(t, nil, []string{"a"}, []string{"a", ""}, []string{"ab"})
	checkOrder(t, nil, [3]byte{}, [3]byte{0, 0, 1}, [3]byte{1})
	checkOrder(t, nil, netip.MustParseAddr("192.0.2.1"), netip.MustParseAddr("2001:db8::1"))
	checkOrder(t, nil, row{-1, "z"}, row{0, ""}, row{0, "a"})
	checkOrder[int](t, decimalCodec{}, 1, 10, 2)
}

func checkSameKey[K any](t *testing.T, a, b K) {
	c := open(t, Config[K, int]{MaxCost: roomy})
	c.Set(a, 1)
	c.Wait()
	requireHit(t, c, b, 1)
	c.Set(b, 2)
	requireHit(t, c, a, 2)
	require.Equal(t, 1, c.Len())
}

func TestKeyIdentityIsTheMaps(t *testing.T) {
	noon := time.Date(2020, 1, 1, 12, 0, 0, 0, time.UTC)
	checkSameKey(t, math.NaN(), math.Float64frombits(0xFFF8_0000_0000_0123))
	checkSameKey(t, 0, math.Copysign(0, -1))
	checkSameKey(t, noon, noon.In(time.FixedZone("east", 3600)))
	checkSameKey(t, nil, []byte{})
}

func TestByteKeysAreCopied(t *testing.T) {
	eachTier(t, func(t *testing.T, disk Disk) {
		c := open(t, Config[[]byte, int]{MaxCost: roomy, Disk: disk})
		key := []byte("a")
		c.Set(key, 1)
		span := c.Prefix(key)
		key[0] = 'b'
		_, err := c.GetOrLoad(t.Context(), key, func(_ context.Context, k []byte) (int, time.Duration, error) {
			key[0] = 'c'
			return int(k[0]), 0, nil
		})
		require.NoError(t, err)
		for k := range c.Keys() {
			k[0] = 'd'
		}
		requireKeys(t, span.Keys(), []byte("a"))
		requireHit(t, c, []byte("a"), 1)
		requireHit(t, c, []byte("b"), 'b')
	})
}

func TestStructSpans(t *testing.T) {
	eachTier(t, func(t *testing.T, disk Disk) {
		c := open(t, Config[row, int]{MaxCost: roomy, Disk: disk})
		rows := []row{{1, "a/1"}, {1, "a/2"}, {1, "b"}, {2, "a/1"}, {math.MaxInt32, ""}}
		for _, r := range rows {
			c.Set(r, 0)
		}
		requireKeys(t, c.Leading(row{}, 0).Keys(), rows...)
		requireKeys(t, c.Leading(row{Tenant: 1}, 1).Keys(), rows[:3]...)
		requireKeys(t, c.Leading(rows[4], 1).Keys(), rows[4])
		require.Equal(t, 2, c.Prefix(row{1, "a/"}).Clear())
		requireKeys(t, c.Keys(), rows[2:]...)
	})
}

func TestMeaninglessSpansPanic(t *testing.T) {
	numbers := open(t, Config[int, int]{MaxCost: 1})
	coded := open(t, Config[int, int]{MaxCost: 1, KeyCodec: decimalCodec{}})
	rows := open(t, Config[row, int]{MaxCost: 1})
	require.ErrorContains(t, index.Try(func() { numbers.Prefix(1) }), "no prefixes")
	require.ErrorContains(t, index.Try(func() { rows.Leading(row{}, 3) }), "columns is 3")
	require.ErrorContains(t, index.Try(func() { coded.Prefix(1) }), "KeyCodec")
	require.ErrorContains(t, index.Try(func() { coded.Leading(1, 1) }), "KeyCodec")
	require.ErrorIs(t, index.Try(func() { coded.Range(0, -1) }), errCodec)
}

func checkUnstorable[K any](t *testing.T, c *Cache[K, int], k K, cause error) {
	require.False(t, c.Set(k, 1))
	requireMiss(t, c, k)
	c.Delete(k)
	_, err := c.GetOrLoad(t.Context(), k, constant[K](1, 0))
	require.ErrorIs(t, err, cause)
	require.Zero(t, c.Stats().DiskErrors)
}

func TestUnstorableKeys(t *testing.T) {
	eachTier(t, func(t *testing.T, disk Disk) {
		checkUnstorable(t, open(t, Config[int, int]{MaxCost: 1, Disk: disk, KeyCodec: decimalCodec{}}), -1, errCodec)

		c := open(t, Config[string, int]{MaxCost: 1, Disk: disk})
		longest := strings.Repeat("k", maxKeyBytes)
		if c.disk != nil {
			longest = longest[1:]
		}
		require.True(t, c.SetWithTTL(longest, 1, time.Hour))
		checkUnstorable(t, c, longest+"k", index.ErrTooLarge)
		requireKeys(t, c.Keys(), longest)
	})
}

func checkHitAllocatesNothing[K any](t *testing.T, k K) {
	c := open(t, Config[K, int]{MaxCost: roomy})
	c.Set(k, 1)
	c.Wait()
	require.Zero(t, allocs.Count(1000, func() { c.Get(k) }), "%T", k)
}

func TestHitAllocatesNothing(t *testing.T) {
	if testing.Short() {
		t.Skip("short runs may use the race detector, under which sync.Pool allocates")
	}
	checkHitAllocatesNothing(t, 7)
	checkHitAllocatesNothing(t, "key")
	checkHitAllocatesNothing(t, []byte("key"))
	checkHitAllocatesNothing(t, row{1, "key"})
}

// checkCollidingKeys covers keys that share their entry's allocation, and those that do not.
func checkCollidingKeys[V any](t *testing.T, maxCost int64, v V) {
	c := open(t, Config[string, V]{MaxCost: maxCost})
	c.keys.hashMask = 0
	for n := range 300 {
		stem := strings.Repeat("k", n)
		c.SetWithTTL(stem+"a", v, time.Duration(n%2)*time.Hour)
		c.Wait()
		requireHit(t, c, stem+"a", v)
		for _, other := range []string{stem, stem + "b", stem + "a\x00"} {
			requireMiss(t, c, other)
		}
	}
	require.Zero(t, c.indexHits.Load())
	require.EqualValues(t, 300, c.Stats().Hits, "finding another key's entry is no hit")
}

func TestCollidingKeysOfEveryLength(t *testing.T) {
	checkCollidingKeys(t, roomy, int64(1))
	checkCollidingKeys(t, roomy, [2]int64{1, 2})
	checkCollidingKeys(t, roomy, struct{}{})
	checkCollidingKeys(t, roomy, [3]byte{1, 2, 3})
	checkCollidingKeys(t, roomy, "a value with a pointer")
}
