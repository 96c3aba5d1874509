// Package reclaim frees what unreachable maps hold at the moment when it is
// needed. The collector feels no pressure from files or mapped memory, so its
// next cycle may be far off, and it offers no way to wait for its cleanups.
package reclaim

import (
	"maps"
	"runtime"
	"slices"
	"sync"
	"time"
	"weak"
)

const (
	// maxWait bounds the wait for cleanups, one of which may need a lock that the
	// caller of Collect holds without knowing it, as in a callback of another map.
	maxWait = time.Second
	// After freeTries collections in a row have freed nothing, each is followed
	// by a pause of pauseFactor times its length, and at least minPause.
	freeTries   = 3
	pauseFactor = 20
	minPause    = 100 * time.Millisecond
)

// Cleanup is a runtime.Cleanup that Collect can also run and wait for.
type Cleanup struct {
	pending runtime.Cleanup
	dropped func() bool
	release func()
	once    sync.Once
}

var registry = struct {
	sync.Mutex
	cleanups map[*Cleanup]struct{}
}{cleanups: map[*Cleanup]struct{}{}}

// Add has release called once, some time after owner has become unreachable.
// release must not refer to owner.
func Add[T any](owner *T, release func()) *Cleanup {
	pointer := weak.Make(owner)
	c := &Cleanup{dropped: func() bool { return pointer.Value() == nil }, release: release}
	c.pending = runtime.AddCleanup(owner, (*Cleanup).run, c)
	registry.Lock()
	defer registry.Unlock()
	registry.cleanups[c] = struct{}{}
	runtime.KeepAlive(owner) // or the cleanup could run before it is registered
	return c
}

// Stop cancels a cleanup, which may be nil. Its owner must still be reachable.
func (c *Cleanup) Stop() {
	if c != nil {
		c.pending.Stop()
		c.forget()
	}
}

// run returns once the release is done, whoever started it.
func (c *Cleanup) run() {
	c.once.Do(c.release)
	c.forget()
}

func (c *Cleanup) forget() {
	registry.Lock()
	defer registry.Unlock()
	delete(registry.cleanups, c)
}

// collector lets one Collect run at a time, and limits those that free nothing.
var collector struct {
	sync.Mutex
	futile   int // collections in a row
	resumeAt time.Time
}

// now is replaced in tests.
var now = time.Now

// Collect runs a collection, and the cleanups of all owners that it finds
// unreachable, and waits for them. Call it with no lock held, and then try again
// whatever had run out. While it keeps finding nothing, most calls return at once.
func Collect() {
	collector.Lock()
	defer collector.Unlock()
	start := now()
	if collector.futile >= freeTries && start.Before(collector.resumeAt) {
		return
	}
	// Hold the candidates from before the collection, so that those which the
	// runtime gets to first still count as freed.
	candidates := registered()
	if len(candidates) == 0 {
		return
	}
	runtime.GC()
	if collector.futile++; runDropped(candidates) {
		collector.futile = 0
	}
	end := now()
	collector.resumeAt = end.Add(max(minPause, pauseFactor*end.Sub(start)))
}

func registered() []*Cleanup {
	registry.Lock()
	defer registry.Unlock()
	return slices.Collect(maps.Keys(registry.cleanups))
}

// runDropped reports whether any owner was unreachable, and all such have been released.
func runDropped(candidates []*Cleanup) bool {
	dropped := slices.DeleteFunc(candidates, func(c *Cleanup) bool { return !c.dropped() })
	done := make(chan struct{}, len(dropped))
	for _, c := range dropped {
		go func() { // each on its own, so that one that waits for a lock holds up no other
			c.run()
			done <- struct{}{}
		}()
	}
	timeout := time.After(maxWait)
	for range dropped {
		select {
		case <-done:
		case <-timeout:
			return false
		}
	}
	return len(dropped) > 0
}
