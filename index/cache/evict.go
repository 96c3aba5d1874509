package cache

import (
	"errors"
	"io/fs"
	"math/rand/v2"
	"syscall"

	"github.com/fpbtree/fpbtree/index"
)

// The disk tier makes room by sweeping a hand through the keys, in order, and
// dropping the entries that have been idle for long. Neighbours in key order
// share groups, so a sweep touches few of them and frees whole ones; dropping
// the single oldest entries would thin out every leaf and free none.

const (
	// One sweep ends at the first of these limits.
	sweepEntries   = 128
	sweepReadBytes = 4 << 20
	sweepDropBytes = 16 << 10

	// A stay in memory is long after 1/longStayShare as many writes as there are entries.
	longStayShare = 8
)

// A rule says which entries a sweep drops: those idle for more writes than
// 1/idleShare of the number of entries.
type rule struct {
	idleShare int
	inMemory  bool // even if ristretto thinks them worth keeping
}

// rules are tried in turn, each for a few sweeps, while sweeps drop nothing.
var rules = [...]rule{{3, false}, {16, false}, {3, true}, {1 << 30, true}}

const sweepsPerRule = 4

// noteLeftMemory credits an entry with the hits that it had in memory, which
// the disk never saw. One that leaves soon after its write has had few.
func (d *disk[V]) noteLeftMemory(e *entry[V]) {
	if uint64(d.usage.now-e.written) > uint64(d.entries/longStayShare) {
		d.usage.noteRead(e.key.encoded)
	}
}

// store sets a key of the map, dropping entries until it fits.
func (d *disk[V]) store(key string, value []byte) (old []byte, replaced, ok bool) {
	for faulted := false; ; {
		old, replaced, err := d.stored.TrySet(key, value)
		switch {
		case err == nil:
			return old, replaced, true
		case errors.Is(err, index.ErrTooLarge):
			return nil, false, false
		case !errors.Is(err, index.ErrSpillFull):
			panic(&index.Error{Op: "cache", Err: err})
		case fromSystem(err):
			// Evicting helps if the disk is full but not if it is broken, so
			// one Set tries only once.
			if faulted {
				return nil, false, false
			}
			faulted = true
			d.faults.Add(1)
		}
		// No one value is worth most of the cache.
		if int64(len(value)) > d.options.MaxSpillBytes/2+sweepDropBytes || !d.evict() {
			return nil, false, false
		}
	}
}

// fromSystem tells a failed write from a file that has reached MaxBytes.
func fromSystem(err error) bool {
	return errors.As(err, new(*fs.PathError)) || errors.As(err, new(syscall.Errno))
}

// evict drops some entries, and reports whether it found any to drop.
func (d *disk[V]) evict() bool {
	for i := range len(rules) * sweepsPerRule {
		if d.entries == 0 {
			break
		}
		if d.sweep(rules[i/sweepsPerRule]) {
			return true
		}
		// The hand is among useful entries, and there may be millions in a row.
		key, _, _ := d.span(keyRange{}).Nth(rand.IntN(d.entries))
		d.hand = untag(key)
	}
	return false
}

// sweep moves the hand on, and reports whether it dropped anything.
func (d *disk[V]) sweep(r rule) bool {
	var seen, readBytes, droppedBytes int
	for stored, b := range d.span(keyRange{lo: d.hand}).All() {
		key := untag(stored)
		if seen == sweepEntries || readBytes >= sweepReadBytes || droppedBytes >= sweepDropBytes {
			d.hand = key
			return droppedBytes > 0
		}
		seen++
		readBytes += len(b)
		written := mustParse(key, b).written
		if written == d.usage.now { // the entry for whose timer room is being made
			continue
		}
		if d.usage.idle(key, written) >= uint64(d.entries/r.idleShare) && (r.inMemory || !d.memory.entries.Contains(key)) {
			d.drop(key)
			d.evictions++
			droppedBytes += len(key) + len(b)
		}
	}
	d.hand = ""
	return droppedBytes > 0
}
