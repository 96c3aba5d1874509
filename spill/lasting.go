package spill

import (
	"math/rand/v2"

	"github.com/fpbtree/fpbtree/spill/osmem"
)

// HeaderBytes at the start of a lasting table's file are the caller's.
const HeaderBytes = 12 << 10

// lasting is what a pool needs beyond a scratch file's.
type lasting struct {
	checkpoint *Checkpoint // that is under way
	notesBytes int         // in the last one
	// peakGroups is the most that there have been since the file was last compacted.
	peakGroups int
	// cutAtClose means that nothing beyond the last checkpoint is needed.
	cutAtClose bool
	// full is why the file could not grow, when it last had to.
	full error
}

// OpenLasting returns an empty table that can take checkpoints in a file, which it closes with its last clone.
func OpenLasting(system osmem.File, groupBytes int, b Budget) Table {
	t := openTable(system, groupBytes, b)
	p := t.pool
	// Stamps that were given after the last checkpoint are on the disk but not recorded, so it starts far from them.
	p.lasting, p.lastStamp = new(lasting), rand.Uint32()
	p.file.allocates = true
	p.keepHeader(&p.file.extents.kept)
	return t
}

// IsLasting reports whether the table came from OpenLasting.
func (t *Table) IsLasting() bool { return t.pool != nil && t.pool.lasting != nil }

func (p *pool) keepHeader(set *extentSet) {
	for e := extent(0); p.file.offset(e) < HeaderBytes; e++ {
		p.file.extents.addTo(set, e)
	}
}

// groups counts those of all the tables.
func (p *pool) groups() int { return p.frames.inUse() + p.file.extents.used }

// overheadExtents is at least the extents of the header and of one image.
func (p *pool) overheadExtents() int {
	return (HeaderBytes+p.lasting.notesBytes+int(p.tableBytes))/p.file.extentBytes + 2
}

// HeldBack returns the bytes of the tables' groups, and how many more the file holds only for the last checkpoint.
func (t *Table) HeldBack() (live, held int64) {
	p := t.pool
	extents := p.file.extents.taken - p.groups() - p.overheadExtents()
	if c := p.lasting.checkpoint; c != nil {
		extents -= c.written
	}
	return p.frames.bytes(p.groups()), p.frames.bytes(max(extents, 0))
}

// Promotions returns how many groups have been brought back into memory to be written.
func (t *Table) Promotions() uint64 { return t.pool.promotions }

// A lasting file under steady writes has gaps that it will soon fill. So it is compacted only
// once its groups have become fewer, and by its owner: a checkpoint, Compact, a checkpoint, and Shrink.

// HasShrunk reports whether over one in so many groups have gone since the last Compact.
func (t *Table) HasShrunk(share int) bool {
	p := t.pool
	p.lasting.peakGroups = max(p.lasting.peakGroups, p.groups())
	return (p.lasting.peakGroups-p.groups())*share > p.lasting.peakGroups
}

// HasGaps reports whether the file is longer than its groups need, by enough to be worth compacting.
func (t *Table) HasGaps() bool {
	p := t.pool
	needed := p.frames.bytes(p.groups() + p.overheadExtents() + p.reserveExtents())
	return p.file.size > needed+needed/8+2*minGrowthBytes
}

// RestartCompacting makes the next Compact the first step of a pass.
func (t *Table) RestartCompacting() { t.pool.compaction = compaction{} }

// Compact takes a step in moving the groups at the end of the file into its gaps, and reports whether there are more.
func (t *Table) Compact() (more bool) {
	p, c := t.pool, &t.pool.compaction
	boundary := extent(p.groups() + p.overheadExtents())
	for c.debt = 0; c.nextChunk < len(p.versions); c.nextChunk++ {
		finished, err := p.compactChunk(c.nextChunk, boundary, stepBytes)
		if err != nil {
			break
		}
		if !finished {
			return true
		}
	}
	for number, f := range p.frames.all {
		if f.state == clean && f.copy >= boundary && p.spareExtents(Unlimited) > 0 {
			p.soil(frameNumber(number))
		}
	}
	*c, p.lasting.peakGroups = compaction{}, p.groups()
	return false
}

// Shrink takes a step in cutting off the free end of the file, and reports whether there are more.
func (t *Table) Shrink() (more bool) {
	const cutBytes = 4 << 20 // a longer cut would keep the lock for too long
	p, before, spare := t.pool, t.pool.file.size, t.pool.spareExtents(Strict)
	if spare <= 0 {
		return false
	}
	p.lasting.full = nil // or the file would seem full again, once it has given up its spare room
	if p.file.shrink(min(cutBytes, p.frames.bytes(spare))) {
		p.refreshAddresses()
	}
	return p.file.size < before
}

// CutAtClose makes the file end with its last checkpoint, once the last clone has been closed.
func (t *Table) CutAtClose() { t.pool.lasting.cutAtClose = true }
