package cache

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"
	"time"

	"github.com/fpbtree/fpbtree/index"
)

// A load is one call of a loader, and the callers that wait for it. Its result
// may be stored only while it is in Cache.loads; a write to its key takes it out.
type load[V any] struct {
	key     cacheKey
	waiters int // guarded by the cache's lock
	cancel  context.CancelFunc

	done  chan struct{} // closed once the rest is set
	value V
	err   error
	write write[V] // stores the value, if it has an entry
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
// that holds the panic and its stack. It may use the cache, but must not wait for k.
func (c *Cache[K, V]) GetOrLoad(ctx context.Context, k K, load func(context.Context, K) (V, time.Duration, error)) (V, error) {
	v, found := c.hit(k)
	if found {
		return v, nil
	}
	missedAt := generation(c.writes.Load())
	v, found = c.getIndexed(k)
	if found {
		return v, nil
	}
	if err := ctx.Err(); err != nil {
		return v, err
	}
	l, started, err := c.join(ctx, k, missedAt, load)
	if err != nil {
		return v, opError("GetOrLoad", err)
	}
	if !started { // a load that OnRemove starts is known by its parent goroutine
		endWait := c.ledger.notifier.beginKeyWait()
		defer endWait()
	}
	select {
	case <-l.done:
		if !c.finish(ctx, l) { // Close may be what ended the load
			return v, opError("GetOrLoad", index.ErrClosed)
		}
		return l.value, l.err
	case <-ctx.Done():
		c.leave(l)
		return v, ctx.Err()
	case <-c.closing:
		l.cancel()
		return v, opError("GetOrLoad", index.ErrClosed)
	}
}

// join makes the caller a waiter of k's load, starting one if need be.
func (c *Cache[K, V]) join(ctx context.Context, k K, missedAt generation, f loader[K, V]) (l *load[V], started bool, err error) {
	if f == nil {
		return nil, false, errors.New("load is nil")
	}
	key, buffer, err := c.storableKey(k)
	defer c.keys.release(buffer)
	if err != nil {
		return nil, false, err
	}
	c.exclusively(func() {
		l = c.loads[key.encoded]
		started = l == nil
		if started {
			loadCtx, cancel := context.WithCancel(context.WithoutCancel(ctx))
			l = &load[V]{key: cacheKey{strings.Clone(key.encoded), key.hash}, cancel: cancel, done: make(chan struct{})}
			c.loads[l.key.encoded] = l
			go c.run(loadCtx, l, missedAt, f)
		}
		l.waiters++
	})
	if l == nil {
		return nil, false, index.ErrClosed
	}
	return l, started, nil
}

// finish stores the result of l, if no other waiter has, and reports whether the
// cache is still open. A waiter does this, and not the load's goroutine, whose
// small new stack would have to grow for it.
func (c *Cache[K, V]) finish(ctx context.Context, l *load[V]) (open bool) {
	open, behind := c.locked(func() {
		current := c.unregister(l)
		// A running Update has seen that the key has no value, and is about to give it one.
		if current && l.write.entry != nil && c.updates[l.key.encoded] == nil {
			c.apply(l.write)
		}
	})
	if behind {
		c.ledger.notifier.awaitRoom(ctx.Done())
	}
	return open
}

// leave takes a waiter off l, and cancels l if that was the last.
func (c *Cache[K, V]) leave(l *load[V]) {
	c.mu.Lock()
	defer c.mu.Unlock()
	l.waiters--
	if l.waiters == 0 {
		c.unregister(l)
		l.cancel()
	}
}

// unregister reports whether l was still its key's load.
func (c *Cache[K, V]) unregister(l *load[V]) bool {
	if c.loads[l.key.encoded] != l {
		return false
	}
	delete(c.loads, l.key.encoded)
	return true
}

// unregisterIfCached reports whether the key of l has a value, and if so lets no
// more callers join l: by the time they came, that value might have left.
func (c *Cache[K, V]) unregisterIfCached(l *load[V]) (cached bool) {
	c.exclusively(func() {
		_, cached = c.find(l.key.encoded, withoutValue)
		if cached {
			c.unregister(l)
		}
	})
	return cached
}

// run releases the waiters of l however f ends.
func (c *Cache[K, V]) run(ctx context.Context, l *load[V], missedAt generation, f loader[K, V]) {
	l.err = errLoadExited
	defer func() {
		if p := recover(); p != nil {
			l.err = panicError(p)
		}
		if l.err != nil {
			c.loadErrors.Add(1)
		}
		close(l.done)
		l.cancel()
	}()
	// Another load may have ended between the caller's miss and its join.
	if generation(c.writes.Load()) != missedAt {
		if cached, _, found := c.lookUp(l.key.encoded); found && c.unregisterIfCached(l) {
			l.value, l.err = cached, nil
			return
		}
	}
	c.loadCalls.Add(1)
	holdingKey(func() { l.err = c.fetch(ctx, l, f) })
}

func (c *Cache[K, V]) fetch(ctx context.Context, l *load[V], f loader[K, V]) error {
	// The caller may leave early and reuse the bytes of its own key.
	k, err := c.keys.decode(l.key.encoded)
	if err != nil {
		return opError("GetOrLoad", err)
	}
	v, ttl, err := f(ctx, k)
	if err == nil {
		l.write, l.value = c.prepare(k, l.key, v, ttl), v
	}
	return err
}

func panicError(p any) error {
	if err, ok := p.(error); ok {
		return fmt.Errorf("cache: the load panicked: %w\n\n%s", err, debug.Stack())
	}
	return fmt.Errorf("cache: the load panicked: %v\n\n%s", p, debug.Stack())
}
