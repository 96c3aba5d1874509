package cache

import (
	"encoding/binary"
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
	changes uint64 // counts those of the map, for previews
	memory  *memory[V]
	ledger  *ledger[V]
	usage   usage
	evictor

	stranded map[string]*entry[V] // the entries that have no record

	entries, timers int   // the keys of each kind
	liveBytes       int64 // of the records that a locator names; the rest of the log is garbage
	// firstDue is no later than the first timer, which saves most looks at that.
	firstDue instant

	// discarded maps are closed once the lock is released, since freeing a large file takes long.
	discarded []*index.Map[string, []byte]

	faults  atomic.Uint64
	damaged atomic.Bool // a read of this file has failed

	losses         int // how often a fault has emptied the cache
	lastLoss       error
	writesToRefill int // until the cache is worth saving again
	drained        int // entries evicted because writes failed, less those stored since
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
	d.changes++
	d.damaged.Store(false)
}

func (d *disk[V]) close() error {
	d.startEmpty(d.stored)
	closeAll(d.discarded)
	d.usage.reads, d.discarded = nil, nil
	d.forgetLosses()
	return d.stored.Close()
}

func (d *disk[V]) forgetLosses() { d.writesToRefill, d.drained = 0, 0 }

func closeAll(discarded []*index.Map[string, []byte]) {
	for _, m := range discarded {
		_ = m.Close() // nothing in its file is wanted
	}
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

// timerDeadline returns the deadline in a timerKey.
func timerDeadline(key string) instant {
	var deadline [8]byte
	copy(deadline[:], untag(key))
	return instant(binary.BigEndian.Uint64(deadline[:]))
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
func (d *disk[V]) find(key string, want detail, p *preview) (held[V], bool) {
	b, r, err := d.locate(key, p)
	if err != nil {
		d.faults.Add(1)
	}
	if b == nil {
		return held[V]{}, false
	}
	l := d.follow(key, b, r, want)
	return l.held, l.fault == nil
}

// follow reads what a marshalled locator names, unless that is given as r, or counts a fault.
func (d *disk[V]) follow(key string, b []byte, r record, want detail) listed[V] {
	l, err := parseLocator(key, b)
	h := held[V]{lifetime: l.lifetime, entry: d.stranded[key]}
	if err == nil && want == withValue && h.entry == nil {
		if r == nil {
			r, err = d.log.read(l.at, l.size)
		}
		if err == nil {
			h.encoded = r.value()
		}
	}
	if err != nil {
		d.faults.Add(1)
		d.damaged.Store(true)
	}
	return listed[V]{h, l.size, err}
}

// List yields the entries in r. If the keys become unreadable it ends with that
// fault. The map may be changed or replaced while it yields.
func (d *disk[V]) List(r keyRange, want detail) iter.Seq2[string, listed[V]] {
	return func(yield func(string, listed[V]) bool) {
		var stored *index.Map[string, []byte]
		var cursor *index.Cursor[string, []byte]
		var err error
		for rest := r; d.entries > 0; {
			if stored != d.stored {
				stored = d.stored
				err = index.Try(func() { cursor = d.span(rest).Cursor() })
			}
			if err != nil {
				break
			}
			if !cursor.Next() {
				err = cursor.Err()
				break
			}
			key := untag(cursor.Key())
			if !yield(key, d.follow(key, cursor.Value(), nil, want)) {
				return
			}
			if stored != d.stored {
				rest = r.above(key)
			}
		}
		if err != nil {
			d.faults.Add(1)
			yield("", listed[V]{fault: err})
		}
	}
}

// change runs f, which alters the map. If a fault stops it, an entry that was
// meant to go may remain, and be served once the fault has passed. The only
// safe state is then an empty cache with a new file.
func (d *disk[V]) change(f func()) {
	d.changes++
	err := index.Try(f)
	if err == nil {
		return
	}
	d.faults.Add(1)
	d.losses, d.lastLoss = d.losses+1, err
	d.writesToRefill = max(d.writesToRefill, (d.entries+1)/2)
	d.ledger.evictions += uint64(d.entries)
	d.ledger.tellOfAll(d.memory.entries.Values())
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
		d.writesToRefill, d.drained = max(d.writesToRefill-1, 0), max(d.drained-1, 0)
		stored = true
	})
	return stored
}

