package cache

import "bytes"

// A preview is a read of the disk tier that was made outside the cache's lock, so that
// a wait for the disk holds up no other call. Under the lock, find uses what is still true of it.
type preview struct {
	log     recordLog
	changes uint64 // the disk's count before the read
	done    bool
	// locator is nil if the key was absent, and record unless it was read whole.
	locator []byte
	record  record
}

// beginPreview needs the lock.
func (d *disk[V]) beginPreview() preview {
	// The unfinished block changes in place, so the preview's log ends before it.
	finished := recordLog{blocks: d.stored, tail: d.log.tail, head: position(d.log.head.block() * blockBytes)}
	return preview{log: finished, changes: d.changes}
}

// read needs no lock. It leaves any failure for find to meet again, and to count.
func (p *preview) read(key string) {
	var err error
	p.locator, _, err = p.log.blocks.TryGet(entryTag + key)
	p.done = err == nil
	if p.locator == nil {
		return
	}
	if l, err := parseLocator(key, p.locator); err == nil {
		p.record, _ = p.log.read(l.at, l.size)
	}
}

// locate returns the marshalled locator of key, or nil, and its record if the preview has that.
func (d *disk[V]) locate(key string, p *preview) (locator []byte, r record, err error) {
	if p.done && p.changes == d.changes {
		return p.locator, p.record, nil
	}
	locator, _, err = d.stored.TryGet(entryTag + key)
	if p.log.blocks == d.stored && bytes.Equal(locator, p.locator) {
		r = p.record
	}
	return locator, r, err
}
