package cache

import (
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func increment(old int, _ bool) (int, bool) { return old + 1, true }

func TestTouchAndUpdateOnBothTiers(t *testing.T) {
	eachTier(t, func(t *testing.T, disk Disk) {
		synctest.Test(t, func(t *testing.T) {
			var log reportLog[int, int]
			c := open(t, Config[int, int]{MaxCost: roomy, Disk: disk, OnRemove: log.add})
			require.False(t, c.Touch(1, time.Hour))
			c.Set(1, 1)
			c.Wait()
			for _, ttl := range []time.Duration{time.Hour, 0, time.Second, time.Minute} {
				require.True(t, c.Touch(1, ttl))
				requireTTL(t, c, 1, ttl)
				if c.disk != nil {
					c.forget()
				}
			}
			time.Sleep(time.Second)
			c.Wait()
			require.Empty(t, log.take())
			require.True(t, c.Update(1, increment))
			requireTTL(t, c, 1, 59*time.Second)
			stats := c.Stats()
			require.Zero(t, stats.Hits+stats.Misses+stats.Expirations+stats.Evictions)

			time.Sleep(59 * time.Second)
			requireMiss(t, c, 1)
			require.False(t, c.Touch(1, time.Hour))
			c.Wait()
			require.Equal(t, []report[int, int]{{1, 1, Replaced}, {1, 2, Expired}}, log.take())
			requireAgreement(t, c)
		})
	})
}

func TestTouchOnAFullDisk(t *testing.T) {
	const size = 300
	var log reportLog[uint64, []byte]
	c := open(t, Config[uint64, []byte]{MaxCost: 30, Disk: smallDisk(t), OnRemove: log.add})
	n := uint64(scaled(8000))
	for k := range n {
		c.Set(k, payload(k, size))
	}
	for _, k := range rand.New(rand.NewPCG(1, 2)).Perm(int(n)) { // each timer needs room
		touched := c.Touch(uint64(k), time.Hour)
		left, found := c.TTL(uint64(k))
		require.True(t, found == touched && (left > 0) == touched, "key %d", k)
	}
	requireAgreement(t, c)
	c.Wait()
	require.EqualValues(t, n, c.Len()+len(log.take()))
	require.Greater(t, c.Len()*size, mib/4)
	require.Zero(t, c.Stats().DiskErrors)
}

func TestConcurrentUpdatesEachRunOnce(t *testing.T) {
	eachTier(t, func(t *testing.T, disk Disk) {
		const each = 200
		c := open(t, Config[int, int]{MaxCost: roomy, Disk: disk})
		var calls atomic.Int64
		var wg sync.WaitGroup
		for range owners {
			wg.Go(func() {
				for range each {
					assert.True(t, c.Update(1, func(old int, _ bool) (int, bool) {
						calls.Add(1)
						c.Touch(1, time.Hour)
						return old + 1, true
					}))
					c.SetIfAbsent(1, 0, 0)
				}
			})
		}
		wg.Wait()
		requireHit(t, c, 1, owners*each)
		require.EqualValues(t, owners*each, calls.Load())
	})
}

func TestWriteDuringUpdateComesAfterIt(t *testing.T) {
	for name, tc := range map[string]struct {
		write func(*Cache[int, int])
		why   Reason
		left  []int
	}{
		"Set":    {func(c *Cache[int, int]) { c.Set(1, 100) }, Replaced, []int{100}},
		"Delete": {func(c *Cache[int, int]) { c.Delete(1) }, Deleted, nil},
		"Clear":  {func(c *Cache[int, int]) { c.Range(0, 2).Clear() }, Deleted, nil},
	} {
		t.Run(name, func(t *testing.T) {
			eachTier(t, func(t *testing.T, disk Disk) {
				var log reportLog[int, int]
				c := open(t, Config[int, int]{MaxCost: roomy, Disk: disk, OnRemove: log.add})
				c.Set(1, 1)
				c.Update(1, func(old int, _ bool) (int, bool) {
					tc.write(c)
					return old + 1, true
				})
				var left []int
				for _, v := range c.All() {
					left = append(left, v)
				}
				require.Equal(t, tc.left, left)
				c.Wait()
				require.Equal(t, []report[int, int]{{1, 1, tc.why}, {1, 2, tc.why}}, log.take())
			})
		})
	}
}

// A caller that frees a value which was not stored must not see it in OnRemove too.
func TestUpdateThatOutlastsItsEntryHasStoredItsValue(t *testing.T) {
	eachTier(t, func(t *testing.T, disk Disk) {
		for _, takes := range []time.Duration{2 * time.Millisecond, time.Hour} { // before the janitor comes, and after
			synctest.Test(t, func(t *testing.T) {
				var log reportLog[int, int]
				c := open(t, Config[int, int]{MaxCost: roomy, Disk: disk, OnRemove: log.add})
				c.SetWithTTL(1, 1, time.Millisecond)
				require.True(t, c.Update(1, func(old int, _ bool) (int, bool) {
					time.Sleep(takes)
					return old + 1, true
				}))
				requireMiss(t, c, 1)
				c.Wait()
				require.Equal(t, []report[int, int]{{1, 1, Expired}, {1, 2, Expired}}, log.take())
			})
		}
	})
}

func TestUpdateOfAnAbsentKeyIsNotLost(t *testing.T) {
	inBubble(t, func(t *testing.T, c *Cache[string, int]) {
		existing := make(chan int)
		c.Update("k", func(int, bool) (int, bool) {
			_, err := c.GetOrLoad(t.Context(), "k", constant[string](100, 0))
			require.NoError(t, err)
			go func() {
				actual, _ := c.SetIfAbsent("k", 200, 0)
				existing <- actual
			}()
			synctest.Wait()
			return 1, true
		})
		require.Equal(t, 1, <-existing)
		requireHit(t, c, "k", 1)
	})
}

func TestUpdateThatPanicsChangesNothing(t *testing.T) {
	inBubble(t, func(t *testing.T, c *Cache[string, int]) {
		c.Set("k", 1)
		require.PanicsWithValue(t, "boom", func() { c.Update("k", func(int, bool) (int, bool) { panic("boom") }) })
		require.True(t, c.Update("k", increment))
		requireHit(t, c, "k", 2)
		require.NoError(t, c.Close())
		require.False(t, c.Update("k", increment))
		require.False(t, c.Touch("k", 0))
	})
}
