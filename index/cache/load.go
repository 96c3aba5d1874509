package cache

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/fpbtree/fpbtree/index"
)

// A load is one call of a loader, and the callers that wait for it. It may store
// its result only while it is in Cache.loads; a write to its key takes it out.
type load[V any] struct {
	key     cacheKey
	waiters int // guarded by the cache's lock
	cancel  context.CancelFunc

	done  chan struct{} // closed once the result is set
	value V
	err   error
}

type loader[K, V any] = func(context.Context, K) (V, time.Duration, error)

var errLoadExited = errors.New("cache: the load called runtime.Goexit")

// GetOrLoad returns the value of k, calling load if the cache has none. Callers
// that miss the same key share one call. Its value is stored as by SetWithTTL,
// unless it comes with an error or k was set, deleted or cleared meanwhile; then
// those already waiting still get the result, and later callers start afresh.
//
// Each caller waits only as long as its own ctx allows. The load runs on another
// goroutine, with a copy of k and the values of the first caller's ctx, and is
// cancelled when its last waiter leaves. If it panics, every waiter gets an error
// that holds the panic and its stack.
func (c *Cache[K, V]) GetOrLoad(ctx context.Context, k K, load func(context.Context, K) (V, time.Duration, error)) (V, error) {
	v, found := c.Get(k)
	if found {
		return v, nil
	}
	if err := ctx.Err(); err != nil {
		return v, err
	}
	l, err := c.join(ctx, k, load)
	if err != nil {
		return v, &index.Error{Op: "GetOrLoad", Err: err}
	}
	select {
	case <-l.done:
		return l.value, l.err
	case <-ctx.Done():
		c.leave(l)
		return v, ctx.Err()
	case <-c.closing:
		l.cancel()
		return v, &index.Error{Op: "GetOrLoad", Err: index.ErrClosed}
	}
}

// join makes the caller a waiter of k's load, starting one if need be.
func (c *Cache[K, V]) join(ctx context.Context, k K, f loader[K, V]) (l *load[V], err error) {
	if f == nil {
		return nil, errors.New("load is nil")
	}
	key, err := c.storableKey(k)
	if err != nil {
		return nil, err
	}
	c.exclusively(func() {
		var running bool
		if l, running = c.loads.Get(key.encoded); !running {
			loadCtx, cancel := context.WithCancel(context.WithoutCancel(ctx))
			l = &load[V]{key: key, cancel: cancel, done: make(chan struct{})}
			c.loads.Set(key.encoded, l)
			go c.run(loadCtx, l, f)
		}
		l.waiters++
	})
	if l == nil {
		return nil, index.ErrClosed
	}
	return l, nil
}

func (c *Cache[K, V]) leave(l *load[V]) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if l.waiters--; l.waiters == 0 {
		c.unregister(l)
		l.cancel()
	}
}

// unregister reports whether l was still its key's load.
func (c *Cache[K, V]) unregister(l *load[V]) bool {
	if current, _ := c.loads.Get(l.key.encoded); current != l {
		return false
	}
	c.loads.Delete(l.key.encoded)
	return true
}

// run releases the waiters of l however f ends.
func (c *Cache[K, V]) run(ctx context.Context, l *load[V], f loader[K, V]) {
	var result write[V]
	l.err = errLoadExited
	defer func() {
		if p := recover(); p != nil {
			l.err = panicError(p)
		}
		c.exclusively(func() {
			if c.unregister(l) && result.entry != nil {
				c.apply(result)
			}
		})
		close(l.done)
		l.cancel()
	}()
	l.value, result, l.err = c.fetch(ctx, l.key, f)
}

// fetch returns the value for the waiters, and the write that would store it.
func (c *Cache[K, V]) fetch(ctx context.Context, key cacheKey, f loader[K, V]) (v V, w write[V], err error) {
	// Another load may have ended between the caller's miss and its join.
	if cached, outcome := c.lookUp(key); outcome != &c.misses {
		return cached, w, nil
	}
	// The caller may leave early and reuse the bytes of its own key.
	k, err := c.keys.decode(key.encoded)
	if err != nil {
		return v, w, &index.Error{Op: "GetOrLoad", Err: err}
	}
	loaded, ttl, err := f(ctx, k)
	if err != nil {
		return v, w, err
	}
	return loaded, c.prepare(key, loaded, ttl), nil
}

func panicError(p any) error {
	if err, ok := p.(error); ok {
		return fmt.Errorf("cache: the load panicked: %w\n\n%s", err, debug.Stack())
	}
	return fmt.Errorf("cache: the load panicked: %v\n\n%s", p, debug.Stack())
}
