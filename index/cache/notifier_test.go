package cache

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func byteCost(v []byte) int64 { return int64(len(v)) }

func TestSlowOnRemoveBoundsItsBacklog(t *testing.T) {
	const size, writes = 64 << 10, 300
	for name, write := range map[string]func(*Cache[uint64, []byte], uint64){
		"Set": func(c *Cache[uint64, []byte], i uint64) { c.Set(i%3, payload(i, size)) },
		"Update": func(c *Cache[uint64, []byte], i uint64) {
			c.Update(i%3, func([]byte, bool) ([]byte, bool) { return payload(i, size), true })
		},
		"GetOrLoad and Delete": func(c *Cache[uint64, []byte], i uint64) {
			_, err := c.GetOrLoad(context.Background(), i, constant[uint64](payload(i, size), 0))
			assert.NoError(t, err)
			c.Delete(i)
		},
	} {
		t.Run(name, func(t *testing.T) {
			eachTier(t, func(t *testing.T, disk Disk) {
				synctest.Test(t, func(t *testing.T) {
					var reported atomic.Uint64
					c := open(t, Config[uint64, []byte]{MaxCost: mib, Cost: byteCost, Disk: disk, OnRemove: func(uint64, []byte, Reason) {
						time.Sleep(10 * time.Millisecond)
						reported.Add(1)
					}})
					for i := range uint64(writes) {
						write(c, i)
						require.LessOrEqual(t, (i+1-reported.Load())*size, uint64(mib+3*size))
					}
				})
			})
		})
	}
}

func TestOnRemoveSlowerThanPatienceStillBoundsItsBacklog(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var reported atomic.Int64
		c := open(t, Config[int, int]{MaxCost: minBacklogCost, OnRemove: func(int, int, Reason) {
			time.Sleep(3 * patience)
			reported.Add(1)
		}})
		for v := range 20 * minBacklogCost {
			c.Set(1, v)
			require.Less(t, int64(v)-reported.Load(), int64(4*minBacklogCost))
		}
	})
}

// The values come from the disk, and take memory only once they are removed.
func TestRemovingMuchFromTheDiskWaitsForOnRemove(t *testing.T) {
	const size, entries = 64 << 10, 200
	for name, remove := range map[string]func(*Cache[uint64, []byte]){
		"Clear":  func(c *Cache[uint64, []byte]) { assert.Equal(t, entries, c.Clear()) },
		"expiry": func(*Cache[uint64, []byte]) { time.Sleep(time.Hour + time.Minute) },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var c *Cache[uint64, []byte]
				var reported int
				c = open(t, Config[uint64, []byte]{MaxCost: 1, Disk: largeDisk(t), OnRemove: func(uint64, []byte, Reason) {
					time.Sleep(10 * time.Millisecond)
					waiting := entries - c.Stats().Index.Len - reported
					assert.Less(t, waiting*size, maxBacklogBytes+3*clearBatchBytes)
					reported++
				}})
				for k := range uint64(entries) {
					c.SetWithTTL(k, payload(k, size), time.Hour)
				}
				remove(c)
				c.Wait()
				require.Equal(t, entries, reported)
			})
		})
	}
}

func TestOnRemoveThatWritesDoesNotWaitForItself(t *testing.T) {
	for name, run := range map[string]func(func()){
		"directly": func(f func()) { f() },
		"on a goroutine of its own": func(f func()) {
			var wg sync.WaitGroup
			wg.Go(f)
			wg.Wait()
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				const writes = 5 * minBacklogCost
				var c *Cache[string, int]
				c = open(t, Config[string, int]{MaxCost: 10, OnRemove: func(k string, v int, _ Reason) {
					if k == "outer" {
						time.Sleep(time.Millisecond)
						run(func() { c.Set("inner", v); c.Delete("inner") })
					}
				}})
				start := time.Now()
				for v := range writes + 1 {
					c.Set("outer", v)
				}
				c.Wait()
				require.Equal(t, writes*time.Millisecond, time.Since(start))
			})
		})
	}
}

