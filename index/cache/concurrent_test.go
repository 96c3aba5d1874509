package cache

import (
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/index"
)

const (
	owners       = 8
	keysPerOwner = 12
)

// A version is a value that says whose it is, and how recent.
type version struct{ Owner, Key, Number int64 }

// An owner is the only writer of its keys, so it knows what each must hold.
type owner struct {
	id     int64
	latest [keysPerOwner]int64 // 0: absent

	// stale[k] and all before it have been replaced or removed by a call that
	// has returned.
	stale [keysPerOwner]atomic.Int64
}

func ownedKey(owner, k int64) string { return fmt.Sprintf("%d/%d", owner, k) }

// write changes one key or all of them, and checks what a Get then sees.
func (o *owner) write(t *testing.T, c *Cache[string, version], rng *rand.Rand, number int64, lossless bool) {
	k := rng.Int64N(keysPerOwner)
	key, next := ownedKey(o.id, k), version{o.id, k, number}
	switch n := rng.IntN(20); {
	case n == 0:
		c.Prefix(fmt.Sprintf("%d/", o.id)).Clear()
		for i := range o.latest {
			o.latest[i] = 0
			o.stale[i].Store(number)
		}
	case n < 4:
		c.Delete(key)
		o.latest[k] = 0
		o.stale[k].Store(number)
	case n < 8:
		got, err := c.GetOrLoad(context.Background(), key, constant[string](next, 0))
		assert.NoError(t, err)
		if got == next {
			o.latest[k] = number
		}
		assert.Equal(t, o.latest[k], got.Number)
	default:
		assert.True(t, c.SetWithTTL(key, next, time.Duration(n%2)*time.Hour))
		o.latest[k] = number
		o.stale[k].Store(number - 1)
	}
	if got, found := c.Get(key); found || lossless {
		assert.Equal(t, o.latest[k], got.Number, key)
	}
}

// read checks that another goroutine sees nothing stale or foreign either.
func (o *owner) read(t *testing.T, c *Cache[string, version], k int64) {
	stale := o.stale[k].Load()
	if got, found := c.Get(ownedKey(o.id, k)); found {
		assert.Equal(t, version{o.id, k, got.Number}, got)
		assert.Greater(t, got.Number, stale)
	}
}

func TestManyGoroutines(t *testing.T) {
	for _, setting := range []struct {
		name     string
		maxCost  int64
		hashMask keyHash
	}{
		{"tiny", 10, ^keyHash(0)},
		{"tiny and colliding", 10, 7},
		{"colliding", roomy, 15},
		{"roomy", roomy, ^keyHash(0)},
	} {
		t.Run(setting.name, func(t *testing.T) {
			eachTier(t, func(t *testing.T, disk Disk) {
				cost := func(v version) int64 { return 1 + v.Number%3 }
				c := open(t, Config[string, version]{MaxCost: setting.maxCost, Cost: cost, Disk: disk})
				c.keys.hashMask = setting.hashMask
				runOwners(t, c, disk != Disk{} || setting.name == "roomy")
				requireAgreement(t, c)
			})
		})
	}
}

func runOwners(t *testing.T, c *Cache[string, version], lossless bool) {
	var all [owners]owner
	for i := range all {
		all[i].id = int64(i)
	}
	var wg sync.WaitGroup
	for i := range all {
		wg.Go(func() {
			rng := rand.New(rand.NewPCG(1, uint64(i)))
			for number := range int64(scaled(1000)) {
				all[i].write(t, c, rng, number+1, lossless)
				all[rng.IntN(owners)].read(t, c, rng.Int64N(keysPerOwner))
				if number%100 == 0 {
					for key, v := range c.All() {
						assert.Equal(t, key, ownedKey(v.Owner, v.Key))
					}
				}
			}
		})
	}
	wg.Wait()
}

