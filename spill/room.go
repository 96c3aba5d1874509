package spill

import (
	"fmt"

	"github.com/fpbtree/fpbtree/internal/fault"
)

// Only a checkpoint frees the extents that the last one holds, so a lasting file must always have
// room for another, whether a full disk or a limit stops it. So it grows before a frame becomes
// dirty, and not when that is written. Deletes need room too, and other writes leave them a reserve.

const (
	// usualWriteExtents is more than most writes soil.
	usualWriteExtents = 5
	// The reserve is a share of the groups, up to a limit.
	reserveShare, mostReserveExtents = 16, 256
	// The file grows ahead by at most a quarter of the groups.
	aheadShare = 4
)

func (p *pool) dirtyFrames() int { return p.frames.inUse() - p.frames.saved }

func (p *pool) reserveExtents() int {
	return min(max(p.groups()/reserveShare, usualWriteExtents), mostReserveExtents)
}

// spareExtents returns how many more groups a write with that limit may make or soil, in the file as it is.
func (p *pool) spareExtents(l Limit) int {
	spare := int(p.file.size/int64(p.file.extentBytes)) - p.file.extents.taken - p.dirtyFrames() - p.overheadExtents()
	if l != Unlimited {
		spare -= p.reserveExtents()
	}
	return spare
}

// findRoom grows the file until it has that many spare extents, and reports whether it could.
func (p *pool) findRoom(l Limit, extents int) bool {
	short := extents - p.spareExtents(l)
	if short <= 0 {
		return true
	}
	p.lasting.full = nil
	if err := p.file.grow(p.file.size + p.frames.bytes(short)); err != nil {
		p.lasting.full = fmt.Errorf("%w: %w", fault.ErrFull, err)
	}
	return p.lasting.full == nil
}

// GrowAhead makes room for the writes that will come while a checkpoint is synced, since growing then
// waits for the disk. It expects as many as since the last one. A failure is left for a write to meet.
func (t *Table) GrowAhead() {
	p := t.pool
	expected := min(p.file.extents.taken-p.file.extents.kept.count(), p.groups()/aheadShare)
	_ = p.file.grow(p.file.size + p.frames.bytes(expected-p.spareExtents(t.limit)))
}

func (p *pool) requireFileRoom(l Limit) {
	if p.lasting != nil && !p.findRoom(l, 1) {
		fault.Fail(p.lasting.full)
	}
}

// Cramped reports whether a write of that many bytes may fail for want of room that a checkpoint would free.
func (t *Table) Cramped(bytes int) bool {
	p := t.pool
	return !p.findRoom(t.limit, usualWriteExtents+bytes/p.file.extentBytes) &&
		p.file.extents.taken+p.dirtyFrames() > p.groups()+p.overheadExtents()
}
