package cache

import (
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"strings"
	"sync/atomic"

	"github.com/fpbtree/fpbtree/index"
)

// One map holds three kinds of key, so that they share its budget and its file:
//
//	timerTag + deadline + generation → the key of an entry that has a TTL
//	entryTag + key                   → a locator
//	blockTag + number                → a block of the log of records
const (
	timerTag = "a"
	entryTag = "b"
	blockTag = "c"
)

// disk is the tier of encoded values. It has every entry of the cache, and what
// it loses it also takes out of memory.
//
// Its lower-level methods panic with an *index.Error on a fault, as the map's
// do; change is where that stops.
type disk[V any] struct {
	options index.Options[string, []byte]
	stored  *index.Map[string, []byte]
	log     recordLog
	memory  *memory[V]
	ledger  *ledger[V]
	usage   usage
	evictor

	stranded map[string]*entry[V] // the entries that have no record

	entries, timers int   // the keys of each kind
	liveBytes       int64 // of the records that a locator names; the rest of the log is garbage

	faults  atomic.Uint64
	damaged atomic.Bool // a read of this file has failed
}

func openDisk[V any](cfg Disk, m *memory[V], l *ledger[V]) (*disk[V], error) {
	d := &disk[V]{options: cfg.options(), memory: m, ledger: l, usage: newUsage(cfg.MaxBytes)}
	stored, err := index.Open(d.options)
	if err != nil {
		return nil, fmt.Errorf("cache: Config.Disk.Dir is %q and Config.Disk.MaxBytes is %d: %w", cfg.Dir, cfg.MaxBytes, err)
	}
	d.startEmpty(stored)
	return d, nil
}

func (d *disk[V]) startEmpty(stored *index.Map[string, []byte]) {
	d.stored, d.log, d.evictor = stored, recordLog{blocks: stored}, evictor{credit: maxCredit}
	d.entries, d.timers, d.liveBytes, d.stranded = 0, 0, 0, make(map[string]*entry[V])
	d.damaged.Store(false)
}

func (d *disk[V]) close() error {
	d.startEmpty(d.stored)
	d.usage.reads = nil
	return d.stored.Close()
}

func (d *disk[V]) Len() int { return d.entries }

func (d *disk[V]) Stats() index.Stats {
	stats := d.stored.Stats()
	stats.Len = d.entries
	return stats
}

func timerKey(l lifetime) string {
	key := binary.BigEndian.AppendUint64([]byte(timerTag), uint64(l.deadline))
	return string(binary.BigEndian.AppendUint64(key, uint64(l.written)))
}

// untag tolerates an empty key, which a damaged file can produce.
func untag(stored string) string { return stored[min(len(entryTag), len(stored)):] }

func (d *disk[V]) span(r keyRange) index.Span[string, []byte] {
	if r.bounded {
		return d.stored.Range(entryTag+r.lo, entryTag+r.hi)
	}
	return d.stored.Range(entryTag+r.lo, blockTag)
}

// find returns what the disk has for key. A fault is a miss.
func (d *disk[V]) find(key string, want detail) (held[V], bool) {
	b, found, err := d.stored.TryGet(entryTag + key)
	if err != nil {
		d.faults.Add(1)
	}
	if !found {
		return held[V]{}, false
	}
	return d.follow(key, b, want)
}

// follow reads what a marshalled locator names, or counts a fault.
func (d *disk[V]) follow(key string, b []byte, want detail) (h held[V], ok bool) {
	l, err := parseLocator(key, b)
	if h.entry = d.stranded[key]; err == nil && want == withValue && h.entry == nil {
		var r record
		if r, err = d.log.read(l.at, l.size); err == nil {
			h.encoded = r.value()
		}
	}
	if err != nil {
		d.faults.Add(1)
		d.damaged.Store(true)
	}
	h.lifetime = l.lifetime
	return h, err == nil
}

// List yields the intact entries in r, up to the first key that is unreadable.
func (d *disk[V]) List(r keyRange, want detail) iter.Seq2[string, held[V]] {
	return func(yield func(string, held[V]) bool) {
		var cursor *index.Cursor[string, []byte]
		if index.Try(func() { cursor = d.span(r).Cursor() }) != nil {
			return // the map is closed
		}
		for cursor.Next() {
			key := untag(cursor.Key())
			if h, ok := d.follow(key, cursor.Value(), want); ok && !yield(key, h) {
				return
			}
		}
		if err := cursor.Err(); err != nil && !errors.Is(err, index.ErrClosed) {
			d.faults.Add(1)
		}
	}
}

// change runs f, which alters the map. If a fault stops it, an entry that was
// meant to go may remain, and be served once the fault has passed. The only
// safe state is then an empty cache with a new file.
func (d *disk[V]) change(f func()) {
	if index.Try(f) == nil {
		return
	}
	d.faults.Add(1)
	d.ledger.evictions += uint64(d.entries)
	d.memory.Clear(keyRange{})
	_ = d.stored.Close() // the fault is counted, and nothing in the file is wanted
	// If this fails the closed map stays, and the next change tries again.
	if stored, err := index.Open(d.options); err == nil {
		d.stored = stored
	}
	d.startEmpty(d.stored)
}