func TestCloseDuringCalls(t *testing.T) {
	eachTier(t, func(t *testing.T, disk Disk) {
		for range scaled(15) {
			c := open(t, Config[int, int]{MaxCost: 50, Disk: disk})
			calls := []func(k int){
				func(k int) { c.Get(k) },
				func(k int) { c.Set(k, k) },
				func(k int) { c.Delete(k) },
				func(k int) { c.Range(k, k+3).Clear() },
				func(k int) { c.SetIfAbsent(k, k, time.Hour); c.TTL(k) },
				func(k int) { c.Touch(k, time.Hour); c.Update(k, func(int, bool) (int, bool) { return k, true }) },
				func(k int) { _ = c.SetMaxCost(int64(30 + k%50)) }, // it fails once the cache is closed
				func(int) { c.Wait(); c.Len(); c.Stats() },
				func(k int) {
					for key, v := range c.Above(k).All() {
						assert.Equal(t, key, v)
					}
				},
				func(k int) {
					if _, err := c.GetOrLoad(context.Background(), k, constant[int](k, 0)); err != nil {
						assert.ErrorIs(t, err, index.ErrClosed)
					}
				},
			}
			var wg sync.WaitGroup
			for _, call := range calls {
				wg.Go(func() {
					for k := range 300 {
						call(k % 100)
						if k == 200 {
							assert.NoError(t, c.Close())
						}
						runtime.Gosched()
					}
				})
			}
			wg.Wait()
		}
	})
}

// A synctest bubble fails if a goroutine outlives it.
func TestCloseEndsEveryGoroutine(t *testing.T) {
	eachTier(t, func(t *testing.T, disk Disk) {
		synctest.Test(t, func(t *testing.T) {
			c := open(t, Config[int, int]{MaxCost: roomy, Disk: disk, Cost: func(int) int64 { return 2 }})
			for k := range 2 * costSamples {
				c.Set(k, k)
			}
			waiter := startLoad(t.Context(), c, -1, func(ctx context.Context, _ int) (int, time.Duration, error) {
				<-ctx.Done()
				return 0, 0, ctx.Err()
			})
			requireHit(t, c, 1, 1)
			require.NoError(t, c.Close())
			require.ErrorIs(t, (<-waiter).err, index.ErrClosed)

			require.EqualValues(t, 1, c.Stats().Hits)
			requireMiss(t, c, 1)
			require.False(t, c.Set(1, 1))
			require.Zero(t, c.Len())
			require.Zero(t, c.Clear())
			requireKeys(t, c.Keys())
			_, err := c.GetOrLoad(t.Context(), 1, constant[int](1, 0))
			require.ErrorIs(t, err, index.ErrClosed)
			require.Zero(t, c.Stats().DiskErrors)
		})
	})
}

// Hits on integer keys skip the entry, so they have their own way to miss a removed one.
func TestRemovedIntegerKeyNeverComesBack(t *testing.T) {
	c := open(t, Config[int, int]{MaxCost: roomy})
	var removed atomic.Int64 // this value and all before it
	var wg sync.WaitGroup
	last := scaled(10_000)
	wg.Go(func() {
		for stale := 0; stale < last; stale = int(removed.Load()) {
			if v, found := c.Get(1); found && v <= stale {
				assert.Greater(t, v, stale)
			}
			runtime.Gosched()
		}
	})
	for v := 1; v <= last; v++ {
		c.Set(1, v)
		c.Delete(1)
		removed.Store(int64(v))
		if v%7 == 0 {
			c.Wait()
		}
	}
	wg.Wait()
}

func TestOneSetIfAbsentWins(t *testing.T) {
	eachTier(t, func(t *testing.T, disk Disk) {
		const keys = 300
		c := open(t, Config[int, int]{MaxCost: roomy, Disk: disk})
		var wins atomic.Int64
		var wg sync.WaitGroup
		for id := range owners {
			wg.Go(func() {
				for k := range keys {
					actual, stored := c.SetIfAbsent(k, id, 0)
					if stored {
						wins.Add(1)
					}
					got, _ := c.Get(k)
					assert.Equal(t, got, actual)
					assert.Equal(t, stored, actual == id)
				}
			})
		}
		wg.Wait()
		require.EqualValues(t, keys, wins.Load())
	})
}
