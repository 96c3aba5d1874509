package cache

import (
	"context"
	"errors"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/index"
)

func constant[K, V any](v V, ttl time.Duration) loader[K, V] {
	return func(context.Context, K) (V, time.Duration, error) { return v, ttl, nil }
}

type loadResult struct {
	value int
	err   error
}

// startLoad calls GetOrLoad on a goroutine, and returns once that is blocked.
func startLoad[K any](ctx context.Context, c *Cache[K, int], k K, f loader[K, int]) <-chan loadResult {
	result := make(chan loadResult, 1)
	go func() {
		v, err := c.GetOrLoad(ctx, k, f)
		result <- loadResult{v, err}
	}()
	synctest.Wait()
	return result
}

// A heldLoad does not end until the test gives it a value.
type heldLoad struct {
	contexts chan context.Context // one for each call
	value    chan int
}

func newHeldLoad() heldLoad { return heldLoad{make(chan context.Context, 10), make(chan int)} }

func (h heldLoad) load(ctx context.Context, _ string) (int, time.Duration, error) {
	h.contexts <- ctx
	return <-h.value, 0, nil
}

// inBubble runs test on each tier, with a clock that moves only while all sleep.
func inBubble(t *testing.T, test func(*testing.T, *Cache[string, int])) {
	eachTier(t, func(t *testing.T, disk Disk) {
		synctest.Test(t, func(t *testing.T) {
			test(t, open(t, Config[string, int]{MaxCost: roomy, Disk: disk}))
		})
	})
}

func TestCallersShareOneLoad(t *testing.T) {
	inBubble(t, func(t *testing.T, c *Cache[string, int]) {
		held := newHeldLoad()
		first, second := startLoad(t.Context(), c, "k", held.load), startLoad(t.Context(), c, "k", held.load)
		require.Equal(t, loadResult{value: 2}, <-startLoad(t.Context(), c, "other", constant[string](2, 0)))
		held.value <- 1
		require.Equal(t, loadResult{value: 1}, <-first)
		require.Equal(t, loadResult{value: 1}, <-second)
		require.Len(t, held.contexts, 1)
		requireHit(t, c, "k", 1)
	})
}

func TestWriteDetachesLoad(t *testing.T) {
	for name, invalidate := range map[string]func(*Cache[string, int]){
		"Delete":      func(c *Cache[string, int]) { c.Delete("a/k") },
		"Set":         func(c *Cache[string, int]) { c.SetWithTTL("a/k", 9, time.Second) },
		"refused Set": func(c *Cache[string, int]) { c.SetWithTTL("a/k", 9, -1) },
		"Prefix":      func(c *Cache[string, int]) { c.Prefix("a/").Clear() },
		"Clear":       func(c *Cache[string, int]) { c.Clear() },
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(t *testing.T, c *Cache[string, int]) {
				stale, fresh := newHeldLoad(), newHeldLoad()
				early := startLoad(t.Context(), c, "a/k", stale.load)
				invalidate(c)
				time.Sleep(time.Second)
				late := startLoad(t.Context(), c, "a/k", fresh.load)

				stale.value <- 1
				require.Equal(t, loadResult{value: 1}, <-early)
				requireMiss(t, c, "a/k")
				fresh.value <- 2
				require.Equal(t, loadResult{value: 2}, <-late)
				requireHit(t, c, "a/k", 2)
			})
		})
	}
}

func TestClearElsewhereLeavesLoadAlone(t *testing.T) {
	inBubble(t, func(t *testing.T, c *Cache[string, int]) {
		held := newHeldLoad()
		waiter := startLoad(t.Context(), c, "a/k", held.load)
		c.Prefix("b/").Clear()
		held.value <- 1
		<-waiter
		requireHit(t, c, "a/k", 1)
	})
}

func TestLastWaiterCancelsLoad(t *testing.T) {
	inBubble(t, func(t *testing.T, c *Cache[string, int]) {
		type name struct{}
		held := newHeldLoad()
		firstCtx, leave := context.WithCancel(context.WithValue(t.Context(), name{}, "first"))
		secondCtx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		first, second := startLoad(firstCtx, c, "k", held.load), startLoad(secondCtx, c, "k", held.load)
		loadCtx := <-held.contexts
		require.Equal(t, "first", loadCtx.Value(name{}))

		leave()
		require.ErrorIs(t, (<-first).err, context.Canceled)
		require.NoError(t, loadCtx.Err())
		require.ErrorIs(t, (<-second).err, context.DeadlineExceeded)
		require.ErrorIs(t, loadCtx.Err(), context.Canceled)

		require.ErrorIs(t, (<-startLoad(firstCtx, c, "k", held.load)).err, context.Canceled)
		require.Empty(t, held.contexts, "a caller that has already left starts no load")

		require.Equal(t, loadResult{value: 2}, <-startLoad(t.Context(), c, "k", constant[string](2, 0)))
		held.value <- 1
		synctest.Wait()
		requireHit(t, c, "k", 2)
	})
}