func TestWriterThatBlocksOnRemoveGoesOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		written := make(chan struct{})
		defer close(written)
		c := open(t, Config[int, int]{MaxCost: 10, OnRemove: func(int, int, Reason) { <-written }})
		for v := range minBacklogCost + 5 {
			require.True(t, c.Set(1, v))
		}

		c.SetWithTTL(2, 2, time.Nanosecond)
		time.Sleep(time.Nanosecond)
		ctx, cancel := context.WithTimeout(t.Context(), patience/2)
		defer cancel()
		start := time.Now()
		v, err := c.GetOrLoad(ctx, 2, constant[int](3, 0))
		require.NoError(t, err)
		require.Equal(t, 3, v)
		require.Equal(t, patience/2, time.Since(start), "GetOrLoad waits only as long as its context allows")
	})
}

func TestOnRemoveMayWaitAndClose(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c *Cache[int, int]
		c = open(t, Config[int, int]{MaxCost: 10, OnRemove: func(int, int, Reason) {
			c.Wait()
			assert.NoError(t, c.Close())
		}})
		c.Set(1, 1)
		c.Delete(1)
		c.Wait()
		require.False(t, c.Set(1, 1))
	})
}

// OnRemove waits for an Update or a load, whose function in turn writes, or calls Wait.
func TestCallThatOnRemoveAwaitsDoesNotWaitForIt(t *testing.T) {
	type cache = *Cache[string, int]
	update := func(c cache, f func()) {
		c.Update("held", func(n int, _ bool) (int, bool) { f(); return n + 1, true })
	}
	load := func(c cache, f func()) {
		_, err := c.GetOrLoad(context.Background(), "held", func(context.Context, string) (int, time.Duration, error) {
			f()
			return 1, 0, nil
		})
		assert.NoError(t, err)
	}
	setIfAbsent := func(c cache, _ func()) { c.SetIfAbsent("held", 1, 0) }
	const delay = time.Millisecond
	for name, test := range map[string]struct{ hold, await func(cache, func()) }{
		"Update":               {update, update},
		"SetIfAbsent":          {update, setIfAbsent},
		"a shared load":        {load, load},
		"a load of OnRemove's": {func(c cache, _ func()) { c.Set("other", 0); c.Delete("other") }, load},
	} {
		for _, writes := range []int{2, 2 * minBacklogCost} {
			t.Run(fmt.Sprint(name, "/", writes), func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					var c cache
					var first sync.Once
					var used atomic.Bool
					use := func() {
						if used.Swap(true) {
							return
						}
						for v := range writes {
							c.Set("other", v)
						}
						c.Wait()
					}
					c = open(t, Config[string, int]{MaxCost: 10, OnRemove: func(string, int, Reason) {
						first.Do(func() { time.Sleep(delay); test.await(c, use) })
					}})
					start := time.Now()
					test.hold(c, use)
					c.Wait()
					require.Equal(t, delay, time.Since(start))
				})
			})
		}
	}
}

func TestBacklogStaysBoundedAroundUpdates(t *testing.T) {
	for name, writesInside := range map[string]bool{"inside one": true, "while OnRemove awaits one": false} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var c *Cache[string, int]
				var reported atomic.Int64
				c = open(t, Config[string, int]{MaxCost: 10, OnRemove: func(string, int, Reason) {
					time.Sleep(time.Millisecond)
					if !writesInside {
						c.SetIfAbsent("held", 1, 0)
					}
					reported.Add(1)
				}})
				write := func() {
					for v := range 3 * minBacklogCost {
						c.Set("other", v)
						assert.LessOrEqual(t, int64(v)-reported.Load(), int64(minBacklogCost+1))
					}
				}
				inside, outside := write, func() { time.Sleep(patience / 2) }
				if !writesInside {
					inside, outside = outside, inside
				}
				var wg sync.WaitGroup
				wg.Go(func() { c.Update("held", func(int, bool) (int, bool) { inside(); return 1, true }) })
				synctest.Wait()
				outside()
				wg.Wait()
			})
		})
	}
}