// sound returns v if err is nil. Otherwise it panics, and change recovers.
func sound[T any](v T, err error) T { return must("cache", v, err) }

// put stores an entry, or else removes its key from both tiers.
func (d *disk[V]) put(key string, life lifetime, value []byte, mayEvict bool) (stored bool) {
	d.change(func() {
		d.usage.now = life.written
		// A value of over half the file may use free room, but evicts nothing.
		d.beginWrite(mayEvict && int64(len(value)) <= d.options.MaxSpillBytes/2+blockBytes)
		d.forget(key, Replaced)
		if len(value) > maxValueBytes || !d.insert(key, life, value) {
			d.memory.Remove(key, Replaced)
			d.endWrite(0)
			return
		}
		d.endWrite(recordHeaderBytes + len(key) + len(value))
		stored = true
	})
	return stored
}

func (d *disk[V]) insert(key string, life lifetime, value []byte) bool {
	if life.deadline != never {
		if !d.store(timerKey(life), []byte(key)) {
			return false
		}
		d.timers++
	}
	r := newRecord(key, value)
	if !d.write(key, life, r) {
		d.stopTimer(life)
		return false
	}
	d.entries++
	d.liveBytes += int64(len(r))
	return true
}

// write appends r to the log, and points the locator of key at it.
func (d *disk[V]) write(key string, life lifetime, r record) bool {
	at, ok := d.log.append(r, d.store)
	return ok && d.store(entryTag+key, locator{life, at, int64(len(r))}.marshal(key))
}

func (d *disk[V]) Remove(key string, why Reason) {
	d.change(func() {
		d.forget(key, why)
		d.memory.Remove(key, why)
	})
}

// forget removes key from the disk alone.
func (d *disk[V]) forget(key string, why Reason) {
	b, found := d.stored.Delete(entryTag + key)
	if !found {
		return
	}
	l := sound(parseLocator(key, b))
	var r record
	// Once a read has failed, each removed record is checked. Eviction cannot pass
	// a damaged one, and starting a new file now loses less than doing so once the
	// cache has been filled again.
	if d.damaged.Load() && !d.isStranded(key) {
		r = sound(d.log.read(l.at, l.size))
	}
	d.retire(key, l, r, why)
}

// retire accounts for an entry whose locator is deleted, and returns the reason
// as reported. r is its record, if the caller has that.
func (d *disk[V]) retire(key string, l locator, r record, why Reason) Reason {
	d.entries--
	h := held[V]{entry: d.stranded[key]}
	if h.entry == nil {
		d.liveBytes -= l.size
	}
	delete(d.stranded, key)
	why = d.ledger.count(l.deadline, why)
	if d.ledger.notifier != nil {
		if h.entry == nil {
			h.entry, _ = d.memory.entries.Get(key)
		}
		if h.entry == nil {
			if r == nil {
				r = sound(d.log.read(l.at, l.size))
			}
			h.encoded = r.value()
		}
		d.ledger.unreported = append(d.ledger.unreported, removal[V]{strings.Clone(key), h, why}) // the key may be borrowed
	}
	d.stopTimer(l.lifetime)
	return why
}

func (d *disk[V]) stopTimer(l lifetime) {
	if l.deadline == never {
		return
	}
	if _, found := d.stored.Delete(timerKey(l)); found {
		d.timers--
	}
}

// Clear removes the entries in r, and returns how many had not expired.
func (d *disk[V]) Clear(r keyRange) (n int) {
	d.change(func() {
		everything := r == keyRange{}
		if everything && d.ledger.notifier == nil { // no entry need be read
			expired := d.stored.Range(timerTag, timerKey(lifetime{deadline: d.ledger.clock.now() + 1})).Len()
			d.ledger.expirations += uint64(expired)
			n, d.entries = d.entries-expired, 0
		} else {
			for stored, b := range d.span(r).All() {
				if key := untag(stored); d.retire(key, sound(parseLocator(key, b)), nil, Deleted) == Deleted {
					n++
				}
			}
		}
		if d.memory.Clear(r); d.entries > 0 {
			d.span(r).Clear()
			return
		}
		d.stored.Clear()
		d.startEmpty(d.stored)
	})
	return n
}

// ExpireOne removes the entry that expires first, if it has by now.
func (d *disk[V]) ExpireOne(now instant) (expired bool) {
	if d.timers == 0 {
		return false
	}
	d.change(func() {
		first, key, _ := d.stored.Min()
		if first >= timerKey(lifetime{deadline: now + 1}) {
			return
		}
		before := d.timers
		d.forget(string(key), Expired)
		d.memory.Remove(string(key), Expired)
		if expired = d.timers < before; !expired { // the timer and its locator disagree
			panic(&index.Error{Op: "cache", Err: errBadRecord})
		}
	})
	return expired
}
