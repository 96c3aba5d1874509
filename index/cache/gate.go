package cache

import (
	"runtime"
	"sync/atomic"

	"github.com/fpbtree/fpbtree/internal/mem"
)

const laneBits = 6

// A gate counts the readers that go into ristretto and come out again, because
// closing ristretto under a reader panics. The count of those that come out with
// an entry doubles as the hit count. Goroutines spread over lanes, so that they
// seldom write the same cache line.
type gate [1 << laneBits]lane

type lane struct {
	entered, found, missed atomic.Uint64
	_                      [128 - 3*8]byte
}

// enter returns the lane in which the caller must count itself out, as found or missed.
func (g *gate) enter() *lane {
	const (
		minStackBits = 11
		fibonacci    = 0x9E3779B97F4A7C15
	)
	l := &g[uint64(mem.StackAddress()>>minStackBits)*fibonacci>>(64-laneBits)]
	l.entered.Add(1)
	return l
}

// drain returns once every reader that entered before the call has left. The
// caller holds the cache's lock: a reader that misses waits for it, and so cannot
// keep a lane busy by entering again.
func (g *gate) drain() {
	for i := range g {
		// Reading entered last makes equality mean that the lane was empty.
		for l := &g[i]; ; runtime.Gosched() {
			if left := l.found.Load() + l.missed.Load(); left == l.entered.Load() {
				break
			}
		}
	}
}

func (g *gate) found() (n uint64) {
	for i := range g {
		n += g[i].found.Load()
	}
	return n
}
