package cache

import (
	"errors"
	"io/fs"
	"syscall"

	"github.com/fpbtree/fpbtree/index"
)

// The disk tier makes room at the tail of its log. A record there is one of:
//
//	garbage   its key has since been removed or set again
//	rescued   it is appended again, at the head
//	stranded  it is dropped, but its entry stays in memory; see stranded.go
//	evicted   it is dropped, and its entry leaves the cache

const (
	// Work is counted in bytes of records, and at least this much for each.
	minRecordWork = 256
	// maxRescueWork is the most that one write spends on rescues.
	maxRescueWork = 2 << 20

	// Rescues of entries that were read are paid for by what is freed, at this
	// rate, so that a disk on which everything is read still makes progress.
	creditRate = 4
	maxCredit  = maxRescueWork / 2

	// While room is short, a write frees up to freeAhead times its own size, and
	// rescues up to rescueAhead times. Few writes then find the map full.
	freeAhead   = 2
	rescueAhead = 8

	// The log is compacted when more than 1/compactShare of it is garbage. When
	// the disk is nearly full, more than 1/fullShare is enough to rescue every entry.
	compactShare    = 2
	fullShare       = 4
	minGarbageBytes = 64 * blockBytes

	// Eviction keeps 1/spareShare of the file free, up to maxSpareGroups. A map
	// that cannot spill stops buffering, and rewrites a group for each scattered key.
	spareShare     = 64
	maxSpareGroups = 64

	// Entries in memory are rescued while 1/othersShare of all entries are not.
	othersShare = 8
	// An entry that leaves memory counts as read if, while it was there, ristretto
	// was offered more than 1/longStayShare as many entries as the cache has.
	longStayShare = 8
)

// evictor is the state of making room.
type evictor struct {
	credit int64
	room   room

	// These belong to the write in progress.
	mayEvict          bool
	writeFault        error    // why the file cannot be written, unless it is only at MaxBytes
	mayStrand         bool     // some entry is not in memory, and should go first
	limit             position // of the tail: the head when the write began
	freed, rescueWork int64
	rescued           []rescue // popped from the log, and not yet appended again
}

// room is the last answer of downToSpareGroups.
type room struct {
	countedAt int64
	short     bool
}

type rescue struct {
	key     string
	locator locator
	record  record
}

func (d *disk[V]) beginWrite(mayEvict bool) {
	d.evictor = evictor{
		credit: d.credit, room: d.room,
		mayEvict: mayEvict, mayStrand: d.entries > d.memory.Len(), limit: d.log.head,
	}
}

// endWrite does the share of tidying that is due for a record of this size.
func (d *disk[V]) endWrite(size int) {
	d.tidy(freeAhead*int64(min(size, blockBytes)), min(rescueAhead*int64(max(size, minRecordWork)), maxRescueWork))
}

// compact does a batch of tidying, and reports whether more is needed.
func (d *disk[V]) compact() (more bool) {
	const batchWork = 64 << 10
	if d.needsCompacting() {
		d.change(func() {
			d.beginWrite(true)
			d.tidy(batchWork, batchWork)
			more = d.needsCompacting()
		})
	}
	return more
}

// tidy advances the tail while that is useful, up to either limit, and then
// appends what was rescued.
func (d *disk[V]) tidy(freed, rescueWork int64) {
	for d.mayEvict && d.freed < freed && d.rescueWork < rescueWork {
		short := d.shortOfRoom()
		if !short && !d.needsCompacting() || !d.advance(short) {
			break
		}
	}
	for len(d.rescued) > 0 { // writing one may rescue more
		r := d.rescued[0]
		d.rescued = d.rescued[1:]
		if !d.write(r.key, r.locator.lifetime, r.record) {
			d.evict(r)
		}
	}
	d.rescued = nil
}

// needsCompacting starts early as the file fills, since the tail may have many live records to pass before it frees any.
func (d *disk[V]) needsCompacting() bool {
	return d.wasteful(compactShare) || d.log.size() > d.options.MaxSpillBytes/3*2 && d.wasteful(fullShare)
}

func (d *disk[V]) wasteful(share int64) bool {
	return d.log.size()-d.liveBytes > max(d.log.size()/share, minGarbageBytes)
}

// shortOfRoom reports whether the file is down to its spare groups, or the map
// can spill no more. It then still has a little of its budget left.
func (d *disk[V]) shortOfRoom() bool {
	err := d.stored.SpillErr()
	if err != nil && d.writeFault == nil && fromSystem(err) {
		d.writeFault = err
		d.faults.Add(1)
	}
	return err != nil || d.downToSpareGroups()
}

