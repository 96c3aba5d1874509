// Package rwlock is a reader-writer lock whose readers do not contend on one
// cache line. Waits spin briefly, since most critical sections are shorter than
// a goroutine switch, and then queue on a sync.RWMutex, so nobody starves.
package rwlock

import (
	"math/bits"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/fpbtree/fpbtree/internal/mem"
)

const (
	// Processors fetch lines in pairs, so a stripe takes two.
	stripeBytes = 128
	maxStripes  = 64
	spins       = 4000
	yields      = 50
	// writerAsleep is added to the count of a stripe that a writer sleeps on.
	writerAsleep = 1 << 30
)

// Stripe counts some of a lock's readers.
type Stripe struct {
	readers atomic.Int32
	// alarm is locked by a writer that goes to sleep, and unlocked by the last reader. Unlike
	// a timer or a channel, a mutex works alike inside and outside a synctest bubble.
	alarm sync.Mutex
	_     [stripeBytes - 12]byte
}

// Lock is the lock. Readers count themselves in a stripe and then look for a
// writer; a writer announces itself and then waits for every stripe to empty.
type Lock struct {
	stripes []Stripe
	spins   int
	_       [stripeBytes]byte
	writers atomic.Int32 // holding the lock, or asleep in the queue
	asleep  atomic.Int32 // readers in the queue
	queue   sync.RWMutex
}

// choices gives each goroutine, known by its stack's address, a stripe. Those
// that meet in one choose again, so running goroutines soon have one each.
var choices [1 << 10]atomic.Uint32

// New returns an unlocked lock.
func New() *Lock {
	processors := runtime.GOMAXPROCS(0)
	l := &Lock{stripes: make([]Stripe, min(2<<bits.Len(uint(processors-1)), maxStripes))}
	if processors > 1 {
		l.spins = spins
	}
	return l
}

// Bytes returns the memory that the lock takes.
func (l *Lock) Bytes() int { return mem.Size[Lock]() + len(l.stripes)*stripeBytes }

// RLock locks for reading. Unlock through the result.
func (l *Lock) RLock() *Stripe {
	const golden = 0x9E3779B1
	choice := &choices[uint32(mem.StackAddress()>>11)*golden>>22]
	s := &l.stripes[int(choice.Load())&(len(l.stripes)-1)]
	if s.readers.Add(1) > 1 && rand.Uint32()%16 == 0 {
		choice.Store(rand.Uint32N(maxStripes))
	}
	if l.writers.Load() != 0 {
		l.waitForWriter(s)
	}
	return s
}

// worthSpinning is false once readers sleep: they need the processor more.
func (l *Lock) worthSpinning(tries int) bool { return tries < l.spins && l.asleep.Load() == 0 }

func (l *Lock) waitForWriter(s *Stripe) {
	s.RUnlock()
	for tries := 0; l.worthSpinning(tries); tries++ {
		if l.writers.Load() == 0 {
			s.readers.Add(1)
			if l.writers.Load() == 0 {
				return
			}
			s.RUnlock()
		}
	}
	l.asleep.Add(1)
	l.queue.RLock()
	s.readers.Add(1)
	l.queue.RUnlock()
	l.asleep.Add(-1)
}

// RUnlock ends a read.
func (s *Stripe) RUnlock() {
	if s.readers.Add(-1) == writerAsleep {
		s.wakeWriter()
	}
}

// wakeWriter does nothing if another reader has come meanwhile: that one leaves at once, and wakes it.
//
//go:noinline
func (s *Stripe) wakeWriter() {
	if s.readers.CompareAndSwap(writerAsleep, 0) {
		s.alarm.Unlock()
	}
}

func (s *Stripe) sleepUntilEmpty() {
	s.alarm.Lock()
	if s.readers.Add(writerAsleep) == writerAsleep {
		s.wakeWriter()
	}
	s.alarm.Lock()
	defer s.alarm.Unlock()
}

// Lock locks for writing.
func (l *Lock) Lock() {
	locked := l.queue.TryLock()
	for tries := 0; !locked && l.worthSpinning(tries); tries++ {
		locked = l.writers.Load() == 0 && l.queue.TryLock()
	}
	// Counting in before sleeping stops new readers, who would keep the
	// processors from those that the writer is waiting for.
	l.writers.Add(1)
	if !locked {
		l.queue.Lock()
	}
	for i := range l.stripes {
		for tries := 0; l.stripes[i].readers.Load() != 0; tries++ {
			if tries > l.spins+yields {
				l.stripes[i].sleepUntilEmpty() // a long read, or one that waits for the disk
				break
			}
			if tries > l.spins {
				runtime.Gosched()
			}
		}
	}
}

// Contended reports whether a goroutine is waiting for the lock, or a writer has it.
func (l *Lock) Contended() bool { return l.writers.Load() != 0 || l.asleep.Load() != 0 }

// Unlock ends a write.
func (l *Lock) Unlock() {
	l.writers.Add(-1)
	l.queue.Unlock()
}