func (d *disk[V]) insert(key string, life lifetime, value []byte) bool {
	if !d.startTimer(key, life) {
		return false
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

// touch gives the entry of key a new deadline on both tiers, and reports whether
// it is still there. It leaves the record alone.
func (d *disk[V]) touch(key cacheKey, deadline instant) (touched bool) {
	d.change(func() {
		b, found := d.stored.Get(entryTag + key.encoded)
		if !found {
			return
		}
		old := sound(parseLocator(key.encoded, b))
		d.beginWrite(true)
		if old.deadline != deadline && !d.renew(key.encoded, old, deadline) {
			d.forget(key.encoded, Evicted)
			d.memory.Remove(key.encoded, Deleted)
		}
		e := d.memory.touch(key, deadline)
		if d.isStranded(key.encoded) {
			d.stranded[e.key()] = e
		}
		d.endWrite(0)
		touched = d.stored.Contains(entryTag + key.encoded)
	})
	return touched
}

// renew replaces an entry's locator and timer. Making room for them spares the entry itself.
func (d *disk[V]) renew(key string, old locator, deadline instant) bool {
	if e := d.stranded[key]; e != nil {
		delete(d.stranded, key)
		defer func() { d.stranded[e.key()] = e }()
	} else {
		defer func(limit position) { d.limit = limit }(d.limit)
		d.limit = old.at
	}
	renewed := old
	renewed.deadline = deadline
	if !d.startTimer(key, renewed.lifetime) {
		return false
	}
	if !d.store(entryTag+key, renewed.marshal(key)) {
		d.stopTimer(renewed.lifetime)
		return false
	}
	d.stopTimer(old.lifetime)
	return true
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

// retire accounts for an entry whose locator is deleted. r is its record, if the
// caller has that.
func (d *disk[V]) retire(key string, l locator, r record, why Reason) {
	d.entries--
	h := held[V]{entry: d.stranded[key]}
	if h.entry == nil {
		d.liveBytes -= l.size
	}
	delete(d.stranded, key)
	why = d.ledger.count(key, l.deadline, why)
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
		d.ledger.queue(removal[V]{strings.Clone(key), h, why}) // the key may be borrowed
	}
	d.stopTimer(l.lifetime)
}

func (d *disk[V]) startTimer(key string, l lifetime) bool {
	if l.deadline == never {
		return true
	}
	stored := d.store(timerKey(l), []byte(key))
	if stored {
		d.timers++
		d.firstDue = min(d.firstDue, l.deadline)
	}
	return stored
}

func (d *disk[V]) stopTimer(l lifetime) {
	if l.deadline == never {
		return
	}
	_, found := d.stored.Delete(timerKey(l))
	if found {
		d.timers--
	}
}

func (d *disk[V]) Clear(r keyRange) {
	d.change(func() {
		for stored, b := range d.span(r).All() {
			key := untag(stored)
			d.retire(key, sound(parseLocator(key, b)), nil, Deleted)
		}
		d.memory.Clear(r)
		if d.entries > 0 {
			d.span(r).Clear()
		} else {
			d.startOver()
		}
	})
}

// dropAll empties the disk, but not memory, without reading an entry. It returns
// how many had not expired.
func (d *disk[V]) dropAll() (unexpired int) {
	d.change(func() {
		expired := d.stored.Range(timerTag, timerKey(lifetime{deadline: d.ledger.clock.now() + 1})).Len()
		d.ledger.expirations += uint64(expired)
		unexpired, d.entries = d.entries-expired, 0
		d.startOver()
	})
	return unexpired
}

// startOver empties the map, or discards it for a new one if it is large.
func (d *disk[V]) startOver() {
	const largeLogBytes = 1 << 20
	if d.log.size() >= largeLogBytes {
		if stored, err := index.Open(d.options); err == nil {
			d.discarded = append(d.discarded, d.stored)
			d.startEmpty(stored)
			return
		}
	}
	d.stored.Clear()
	d.startEmpty(d.stored)
}

// ExpireOne removes the entry that expires first, if it has by now.
func (d *disk[V]) ExpireOne(now instant) (expired bool) {
	if d.timers == 0 || now < d.firstDue {
		return false
	}
	d.change(func() {
		first, key, _ := d.stored.Min()
		if first >= timerKey(lifetime{deadline: now + 1}) {
			d.firstDue = timerDeadline(first)
			return
		}
		before := d.timers
		d.forget(string(key), Expired)
		d.memory.Remove(string(key), Expired)
		expired = d.timers < before
		if !expired { // the timer and its locator disagree
			panic(&index.Error{Op: "cache", Err: errBadRecord})
		}
	})
	return expired
}