// A lateContext holds up a caller that has joined a load, just before it waits.
type lateContext struct {
	context.Context
	proceed   chan struct{}
	afterMiss func() // runs between the caller's miss and its joining, if not nil
}

func (c lateContext) Err() error {
	if c.afterMiss != nil {
		c.afterMiss()
	}
	return nil
}

func (c lateContext) Done() <-chan struct{} {
	<-c.proceed
	return nil
}

func TestEveryWaiterLearnsOfClose(t *testing.T) {
	inBubble(t, func(t *testing.T, c *Cache[string, int]) {
		untilCancelled := func(ctx context.Context, _ string) (int, time.Duration, error) {
			<-ctx.Done()
			return 0, 0, ctx.Err()
		}
		late := lateContext{t.Context(), make(chan struct{}), nil}
		waiters := []<-chan loadResult{startLoad(t.Context(), c, "k", untilCancelled)}
		for range 30 { // each finds both the load ended and the cache closed, and picks one at random
			waiters = append(waiters, startLoad(late, c, "k", untilCancelled))
		}
		require.NoError(t, c.Close())
		synctest.Wait()
		close(late.proceed)
		for _, waiter := range waiters {
			require.ErrorIs(t, (<-waiter).err, index.ErrClosed)
		}
	})
}

// A load that finds its key set after all answers from the cache. That value may
// expire before a slow waiter takes it, and later callers must not share it.
func TestLoadAnsweredFromTheCacheTakesNoMoreWaiters(t *testing.T) {
	inBubble(t, func(t *testing.T, c *Cache[string, int]) {
		late := lateContext{t.Context(), make(chan struct{}), func() { c.SetWithTTL("k", 1, time.Second) }}
		slow := startLoad(late, c, "k", constant[string](2, 0))
		time.Sleep(time.Second)
		afterExpiry := startLoad(t.Context(), c, "k", constant[string](3, 0))
		close(late.proceed)
		require.Equal(t, loadResult{value: 1}, <-slow)
		require.Equal(t, loadResult{value: 3}, <-afterExpiry)
		requireHit(t, c, "k", 3)
	})
}

func TestFailedLoadReleasesEveryWaiter(t *testing.T) {
	errOrigin := errors.New("the origin is down")
	for name, tc := range map[string]struct {
		fail func() error
		want string
	}{
		"error":            {func() error { return errOrigin }, errOrigin.Error()},
		"panic":            {func() error { panic("boom") }, "panicked: boom"},
		"panic with error": {func() error { panic(errOrigin) }, "panicked: " + errOrigin.Error()},
		"Goexit":           {func() error { runtime.Goexit(); return nil }, "Goexit"},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(t *testing.T, c *Cache[string, int]) {
				failing := func(context.Context, string) (int, time.Duration, error) {
					time.Sleep(time.Second)
					return 1, 0, tc.fail()
				}
				first, second := startLoad(t.Context(), c, "k", failing), startLoad(t.Context(), c, "k", failing)
				require.ErrorContains(t, (<-first).err, tc.want)
				require.ErrorContains(t, (<-second).err, tc.want)
				requireMiss(t, c, "k")
				require.Equal(t, loadResult{value: 2}, <-startLoad(t.Context(), c, "k", constant[string](2, 0)))
			})
		})
	}
}

func TestLoadedTTL(t *testing.T) {
	inBubble(t, func(t *testing.T, c *Cache[string, int]) {
		for key, ttl := range map[string]time.Duration{"not stored": -1, "brief": time.Second, "lasting": 0} {
			require.Equal(t, loadResult{value: 1}, <-startLoad(t.Context(), c, key, constant[string](1, ttl)))
		}
		requireKeys(t, c.Keys(), "brief", "lasting")
		time.Sleep(time.Second)
		requireKeys(t, c.Keys(), "lasting")
	})
}

func TestLoadMayUseTheCache(t *testing.T) {
	c := open(t, Config[int, int]{MaxCost: roomy})
	var triangle loader[int, int]
	triangle = func(ctx context.Context, n int) (int, time.Duration, error) {
		below, err := c.GetOrLoad(ctx, n-1, triangle)
		return below + n, 0, err
	}
	c.Set(0, 0)
	got, err := c.GetOrLoad(t.Context(), 10, triangle)
	require.NoError(t, err)
	require.Equal(t, 55, got)

	_, err = c.GetOrLoad(t.Context(), 11, nil)
	require.ErrorContains(t, err, "load is nil")
}
