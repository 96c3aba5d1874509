package spill

import "unsafe"

const (
	// A trim may move compactStepBytes, and as many more as its operation freed.
	// Bursts are rationed: compaction.debt may not pass compactBurstBytes.
	compactStepBytes  = 128 << 10
	compactBurstBytes = 8 << 20
	// compactStepChunks is about how many chunk versions one trim searches.
	compactStepChunks = 64
)

// compaction moves the groups at the end of the file into its gaps, so that the
// file can shrink. Nothing records which group an extent holds, so it finds
// them by a pass over the tables, which is spread over many trims.
type compaction struct {
	running   bool
	nextChunk int
	debt      int64 // bytes moved, less compactStepBytes for each step since
	backoff   backoff
}

// backoff keeps housekeeping that has failed from being tried at every write.
// It allows another try once a count that the caller gives has halved or doubled.
type backoff struct {
	failed bool
	count  int
}

func (b *backoff) fail(count int) { *b = backoff{true, count} }

func (b backoff) allows(count int) bool { return !b.failed || 2*count < b.count || count > 2*b.count }

// compactionDue reports whether a pass is under way, or a quarter of the file is gaps.
func (p *pool) compactionDue() bool {
	used, end := p.file.extents.used, p.file.extents.end()
	return p.compaction.running ||
		end-used > end/4 && p.file.offset(extent(end-used)) > 2*minGrowthBytes && p.compaction.backoff.allows(used)
}

// compact takes one step of a pass, after an operation that freed freedBytes. A
// failure loses nothing, and ends the pass.
func (p *pool) compact(freedBytes int64) {
	c := &p.compaction
	c.debt = max(c.debt-compactStepBytes, 0)
	c.running = p.compactionDue()
	if !c.running {
		return
	}
	limit := min(c.debt+compactStepBytes+freedBytes, compactBurstBytes)
	for searched := 0; c.nextChunk < len(p.versions); c.nextChunk++ {
		if searched >= compactStepChunks {
			return
		}
		searched += len(p.versions[c.nextChunk])
		finished, err := p.compactChunk(c.nextChunk, extent(p.file.extents.used), limit)
		if err != nil {
			*c = compaction{debt: c.debt}
			c.backoff.fail(p.file.extents.used)
			return
		}
		if !finished {
			return
		}
	}
	*c = compaction{debt: c.debt}
}

// compactChunk moves a chunk's groups that lie beyond a boundary, where the file would
// end if it had no gaps. It stops when the debt reaches limit.
func (p *pool) compactChunk(number int, boundary extent, limit int64) (finished bool, err error) {
	for _, c := range p.versions[number] {
		for i, e := range c.entries {
			if e.home != inFile || extent(e.location) < boundary || extent(e.location) < p.file.extents.lowestFree() {
				continue
			}
			if p.compaction.debt >= limit {
				return false, nil
			}
			if p.lasting != nil && p.spareExtents(Unlimited) < 1 {
				return false, errAtLimit
			}
			to, err := p.file.duplicate(extent(e.location))
			if err != nil {
				return false, err
			}
			p.relocate(Group(number*chunkGroups+i), e, to, e.seal)
			p.compaction.debt += p.frames.bytes(1)
		}
	}
	return true, nil
}

// refreshAddresses points the tables at a file that has been mapped anew.
func (p *pool) refreshAddresses() {
	for _, versions := range p.versions {
		for _, c := range versions {
			for i, e := range c.entries {
				if e.home == inFile {
					c.addresses[i] = unsafe.SliceData(p.file.mapped(extent(e.location)))
				}
			}
		}
	}
}