// downToSpareGroups counts the groups only when an end of the log has moved to
// another block, since that takes time in proportion to the file.
func (d *disk[V]) downToSpareGroups() bool {
	if moved := d.log.head.block() + d.log.tail.block(); moved != d.room.countedAt {
		stats := d.stored.Stats()
		groups := d.options.MaxSpillBytes / int64(stats.GroupBytes)
		d.room = room{moved, groups-int64(stats.ColdGroups) < min(groups/spareShare, maxSpareGroups)}
	}
	return d.room.short
}

// fromSystem tells a failed write from a file that has reached MaxBytes.
func fromSystem(err error) bool {
	return errors.As(err, new(*fs.PathError)) || errors.As(err, new(syscall.Errno))
}

// store sets a key of the map, making room until it fits.
func (d *disk[V]) store(key string, value []byte) bool {
	for retried := false; ; retried = true {
		_, _, err := d.stored.TrySet(key, value)
		if err == nil {
			return true
		}
		if !errors.Is(err, index.ErrSpillFull) {
			panic(&index.Error{Op: "cache", Err: err})
		}
		wanted := int64(blockBytes)
		// Evicting helps if the file system is full but not if it is broken, so
		// this frees enough for a group, and tries only once more.
		if fromSystem(err) {
			if retried {
				return false
			}
			d.writeFault = err
			d.faults.Add(1)
			wanted = 2 * int64(d.stored.Stats().GroupBytes)
		}
		if !d.advanceBy(wanted) && (!d.mayEvict || !d.evictAnyStranded()) {
			return false
		}
	}
}

// advanceBy moves the tail about so far, and reports whether it moved at all.
func (d *disk[V]) advanceBy(bytes int64) bool {
	from := d.log.tail
	for d.log.tail < from+position(bytes) {
		if !d.advance(true) {
			break
		}
	}
	return d.log.tail > from
}

// advance takes one record off the tail, unless this write appended it, or it is live and
// this write may evict nothing. Only a lack of room evicts.
func (d *disk[V]) advance(lacksRoom bool) bool {
	if d.log.tail >= d.limit {
		return false
	}
	first := rescue{record: d.log.first()}
	first.key = first.record.key()
	b, live := d.stored.Get(entryTag + first.key)
	if live {
		first.locator = sound(parseLocator(first.key, b))
		live = first.locator.at == d.log.tail
	}
	if live && !d.mayEvict {
		return false
	}
	d.log.pop(first.record)

	work := max(int64(len(first.record)), minRecordWork)
	if live && d.worthRescuing(first, work, lacksRoom) {
		d.rescued = append(d.rescued, first)
		d.rescueWork += work
		return true
	}
	if live {
		d.evict(first)
	}
	d.freed += int64(len(first.record))
	d.credit = min(d.credit+creditRate*work, maxCredit)
	return true
}

func (d *disk[V]) worthRescuing(r rescue, work int64, lacksRoom bool) bool {
	switch {
	case d.rescueWork >= maxRescueWork || d.ledger.clock.passed(r.locator.deadline):
		return false
	case !lacksRoom || d.wasteful(fullShare):
		return true
	case d.entries-d.memory.Len() >= d.entries/othersShare && d.memory.entries.Contains(r.key):
		return true
	case d.credit > 0 && d.usage.readWithin(r.key, readWeight*uint64(d.entries)):
		d.credit -= work
		return true
	}
	return false
}

// evict removes from both tiers an entry whose record has left the log, unless
// it can be stranded.
func (d *disk[V]) evict(r rescue) {
	if d.strand(r) {
		return
	}
	if d.writeFault != nil {
		d.drained, d.lastLoss = d.drained+1, d.writeFault
	}
	d.stored.Delete(entryTag + r.key)
	d.retire(r.key, r.locator, r.record, Evicted)
	d.memory.Remove(r.key, Deleted) // not by ristretto, so noteLeftMemory ignores it
}

// noteLeftMemory credits an entry with the hits that it had in memory, which
// the disk never saw. One that leaves soon after its admission has had few. A
// stranded one has nowhere else to be.
func (d *disk[V]) noteLeftMemory(e *entry[V], why Reason) {
	switch {
	case why != Evicted:
	case d.isStranded(e.key()):
		d.change(func() { d.forget(e.key(), Evicted) })
	case e.readInWindow, uint64(d.memory.front.offers-e.offered) > uint64(d.entries/longStayShare):
		d.usage.noteRead(e.key())
	}
}
