package cache

import (
	"errors"
	"fmt"
	"iter"
	"sync/atomic"

	"github.com/fpbtree/fpbtree/index"
)

// One map holds two kinds of key, so that both share its budget and its file:
//
//	timerTag + timer → the entry's key
//	entryTag + key   → a record
const (
	timerTag = "a"
	entryTag = "b"
	endTag   = "c"
)

// disk is the tier of encoded values. It has every entry of the cache, and what
// it loses it also takes out of memory.
//
// Its lower-level methods panic with an *index.Error on a fault, as the map's
// do; change and read are where that stops.
type disk[V any] struct {
	options index.Options[string, []byte]
	stored  *index.Map[string, []byte]
	memory  *memory[V]
	usage   usage
	hand    string // the next key that a sweep looks at

	entries, timers int // the keys of each kind

	evictions uint64
	faults    atomic.Uint64
}

func openDisk[V any](cfg Disk, m *memory[V]) (*disk[V], error) {
	options := cfg.options()
	stored, err := index.Open(options)
	if err != nil {
		return nil, fmt.Errorf("cache: Config.Disk.Dir is %q and Config.Disk.MaxBytes is %d: %w", cfg.Dir, cfg.MaxBytes, err)
	}
	d := &disk[V]{options: options, stored: stored, memory: m, usage: newUsage(cfg.MaxBytes)}
	m.onEvict = d.noteLeftMemory
	return d, nil
}

func timerKey(l lifetime) string {
	t := l.timer()
	return timerTag + string(t[:])
}

func (d *disk[V]) span(r keyRange) index.Span[string, []byte] {
	if r.bounded {
		return d.stored.Range(entryTag+r.lo, entryTag+r.hi)
	}
	return d.stored.Range(entryTag+r.lo, endTag)
}

func (d *disk[V]) close() error {
	d.entries, d.timers = 0, 0
	return d.stored.Close()
}

func (d *disk[V]) stats() index.Stats {
	stats := d.stored.Stats()
	stats.Len = d.entries
	return stats
}

// read returns the record of key. A fault is a miss.
func (d *disk[V]) read(key string) (record, bool) {
	b, found, err := d.stored.TryGet(entryTag + key)
	if err == nil && !found {
		return record{}, false
	}
	return d.parse(key, b, err)
}

// parse checks what a read returned, and counts a fault.
func (d *disk[V]) parse(key string, b []byte, err error) (r record, ok bool) {
	if err == nil {
		r, err = parseRecord(key, b)
	}
	if err != nil {
		d.faults.Add(1)
	}
	return r, err == nil
}

// records yields the intact records in r, up to the first that is unreadable.
func (d *disk[V]) records(r keyRange) iter.Seq2[string, record] {
	return func(yield func(string, record) bool) {
		var cursor *index.Cursor[string, []byte]
		if index.Try(func() { cursor = d.span(r).Cursor() }) != nil {
			return // the map is closed
		}
		for cursor.Next() {
			key := untag(cursor.Key())
			if rec, ok := d.parse(key, cursor.Value(), nil); ok && !yield(key, rec) {
				return
			}
		}
		if err := cursor.Err(); err != nil && !errors.Is(err, index.ErrClosed) {
			d.faults.Add(1)
		}
	}
}

// untag tolerates an empty key, which a damaged file can produce.
func untag(stored string) string { return stored[min(len(entryTag), len(stored)):] }

// change runs f, which alters the map. If a fault stops it, an entry that was
// meant to go may remain, and be served once the fault has passed. The only
// safe state is then an empty cache with a new file.
func (d *disk[V]) change(f func()) {
	if index.Try(f) == nil {
		return
	}
	d.faults.Add(1)
	d.evictions += uint64(d.entries)
	d.memory.clear(keyRange{})
	_ = d.close() // the fault is counted, and nothing in the file is wanted
	// If this fails the closed map stays, and the next change tries again.
	if stored, err := index.Open(d.options); err == nil {
		d.stored = stored
	}
}

func mustParse(key string, b []byte) record {
	r, err := parseRecord(key, b)
	if err != nil {
		panic(&index.Error{Op: "cache", Err: err})
	}
	return r
}

// put stores r under key, or else removes key from both tiers.
func (d *disk[V]) put(key string, r record) (stored bool) {
	d.change(func() {
		d.usage.now = r.written
		old, replaced, ok := d.store(entryTag+key, r.marshal(key))
		if replaced {
			d.stopTimer(mustParse(key, old).lifetime)
		} else if ok {
			d.entries++
		}
		if ok && r.deadline != never {
			if _, _, ok = d.store(timerKey(r.lifetime), []byte(key)); ok {
				d.timers++
			}
		}
		if !ok {
			d.drop(key)
		}
		stored = ok
	})
	return stored
}

func (d *disk[V]) remove(key string) { d.change(func() { d.drop(key) }) }

// drop removes key from both tiers.
func (d *disk[V]) drop(key string) {
	d.memory.remove(key)
	if old, found := d.stored.Delete(entryTag + key); found {
		d.entries--
		d.stopTimer(mustParse(key, old).lifetime)
	}
}

func (d *disk[V]) stopTimer(l lifetime) {
	if l.deadline == never {
		return
	}
	if _, found := d.stored.Delete(timerKey(l)); found {
		d.timers--
	}
}

func (d *disk[V]) clear(r keyRange) (n int) {
	d.change(func() {
		d.memory.clear(r)
		span := d.span(r)
		switch {
		case r == keyRange{}:
			d.stored.Clear()
			n, d.entries, d.timers = d.entries, 0, 0
			return
		case d.timers > 0:
			for key, b := range span.All() {
				d.stopTimer(mustParse(untag(key), b).lifetime)
			}
		}
		n = span.Clear()
		d.entries -= n
	})
	return n
}

// expireOne removes the entry that expires first, if it has by now.
func (d *disk[V]) expireOne(now instant) (expired bool) {
	if d.timers == 0 {
		return false
	}
	d.change(func() {
		first, key, _ := d.stored.Min()
		var t timer
		copy(t[:], untag(first))
		if t.lifetime().deadline > now {
			return
		}
		before := d.timers
		d.drop(string(key))
		if expired = d.timers < before; !expired { // the timer and its record disagree
			panic(&index.Error{Op: "cache", Err: errBadRecord})
		}
	})
	return expired
}
